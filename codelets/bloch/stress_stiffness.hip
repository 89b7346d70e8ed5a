#include "codelets/bloch/stress_stiffness_formulas.h"
#include "runtime/task/points_launch.h"

void stencil_assembly_hip(const kernel_call *call)
{
    launch_points<ASSEMBLY_OPERANDS, assembly_arguments, assemble_stencil>(call);
}

void stress_stiffness_hip(const kernel_call *call)
{
    launch_points<SOFTENING_OPERANDS, bloch_wave, soften_node>(call);
}
