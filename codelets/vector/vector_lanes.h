/* One plane of the operands of vector.h, a vector at a time. */
#ifndef STARCELL_CODELETS_VECTOR_VECTOR_LANES_H
#define STARCELL_CODELETS_VECTOR_VECTOR_LANES_H

#include "codelets/vector/vector_formulas.h"

struct vector_plane {
    const double *design, *gradient; /* NULL if nothing is held */
    int count;
};

STARCELL_INLINE struct vector_plane vector_plane(const struct kernel_call *call, int x)
{
    const struct shape shape = call->operands[VECTOR_U].shape;
    return (struct vector_plane){plane_at(&call->operands[VECTOR_DESIGN], x),
                                 plane_at(&call->operands[VECTOR_GRADIENT], x), shape.rows * shape.columns};
}

/* Zeroes the held variables among those from `index` on. */
STARCELL_INLINE real keep_free(real values, struct vector_plane plane, int index)
{
    if (!plane.design)
        return values;
    return unless_held(values, load_some(plane.design + index, plane.count - index),
                       load_some(plane.gradient + index, plane.count - index));
}

#endif
