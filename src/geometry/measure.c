#include "geometry/measure.h"

#include "base/error.h"
#include "codelets/geometry/widths.h"
#include "geometry/pieces.h"

#include <math.h>

/* Lengths are in the unit of `struct voxel`. A search costs more the further it looks, so it starts near. */
static const double FIRST_RADIUS = 5, GROWTH = 2.5;
/* A path from voxel to voxel passes this far at most from the middle of a throat, and is found this closely. */
static const double OFF_CENTRE = 0.9, THROAT_TOLERANCE = 0.05;

struct survey {
    const struct field *level_set, *masks;
    const struct grid *grid;
    struct voxel voxel;
    struct field *distance, *spare, *voxels;
    double radius; /* of the largest ball that `distance` tells of */
    struct reduction smallest, area;
};

static int survey_start(struct survey *survey)
{
    survey->voxel = grid_voxel(survey->grid);
    TRY(field_create_host(&survey->distance, field_context(survey->level_set), survey->grid));
    TRY(field_create_like(&survey->spare, survey->distance, 1, PRECISION_SINGLE));
    return reduction_create(&survey->smallest, survey->distance, SIDES, SIDES);
}

static void survey_end(struct survey *survey)
{
    reduction_destroy(&survey->smallest);
    reduction_destroy(&survey->area);
    field_destroy(survey->distance);
    field_destroy(survey->spare);
    field_destroy(survey->voxels);
}

/* No point is further from a periodic surface than half the cell's diagonal. */
static double largest_radius(const struct grid *grid)
{
    const double *length = grid->length;
    return hypot(hypot(length[0], length[1]), grid->dim == 3 ? length[2] : 0) / 2 / grid_largest_spacing(grid);
}

static int look_further(struct survey *survey)
{
    survey->radius = fmin(fmax(GROWTH * survey->radius, FIRST_RADIUS), largest_radius(survey->grid));
    return submit_surface_distance(survey->distance, survey->spare, survey->level_set, survey->voxel,
                                   survey->radius + DISTANCE_MARGIN);
}

static int find_smallest(const struct survey *survey, const struct radii radii[SIDES], double found[SIDES])
{
    TRY(submit_smallest_balls(&survey->smallest, survey->distance, survey->level_set, survey->masks, survey->voxel,
                              radii));
    TRY(reduction_read(&survey->smallest, found));
    for (int side = WALLS; side < SIDES; side++)
        found[side] = -found[side];
    return STARCELL_OK;
}

static int find_widths(struct survey *survey, struct widths *widths)
{
    double smallest[SIDES] = {INFINITY, INFINITY};
    while (fmax(smallest[WALLS], smallest[GAPS]) > survey->radius && survey->radius < largest_radius(survey->grid)) {
        const double searched = survey->radius;
        TRY(look_further(survey));
        struct radii radii[SIDES];
        double found[SIDES];
        for (int side = WALLS; side < SIDES; side++)
            radii[side] = (struct radii){searched, smallest[side] > searched ? survey->radius : 0};
        TRY(find_smallest(survey, radii, found));
        for (int side = WALLS; side < SIDES; side++)
            smallest[side] = fmin(smallest[side], found[side]);
    }
    const double unit = grid_largest_spacing(survey->grid);
    *widths = (struct widths){2 * smallest[WALLS] * unit, 2 * smallest[GAPS] * unit};
    return STARCELL_OK;
}

int measure_widths(const struct field *level_set, const struct grid *grid, const struct field *masks,
                   struct widths *widths)
{
    struct survey survey = {.level_set = level_set, .masks = masks, .grid = grid};
    int status = survey_start(&survey);
    if (status == STARCELL_OK)
        status = find_widths(&survey, widths);
    survey_end(&survey);
    return status;
}

static int ball_travels(const struct survey *survey, double radius, bool *travels)
{
    struct pieces pores;
    TRY(submit_clearance(survey->voxels, survey->distance, radius));
    TRY(pieces_count(survey->voxels, survey->grid->dim, PHASE_VOID, &pores));
    *travels = pores.count > pores.closed;
    return STARCELL_OK;
}

/* Bisection finds the largest ball that travels from voxel to voxel. Between the voxels it has a little more room. */
static int find_throat(struct survey *survey, double *diameter)
{
    double low = 0, high = survey->radius;
    bool travels;
    for (;;) {
        TRY(ball_travels(survey, high, &travels));
        if (!travels || high >= largest_radius(survey->grid))
            break;
        TRY(look_further(survey));
        low = high;
        high = survey->radius;
    }
    while (high - low > THROAT_TOLERANCE) {
        const double middle = (low + high) / 2;
        TRY(ball_travels(survey, middle, &travels));
        *(travels ? &low : &high) = middle;
    }
    /* The distance to the crossings exceeds that to the facets between them. */
    const struct radii radii[SIDES] = {[GAPS] = {sqrt(fmax(low * low - 0.5, 0)), high + OFF_CENTRE}};
    double found[SIDES];
    TRY(find_smallest(survey, radii, found));
    *diameter = 2 * (found[GAPS] <= radii[GAPS].most ? found[GAPS] : high) * grid_largest_spacing(survey->grid);
    return STARCELL_OK;
}

static int find_geometry(struct survey *survey, struct geometry *geometry)
{
    const int dim = survey->grid->dim;
    struct pieces solid, pores;
    TRY(survey_start(survey));
    TRY(field_create_like(&survey->voxels, survey->distance, 1, PRECISION_DOUBLE));
    TRY(submit_clearance(survey->voxels, survey->level_set, 0));
    TRY(pieces_count(survey->voxels, dim, PHASE_SOLID, &solid));
    TRY(pieces_count(survey->voxels, dim, PHASE_VOID, &pores));
    *geometry = (struct geometry){.dim = dim, {INFINITY, INFINITY}, .pieces = solid.count, .cavities = pores.closed};
    for (int axis = 0; axis < dim; axis++)
        geometry->percolates[axis] = solid.percolates[axis];
    if (solid.count == 0 || pores.count == 0) {
        geometry->pore_throat = dim == 3 && solid.count == 0 ? INFINITY : 0;
        return STARCELL_OK;
    }

    TRY(reduction_create(&survey->area, survey->level_set, 1, 0));
    TRY(submit_surface_area(&survey->area, survey->level_set, survey->voxel));
    TRY(reduction_read(&survey->area, &geometry->surface_area));
    geometry->surface_area *= pow(grid_largest_spacing(survey->grid), dim - 1);
    TRY(find_widths(survey, &geometry->widths));
    return dim == 3 && pores.count > pores.closed ? find_throat(survey, &geometry->pore_throat) : STARCELL_OK;
}

int measure_geometry(const struct field *level_set, const struct grid *grid, struct geometry *geometry)
{
    struct survey survey = {.level_set = level_set, .grid = grid};
    const int status = find_geometry(&survey, geometry);
    survey_end(&survey);
    return status;
}
