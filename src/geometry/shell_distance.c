#include "geometry/shell_distance.h"

#include "base/error.h"
#include "geometry/rays.h"
#include "geometry/segment.h"
#include "geometry/shells.h"

#include <float.h>

/* In voxels. The normal at a point of the surface takes values from two voxels away. */
static const double REACH = 2.5;

struct slab {
    const struct grid *grid;
    double *squares; /* of the distance, with its sign */
    int first, count;
    double spacing[3], reach;
};

/* A triangle in the grid's units, or in 2D a segment, whose normal is 0. */
struct patch {
    double at[3][3], normal[3];
    double outward[3]; /* of any length, and also in 2D */
};

/* The voxels from `low` to `high`, which may lie beyond the cell. */
struct region {
    int low[3], high[3];
};

/* Gives no more than `known`. */
static double distance_squared(const struct patch *patch, const double point[3], double known)
{
    double from[3], least = known;
    subtract3(from, point, patch->at[0]);
    const double height = dot3(from, patch->normal);
    if (height * height >= known)
        return known;
    bool above_it = true;
    for (int c = 0; c < 3; c++) {
        double side[3];
        triangle_normal(side, patch->at[c], patch->at[(c + 1) % 3], point);
        if (dot3(side, patch->normal) > 0)
            continue;
        above_it = false;
        const double square = segment_distance_squared(patch->at[c], patch->at[(c + 1) % 3], point);
        least = square < least ? square : least;
    }
    return above_it ? height * height : least;
}

static bool faces(const struct patch *patch, const double point[3])
{
    double from[3];
    subtract3(from, point, patch->at[0]);
    return dot3(from, patch->outward) > 0;
}

/* A patch that faces a point of the solid is not the nearest surface, unless it lies within another shell. */
static void measure_region(const struct slab *slab, const struct patch *patch, const struct region *region)
{
    const int *n = slab->grid->n;
    for (int i = region->low[0]; i <= region->high[0]; i++) {
        const int plane = wrap_index(i, n[0]) - slab->first;
        for (int j = region->low[1]; plane >= 0 && plane < slab->count && j <= region->high[1]; j++)
            for (int k = region->low[2]; k <= region->high[2]; k++) {
                const double point[3] = {(i + 0.5) * slab->spacing[0], (j + 0.5) * slab->spacing[1],
                                         (k + 0.5) * slab->spacing[2]};
                double *square =
                    slab->squares + ((size_t)plane * n[1] + wrap_index(j, n[1])) * n[2] + wrap_index(k, n[2]);
                if (*square < 0 || !faces(patch, point))
                    *square = copysign(distance_squared(patch, point, fabs(*square)), *square);
            }
    }
}

static bool meets_slab(const struct slab *slab, const struct region *region)
{
    const int planes = slab->grid->n[0], start = wrap_index(region->low[0] - slab->first, planes);
    return start < slab->count || start + region->high[0] - region->low[0] >= planes;
}

static bool is_within_reach(const struct slab *slab, const struct patch *patch, const struct region *region)
{
    double centre[3], half[3];
    for (int a = 0; a < 3; a++) {
        centre[a] = (region->low[a] + region->high[a] + 1) * slab->spacing[a] / 2;
        half[a] = (region->high[a] - region->low[a]) * slab->spacing[a] / 2;
    }
    const double most = slab->reach + length3(half);
    return distance_squared(patch, centre, most * most) < most * most;
}

/* Regions are halved, since the box around an oblique triangle is much larger than its surroundings. */
static void measure_around(const struct slab *slab, const struct patch *patch, struct region whole)
{
    enum { SMALL = 4, MOST_HALVINGS = 64 };
    struct region pending[MOST_HALVINGS];
    pending[0] = whole;
    for (int count = 1; count > 0;) {
        struct region *region = &pending[--count];
        if (!meets_slab(slab, region) || !is_within_reach(slab, patch, region))
            continue;
        int axis = 0;
        for (int a = 1; a < 3; a++)
            axis = region->high[a] - region->low[a] > region->high[axis] - region->low[axis] ? a : axis;
        const int span = region->high[axis] - region->low[axis];
        if (span < SMALL) {
            measure_region(slab, patch, region);
            continue;
        }
        region[1] = region[0];
        region[0].high[axis] = region->low[axis] + span / 2;
        region[1].low[axis] = region[0].high[axis] + 1;
        count += 2;
    }
}

/* Returns false for a patch outside the cell, or on a face, where tiled cells join. */
static bool find_region(const struct slab *slab, const struct patch *patch, struct region *region)
{
    for (int a = 0; a < slab->grid->dim; a++) {
        const double least = fmin(patch->at[0][a], fmin(patch->at[1][a], patch->at[2][a]));
        const double most = fmax(patch->at[0][a], fmax(patch->at[1][a], patch->at[2][a]));
        const double length = slab->grid->length[a], reach = fmin(slab->reach, length);
        if (most < FACE_TOLERANCE * length || least > (1 - FACE_TOLERANCE) * length)
            return false;
        region->low[a] = (int)ceil((fmax(least, 0) - reach) / slab->spacing[a] - 0.5);
        region->high[a] = (int)floor((fmin(most, length) + reach) / slab->spacing[a] - 0.5);
    }
    return true;
}

static void add_triangle(const struct slab *slab, float corners[3][3])
{
    const int dim = slab->grid->dim;
    double ends[2][3] = {{0}};
    if (dim == 2 && !triangle_section(corners, 2, 0.5, ends))
        return;
    struct patch patch = {0};
    struct region region = {0};
    for (int c = 0; c < 3; c++)
        for (int a = 0; a < dim; a++)
            patch.at[c][a] = slab->grid->length[a] * (dim == 2 ? ends[c > 0][a] : corners[c][a]);
    const double above[3] = {patch.at[0][0], patch.at[0][1], 1};
    triangle_normal(patch.outward, patch.at[0], patch.at[1], dim == 2 ? above : patch.at[2]);
    if (dim == 3 && length3(patch.outward) > 0)
        add3(patch.normal, 1 / length3(patch.outward), patch.outward);
    if (find_region(slab, &patch, &region))
        measure_around(slab, &patch, region);
}

int shells_level_set(const struct triangles *mesh, const struct grid *grid, double *values, int first, int count)
{
    const double voxel = grid_largest_spacing(grid);
    struct slab slab = {grid, values, first, count, {0}, REACH * voxel};
    for (int axis = 0; axis < grid->dim; axis++)
        slab.spacing[axis] = grid_spacing(grid, axis);
    const size_t points = (size_t)count * grid_plane_points(grid);
    TRY(shells_voxels(mesh, grid, values, first, count));
    for (size_t p = 0; p < points; p++)
        values[p] = (2 * values[p] - 1) * slab.reach * slab.reach;
    for (size_t t = 0; t < mesh->count; t++)
        add_triangle(&slab, mesh->corners[t]);
    for (size_t p = 0; p < points; p++)
        values[p] = copysign(fmax(sqrt(fabs(values[p])), FLT_EPSILON * voxel), values[p]);
    return STARCELL_OK;
}
