#include "codelets/design/filter_launch.h"

struct plain_input {
    plane_table from;

    __device__ double operator()(int plane, int offset) const
    {
        return table_values(from, plane)[offset];
    }
};

struct bounded_output {
    double *to, ceiling;

    __device__ double operator()(size_t i, double filtered) const
    {
        return to[i] = filtered > ceiling ? ceiling : filtered;
    }
};

void filter_hip(const kernel_call *call)
{
    const axis_filter *axes = static_cast<const axis_filter *>(call->arguments);
    line_filter lines[3];
    for (int a = 0; a < 3; a++)
        lines[a] = {axes[a].profile, axes[a].width, axes[a].taps == 1 ? 0 : 1 - axes[a].taps / 2, axes[a].taps};
    launch_filter(call, lines, plain_input{table_of(&call->operands[FILTER_FROM])},
                  bounded_output{own<double>(call, FILTER_TO), axes[2].ceiling});
}
