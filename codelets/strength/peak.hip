#include "codelets/strength/peak_formulas.h"
#include "runtime/task/points_launch.h"

void surface_stress_hip(const kernel_call *call)
{
    launch_points<SURFACE_OPERANDS, surface_arguments, find_surface_stress>(call);
}

void stress_census_hip(const kernel_call *call)
{
    launch_point_sums<CENSUS_OPERANDS, CENSUS_SUMS, CENSUS_MAXIMA, census_arguments, count_stress>(call);
}
