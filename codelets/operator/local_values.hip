#include "codelets/operator/local_values_formulas.h"
#include "runtime/task/points_launch.h"

void local_values_hip(const kernel_call *call)
{
    launch_points<LOCAL_OPERANDS, local_arguments, find_local_values>(call);
}
