#include "codelets/bloch/mode_formulas.h"
#include "runtime/task/points_launch.h"

void random_forces_hip(const kernel_call *call)
{
    launch_points<NOISE_OPERANDS, int, draw_forces>(call);
}

void mode_values_hip(const kernel_call *call)
{
    launch_points<MODE_OPERANDS, mode_arguments, find_mode_values>(call);
}
