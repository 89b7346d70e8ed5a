#include "design/attempts.h"

#include "codelets/design/density.h"
#include "geometry/density.h"
#include "runtime/task/copy.h"

#include <math.h>

/* A design whose mean is this close to a bound has collapsed, unless it meets the target that way. */
static const double COLLAPSED_FRACTION = 0.005, MET_MISFIT = 1e-3;
/* The coarse grids replace a start that competes with them only if they bring its objective below this share. Their
 * wider interfaces alone lower it a little. */
static const double CLEAR_GAIN = 0.8, PROBING_TOLERANCE = 1e-2;
/* Most starts find the same minimum, and after these steps the others can be told from them. */
enum { CANDIDATES = 3, SCREENING_STEPS = 50 };

static bool has_collapsed(const struct evaluation *value)
{
    return (value->volume_fraction < COLLAPSED_FRACTION || value->volume_fraction > 1 - COLLAPSED_FRACTION) &&
           value->misfit > MET_MISFIT;
}

static bool coarse_grids_fail(struct driver *driver, void *start_objective)
{
    const struct evaluation *reached = &driver->search.here.value;
    const char *failure = NULL;
    if (has_collapsed(reached))
        failure = "the design collapsed on a coarse grid";
    else if (driver->progress.step.stage == driver->stages.count - 2 &&
             reached->objective > CLEAR_GAIN * *(const double *)start_objective)
        failure = "the coarse grids found no clearly better design than the start";
    if (failure)
        notice("%s; going on from the start, on the finest grid", failure);
    return failure != NULL;
}

/* The start keeps the contrast that it has on the finest grid. */
static int coarsen_start(const struct driver *driver)
{
    struct density_spread spread;
    TRY(density_spread(driver->returned, &spread));
    TRY(submit_resample(driver->design, driver->returned, driver->plan->grid.dim, driver->plan->space));
    return density_set_spread(driver->design, spread);
}

/* Undoes the refinement with which a coarse stage's design was saved: exactly, for a nodal design on nested grids. */
static int recover_saved_design(const struct driver *driver)
{
    const struct stages *stages = &driver->stages;
    const double offset = driver->plan->space == DESIGN_ELEMENT ? 0.5 : 0;
    const struct filter sampling = {
        .profile = FILTER_TENT, .width = {1, 1, 1}, .from_offset = offset, .to_offset = offset};
    const double gain = stage_sharpening(&stages->at[driver->progress.step.stage], &stages->at[stages->count - 1]);
    TRY(submit_filter(driver->design, driver->returned, driver->plan->grid.dim, &sampling));
    return gain > 1 ? submit_sharpen(driver->design, 1 / gain) : STARCELL_OK;
}

static int begin(struct driver *driver, int stage, bool resumes)
{
    TRY(driver_begin(driver, stage));
    if (driver->design != driver->returned)
        TRY(resumes ? recover_saved_design(driver) : coarsen_start(driver));
    return (resumes ? constraints_enforce : constraints_enforce_on_start)(driver->model->constraints, driver->design);
}

static int write_candidate(struct driver *driver, int candidate, struct density_spread spread)
{
    struct start_options options = driver->plan->start;
    options.seed = start_further_seed(options.seed, (uint64_t)candidate);
    TRY(start_generate(driver->design, &driver->stages.at[0].grid, &options));
    TRY(density_set_spread(driver->design, spread));
    return constraints_enforce_on_start(driver->model->constraints, driver->design);
}

/* The driver's own start is the first candidate. */
static int compare_starts(struct driver *driver, struct field *best)
{
    const struct optimize_step before = driver->progress.step;
    struct density_spread spread;
    double least = INFINITY;
    TRY(density_spread(driver->design, &spread));
    TRY(submit_copy(best, driver->design));
    for (int candidate = 0; candidate < CANDIDATES; candidate++) {
        if (candidate > 0)
            TRY(write_candidate(driver, candidate, spread));
        problem_forget_solutions(driver->model->problem);
        TRY(driver_run_stage(driver));
        driver->progress.step = before;
        const struct evaluation *reached = &driver->search.here.value;
        if (reached->objective < least && !has_collapsed(reached)) {
            least = reached->objective;
            TRY(submit_copy(best, driver->design));
        }
    }
    problem_forget_solutions(driver->model->problem);
    return submit_copy(driver->design, best);
}

