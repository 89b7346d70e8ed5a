/* The grids of the multigrid levels, and where each lives. */
#ifndef STARCELL_SOLVER_HIERARCHY_H
#define STARCELL_SOLVER_HIERARCHY_H

#include "physics/element.h"
#include "runtime/field/field.h"

/* Each level halves at least one of three axes of up to 2^16 points. */
enum { MAX_LEVELS = 50 };

struct hierarchy {
    int count;          /* at least 2 */
    int first_gathered; /* from this level on, every rank has the whole grid in one slab; at least 1 */
    struct voxel voxels[MAX_LEVELS];
};

void hierarchy_plan(struct hierarchy *hierarchy, const struct context *context, const struct voxel *finest,
                    const struct tiling *tiling);
size_t hierarchy_points(const struct hierarchy *hierarchy, int level);

#endif
