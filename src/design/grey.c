#include "design/grey.h"

#include "base/clock.h"
#include "base/error.h"
#include "design/stages.h"
#include "objective/budget.h"
#include "objective/regularization.h"
#include "optimize/methods.h"

#include <math.h>
#include <stdlib.h>

/* A design whose mean is this close to a bound has collapsed, unless it meets the target that way. */
static const double COLLAPSED_FRACTION = 0.005, MET_MISFIT = 1e-3;
/* The coarse grids replace a start from a file only if they bring its objective below this share. Their wider
 * interfaces alone lower it a little. */
static const double CLEAR_GAIN = 0.8, PROBING_TOLERANCE = 1e-2;
/* A run with fewer iterations to spend has no automatic stages. */
enum { FEWEST_ITERATIONS = 20 };
/* The diameter of a channel that drains a cavity: a share of the shortest axis, and its least number of voxels. */
static const double CHANNEL_SHARE = 0.05, NARROWEST_CHANNEL = 2;
/* Cavities are looked for whenever half of the iterations are spent, but no more often than this. */
enum { FEWEST_BETWEEN_DRAININGS = 10 };

struct run {
    const struct settings *settings;
    const struct optimize_request *request;
    const struct method *method;
    struct optimize_result *result;
    struct stages stages;
    struct settings stage_settings;
    struct optimize_step step;
    struct search search;
    struct field *design; /* the caller's */
    struct field *coarse; /* the design while it is on a coarser grid, that of step.stage */
    bool at_start;        /* the design has not yet been searched from */
    bool interrupted, finished;
};

const char *optimize_status_name(enum optimize_status status)
{
    static const char *const names[] = {"converged", "iteration_limit", "stalled", "interrupted", "collapsed"};
    return names[status];
}

static bool method_is_automatic(const struct settings *settings)
{
    return settings->optimizer.method == METHOD_AUTOMATIC && settings_at_default(settings, "optimizer.trust_region");
}

static const struct method *choose_method(const struct settings *settings)
{
    if (method_is_automatic(settings))
        return &smoothed_lbfgs_method;
    return settings->optimizer.method == METHOD_LBFGS ? &lbfgs_method : &trust_region_method;
}

const char *optimize_method_name(const struct settings *settings)
{
    return choose_method(settings)->name;
}

static double count_host_fields(const struct settings *settings, const struct grid *grid)
{
    return 1 + SEARCH_HOST_FIELDS + choose_method(settings)->host_fields(grid) + constraints_host_fields(settings);
}

int optimize_check_memory(struct context *context, const struct settings *settings, const struct grid *grid)
{
    const struct method *method = choose_method(settings);
    struct budget budget;
    return budget_choose(&budget, context, settings, grid, method->use, count_host_fields(settings, grid));
}

static int evaluate_problem(void *problem, const struct field *design, double tolerance, struct evaluation *result)
{
    return problem_evaluate(problem, design, tolerance, result);
}

static int differentiate_problem(void *problem, struct field *gradient)
{
    return problem_gradient(problem, gradient);
}

static int multiply_problem(void *problem, const struct field *design, const struct field *direction, double tolerance,
                            struct field *product, struct solve_report *solves)
{
    return problem_hessian_product(problem, design, direction, tolerance, product, solves);
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct run *run = closure;
    const double start = clock_seconds();
    const int status = run->request->observer(step, stop, run->request->closure);
    run->result->observer_seconds += clock_seconds() - start;
    return status;
}

static int create_problem(struct run *run, int stage, struct problem **problem)
{
    const double start = clock_seconds();
    const struct grid *grid = &run->stages.grid[stage];
    stage_settings(&run->stage_settings, run->settings, &run->stages, stage);
    const int status = problem_create(problem, field_context(run->design), &run->stage_settings, grid, run->method->use,
                                      count_host_fields(run->settings, grid));
    run->result->setup_seconds += clock_seconds() - start;
    return status;
}

void optimize_add_costs(struct problem_costs *sum, struct problem_costs costs)
{
    sum->evaluations += costs.evaluations;
    sum->hessian_products += costs.hessian_products;
    sum->cg_iterations += costs.cg_iterations;
    sum->state_solve_seconds += costs.state_solve_seconds;
    sum->gradient_seconds += costs.gradient_seconds;
    sum->hessian_solve_seconds += costs.hessian_solve_seconds;
    sum->hessian_other_seconds += costs.hessian_other_seconds;
}

void optimize_book_time(struct optimize_result *result, double seconds)
{
    const struct problem_costs *costs = &result->costs;
    result->total_seconds = seconds;
    result->optimizer_seconds = result->total_seconds - result->setup_seconds - result->observer_seconds -
                                costs->state_solve_seconds - costs->gradient_seconds - costs->hessian_solve_seconds -
                                costs->hessian_other_seconds;
}

static struct field *current_design(const struct run *run)
{
    return run->coarse ? run->coarse : run->design;
}