/* These steps choose the run's start, so they are neither shown nor counted. */
static int screen_starts(struct driver *driver)
{
    step_observer *observer = driver->progress.observer;
    struct field *best = NULL;
    TRY(model_field(driver->model, &best));
    driver->progress.observer = NULL;
    driver->stages.at[0].most_steps = SCREENING_STEPS;
    const int status = compare_starts(driver, best);
    driver->stages = driver->plan->run.stages;
    driver->progress.observer = observer;
    field_destroy(best);
    return status;
}

static int value_start(struct driver *driver, double *objective)
{
    struct evaluation start;
    TRY(driver_begin(driver, driver->stages.count - 1));
    TRY(model_evaluate_from_host(driver->model, driver->returned, PROBING_TOLERANCE, &start));
    *objective = start.objective;
    return STARCELL_OK;
}

/* The gradient cannot confirm a run that ended by a short step, or with channels whose pins were not saved. */
static int confirm_finished(struct driver *driver, bool *confirmed)
{
    const struct plan *plan = driver->plan;
    driver->max_iterations = 0;
    TRY(driver_run(driver));
    driver->max_iterations = plan->run.max_iterations;
    if (driver->search.ending == ENDED_BY_LIMIT &&
        (driver->search.options->step_tolerance > 0 || plan->constraints.open_pores))
        driver->search.ending = ENDED_BY_STEP;
    *confirmed = driver->search.ending != ENDED_BY_LIMIT;
    return STARCELL_OK;
}

static int search_stages(struct driver *driver)
{
    const struct run_plan *run = &driver->plan->run;
    const int last = driver->stages.count - 1;
    double start_objective = INFINITY;
    bool confirmed = false;
    if (run->start_competes && run->first_stage < last)
        TRY(value_start(driver, &start_objective));
    TRY(begin(driver, run->first_stage, run->restart.resumes));
    if (run->screens_starts)
        TRY(screen_starts(driver));
    if (run->restart.finished)
        TRY(confirm_finished(driver, &confirmed));
    if (confirmed)
        return STARCELL_OK;

    TRY(driver_run_unless(driver, coarse_grids_fail, &start_objective));
    if (driver->progress.step.stage == last)
        return STARCELL_OK;
    TRY(begin(driver, last, false));
    return driver_run(driver);
}

int attempt_grey(struct driver *driver)
{
    TRY(search_stages(driver));
    const struct search *search = &driver->search;
    const struct {
        enum design_status status;
        const char *message;
    } endings[] = {
        [ENDED_BY_GRADIENT] = {DESIGN_CONVERGED, "CONVERGENCE: NORM_OF_PROJECTED_GRADIENT_<=_GTOL"},
        [ENDED_BY_STEP] = {DESIGN_CONVERGED, "CONVERGENCE: NORM_OF_VARIABLE_STEP_<=_XTOL"},
        [ENDED_BY_LIMIT] = {DESIGN_ITERATION_LIMIT, LIMIT_MESSAGE},
        [ENDED_BY_OBSERVER] = {DESIGN_INTERRUPTED, NULL},
        [ENDED_STALLED] = {DESIGN_STALLED, search->options->method->stall_message},
    };
    struct design_result *result = driver->result;
    result->evaluation = search->here.value;
    result->gamma = search->here.gamma;
    result->message = endings[search->ending].message;
    result->converged = endings[search->ending].status == DESIGN_CONVERGED;
    result->status = has_collapsed(&result->evaluation) ? DESIGN_COLLAPSED : endings[search->ending].status;
    return STARCELL_OK;
}
