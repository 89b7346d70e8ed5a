/* Parallel rays through a closed mesh, whose cell is the unit cube. */
#ifndef STARCELL_GEOMETRY_RAYS_H
#define STARCELL_GEOMETRY_RAYS_H

#include "codelets/geometry/shares.h"

/* Where a triangle meets a plane. A corner on the plane counts as below it. Returns whether it does. */
bool triangle_section(float corners[3][3], int axis, double level, double ends[2][3]);

struct ray_hit {
    size_t ray;
    double depth;
    int step; /* of the winding number: 1 where the ray enters a shell, and -1 where it leaves */
};

/* One ray runs along `axis` through each line of a grid's voxel centres. Along the first of the other two axes, only
 * the lines [first, first + count) have one. They are numbered in C order. */
struct rays {
    const struct grid *grid;
    int axis, first, count;
    double shift[2]; /* from the centres along those two axes, in voxels */
};

/* The hits are in the order of their depth, also those outside the cell, and their steps add up to 0. */
typedef void ray_visitor(size_t ray, const struct ray_hit *hits, size_t count, void *closure);
int rays_cast(const struct triangles *mesh, struct rays rays, ray_visitor *visit, void *closure);

#endif