static int search_until(struct run *run, int last_iteration)
{
    run->search.goal.last_iteration = run->interrupted ? run->step.iteration : last_iteration;
    const int status = search_run(&run->search, run->method, current_design(run));
    run->interrupted = run->interrupted || run->search.ending == ENDED_BY_OBSERVER;
    return status;
}

static bool has_pores_to_open(const struct run *run)
{
    return run->settings->constraints.open_pores && run->search.objective.grid->dim == 3;
}

/* Searches in turns with the removal of cavities, until a design that has been evaluated has none. */
static int search_and_drain(struct run *run, int last_iteration)
{
    const int *n = run->search.objective.grid->n;
    const double diameter = fmax(NARROWEST_CHANNEL, CHANNEL_SHARE * fmin(n[0], fmin(n[1], n[2])));
    for (bool goes_on = true; goes_on;) {
        const int left = last_iteration - run->step.iteration;
        TRY(search_until(run, last_iteration - (left < 2 * FEWEST_BETWEEN_DRAININGS ? 0 : left / 2)));
        TRY(constraints_open_pores(run->search.constraints, run->design, diameter, &goes_on));
        goes_on = goes_on ||
                  (run->search.ending == ENDED_BY_LIMIT && !run->interrupted && run->step.iteration < last_iteration);
    }
    return STARCELL_OK;
}

/* The gradient cannot confirm a run that ended by a short step, or with channels whose pins were not saved. */
static int confirm_finished(struct run *run)
{
    TRY(search_until(run, run->step.iteration));
    if (run->search.ending == ENDED_BY_LIMIT && (run->settings->optimizer.step_tolerance > 0 || has_pores_to_open(run)))
        run->search.ending = ENDED_BY_STEP;
    run->finished = run->search.ending != ENDED_BY_LIMIT;
    return STARCELL_OK;
}

static int search_stage(struct run *run)
{
    struct search *search = &run->search;
    const int last_iteration = stage_last_iteration(run->settings, &run->stages, run->step.stage, run->step.iteration);
    TRY(constraints_create(&search->constraints, field_context(run->design), &run->stage_settings,
                           search->objective.grid, run->request->masks));
    TRY((run->at_start ? constraints_enforce_on_start : constraints_enforce)(search->constraints, current_design(run)));
    run->at_start = false;
    if (run->finished)
        TRY(confirm_finished(run));
    if (run->finished)
        return STARCELL_OK;
    return search->goal.final && has_pores_to_open(run) ? search_and_drain(run, last_iteration)
                                                        : search_until(run, last_iteration);
}

static int run_stage(struct run *run)
{
    const int stage = run->step.stage;
    const struct grid *grid = &run->stages.grid[stage];
    const struct optimize_request timed = {.observer = run->request->observer ? observe : NULL, .closure = run};
    struct problem *problem = NULL;
    TRY(create_problem(run, stage, &problem));

    run->step.sharpening = stages_sharpening(run->settings, &run->stages, stage, run->stages.count - 1);
    run->search = (struct search){
        .settings = &run->stage_settings,
        .objective = {evaluate_problem, differentiate_problem, multiply_problem, problem, grid,
                      regularization_diagonal(&run->stage_settings, grid)},
        .goal = {.gradient_tolerance = settings_gradient_tolerance(&run->stage_settings), .final = !run->coarse},
        .request = &timed,
        .step = &run->step,
    };
    const int status = search_stage(run);
    struct problem_costs costs = problem_costs(problem);
    costs.gradient_seconds = run->search.gradient_seconds; /* the problem sees only their submission */
    optimize_add_costs(&run->result->costs, costs);
    constraints_destroy(run->search.constraints);
    problem_destroy(problem);
    return status;
}

static int move_to_stage(struct run *run, int stage)
{
    struct field *coarse = run->coarse;
    run->coarse = NULL;
    int status = stage < run->stages.count - 1
                     ? field_create_host(&run->coarse, field_context(run->design), &run->stages.grid[stage])
                     : STARCELL_OK;
    if (status == STARCELL_OK)
        status = stages_refine(run->coarse ? run->coarse : run->design, stage, coarse, run->step.stage, run->settings,
                               &run->stages);
    field_destroy(coarse);
    run->step.stage = stage;
    return status;
}

static bool has_collapsed(const struct evaluation *value)
{
    return (value->volume_fraction < COLLAPSED_FRACTION || value->volume_fraction > 1 - COLLAPSED_FRACTION) &&
           value->misfit > MET_MISFIT;
}

/* The finest problem decides whether the run fits, but would be in the way until its turn. It also values a start from
 * a file, which may be a finished design. */
static int probe_finest(struct run *run, double *start_objective)
{
    struct problem *finest = NULL;
    struct evaluation start = {.objective = INFINITY};
    TRY(create_problem(run, run->stages.count - 1, &finest));
    int status = STARCELL_OK;
    /* A start that breaks the constraints is no rival. */
    if (settings_start_kind(run->settings) == START_FILE && !run->request->resumes &&
        run->settings->optimizer.coarse_grids == SETTINGS_AUTOMATIC && constraints_host_fields(run->settings) == 0)
        status = problem_evaluate(finest, run->design, PROBING_TOLERANCE, &start);
    *start_objective = start.objective;
    optimize_add_costs(&run->result->costs, problem_costs(finest));
    problem_destroy(finest);
    return status;
}

