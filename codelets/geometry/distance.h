/* The distance from each voxel's centre to the surface of a level set, on float64 host fields. */
#ifndef STARCELL_CODELETS_GEOMETRY_DISTANCE_H
#define STARCELL_CODELETS_GEOMETRY_DISTANCE_H

#include "runtime/field/field.h"

/* A voxel's edges along planes, rows and columns. The longest is 1, and is the unit of length in the codelets that
 * take this. A 2D cell is a prism of one row. */
struct voxel {
    double edge[3];
};

struct voxel grid_voxel(const struct grid *grid);
/* The halo that holds all within a length of a slab. */
int planes_within(const struct field *field, struct voxel voxel, double length);

/* Measures to the nearest point at which the surface crosses an edge of the grid, and no further than `reach`. The
 * distance has the level set's sign. `spare` is a float32 field that is tiled like it. */
int submit_surface_distance(struct field *distance, struct field *spare, const struct field *level_set,
                            struct voxel voxel, double reach);
/* 0 where a ball of this radius fits into the void, and else 1. For a radius of 0 any level set will do. */
int submit_clearance(struct field *voxels, const struct field *distance, double radius);

#endif
