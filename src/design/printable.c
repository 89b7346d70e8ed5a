#include "design/printable.h"

#include "base/clock.h"
#include "base/error.h"
#include "design/attempt.h"
#include "design/goal.h"
#include "design/patterns.h"
#include "design/start.h"
#include "design/thresholded.h"
#include "objective/budget.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double EXPONENT = 3;
/* Of a random start, in edges of the cell. */
static const double CORRELATION = 0.05;
/* A maximum may have no goal within reach, and then takes all of its attempts. */
enum { ATTEMPTS_FOR_MAXIMUM = 3, ATTEMPTS = 4, ATTEMPTS_ON_SMALL_GRID = 10, SMALL_GRID_POINTS = 1 << 15 };
static const double TIGHT_TOLERANCE = 1e-6;
enum { ITERATIONS = 5000 };
/* Later attempts take seeds that no user's first attempt is likely to have. */
enum { SEED_STRIDE = 1000003 };

struct run {
    const struct settings *settings;
    const struct optimize_request *request;
    struct settings start_settings;
    struct schedule schedule;
    struct progress progress;
    struct attempt attempt;
    int attempts;

    struct field *cell; /* the caller's: the start, and then the best result */
    struct verdict verdict;
    struct optimize_step kept; /* that result once it is a 0/1 cell, and until then zero */

    struct field *start, *strutted_masks; /* of later attempts */
    bool struts[3];
};

int solid_choose_settings(struct settings *settings, const struct grid *grid)
{
    TRY(feature_check(settings, grid));
    settings->discretization.density = DESIGN_ELEMENT;
    if (settings_at_default(settings, "material.simp_exponent"))
        settings->material.simp_exponent = EXPONENT;
    if (settings_at_default(settings, "regularization.weight"))
        settings->regularization.weight = 0;
    if (isnan(settings->regularization.interface_width))
        settings->regularization.interface_width = feature_on(settings, grid).thickness;
    settings->material.void_ratio = thresholded_void_ratio(settings->material.void_ratio);
    if (!settings_given(settings, "optimizer.max_iterations"))
        settings->optimizer.max_iterations = ITERATIONS;
    if (isnan(settings->initial_density.correlation_length) && settings_start_kind(settings) != START_FILE)
        settings->initial_density.correlation_length = CORRELATION * pow(grid_volume(grid), 1.0 / grid->dim);
    return STARCELL_OK;
}

const char *solid_method_name(void)
{
    return "L-BFGS on a projected design, then steps on the 0/1 cell";
}

int solid_check_memory(struct context *context, const struct settings *settings, const struct grid *grid)
{
    struct budget budget;
    return budget_choose(&budget, context, settings, grid, USE_VOXELS, attempt_host_fields(settings, grid));
}

static int keep_if_better(struct run *run)
{
    const struct attempt *attempt = &run->attempt;
    if (run->kept.design && !(attempt->complete && verdict_is_better(&attempt->verdict, &run->verdict)))
        return STARCELL_OK;
    run->verdict = attempt->verdict;
    if (attempt->complete) {
        run->kept = (struct optimize_step){.stage = POLISH_STAGE,
                                           .stage_count = SOLID_STAGES,
                                           .grid = &run->schedule.grid[POLISH_STAGE],
                                           .design = run->cell,
                                           .evaluation = run->verdict.value};
        run->progress.step.kept = &run->kept;
    }
    return submit_copy(run->cell, attempt->density);
}

static int make_attempt(struct run *run, const struct field *start, const struct field *masks, bool random,
                        int first_stage)
{
    struct attempt *attempt = &run->attempt;
    attempt_close(attempt);
    attempt->masks = masks;
    attempt->index = run->attempts++;
    TRY(attempt_run(attempt, start, random, first_stage));
    return keep_if_better(run);
}

