#include "codelets/design/fold_formulas.h"
#include "runtime/task/values_launch.h"

struct fold {
    double *to;
    int columns;
    plane_table lower, upper;

    __device__ void operator()(place at) const
    {
        const int image = lower_image(at.plane, lower.shape.planes);
        to[at.index] = folded(table_values(lower, image), table_values(upper, lower.shape.planes - 1 - image),
                              lower.shape, at.plane, at.offset / columns, at.offset % columns);
    }
};

void fold_hip(const kernel_call *call)
{
    launch_values(call, fold{own<double>(call, FOLD_TO), call->operands[FOLD_TO].shape.columns,
                             table_of(&call->operands[FOLD_LOWER]), table_of(&call->operands[FOLD_UPPER])});
}

struct unfold {
    double *to;
    shape whole;
    plane_table octant;
    double factor;

    __device__ void operator()(place at) const
    {
        to[at.index] =
            factor * unfolded(table_values(octant, lower_image(at.plane, whole.planes)), octant.shape.columns, whole,
                              at.offset / whole.columns, at.offset % whole.columns);
    }
};

void unfold_hip(const kernel_call *call)
{
    launch_values(call, unfold{own<double>(call, FOLD_TO), call->operands[FOLD_TO].shape,
                               table_of(&call->operands[FOLD_LOWER]), arguments_of<double>(call)});
}

struct reframe {
    double *to;
    int columns;
    plane_table from;

    __device__ void operator()(place at) const
    {
        const double *plane = at.plane < from.shape.planes ? table_values(from, at.plane) : nullptr;
        to[at.index] = reframed(plane, from.shape, at.offset / columns, at.offset % columns);
    }
};

void reframe_hip(const kernel_call *call)
{
    launch_values(call, reframe{own<double>(call, FOLD_TO), call->operands[FOLD_TO].shape.columns,
                                table_of(&call->operands[FOLD_LOWER])});
}
