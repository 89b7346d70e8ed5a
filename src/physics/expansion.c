#include "physics/expansion.h"

#include "base/error.h"
#include "codelets/design/phase_map.h"
#include "codelets/operator/operator.h"
#include "codelets/vector/linear.h"
#include "physics/matrix.h"

#include <math.h>

int expansion_create(struct expansion *expansion, const struct material *material, struct cell *cell)
{
    *expansion =
        (struct expansion){.material = material, .cell = cell, .dilatation = element_dilatation_of(cell_element(cell))};
    double low = NAN, high = NAN;
    for (int phase = 0; phase < material->phases->count; phase++) {
        low = fmin(low, phase_free_strain(material, phase));
        high = fmax(high, phase_free_strain(material, phase));
    }
    expansion->uniform = low;
    expansion->largest = fmax(fabs(low), fabs(high));
    if (low == high)
        return STARCELL_OK;
    const struct field *state = cell_states(cell)->displacement[0];
    const struct shape shape = field_shape(state);
    TRY(field_create_like(&expansion->pressure, state, 1, shape.precision));
    TRY(field_create_like(&expansion->displacement, state, shape.components, shape.precision));
    TRY(field_create_like(&expansion->forces, state, shape.components, shape.precision));
    return reduction_create(&expansion->work, state, 1, 0);
}

void expansion_destroy(struct expansion *expansion)
{
    reduction_destroy(&expansion->work);
    field_destroy(expansion->forces);
    field_destroy(expansion->displacement);
    field_destroy(expansion->pressure);
}

/* The uniform strain is that at which the pressures have no mean, which keeps them and their errors small. */
static struct phase_values split_free_strains(struct expansion *expansion, const struct phase_values *shares)
{
    const struct material *material = expansion->material;
    struct phase_values resistances = {{0}}, pressures = {{0}};
    for (int phase = 0; phase < material->phases->count; phase++) {
        if (phase_is_empty(&material->phases->at[phase]))
            continue;
        resistances.at[phase] = material->dim * phase_moduli(material, phase).bulk / material->young_modulus;
        pressures.at[phase] = resistances.at[phase] * phase_free_strain(material, phase);
    }
    const double resistance = phases_mean(material->phases, shares, &resistances);
    expansion->uniform = resistance > 0 ? phases_mean(material->phases, shares, &pressures) / resistance : 0;
    for (int phase = 0; phase < material->phases->count; phase++)
        pressures.at[phase] = (pressures.at[phase] - resistances.at[phase] * expansion->uniform) / expansion->largest;
    return pressures;
}

/* The error of an entry of the strain is at most the root of this solve's error times the states', over the modulus. */
static struct energy_goal goal_of(const struct expansion_request *request, int size)
{
    const double softest = largest_given_entry(size, &request->compliance);
    return (struct energy_goal){.absolute = softest > 0 ? request->accuracy * request->voxels / softest : INFINITY,
                                .thorough = request->thorough};
}

static int solve_pressures(struct expansion *expansion, const struct expansion_request *request,
                           struct solve_report *report)
{
    const struct states *states = cell_states(expansion->cell);
    const struct phase_values pressures = split_free_strains(expansion, request->shares);
    struct phase_values squares = pressures;
    for (int phase = 0; phase < MAX_PHASES; phase++)
        squares.at[phase] *= squares.at[phase];
    const double mean_square = phases_mean(expansion->material->phases, request->shares, &squares);
    /* The first basis strain has the divergence 1, so this is the work of the pressure on a change of volume. */
    const struct residual_terms terms = {.strain = &states->strain[0], .factor = -1};
    TRY(submit_phase_lookup(expansion->pressure, request->codes, &pressures));
    TRY(submit_residual(expansion->forces, (struct stiffness){&expansion->dilatation, expansion->pressure}, terms,
                        NULL));
    struct solve solve = {.x = expansion->displacement,
                          .load.stored = expansion->forces,
                          .unassembled =
                              sqrt(mean_square * request->voxels) * element_load(&expansion->dilatation, terms.strain),
                          .tolerance = request->tolerance};
    if (request->accuracy > 0)
        solve.energy = goal_of(request, states->count);
    return cell_solve_load(expansion->cell, &solve, report);
}

static int add_work(double *sum, const struct expansion *expansion, const struct field *displacement)
{
    double work = 0;
    TRY(submit_inner_product(&expansion->work, expansion->forces, displacement));
    TRY(submit_reduction(&expansion->work));
    TRY(reduction_read(&expansion->work, &work));
    *sum += work;
    return STARCELL_OK;
}

/* beta_a is the work of the pressures on state a. That alone would have an error of first order in the state's; the
 * work of the state's imbalance on the pressures' displacement cancels it. */
static int find_works(double works[MAX_STRAINS], const struct expansion *expansion)
{
    const struct states *states = cell_states(expansion->cell);
    TRY(cell_recall_states(expansion->cell));
    for (int a = 0; a < states->count; a++)
        if (cell_couples(expansion->cell, 0, a))
            TRY(add_work(&works[a], expansion, states->displacement[a]));
    for (int a = 0; a < states->count; a++) {
        if (!cell_couples(expansion->cell, 0, a))
            continue;
        TRY(submit_cell_imbalance(expansion->cell, expansion->forces, a));
        TRY(add_work(&works[a], expansion, expansion->displacement));
    }
    return STARCELL_OK;
}

int expansion_solve(struct expansion *expansion, const struct expansion_request *request, struct voigt_matrix *strain,
                    struct solve_report *report)
{
    const int dim = expansion->material->dim, size = strain_count(dim);
    double works[MAX_STRAINS] = {0};
    *report = (struct solve_report){0};
    if (expansion->pressure) {
        TRY(solve_pressures(expansion, request, report));
        TRY(find_works(works, expansion));
    }
    *strain = (struct voigt_matrix){0};
    for (int a = 0; a < size; a++) {
        int i, j;
        voigt_axes(dim, a, &i, &j);
        expansion->rest[a] = 0;
        for (int b = 0; b < size; b++)
            expansion->rest[a] += request->compliance.at[a][b] * works[b] * expansion->largest / request->voxels;
        strain->at[i][j] = strain->at[j][i] = i == j ? expansion->uniform + expansion->rest[a] : expansion->rest[a] / 2;
    }
    return STARCELL_OK;
}
