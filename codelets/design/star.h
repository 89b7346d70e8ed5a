/* The six neighbours of a voxel in a scalar float64 field, for central differences on both back ends. */
#ifndef STARCELL_CODELETS_DESIGN_STAR_H
#define STARCELL_CODELETS_DESIGN_STAR_H

#include "runtime/task/kernel.h"

enum { PLANES, ROWS, COLUMNS };

/* A row, and those that lie `distance` before and after it along x and y. */
struct star {
    const double *centre, *before[2], *after[2];
    int distance, columns;
    bool reflects;
};

/* Of row y in `plane`, which lies `distance` from each of the other two. */
STARCELL_INLINE struct star star_of(const double *before, const double *plane, const double *after, struct shape shape,
                                    int y, int distance)
{
    const bool reflects = shape.reflects;
    const int row = index_within(y, shape.rows, reflects) * shape.columns;
    const struct star star = {plane + row,
                              {before + row, plane + index_within(y - distance, shape.rows, reflects) * shape.columns},
                              {after + row, plane + index_within(y + distance, shape.rows, reflects) * shape.columns},
                              distance,
                              shape.columns,
                              reflects};
    return star;
}

STARCELL_INLINE double star_before(const struct star *star, int axis, int z)
{
    return axis == COLUMNS ? star->centre[index_within(z - star->distance, star->columns, star->reflects)]
                           : star->before[axis][z];
}

STARCELL_INLINE double star_after(const struct star *star, int axis, int z)
{
    return axis == COLUMNS ? star->centre[index_within(z + star->distance, star->columns, star->reflects)]
                           : star->after[axis][z];
}

STARCELL_INLINE double star_difference(const struct star *star, int axis, int z)
{
    return star_after(star, axis, z) - star_before(star, axis, z);
}

#ifdef __cplusplus
#include "runtime/task/values_launch.h"

static __device__ __forceinline__ star star_at(const plane_table &table, int x, int y, int distance)
{
    return star_of(table_values(table, x - distance), table_values(table, x), table_values(table, x + distance),
                   table.shape, y, distance);
}
#endif

#endif
