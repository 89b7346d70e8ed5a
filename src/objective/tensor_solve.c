#include "objective/tensor_solve.h"

#include "base/error.h"
#include "physics/accuracy.h"
#include "physics/matrix.h"

/* A modulus depends on several solves, so each first aims at this share of the accuracy; that usually suffices. Later
 * passes aim a little below what is needed, since the tensor changes with them. */
static const double FIRST_SHARE = 0.3, LATER_SHARE = 0.8;
enum { MOST_PASSES = 8 };
/* Where nothing else ends a solve, as in a cell that gives way freely. */
static const double LEAST_RESIDUAL = 1e-10, LEAST_VOID = 1e-10;

/* A stiff island in a soft phase moves almost freely. CG rests until it has found that motion, and its gains meanwhile
 * understate the error by about the contrast over this. */
static const double HARMLESS_CONTRAST = 100;
/* The energy in such motions is at most about so many times the soft phase's modulus. */
static const double ISLAND_ENERGY = 10;

/* A void of at least this share hides too little to be worth longer solves of every grey design. */
static const double HARMLESS_VOID = 1e-3;

/* The factor on CG's estimates. What is too soft to affect the moduli needs none, nor does a void that stands for empty
 * space. */
static double caution_for(const struct tensor_request *request, const struct inexact_tensor *inexact)
{
    const struct material *material = &request->options->material;
    const double void_share = material->void_ratio * material_softest(material, request->physics);
    const bool void_may_hide = !void_is_empty(material) && void_share < HARMLESS_VOID;
    if (!material->phases && !void_may_hide)
        return 1;
    const double negligible = request->options->solver.accuracy * least_modulus(inexact) / ISLAND_ENERGY;
    const double softest = void_may_hide && void_share > negligible
                               ? void_share
                               : material_softest_above(material, request->physics, negligible);
    return fmax(1, 1 / (HARMLESS_CONTRAST * softest));
}

static int read_tensor(const struct tensor_request *request, struct inexact_tensor *inexact)
{
    TRY(submit_cell_tensor(request->cell, request->scale));
    TRY(cell_read_tensor(request->cell, &inexact->tensor));
    const double caution = caution_for(request, inexact);
    for (int a = 0; a < tensor_size(inexact->dim, inexact->physics); a++)
        inexact->errors[a] = fmax(cell_whole_error(request->cell, a), (caution - 1) * cell_error(request->cell, a));
    return STARCELL_OK;
}

/* All entries of a conductivity come from one solve. */
static void errors_by_solve(double by_solve[MAX_STRAINS], const double by_entry[MAX_STRAINS],
                            const struct tensor_request *request)
{
    const int size = tensor_size(request->options->grid.dim, request->physics);
    for (int a = 0; a < size; a++)
        by_solve[a] = by_entry[a];
    for (int a = 1; a < size && request->physics == CONDUCTION; a++)
        by_solve[0] = fmin(by_solve[0], by_entry[a]);
}

static double void_stiffness(const struct tensor_request *request)
{
    return material_void_share(&request->options->material, request->physics, LEAST_VOID);
}

/* Along a cut axis, an error of the void's own stiffness will do. */
static int solve_first(const struct tensor_request *request, const struct inexact_tensor *inexact,
                       struct solve_report *solves)
{
    struct state_goals goals = {
        LEAST_RESIDUAL, FIRST_SHARE * request->options->solver.accuracy, {0}, request->options->solver.thorough};
    double errors[MAX_STRAINS];
    for (int a = 0; a < tensor_size(inexact->dim, inexact->physics); a++)
        errors[a] = void_stiffness(request) * (entry_is_cut(inexact, a) ? 1 : goals.share / 10);
    errors_by_solve(goals.errors, errors, request);
    return cell_solve(request->cell, request->sums, &goals, solves);
}

