#include "commands/verdict.h"

#include "base/text.h"
#include "commands/judgement.h"
#include "design/thresholded.h"
#include "objective/target.h"

#include <math.h>
#include <stdlib.h>

/* A minimum feature to suggest: this share of the shortest edge, but no fewer voxels than this. */
static const double FEATURE_SHARE = 0.03, FEATURE_VOXELS = 3;
static const double LEAST_SOLID_EXPONENT = 2;

static int solve_missing_tensor(const struct job *job, struct design_result *result)
{
    struct costs costs = {0};
    struct model_options options = plan_model(&job->plan, USE_TENSORS, &costs);
    struct solve_report *solves = &result->evaluation.solves;
    const bool inexact = isnan(job->plan.solver.tensor_tolerance) && solves->outcome != SOLVE_FAILED &&
                         solves->moduli_error > job->plan.solver.accuracy;
    bool *wanted = options.problem.reports;
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        wanted[physics] = wanted[physics] && (inexact || !target_concerns(&job->plan.target, physics));
    if (!wanted[ELASTICITY] && !wanted[CONDUCTION])
        return STARCELL_OK;
    struct evaluation rest;
    TRY(model_evaluate_once(job->context, &options, job->design, job->plan.solver.tensor_tolerance, &rest));
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (wanted[physics])
            result->evaluation.tensors[physics] = rest.tensors[physics];
    if (inexact) {
        solves->moduli_error = 0;
        solves->omits_void = false;
    }
    solve_report_add(solves, &rest.solves);
    result->costs.state_solve_seconds += costs.state_solve_seconds;
    result->costs.cg_iterations += costs.cg_iterations;
    return STARCELL_OK;
}

static void explain_conditions(const struct maximum *maximum, const struct evaluation *evaluation)
{
    const struct maximum_conditions found = maximum_conditions(maximum, evaluation->tensors);
    const char *advice = "raise optimizer.attempts, or leave the cell more room by a smaller "
                         "constraints.minimum_feature or a finer grid";
    if (found.met)
        return;
    if (maximum->isotropic && !(found.spread <= LARGEST_SPREAD))
        notice("the cell is not isotropic: its directions differ by %.3g %%, where %g %% is allowed; %s",
               100 * found.spread, 100 * LARGEST_SPREAD, advice);
    else if (maximum->quantity == MAXIMIZE_AUXETICITY)
        notice("no cell was found that is auxetic along every axis and no mechanism; %s", advice);
    if (fabs(found.poisson_ratio - maximum->poisson_ratio) > LARGEST_RATIO_ERROR)
        notice("the cell has the Poisson's ratio %.3f instead of %g; %s", found.poisson_ratio, maximum->poisson_ratio,
               advice);
}

static const char *const REMEDIES[] = {
    [FLAW_WEAK] = "allow more solid or a stiffer target, lower the load, or raise optimizer.attempts",
    [FLAW_VOLUME] = "lower constraints.minimum_feature or refine the grid",
    [FLAW_CAVITY] = "try another initial_density.seed, or leave the void more room",
    [FLAW_THIN] = "refine the grid, raise optimizer.attempts, or relax the target or the limits",
    [FLAW_PERCOLATION] = "leave the solid more room or volume, or raise optimizer.max_iterations"};

static struct judged part_of(const struct design_result *result)
{
    return (struct judged){
        .is_part = true, .evaluation = &result->evaluation, .flaw = result->flaw, .widths = result->widths};
}

static void explain_failure(const struct plan *plan, const struct design_result *result)
{
    const double fraction = result->evaluation.volume_fraction;
    if (result->status == DESIGN_COLLAPSED && !plan->run.printable)
        notice("the design collapsed to %s; lower regularization.weight (%g), or start from another "
               "initial_density.volume_fraction or seed",
               fraction < 0.5 ? "void" : "solid", plan->regularization.weight);
    explain_conditions(&plan->target.maximum, &result->evaluation);
    const struct judged part = part_of(result);
    if (part.flaw != FLAW_NONE)
        notice("%s; %s", judgement_flaw(plan, &part).text, REMEDIES[result->flaw]);
}

/* Neither a small gradient nor a met target means much unless the solves behind them are finished. */
static void doubt_unfinished_solves(const struct plan *plan, struct design_result *result)
{
    const struct solve_report *solves = &result->evaluation.solves;
    if (solves->outcome != SOLVE_FAILED)
        return;
    notice("the result's solves ended at |r|/|b| = %.2g, so its numbers are inexact; raise %s (now %g)",
           solves->relative_residual, solves->ran_out ? "inner_solver.max_iterations" : "material.void_ratio",
           solves->ran_out ? plan->solver.max_iterations : plan->material.void_ratio);
    result->converged = false;
    result->evaluation.uncertainty = 0; /* which stands for unknown */
    if (result->status != DESIGN_CONVERGED)
        return;
    result->status = DESIGN_STALLED;
    result->message = "NO CONVERGENCE: THE SOLVES ARE UNFINISHED";
}

