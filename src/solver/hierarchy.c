#include "solver/hierarchy.h"

#include "codelets/multigrid/bottom.h"
#include "runtime/context.h"

#include <math.h>

/* Levels up to this size take less time than their tasks or messages would. */
enum { GATHER_POINTS_CPU = 32 * 32 * 32, GATHER_POINTS_GPU = 64 * 64 * 64 };

/* A point smoother leaves errors that are smooth only along the finely spaced axes, so only those are coarsened. */
static struct voxel coarsen(const struct voxel *fine)
{
    struct voxel coarse = *fine;
    double finest = INFINITY;
    for (int axis = 0; axis < fine->dim; axis++)
        if (fine->points[axis] > 1)
            finest = fmin(finest, fine->spacing[axis]);
    coarse.type = ELEMENT_Q1;
    for (int axis = 0; axis < fine->dim; axis++)
        if (fine->spacing[axis] < 1.45 * finest) {
            coarse.points[axis] = (fine->points[axis] + 1) / 2;
            coarse.spacing[axis] *= (double)fine->points[axis] / coarse.points[axis];
        }
    return coarse;
}

size_t hierarchy_points(const struct hierarchy *hierarchy, int level)
{
    const int *points = hierarchy->voxels[level].points;
    return (size_t)points[0] * (size_t)points[1] * (size_t)points[2];
}

void hierarchy_plan(struct hierarchy *hierarchy, const struct context *context, const struct voxel *finest,
                    const struct tiling *tiling)
{
    const size_t small = context_has_gpu(context) ? GATHER_POINTS_GPU : GATHER_POINTS_CPU;
    int level = 0, thinnest = tiling_thinnest(tiling);
    hierarchy->voxels[0] = *finest;
    hierarchy->first_gathered = 0;
    do {
        const struct voxel *fine = &hierarchy->voxels[level++];
        hierarchy->voxels[level] = coarsen(fine);
        thinnest = (int)((long)thinnest * hierarchy->voxels[level].points[0] / fine->points[0]);
        if (!hierarchy->first_gathered && (thinnest < MIN_SLAB_PLANES || hierarchy_points(hierarchy, level) <= small))
            hierarchy->first_gathered = level;
    } while (hierarchy_points(hierarchy, level) * (size_t)finest->dim > MAX_BOTTOM_UNKNOWNS);
    hierarchy->count = level + 1;
}
