#include "codelets/design/thinness_formulas.h"

struct find_tension {
    double *tension;
    plane_table filtered;
    thinness penalty;

    __device__ void operator()(place at, double *sum) const
    {
        const int columns = filtered.shape.columns;
        const star phi = star_at(filtered, at.plane, at.offset / columns, 1);
        tension[at.index] = tension_at(&penalty, &phi, at.offset % columns, sum);
    }
};

void thinness_hip(const kernel_call *call)
{
    launch_summing<1>(call, THINNESS_SUM,
                      find_tension{own<double>(call, THINNESS_OUT), table_of(&call->operands[THINNESS_FILTERED]),
                                   arguments_of<thinness_arguments>(call).thinness});
}

struct add_slope {
    double *gradient;
    plane_table filtered, tensions;
    thinness penalty;
    double factor;

    __device__ void operator()(place at) const
    {
        const int y = at.offset / filtered.shape.columns, z = at.offset % filtered.shape.columns;
        const star phi = star_at(filtered, at.plane, y, 2), tension = star_at(tensions, at.plane, y, 1);
        gradient[at.index] += factor * thinness_slope_at(&penalty, &phi, &tension, z);
    }
};

void thinness_gradient_hip(const kernel_call *call)
{
    const thinness_arguments &arguments = arguments_of<thinness_arguments>(call);
    launch_values(call,
                  add_slope{own<double>(call, THINNESS_OUT), table_of(&call->operands[THINNESS_FILTERED]),
                            table_of(&call->operands[THINNESS_TENSION]), arguments.thinness, slope_factor(&arguments)});
}