int verdict_complete(const struct job *job, struct design_result *result)
{
    if (result->status != DESIGN_INTERRUPTED)
        explain_failure(&job->plan, result);
    const int status = result->is_part ? STARCELL_OK : solve_missing_tensor(job, result);
    if (status == STARCELL_ERR_RUNTIME)
        return status;
    if (status != STARCELL_OK) /* the design is saved all the same */
        notice("the tensor that the target leaves out is unknown: %s", error_message());
    doubt_unfinished_solves(&job->plan, result);
    return STARCELL_OK;
}

static bool percolates_everywhere(const struct pieces *solid, int dim)
{
    return solid->percolates[0] && solid->percolates[1] && (dim == 2 || solid->percolates[2]);
}

static double suggested_feature(const struct grid *grid)
{
    double shortest = INFINITY;
    for (int axis = 0; axis < grid->dim; axis++)
        shortest = fmin(shortest, grid->length[axis]);
    return fmax(FEATURE_SHARE * shortest, FEATURE_VOXELS * grid_largest_spacing(grid));
}

static void advise_on_limits(struct text *advice, const struct settings *settings)
{
    const char *const keys[] = {"constraints.volume_fraction", "constraints.symmetry", "constraints.solid",
                                "constraints.void", "constraints.open_pores"};
    int named = 0;
    for (size_t k = 0; k < sizeof keys / sizeof keys[0]; k++)
        if (!settings_at_default(settings, keys[k]))
            text_add(advice, "%s%s", named++ ? ", " : " The target may be out of reach under ", keys[k]);
    if (named > 0)
        text_add(advice, ".");
}

static void advise_on_method(struct text *advice, const struct job *job, const struct design_result *result)
{
    const struct plan *plan = &job->plan;
    if (plan->run.printable && plan->material.simp_exponent < LEAST_SOLID_EXPONENT) {
        text_add(advice,
                 " With material.simp_exponent at %g, grey is as good as solid and void; leave it at its default.",
                 plan->material.simp_exponent);
        return;
    }
    if (plan->run.printable) {
        if (plan->regularization.weight > 0)
            text_add(advice, " A regularization.weight of %g works against the target; a printable run needs none.",
                     plan->regularization.weight);
        text_add(advice, " Try another initial_density.seed, or a finer grid with a smaller "
                         "constraints.minimum_feature.");
        advise_on_limits(advice, &job->settings);
        return;
    }
    text_add(advice,
             " Set constraints.minimum_feature, to %.2g say: the run then designs the 0/1 cell itself, in one piece.",
             suggested_feature(&job->grid));
    const double grey_error = judgement_error(job, &result->evaluation);
    if (!(grey_error > plan->target.tolerance))
        return;
    text_add(advice, " The grey design misses the target too, by %.3g %%", 100 * grey_error);
    if (plan->regularization.weight > 0)
        text_add(advice, "; for that, lower regularization.weight (%g)", plan->regularization.weight);
    text_add(advice, ".");
    advise_on_limits(advice, &job->settings);
}

static bool is_solved(const struct design_result *result, const struct thresholded *cell)
{
    return result->is_part ? result->evaluation.solves.outcome != SOLVE_FAILED : cell->solved;
}

/* A part is judged as it is, and any other design by its 0/1 cell. */
static bool misses_target(const struct job *job, const struct design_result *result, const struct thresholded *cell)
{
    return judgement_error(job, result->is_part ? &result->evaluation : &cell->evaluation) > job->plan.target.tolerance;
}

/* null if there is nothing to mend. */
static json_t *advise(const struct job *job, const struct design_result *result, const struct thresholded *cell)
{
    const bool misses = misses_target(job, result, cell);
    if (!is_solved(result, cell))
        return json_sprintf("The solves for the %s did not finish; raise inner_solver.max_iterations.",
                            result->is_part ? "part" : "0/1 cell");
    if (!misses && result->flaw == FLAW_NONE && cell->solid.count == 1 &&
        percolates_everywhere(&cell->solid, job->grid.dim))
        return json_null();
    struct text advice = {0};
    if (result->status == DESIGN_INTERRUPTED || result->status == DESIGN_ITERATION_LIMIT)
        text_add(&advice, " The run is unfinished; its restart control goes on from here.");
    if (result->status == DESIGN_ITERATION_LIMIT)
        text_add(&advice, " A higher optimizer.max_iterations (now %d) gives each stage more steps.",
                 job->plan.run.max_iterations);
    if (misses && job->out_of_reach)
        text_add(&advice, " The target is out of reach: the note before the first step says why, and what to check.");
    else
        advise_on_method(&advice, job, result);
    char *sentences = NULL;
    json_t *string = text_finish(&advice, &sentences) == STARCELL_OK ? json_string(sentences + 1) : NULL;
    free(sentences);
    return string;
}

