#include "objective/regularization.h"

#include "base/error.h"
#include "codelets/design/phase_field.h"
#include "settings/settings.h"

#include <math.h>
#include <stdlib.h>

struct regularization {
    struct phase_field energy;
    struct reduction sums; /* made by the first submit_regularization, whose design gives the tiling */
    double points;
};

static const struct simplex TRIANGLES[] = {{{0, 1, 2}, 0.5}, {{1, 2, 3}, 0.5}};
static const struct simplex TETRAHEDRA[VOXEL_SIMPLICES] = {{{1, 2, 4, 7}, 1.0 / 3},
                                                           {{0, 1, 2, 4}, 1.0 / 6},
                                                           {{1, 2, 3, 7}, 1.0 / 6},
                                                           {{1, 4, 5, 7}, 1.0 / 6},
                                                           {{2, 4, 6, 7}, 1.0 / 6}};

/* Each of the next three adds `weight` times the voxel's mean of (dx/daxis)^2, for unit spacing. */

static void add_face_difference(struct phase_field *energy, int axis, double weight)
{
    energy->edge[0][1 << axis] += weight;
}

static void add_multilinear_slope(struct phase_field *energy, int axis, double weight)
{
    for (int i = 0; i < 1 << energy->dim; i++)
        for (int j = i + 1; j < 1 << energy->dim; j++) {
            double entry = weight;
            for (int b = 0; b < energy->dim; b++) {
                const bool apart = (i ^ j) >> b & 1;
                entry *= b == axis ? (apart ? -1 : 1) : (apart ? 1.0 / 6 : 1.0 / 3);
            }
            energy->edge[i][j] -= entry;
        }
}

/* The derivative of a vertex's shape function. A simplex has an edge along the axis, or two vertices on each face. */
static double simplex_slope(const struct simplex *simplex, int dim, int vertex, int axis)
{
    const double sign = simplex->corners[vertex] >> axis & 1 ? 1 : -1;
    for (int i = 0; i <= dim; i++)
        for (int j = i + 1; j <= dim; j++)
            if ((simplex->corners[i] ^ simplex->corners[j]) == 1 << axis)
                return vertex == i || vertex == j ? sign : 0;
    return sign / 2;
}

static void add_simplex_slopes(struct phase_field *energy, int axis, double weight)
{
    const int dim = energy->dim;
    for (int s = 0; s < energy->simplex_count; s++) {
        const struct simplex *simplex = &energy->simplices[s];
        for (int i = 0; i <= dim; i++)
            for (int j = i + 1; j <= dim; j++)
                energy->edge[simplex->corners[i]][simplex->corners[j]] -= weight * simplex->share *
                                                                          simplex_slope(simplex, dim, i, axis) *
                                                                          simplex_slope(simplex, dim, j, axis);
    }
}

static enum well_rule well_rule(const struct settings *settings)
{
    if (settings->regularization.weight == 0)
        return WELL_NONE;
    if (settings->discretization.density == DESIGN_ELEMENT || settings_double_well(settings) == DOUBLE_WELL_LUMPED)
        return WELL_LUMPED;
    return settings->discretization.element == ELEMENT_Q1 ? WELL_MULTILINEAR : WELL_SIMPLICES;
}

/* R times the volume of a voxel. */
static double voxel_weight(const struct settings *settings, const struct grid *grid)
{
    return 3 * settings->regularization.weight * pow(grid_volume(grid), 1.0 / grid->dim) / (double)grid_points(grid);
}

static struct phase_field voxel_law(const struct settings *settings, const struct grid *grid)
{
    const double eta = settings_interface_width(settings, grid), weight = voxel_weight(settings, grid);
    struct phase_field energy = {.dim = grid->dim, .rule = well_rule(settings), .well = weight / eta};
    energy.simplex_count = grid->dim == 2 ? 2 : VOXEL_SIMPLICES;
    for (int s = 0; s < energy.simplex_count; s++)
        energy.simplices[s] = grid->dim == 2 ? TRIANGLES[s] : TETRAHEDRA[s];

    for (int axis = 0; axis < grid->dim; axis++) {
        const double spacing = grid_spacing(grid, axis), slope_weight = weight * eta / (spacing * spacing);
        if (settings->discretization.density == DESIGN_ELEMENT)
            add_face_difference(&energy, axis, slope_weight);
        else if (settings->discretization.element == ELEMENT_Q1)
            add_multilinear_slope(&energy, axis, slope_weight);
        else
            add_simplex_slopes(&energy, axis, slope_weight);
    }
    return energy;
}

double regularization_diagonal(const struct settings *settings, const struct grid *grid)
{
    const struct phase_field energy = voxel_law(settings, grid);
    double diagonal = 2 * energy.well;
    for (int i = 0; i < VOXEL_CORNERS; i++)
        for (int j = i + 1; j < VOXEL_CORNERS; j++)
            diagonal += 4 * energy.edge[i][j];
    return diagonal;
}

int regularization_create(struct regularization **regularization, const struct settings *settings,
                          const struct grid *grid)
{
    *regularization = calloc(1, sizeof **regularization);
    if (!*regularization)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the regularisation");
    (*regularization)->energy = voxel_law(settings, grid);
    (*regularization)->points = (double)grid_points(grid);
    return STARCELL_OK;
}

void regularization_destroy(struct regularization *regularization)
{
    if (regularization)
        reduction_destroy(&regularization->sums);
    free(regularization);
}

int submit_regularization(struct regularization *regularization, const struct field *design, struct field *gradient)
{
    if (!regularization->sums.total)
        TRY(reduction_create(&regularization->sums, design, PHASE_FIELD_SUMS, 0));
    return submit_phase_field(&regularization->sums, gradient, design, &regularization->energy);
}

int regularization_read(struct regularization *regularization, double *value, double *volume_fraction)
{
    double sums[PHASE_FIELD_SUMS];
    TRY(reduction_read(&regularization->sums, sums));
    *value = sums[PHASE_FIELD_ENERGY];
    *volume_fraction = sums[PHASE_FIELD_MASS] / regularization->points;
    return STARCELL_OK;
}

int submit_regularization_product(const struct regularization *regularization, const struct field *design,
                                  const struct field *direction, struct field *product)
{
    return submit_phase_field_product(product, design, direction, &regularization->energy);
}
