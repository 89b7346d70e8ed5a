#include "geometry/measure.h"

#include "base/error.h"
#include "codelets/geometry/widths.h"
#include "geometry/density.h"
#include "geometry/pieces.h"

#include <math.h>

/* Lengths are in the unit of `struct voxel`. A search costs more the further it looks, so it starts near. */
static const double FIRST_RADIUS = 5, GROWTH = 2.5;
/* A path from voxel to voxel passes this far at most from the middle of a throat, and is found this closely. */
static const double OFF_CENTRE = 0.9, THROAT_TOLERANCE = 0.05;
/* A throat is sought on a coarser grid if that keeps so many voxels across each wall and gap, and across the throat. */
static const double FEWEST_WIDTH_VOXELS = 3.5, FEWEST_THROAT_VOXELS = 12;
enum { FEWEST_POINTS = 64, GUESSING_POINTS = 1 << 22 };
/* In its voxels: how much wider than on a coarser grid a wall or gap may turn out. */
static const double GUESS_MARGIN = 0.4;

struct survey {
    const struct field *level_set, *masks;
    const struct grid *grid;
    struct voxel voxel;
    struct field *distance, *spare, *voxels;
    double radius; /* of the largest ball that `distance` tells of */
    struct reduction smallest;
};

static int survey_start(struct survey *survey, struct context *context)
{
    survey->voxel = grid_voxel(survey->grid);
    TRY(field_create_host(&survey->distance, context, survey->grid));
    TRY(field_create_like(&survey->spare, survey->distance, 1, PRECISION_SINGLE));
    return reduction_create(&survey->smallest, survey->distance, SIDES, SIDES);
}

