#include "codelets/strength/stress_norm_formulas.h"
#include "runtime/task/points_launch.h"

void stress_norm_hip(const kernel_call *call)
{
    launch_point_sums<NORM_OPERANDS, NORM_SUMS, 0, norm_arguments, add_stress_power>(call);
}

void adjoint_load_hip(const kernel_call *call)
{
    launch_points<ADJOINT_OPERANDS, local_arguments, gather_adjoint_load>(call);
}
