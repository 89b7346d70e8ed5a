#include "objective/regularization.h"

#include <math.h>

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

static enum well_rule well_rule(const struct regularization *regularization)
{
    if (regularization->lumped)
        return WELL_LUMPED;
    return regularization->element == ELEMENT_Q1 ? WELL_MULTILINEAR : WELL_SIMPLICES;
}

/* R times the volume of a voxel. */
static double voxel_weight(const struct regularization *regularization, const struct grid *grid)
{
    return 3 * regularization->weight * pow(grid_volume(grid), 1.0 / grid->dim) / (double)grid_points(grid);
}

struct phase_field regularization_energy(const struct regularization *regularization, const struct grid *grid)
{
    const double eta = regularization->interface_width, weight = voxel_weight(regularization, grid);
    struct phase_field energy = {.dim = grid->dim, .rule = well_rule(regularization), .well = weight / eta};
    energy.simplex_count = grid->dim == 2 ? 2 : VOXEL_SIMPLICES;
    for (int s = 0; s < energy.simplex_count; s++)
        energy.simplices[s] = grid->dim == 2 ? TRIANGLES[s] : TETRAHEDRA[s];

    for (int axis = 0; axis < grid->dim; axis++) {
        const double spacing = grid_spacing(grid, axis), slope_weight = weight * eta / (spacing * spacing);
        if (regularization->space == DESIGN_ELEMENT)
            add_face_difference(&energy, axis, slope_weight);
        else if (regularization->element == ELEMENT_Q1)
            add_multilinear_slope(&energy, axis, slope_weight);
        else
            add_simplex_slopes(&energy, axis, slope_weight);
    }
    return energy;
}

double regularization_diagonal(const struct phase_field *energy)
{
    double diagonal = 2 * energy->well;
    for (int i = 0; i < VOXEL_CORNERS; i++)
        for (int j = i + 1; j < VOXEL_CORNERS; j++)
            diagonal += 4 * energy->edge[i][j];
    return diagonal;
}