/* An earlier run's 0/1 cell competes with the attempts, so that a restart never ends with a worse one. */
static int keep_earlier_cell(struct run *run)
{
    struct design_spread spread;
    TRY(design_spread(run->cell, &spread));
    const double greyness = spread.mean * (1 - spread.mean) - spread.deviation * spread.deviation;
    if (!run->request->restart || greyness > 1e-12)
        return STARCELL_OK;
    run->attempt.masks = run->request->masks;
    TRY(attempt_adopt(&run->attempt, run->cell));
    /* A cell for another target would only displace the new design from the checkpoints. */
    const bool rivals = run->request->resumes || goal_grade(run->settings, &run->attempt.verdict.value) > GRADE_MISSED;
    return rivals ? keep_if_better(run) : STARCELL_OK;
}

/* The attempt that starts from a single pore, or -1. Moduli and conductivity are greatest in simple cells with walls
 * along the grid, which a random start seldom finds. A start that the user has chosen goes first. */
static int hollow_attempt(const struct settings *settings)
{
    if (settings->target.maximize == MAXIMIZE_NOTHING || settings->target.maximize == MAXIMIZE_AUXETICITY)
        return -1;
    return !settings_at_default(settings, "initial_density.source") ||
           !settings_at_default(settings, "initial_density.seed");
}

static int make_first_attempt(struct run *run)
{
    TRY(hollow_attempt(run->settings) == 0 ? pattern_hollow(run->cell, &run->schedule.grid[POLISH_STAGE])
                                           : keep_earlier_cell(run));
    const enum start_kind kind = settings_start_kind(run->settings);
    const int stage = run->request->resumes ? (int)fmax(0, POLISH_STAGE - run->request->stages_left) : 0;
    return make_attempt(run, run->cell, run->request->masks, kind == START_RANDOM || kind == START_FILTERED_RANDOM,
                        stage);
}

static int attempt_from_new_start(struct run *run)
{
    const struct grid *grid = &run->schedule.grid[POLISH_STAGE];
    struct settings *settings = &run->start_settings;
    *settings = *run->settings;
    snprintf(settings->initial_density.source, sizeof settings->initial_density.source, "filtered_random");
    settings->initial_density.seed =
        (int64_t)(((uint64_t)settings->initial_density.seed + (uint64_t)run->attempts * SEED_STRIDE) & INT64_MAX);
    TRY(solid_choose_settings(settings, grid));
    if (run->attempts % 2) /* stiff auxetic and symmetric cells need a finer pattern */
        settings->initial_density.correlation_length /= 2;
    if (!run->start)
        TRY(field_create_host(&run->start, field_context(run->cell), grid));
    TRY(run->attempts == hollow_attempt(run->settings) ? pattern_hollow(run->start, grid)
                                                       : start_generate(run->start, grid, settings));
    /* Straight bars forbid some targets, so every other attempt tries again without them. */
    const bool strutted = run->strutted_masks && run->attempts % 2 == 0;
    return make_attempt(run, run->start, strutted ? run->strutted_masks : run->request->masks, true, 0);
}

/* Returns whether the best cell fails to percolate along an axis that had no strut yet. */
static bool plan_struts(struct run *run)
{
    const int dim = run->schedule.grid[POLISH_STAGE].dim;
    if (run->verdict.flaw != FLAW_PERCOLATION || isnan(run->settings->constraints.minimum_feature))
        return false;
    const bool everywhere = run->strutted_masks || run->settings->constraints.symmetry == SYMMETRY_CUBIC;
    bool added = false;
    for (int axis = 0; axis < dim; axis++)
        if (!run->struts[axis] && (everywhere || !run->verdict.percolates[axis]))
            added = run->struts[axis] = true;
    return added;
}

static int attempt_with_struts(struct run *run)
{
    if (!run->strutted_masks)
        TRY(field_create_host(&run->strutted_masks, field_context(run->cell), &run->schedule.grid[POLISH_STAGE]));
    TRY(pattern_struts(run->strutted_masks, run->request->masks, run->settings, run->struts));
    return make_attempt(run, run->cell, run->strutted_masks, false, 0);
}

static enum grade best_grade(const struct run *run)
{
    return run->verdict.flaw == FLAW_NONE ? goal_grade(run->settings, &run->verdict.value) : GRADE_MISSED;
}

static int most_attempts(const struct run *run)
{
    if (run->settings->target.maximize != MAXIMIZE_NOTHING)
        return ATTEMPTS_FOR_MAXIMUM;
    return grid_points(&run->schedule.grid[POLISH_STAGE]) < SMALL_GRID_POINTS ? ATTEMPTS_ON_SMALL_GRID : ATTEMPTS;
}