static int solve_for_moduli(const struct tensor_request *request, struct inexact_tensor *inexact,
                            struct solve_report *solves)
{
    const double accuracy = request->options->solver.accuracy;
    TRY(solve_first(request, inexact, solves));
    TRY(read_tensor(request, inexact));
    for (int pass = 1; pass < MOST_PASSES && solves->outcome != SOLVE_FAILED && moduli_error(inexact) > accuracy;
         pass++) {
        const int earlier = solves->cg_iterations;
        double by_entry[MAX_STRAINS], by_solve[MAX_STRAINS];
        allowed_errors(by_entry, inexact, LATER_SHARE * accuracy);
        const double caution = caution_for(request, inexact);
        for (int a = 0; a < tensor_size(inexact->dim, inexact->physics); a++)
            by_entry[a] /= caution;
        errors_by_solve(by_solve, by_entry, request);
        TRY(cell_solve_further(request->cell, by_solve, caution > 1, solves));
        solves->cg_iterations += earlier;
        if (solves->cg_iterations == earlier)
            return cell_recall_states(request->cell);
        TRY(read_tensor(request, inexact));
    }
    return STARCELL_OK;
}

static void report_error(struct solve_report *solves, struct inexact_tensor inexact, double accuracy)
{
    const double of_solid = moduli_error(&inexact);
    inexact.cut[0] = inexact.cut[1] = inexact.cut[2] = false;
    const double of_all = moduli_error(&inexact);
    solves->omits_void = of_all > fmax(accuracy, of_solid);
    solves->moduli_error = solves->omits_void ? of_solid : of_all;
}

int solve_tensor(const struct tensor_request *request, struct solved_tensor *solved)
{
    const struct problem_options *options = request->options;
    const bool for_moduli = isnan(request->tolerance);
    struct inexact_tensor inexact = {.dim = options->grid.dim, .physics = request->physics};
    /* Where a phase carries nothing at all, the moduli themselves tell which axes are cut. */
    for (int axis = 0; axis < inexact.dim; axis++)
        inexact.cut[axis] = material_has_gaps(&options->material, request->physics) ||
                            (options->solver.cut[axis] && material_has_pores(&options->material, request->physics));
    inexact.void_like = void_stiffness(request) / options->solver.accuracy;
    struct solve_report *solves = &solved->solves;
    if (for_moduli) {
        TRY(solve_for_moduli(request, &inexact, solves));
    } else {
        TRY(cell_solve(request->cell, request->sums, &(struct state_goals){.tolerance = request->tolerance}, solves));
        TRY(read_tensor(request, &inexact));
    }
    solved->tensor = inexact.tensor;
    report_error(solves, inexact, options->solver.accuracy);
    solves->caution = caution_for(request, &inexact);
    solves->split = cell_has_split_levels(request->cell);
    /* Cut and loose cells get up to 8 r^2 times the mean modulus from solves that end at a residual of r. */
    const double mean = request->sums.values[TERM_SOLID] / (double)grid_voxels(&options->grid);
    solved->least_resolved = 20 * solves->relative_residual * solves->relative_residual * mean;
    if (for_moduli && solves->moduli_error <= options->solver.accuracy)
        solved->least_resolved = options->material.void_ratio < LEAST_VOID ? 10 * void_stiffness(request) : 0;
    return STARCELL_OK;
}

int solve_expansion(struct expansion *expansion, const struct field *codes, const struct tensor_request *request,
                    const struct solved_tensor *stiffness, struct evaluation *result)
{
    const struct problem_options *options = request->options;
    const bool for_moduli = isnan(request->tolerance);
    const double least = is_resolved(&options->material, stiffness->least_resolved) ? 0 : stiffness->least_resolved;
    const int size = strain_count(options->grid.dim);
    const struct expansion_request order = {
        .codes = codes,
        .shares = &result->shares,
        .voxels = (double)grid_voxels(&options->grid),
        .compliance = pseudo_inverse_of(size, matrix_without_soft_modes(size, &stiffness->tensor, least)),
        .tolerance = for_moduli ? LEAST_RESIDUAL : request->tolerance,
        .accuracy = for_moduli ? FIRST_SHARE * options->solver.accuracy / stiffness->solves.caution : 0,
        .thorough = options->solver.thorough};
    struct solve_report solves;
    TRY(expansion_solve(expansion, &order, &result->expansion, &solves));
    solve_report_add(&result->solves, &solves);
    return STARCELL_OK;
}