static json_t *shape_members(int dim, const struct thresholded *cell)
{
    return json_pack("{sI sI so sb so}", "pieces", (json_int_t)cell->solid.count, "cavities",
                     (json_int_t)cell->voids.closed, "percolates", report_flags(cell->solid.percolates, dim),
                     "is_design", cell->is_design, "residual", report_real(cell->evaluation.solves.relative_residual));
}

static json_t *cell_members(const struct job *job, const struct thresholded *cell)
{
    json_t *members =
        report_merge(summary_cell(&job->plan.material, &cell->evaluation), shape_members(job->grid.dim, cell));
    members = report_merge(members, summary_comparison(&job->plan, &cell->evaluation));
    members = report_put(members, "worst_error", report_real(judgement_error(job, &cell->evaluation)));
    return cell->solved ? members : report_put(members, "stiffness", json_null());
}

/* null if the target is no tensor. */
static json_t *meets_target(const struct job *job, const struct design_result *result, const struct thresholded *cell)
{
    if (isnan(target_worst_error(&job->plan.target, result->evaluation.tensors)))
        return json_null();
    return json_boolean(!misses_target(job, result, cell) && is_solved(result, cell));
}

static json_t *limit_members(const struct plan *plan, struct widths widths)
{
    return json_pack("{so so so so}", "minimum_feature", report_real(plan->feature.minimum), "minimum_gap",
                     report_real(plan->feature.minimum_gap), "thinnest_wall", report_real(widths.wall), "narrowest_gap",
                     report_real(widths.gap));
}

static int add_part(const struct job *job, const struct design_result *result, starcell_report *report)
{
    const struct judged part = part_of(result);
    const struct words flaw = judgement_flaw(&job->plan, &part);
    struct geometry geometry;
    TRY(measure_geometry(job->level_set, &job->grid, job->masks ? NULL : &result->widths, &geometry));
    TRY(report_add(report, summary_geometry(&geometry)));
    return report_add(report, json_pack("{ss? so}", "flaw", flaw.text[0] ? flaw.text : NULL, "limits",
                                        limit_members(&job->plan, result->widths)));
}

static json_t *verdict_of(const struct job *job, const struct design_result *result, const struct thresholded *cell)
{
    const struct judged voxels = {.evaluation = &cell->evaluation, .pieces = cell->solid.count};
    struct judged judged = result->is_part ? part_of(result) : voxels;
    if (!is_solved(result, cell))
        judged.evaluation = NULL;
    const struct words verdict = judgement_verdict(job, &judged, &(bool){false});
    return json_string(verdict.text);
}

int verdict_add(const struct job *job, struct design_result *result, starcell_report *report)
{
    struct thresholded cell;
    TRY(thresholded_examine(&cell, &job->plan, job->design, result->is_part ? NULL : &result->evaluation));
    result->costs.cg_iterations += cell.cg_iterations;
    /* Without solves of its own, the cell has the result's numbers and their note. */
    if (cell.solved && cell.cg_iterations > 0 && cell.evaluation.solves.outcome == SOLVE_FAILED)
        notice("the solves for the 0/1 cell ended at |r|/|b| = %.2g, so its numbers are inexact; homogenize "
               "--threshold 0.5 goes on for inner_solver.max_iterations (now %d)",
               cell.evaluation.solves.relative_residual, job->plan.solver.max_iterations);
    if (job->plan.constraints.open_pores && cell.voids.closed > 0 && result->flaw != FLAW_CAVITY)
        notice("the 0/1 cell keeps %ld closed cavities in spite of constraints.open_pores", cell.voids.closed);
    if (result->is_part)
        TRY(add_part(job, result, report));
    return report_add(report,
                      json_pack("{so so so sf so}", "verdict", verdict_of(job, result, &cell), "thresholded",
                                cell_members(job, &cell), "target_met", meets_target(job, result, &cell),
                                "target_tolerance", job->plan.target.tolerance, "advice", advise(job, result, &cell)));
}