/* Why the finest grid should begin from the start after all, or NULL. */
static const char *coarse_failure(const struct run *run, double start_objective)
{
    const struct evaluation *reached = &run->search.here.value;
    if (has_collapsed(reached))
        return "the design collapsed on a coarse grid";
    if (run->step.stage == run->stages.count - 2 && reached->objective > CLEAR_GAIN * start_objective)
        return "the coarse grids found no clearly better design than the start";
    return NULL;
}

static int run_coarse_stages(struct run *run)
{
    const int last = run->stages.count - 1;
    double start_objective = INFINITY;
    TRY(probe_finest(run, &start_objective));
    TRY(field_create_host(&run->coarse, field_context(run->design), &run->stages.grid[run->step.stage]));
    TRY((run->request->resumes ? stages_recover : stages_coarsen_start)(run->coarse, run->step.stage, run->design,
                                                                        run->settings, &run->stages));
    while (run->step.stage < last) {
        const int status = run_stage(run);
        const bool ended = status != STARCELL_OK || run->interrupted;
        const char *failure = ended ? NULL : coarse_failure(run, start_objective);
        if (failure) {
            notice("%s; going on from the start, on the finest grid", failure);
            field_destroy(run->coarse);
            run->coarse = NULL;
            run->step.stage = last;
            run->at_start = true;
            break;
        }
        const int moved = move_to_stage(run, ended ? last : run->step.stage + 1);
        TRY(status);
        TRY(moved);
    }
    return STARCELL_OK;
}

static void conclude(const struct run *run, struct optimize_result *result)
{
    const struct {
        enum optimize_status status;
        const char *message;
    } endings[] = {
        [ENDED_BY_GRADIENT] = {OPTIMIZE_CONVERGED, "CONVERGENCE: NORM_OF_PROJECTED_GRADIENT_<=_GTOL"},
        [ENDED_BY_STEP] = {OPTIMIZE_CONVERGED, "CONVERGENCE: NORM_OF_VARIABLE_STEP_<=_XTOL"},
        [ENDED_BY_LIMIT] = {OPTIMIZE_ITERATION_LIMIT, "NO CONVERGENCE: MAXITERATIONS REACHED"},
        [ENDED_BY_OBSERVER] = {OPTIMIZE_INTERRUPTED, "NO CONVERGENCE: INTERRUPTED"},
        [ENDED_STALLED] = {OPTIMIZE_STALLED, run->method->stall_message},
    };
    const enum ending ending = run->interrupted ? ENDED_BY_OBSERVER : run->search.ending;
    result->status = endings[ending].status;
    result->message = endings[ending].message;
    result->converged = result->status == OPTIMIZE_CONVERGED;
    result->evaluation = run->search.here.value;
    result->gamma = run->search.here.gamma;
    if (run->interrupted || !has_collapsed(&result->evaluation))
        return;
    result->status = OPTIMIZE_COLLAPSED;
    notice("the design collapsed to %s; lower regularization.weight (%g), or start from another "
           "initial_density.volume_fraction or seed",
           result->evaluation.volume_fraction < 0.5 ? "void" : "solid", run->settings->regularization.weight);
}

static int run_stages(struct run *run)
{
    const struct optimize_request *request = run->request;
    const bool has_time = !request->restart && run->settings->optimizer.max_iterations >= FEWEST_ITERATIONS;
    const bool was_staged = request->resumes && request->stages_left > 0;
    TRY(stages_plan(&run->stages, run->settings, method_is_automatic(run->settings) && (was_staged || has_time)));
    const int last = run->stages.count - 1;
    run->step.stage_count = run->stages.count;
    run->step.stage = request->resumes && request->stages_left < last ? last - request->stages_left : 0;
    if (run->step.stage < last)
        TRY(run_coarse_stages(run));
    TRY(run_stage(run));
    conclude(run, run->result);
    return STARCELL_OK;
}

int optimize(const struct settings *settings, struct field *design, const struct optimize_request *request,
             struct optimize_result *result)
{
    const double start = clock_seconds();
    *result = (struct optimize_result){0};
    struct run *run = calloc(1, sizeof *run);
    if (!run)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the optimiser");
    run->settings = settings;
    run->request = request;
    run->method = choose_method(settings);
    run->result = result;
    run->design = design;
    run->at_start = !request->resumes;
    run->finished = request->finished;

    const int status = run_stages(run);
    result->iterations = run->step.iteration;
    result->accepted_steps = run->step.accepted_steps;
    optimize_book_time(result, clock_seconds() - start);
    field_destroy(run->coarse);
    free(run);
    return status;
}
