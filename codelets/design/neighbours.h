/* The six neighbours of a voxel in a scalar float64 operand, for central differences and their transposes. */
#ifndef STARCELL_CODELETS_DESIGN_NEIGHBOURS_H
#define STARCELL_CODELETS_DESIGN_NEIGHBOURS_H

#include "runtime/task/kernel.h"

#include <assert.h>

enum { PLANES, ROWS, COLUMNS };

static inline const double *row_at(const struct planes *planes, int x, int y)
{
    const double *plane = plane_at(planes, x);
    assert(plane);
    return plane + (size_t)wrap_index(y, planes->shape.rows) * planes->shape.columns;
}

/* A row, and those that lie `distance` before and after it along x and y. */
struct star {
    const double *centre, *before[2], *after[2];
    int distance, columns;
};

static inline struct star star_at(const struct planes *planes, int x, int y, int distance)
{
    return (struct star){row_at(planes, x, y),
                         {row_at(planes, x - distance, y), row_at(planes, x, y - distance)},
                         {row_at(planes, x + distance, y), row_at(planes, x, y + distance)},
                         distance,
                         planes->shape.columns};
}

STARCELL_INLINE double star_before(const struct star *star, int axis, int z)
{
    return axis == COLUMNS ? star->centre[wrap_index(z - star->distance, star->columns)] : star->before[axis][z];
}

STARCELL_INLINE double star_after(const struct star *star, int axis, int z)
{
    return axis == COLUMNS ? star->centre[wrap_index(z + star->distance, star->columns)] : star->after[axis][z];
}

STARCELL_INLINE double star_difference(const struct star *star, int axis, int z)
{
    return star_after(star, axis, z) - star_before(star, axis, z);
}

/* Adds to a voxel of the first operand, if it lies in the task's slab. Planes are not taken periodically, so a task
 * visits every voxel beside its slab that adds to it. */
static inline void add_to_slab(const struct kernel_call *call, const int at[3], double value)
{
    const struct shape shape = call->operands[0].shape;
    if (at[PLANES] >= call->first && at[PLANES] < call->first + call->count)
        ((double *)plane_at(&call->operands[0], at[PLANES]))[(size_t)wrap_index(at[ROWS], shape.rows) * shape.columns +
                                                             wrap_index(at[COLUMNS], shape.columns)] += value;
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
