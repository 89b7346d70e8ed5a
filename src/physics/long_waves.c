#include "physics/long_waves.h"

#include "base/eigen.h"
#include "codelets/bloch/stress_stiffness.h"
#include "codelets/vector/linear.h"
#include "runtime/task/copy.h"

#include <string.h>

enum { MOST_TURNS = 6 };
/* A turn must promise this share of the softening. */
static const double LEAST_GAIN = 1e-3;

static const struct states *states_of(const struct long_waves *waves)
{
    return cell_states(waves->periodic.prestress->cell->cells[ELASTICITY]);
}

int long_waves_create(struct long_waves *waves, const struct prestress *prestress)
{
    *waves = (struct long_waves){.border.count = prestress->grid.dim};
    TRY(wave_problem_create(&waves->periodic, prestress, (const double[3]){0}));
    const struct states *states = states_of(waves);
    TRY(operator_create_vector(&waves->spare, waves->periodic.matrix, PRECISION_SINGLE));
    for (int i = 0; i < waves->border.count; i++)
        TRY(operator_create_vector(&waves->border.couplings[i], waves->periodic.matrix, PRECISION_SINGLE));
    for (int a = 0; a < states->count; a++) {
        TRY(operator_create_vector(&waves->images[a], waves->periodic.matrix, PRECISION_SINGLE));
        TRY(submit_copy(waves->spare, states->displacement[a]));
        TRY(submit_stress_stiffness((struct level_vector){waves->images[a], NULL}, prestress->stencil,
                                    &waves->periodic.wave, (struct level_vector){waves->spare, NULL}));
    }
    TRY(reduction_create(&waves->products, waves->spare, states->count, 0));
    for (int a = 0; a < states->count; a++) {
        TRY(submit_copy(waves->spare, states->displacement[a]));
        TRY(submit_inner_products(&waves->products, waves->spare, (const struct field *const *)waves->images));
        TRY(submit_reduction(&waves->products));
        TRY(reduction_read(&waves->products, waves->softening.at[a]));
    }
    return STARCELL_OK;
}

void long_waves_destroy(struct long_waves *waves)
{
    reduction_destroy(&waves->products);
    for (int a = 0; a < MAX_STRAINS; a++)
        field_destroy(waves->images[a]);
    for (int i = 0; i < MAX_BORDER; i++)
        field_destroy(waves->border.couplings[i]);
    field_destroy(waves->spare);
    wave_problem_destroy(&waves->periodic);
}

/* Column i is the strain of a unit amplitude along axis i. */
static struct voigt_matrix strains_of(int dim, const double direction[3])
{
    struct voigt_matrix strains = {0};
    for (int a = 0; a < strain_count(dim); a++) {
        int i, j;
        voigt_axes(dim, a, &i, &j);
        strains.at[a][i] = direction[j];
        strains.at[a][j] = direction[i];
    }
    return strains;
}

/* The prestress is in equilibrium, so G does not couple the affine part to a periodic one. */
static void fill_border(struct border *border, const struct long_waves *waves, const double direction[3])
{
    const struct prestress *prestress = waves->periodic.prestress;
    const int dim = prestress->grid.dim, size = strain_count(dim);
    const double voxels = (double)grid_points(&prestress->grid);
    const struct voigt_matrix strains = strains_of(dim, direction);
    double traction = 0;
    for (int a = 0; a < size; a++)
        for (int i = 0; i < dim; i++)
            traction += prestress->stress[a] * strains.at[a][i] * direction[i];
    border->k = matrix_in_basis(size, &prestress->stiffness, &strains);
    border->g = matrix_in_basis(size, &waves->softening, &strains);
    for (int i = 0; i < dim; i++) {
        border->g.at[i][i] -= voxels * traction;
        for (int j = 0; j < dim; j++)
            border->k.at[i][j] *= voxels;
    }
}

/* A periodic field, by its products in K and G, and those with the images. */
struct fluctuation {
    double k, g, couplings[MAX_STRAINS];
};

/* The largest softening among any amplitudes and multiples of the fluctuation. */
static double softening_along(const struct long_waves *waves, const struct fluctuation *own, const double direction[3])
{
    const int dim = waves->border.count;
    const struct voigt_matrix strains = strains_of(dim, direction);
    struct border small;
    fill_border(&small, waves, direction);
    small.k.at[dim][dim] = own->k;
    small.g.at[dim][dim] = own->g;
    for (int i = 0; i < dim; i++)
        for (int a = 0; a < strain_count(dim); a++)
            small.g.at[i][dim] = small.g.at[dim][i] += own->couplings[a] * strains.at[a][i];
    return largest_quotient(dim + 1, &small.g, &small.k, (double[MAX_STRAINS]){0});
}

/* Tries the directions to the points of a lattice round `direction`, with that spacing and so many to each side. */
static double try_directions(const struct long_waves *waves, const struct fluctuation *own, double direction[3],
                             double spacing, int reach, double best)
{
    const int dim = waves->border.count == 3 ? 3 : 2, span = 2 * reach + 1;
    const double centre[3] = {direction[0], direction[1], direction[2]};
    for (int point = 0; point < span * span * (dim == 3 ? span : 1); point++) {
        double trial[3] = {0}, length = 0;
        for (int axis = 0, rest = point; axis < dim; axis++, rest /= span) {
            trial[axis] = centre[axis] + spacing * (reach - rest % span);
            length = hypot(length, trial[axis]);
        }
        if (length < 0.5)
            continue;
        for (int axis = 0; axis < dim; axis++)
            trial[axis] /= length;
        const double value = softening_along(waves, own, trial);
        if (value > best + 1e-6 * fabs(best)) {
            best = value;
            memcpy(direction, trial, sizeof trial);
        }
    }
    return best;
}