static void survey_end(struct survey *survey)
{
    reduction_destroy(&survey->smallest);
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

static double next_radius(double radius)
{
    return fmax(GROWTH * radius, FIRST_RADIUS);
}

static int look_as_far_as(struct survey *survey, double radius)
{
    survey->radius = fmin(radius, largest_radius(survey->grid));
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

/* The first search on each side goes as far as `first`. */
static int find_widths(struct survey *survey, const double first[SIDES], struct widths *widths)
{
    const double largest = largest_radius(survey->grid), unit = grid_largest_spacing(survey->grid);
    double smallest[SIDES] = {INFINITY, INFINITY}, searched[SIDES] = {0, 0};
    for (;;) {
        struct radii radii[SIDES];
        double found[SIDES];
        for (int side = WALLS; side < SIDES; side++) {
            const double next = fmin(searched[side] > 0 ? next_radius(searched[side]) : first[side], largest);
            radii[side] =
                (struct radii){searched[side], smallest[side] > searched[side] && searched[side] < largest ? next : 0};
            searched[side] = fmax(searched[side], radii[side].most);
        }
        if (radii[WALLS].most == 0 && radii[GAPS].most == 0)
            break;
        TRY(look_as_far_as(survey, fmax(radii[WALLS].most, radii[GAPS].most)));
        TRY(find_smallest(survey, radii, found));
        for (int side = WALLS; side < SIDES; side++)
            smallest[side] = fmin(smallest[side], found[side]);
    }
    *widths = (struct widths){2 * smallest[WALLS] * unit, 2 * smallest[GAPS] * unit};
    return STARCELL_OK;
}

static int widths_on(const struct grid *grid, const struct field *level_set, const struct field *masks,
                     const double first[SIDES], struct widths *widths)
{
    struct survey survey = {.level_set = level_set, .masks = masks, .grid = grid};
    int status = survey_start(&survey, field_context(level_set));
    if (status == STARCELL_OK)
        status = find_widths(&survey, first, widths);
    survey_end(&survey);
    return status;
}

/* The field must be destroyed even after a failure. */
static int sample_on(struct field **sampled, const struct grid *grid, const struct field *level_set)
{
    TRY(field_create_host(sampled, field_context(level_set), grid));
    return submit_interpolation(*sampled, level_set, grid->dim);
}

/* Large balls take long to settle, so a coarser grid tells how far to look for the smallest. */
static int guess_radii(const struct field *level_set, const struct grid *grid, double radii[SIDES])
{
    struct grid coarse = *grid;
    while (grid_points(&coarse) > GUESSING_POINTS && grid_fewest_points(&coarse) >= 2 * FEWEST_POINTS)
        coarse = grid_halved(coarse, 1);
    if (grid_points(&coarse) == grid_points(grid))
        return STARCELL_OK;
    struct field *sampled = NULL;
    struct widths widths;
    int status = sample_on(&sampled, &coarse, level_set);
    if (status == STARCELL_OK)
        status = widths_on(&coarse, sampled, NULL, radii, &widths);
    field_destroy(sampled);
    TRY(status);
    /* What is thinner than the coarse voxels may be missing there, and is better looked for from near by. */
    if (fmin(widths.wall, widths.gap) < FEWEST_WIDTH_VOXELS * grid_largest_spacing(&coarse))
        return STARCELL_OK;
    const double across[SIDES] = {[WALLS] = widths.wall, [GAPS] = widths.gap};
    for (int side = WALLS; side < SIDES; side++)
        if (isfinite(across[side]))
            radii[side] =
                (across[side] + GUESS_MARGIN * grid_largest_spacing(&coarse)) / 2 / grid_largest_spacing(grid);
    return STARCELL_OK;
}

int measure_widths(const struct field *level_set, const struct grid *grid, const struct field *masks,
                   struct widths *widths)
{
    double first[SIDES] = {FIRST_RADIUS, FIRST_RADIUS};
    if (!masks)
        TRY(guess_radii(level_set, grid, first));
    return widths_on(grid, level_set, masks, first, widths);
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
    double low = 0, high = 0;
    bool travels = true;
    TRY(survey_start(survey, field_context(survey->level_set)));
    TRY(field_create_like(&survey->voxels, survey->distance, 1, PRECISION_DOUBLE));
    while (travels && high < largest_radius(survey->grid)) {
        TRY(look_as_far_as(survey, next_radius(survey->radius)));
        low = high;
        high = survey->radius;
        TRY(ball_travels(survey, high, &travels));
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

static int throat_on(const struct grid *grid, const struct field *level_set, double *diameter)
{
    struct survey survey = {.level_set = level_set, .grid = grid};
    const int status = find_throat(&survey, diameter);
    survey_end(&survey);
    return status;
}

static int measure_throat(const struct field *level_set, const struct grid *grid, struct widths widths,
                          double *diameter)
{
    const double voxels = fmin(widths.wall, widths.gap) / grid_largest_spacing(grid);
    int halvings = 0;
    while (ldexp(voxels, -1 - halvings) >= FEWEST_WIDTH_VOXELS &&
           grid_fewest_points(grid) >> (1 + halvings) >= FEWEST_POINTS)
        halvings++;
    for (; halvings > 0; halvings--) {
        const struct grid coarse = grid_halved(*grid, halvings);
        struct field *sampled = NULL;
        int status = sample_on(&sampled, &coarse, level_set);
        if (status == STARCELL_OK)
            status = throat_on(&coarse, sampled, diameter);
        field_destroy(sampled);
        if (status != STARCELL_OK || *diameter >= FEWEST_THROAT_VOXELS * grid_largest_spacing(&coarse))
            return status;
    }
    return throat_on(grid, level_set, diameter);
}

static int count_pieces(const struct field *level_set, const struct grid *grid, struct pieces *solid,
                        struct pieces *pores)
{
    struct field *voxels = NULL;
    TRY(field_create_host(&voxels, field_context(level_set), grid));
    int status = submit_clearance(voxels, level_set, 0);
    if (status == STARCELL_OK)
        status = pieces_count(voxels, grid->dim, PHASE_SOLID, solid);
    if (status == STARCELL_OK)
        status = pieces_count(voxels, grid->dim, PHASE_VOID, pores);
    field_destroy(voxels);
    return status;
}

static int measure_area(const struct field *level_set, const struct grid *grid, double *area)
{
    struct reduction sum;
    TRY(reduction_create(&sum, level_set, 1, 0));
    int status = submit_surface_area(&sum, level_set, grid_voxel(grid));
    if (status == STARCELL_OK)
        status = reduction_read(&sum, area);
    reduction_destroy(&sum);
    *area *= pow(grid_largest_spacing(grid), grid->dim - 1);
    return status;
}

int measure_geometry(const struct field *level_set, const struct grid *grid, const struct widths *known,
                     struct geometry *geometry)
{
    const int dim = grid->dim;
    struct pieces solid, pores;
    TRY(count_pieces(level_set, grid, &solid, &pores));
    *geometry = (struct geometry){.dim = dim, {INFINITY, INFINITY}, .pieces = solid.count, .cavities = pores.closed};
    for (int axis = 0; axis < dim; axis++)
        geometry->percolates[axis] = solid.percolates[axis];
    if (solid.count == 0 || pores.count == 0) {
        geometry->pore_throat = dim == 3 && solid.count == 0 ? INFINITY : 0;
        return STARCELL_OK;
    }
    TRY(measure_area(level_set, grid, &geometry->surface_area));
    if (known)
        geometry->widths = *known;
    else
        TRY(measure_widths(level_set, grid, NULL, &geometry->widths));
    if (dim == 2 || pores.count == pores.closed)
        return STARCELL_OK;
    return measure_throat(level_set, grid, geometry->widths, &geometry->pore_throat);
}

int measure_allocate(struct context *context, const struct grid *grid)
{
    struct survey survey = {.grid = grid};
    const int status = survey_start(&survey, context);
    survey_end(&survey);
    return status;
}
