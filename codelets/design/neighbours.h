/* The stars of a scalar float64 operand on the CPU, and the transposes of their differences. */
#ifndef STARCELL_CODELETS_DESIGN_NEIGHBOURS_H
#define STARCELL_CODELETS_DESIGN_NEIGHBOURS_H

#include "codelets/design/star.h"

#include <assert.h>

static inline const double *row_at(const struct planes *planes, int x, int y)
{
    const double *plane = plane_at(planes, x);
    assert(plane);
    return plane + (size_t)index_within(y, planes->shape.rows, planes->shape.reflects) * planes->shape.columns;
}

static inline struct star star_at(const struct planes *planes, int x, int y, int distance)
{
    return star_of(row_at(planes, x - distance, 0), row_at(planes, x, 0), row_at(planes, x + distance, 0),
                   planes->shape, y, distance);
}

/* Plane x, or if a mirror lies between the nearest one of the first operand. */
static inline int before_mirror(const struct kernel_call *call, int x)
{
    const struct shape shape = call->operands[0].shape;
    return !shape.reflects ? x : x < 0 ? 0 : x < shape.planes ? x : shape.planes - 1;
}

/* Adds to a voxel of the first operand, if it lies in the task's slab. Planes are not taken periodically, so a task
 * visits every voxel beside its slab that adds to it, up to a mirror. */
static inline void add_to_slab(const struct kernel_call *call, const int at[3], double value)
{
    const struct shape shape = call->operands[0].shape;
    const int x = before_mirror(call, at[PLANES]);
    if (x < call->first || x >= call->first + call->count)
        return;
    const size_t row = (size_t)index_within(at[ROWS], shape.rows, shape.reflects) * shape.columns;
    ((double *)plane_at(&call->operands[0], x))[row + index_within(at[COLUMNS], shape.columns, shape.reflects)] +=
        value;
}

/* The transpose of a voxel's value and of its three star_differences. */
static inline void add_star_to_slab(const struct kernel_call *call, const int at[3], double by_value,
                                    const double by_difference[3])
{
    add_to_slab(call, at, by_value);
    for (int axis = PLANES; axis <= COLUMNS; axis++)
        for (int side = -1; side <= 1 && by_difference[axis] != 0; side += 2) {
            int beside[3] = {at[0], at[1], at[2]};
            beside[axis] += side;
            add_to_slab(call, beside, side * by_difference[axis]);
        }
}

#endif
