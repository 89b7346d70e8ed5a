#include "codelets/design/filter_launch.h"
#include "codelets/vector/metric_formulas.h"

struct weighted_input {
    plane_table u, design;

    __device__ double operator()(int plane, int offset) const
    {
        const double x = table_values(design, plane)[offset];
        return table_values(u, plane)[offset] * INTERFACE_WEIGHT(x);
    }
};

struct metric_output {
    const double *u, *design;
    double *to, gain;

    __device__ double operator()(size_t i, double filtered) const
    {
        const double result = u[i] + gain * INTERFACE_WEIGHT(design[i]) * filtered;
        if (to)
            to[i] = result;
        return u[i] * result;
    }
};

void metric_hip(const kernel_call *call)
{
    const metric &tent = arguments_of<metric>(call);
    line_filter lines[3];
    for (int axis = 0; axis < 3; axis++)
        lines[axis] = {FILTER_TENT, tent.reach[axis] + 1.0, -tent.reach[axis], 2 * tent.reach[axis] + 1};
    const weighted_input input = {table_of(&call->operands[METRIC_U]), table_of(&call->operands[METRIC_DESIGN])};
    const metric_output output = {own<double>(call, METRIC_U), own<double>(call, METRIC_DESIGN),
                                  own<double>(call, METRIC_TO), tent.gain};
    launch_filter(call, lines, input, output, call->operands[METRIC_PARTIAL].segment_count > 0 ? METRIC_PARTIAL : -1);
}