/* A slender cell is soft in a narrow range of directions only, so the lattice ends very fine. */
static double best_direction(const struct long_waves *waves, const struct fluctuation *own, double direction[3])
{
    enum { REFINEMENTS = 10 };
    const int reach = waves->border.count == 3 ? 6 : 48;
    double anywhere[3] = {0}, best = softening_along(waves, own, direction);
    const double found = try_directions(waves, own, anywhere, 1.0 / reach, reach, best);
    if (found > best)
        memcpy(direction, anywhere, sizeof anywhere);
    best = fmax(best, found);
    for (int refinement = 0; refinement < REFINEMENTS; refinement++)
        best = try_directions(waves, own, direction, ldexp(0.5 / reach, -refinement), 2, best);
    return best;
}

void long_waves_guess(const struct long_waves *waves, double direction[3])
{
    memcpy(direction, (const double[3]){1}, sizeof(double[3]));
    best_direction(waves, &(struct fluctuation){0}, direction);
}

static int solve_along(struct long_waves *waves, const double direction[3], struct eigen_goal goal,
                       struct eigenpair *result)
{
    const int dim = waves->border.count;
    const struct voigt_matrix strains = strains_of(dim, direction);
    fill_border(&waves->border, waves, direction);
    for (int i = 0; i < dim; i++) {
        double factors[MAX_STRAINS];
        for (int a = 0; a < strain_count(dim); a++)
            factors[a] = strains.at[a][i];
        TRY(submit_combination(waves->border.couplings[i], waves->images, factors, strain_count(dim)));
    }
    return lobpcg_solve(waves->periodic.lobpcg, &waves->border, goal, result);
}

/* The mode's own products are what its amplitudes leave of the quotient. */
static int measure_fluctuation(const struct long_waves *waves, const double direction[3], const struct eigenpair *mode,
                               struct fluctuation *own)
{
    const int dim = waves->border.count;
    const struct voigt_matrix strains = strains_of(dim, direction);
    *own = (struct fluctuation){.k = 1 - mode->border_share, .g = mode->value};
    TRY(submit_inner_products(&waves->products, lobpcg_vector(waves->periodic.lobpcg).nodes,
                              (const struct field *const *)waves->images));
    TRY(submit_reduction(&waves->products));
    TRY(reduction_read(&waves->products, own->couplings));
    for (int i = 0; i < dim; i++) {
        for (int j = 0; j < dim; j++)
            own->g -= mode->border[i] * waves->border.g.at[i][j] * mode->border[j];
        for (int a = 0; a < strain_count(dim); a++)
            own->g -= 2 * mode->border[i] * strains.at[a][i] * own->couplings[a];
    }
    if (own->k < 1e-6) /* it is all rounding */
        *own = (struct fluctuation){0};
    return STARCELL_OK;
}

int long_waves_solve(struct long_waves *waves, double direction[3], struct eigen_goal goal, struct eigenpair *result)
{
    for (int turn = 0;; turn++) {
        struct fluctuation own;
        double turned[3] = {direction[0], direction[1], direction[2]};
        TRY(solve_along(waves, direction, goal, result));
        if (turn == MOST_TURNS || result->value < goal.floor / 2)
            return STARCELL_OK;
        TRY(measure_fluctuation(waves, direction, result, &own));
        if (best_direction(waves, &own, turned) < (1 + LEAST_GAIN) * result->value)
            return STARCELL_OK;
        memcpy(direction, turned, sizeof turned);
    }
}

int submit_long_wave(struct field *out, const struct long_waves *waves, const double direction[3],
                     const struct eigenpair *mode)
{
    const struct prestress *prestress = waves->periodic.prestress;
    const struct states *states = states_of(waves);
    const int dim = waves->border.count;
    const struct voigt_matrix strains = strains_of(dim, direction);
    const double *spacing = waves->periodic.matrix->grid.spacing;
    struct mode_arguments arguments = {.wave = waves->periodic.wave};
    double shares[MAX_STRAINS] = {0};
    for (int i = 0; i < dim; i++) {
        for (int a = 0; a < states->count; a++)
            shares[a] += strains.at[a][i] * mode->border[i];
        for (int axis = 0; axis < dim; axis++)
            arguments.affine[i][storage_axis(&prestress->grid, axis)] =
                mode->border[i] * direction[axis] * spacing[axis];
    }
    TRY(submit_combination(waves->spare, states->displacement, shares, states->count));
    TRY(submit_combination(waves->spare, (struct field *[]){waves->spare, lobpcg_vector(waves->periodic.lobpcg).nodes},
                           (const double[]){1, 1}, 2));
    return submit_mode_values(out, (struct level_vector){waves->spare, NULL}, prestress->cell->input, &arguments);
}