/* A design that the user has supplied is not given up for a random one. */
static bool may_start_anew(const struct run *run)
{
    return run->attempts < most_attempts(run) &&
           schedule_allows_attempt(&run->schedule, run->progress.step.iteration) &&
           (settings_start_kind(run->settings) != START_FILE || run->request->resumes);
}

static int make_attempts(struct run *run)
{
    TRY(make_first_attempt(run));
    while (!run->progress.interrupted && best_grade(run) < GRADE_GOOD) {
        /* One cell that falls apart may be bad luck. */
        if ((run->attempts > 1 || !may_start_anew(run)) && plan_struts(run))
            TRY(attempt_with_struts(run));
        else if (may_start_anew(run))
            TRY(attempt_from_new_start(run));
        else
            break;
    }
    return STARCELL_OK;
}

static void explain_flaw(const struct run *run)
{
    if (run->verdict.flaw == FLAW_VOLUME)
        notice("the cell has the volume fraction %.3f instead of %g; lower constraints.minimum_feature or refine the "
               "grid",
               run->verdict.value.volume_fraction, run->settings->constraints.volume_fraction);
    else if (run->verdict.flaw == FLAW_PERCOLATION)
        notice("no cell was found that is in one piece and percolates along every axis; leave the solid more room or "
               "volume, or raise optimizer.max_iterations");
}

static void conclude(const struct run *run, struct optimize_result *result)
{
    const double fraction = result->evaluation.volume_fraction;
    const bool cut_short =
        !run->request->finished && !schedule_allows_attempt(&run->schedule, run->progress.step.iteration);
    result->converged = !run->progress.interrupted && best_grade(run) >= (cut_short ? GRADE_GOOD : GRADE_TOLERABLE);
    if (run->progress.interrupted) {
        result->status = OPTIMIZE_INTERRUPTED;
        result->message = "NO CONVERGENCE: INTERRUPTED";
        return;
    }
    explain_flaw(run);
    if (result->converged) {
        result->status = OPTIMIZE_CONVERGED;
        result->message = "CONVERGENCE: THE 0/1 CELL MEETS THE GOAL";
    } else if (cut_short) {
        result->status = OPTIMIZE_ITERATION_LIMIT;
        result->message = "NO CONVERGENCE: MAXITERATIONS REACHED";
    } else {
        result->status = fraction > 0 && fraction < 1 ? OPTIMIZE_STALLED : OPTIMIZE_COLLAPSED;
        result->message = "NO CONVERGENCE: NO ATTEMPT MET THE GOAL";
    }
}

static int run_all(struct run *run, struct optimize_result *result)
{
    const struct settings *settings = run->settings;
    TRY(schedule_plan(&run->schedule, settings, settings_start_kind(settings) != START_FILE || run->request->resumes));
    TRY(run->request->finished ? attempt_open_model(&run->attempt, &run->schedule.grid[POLISH_STAGE])
                               : make_attempts(run));
    TRY(model_evaluate(run->attempt.model, run->cell, fmin(TIGHT_TOLERANCE, settings->inner_solver.tolerance),
                       &result->evaluation));
    run->verdict.value = result->evaluation;
    conclude(run, result);
    return STARCELL_OK;
}

int solid_optimize(const struct settings *settings, struct field *design, const struct optimize_request *request,
                   struct optimize_result *result)
{
    const double start = clock_seconds();
    *result = (struct optimize_result){.gamma = NAN};
    struct run *run = calloc(1, sizeof *run);
    if (!run)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the optimiser");
    run->settings = settings;
    run->request = request;
    run->cell = design;
    run->progress = (struct progress){.request = request, .step.stage_count = SOLID_STAGES};
    run->attempt = (struct attempt){
        .context = field_context(design), .settings = settings, .schedule = &run->schedule, .progress = &run->progress};

    const int status = run_all(run, result);
    attempt_close(&run->attempt);
    progress_summarize(&run->progress, clock_seconds() - start, result);
    field_destroy(run->start);
    field_destroy(run->strutted_masks);
    free(run);
    return status;
}
