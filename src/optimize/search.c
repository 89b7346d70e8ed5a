#include "optimize/search.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <float.h>
#include <math.h>

/* By this factor the solve tolerance falls when tight solves do not confirm convergence. */
static const double FALSE_CONVERGENCE_SHRINK = 0.1;
enum { MAX_IDLE_ITERATIONS = 50 };

/* The lowest values so far, and when either last fell. */
struct lowest_values {
    double objective, gamma;
    int iteration;
};

int search_products(struct search *search, const struct field *u, const struct field *v, const struct design_point *at,
                    double *sums)
{
    TRY(submit_vector_products(&search->sums, u, v, at));
    return reduction_read(&search->sums, sums);
}

int search_place_trial(struct search *search, double length, const struct field *direction, double *sums)
{
    TRY(submit_vector_step(&search->step_sums, search->trial.at.design, &search->here.at, length, direction));
    TRY(reduction_read(&search->step_sums, sums));
    search->step->step_size = sqrt(sums[STEP_SQUARES] / search->points);
    return STARCELL_OK;
}

static int evaluate(struct search *search, struct point *point, double tolerance)
{
    TRY(search->objective.evaluate(search->objective.closure, point->at.design, tolerance, &point->value));
    point->tolerance = tolerance;
    search->evaluated_here = point == &search->here;
    search->step->state_cg_iterations += point->value.solves.cg_iterations;
    return STARCELL_OK;
}

static int differentiate_here(struct search *search)
{
    struct point *here = &search->here;
    double sums[VECTOR_SUMS];
    const double start = clock_seconds();
    TRY(search->objective.gradient(search->objective.closure, here->at.gradient));
    TRY(constraints_reduce_gradient(search->constraints, here->at.gradient, here->at.design));
    TRY(search_products(search, here->at.gradient, NULL, &here->at, sums));
    search->gradient_seconds += clock_seconds() - start;
    if (!isfinite(here->value.objective) || !isfinite(sums[VECTOR_UU]))
        return fail(STARCELL_ERR_NO_CONVERGENCE,
                    "the objective is %g and the norm of its gradient %g after %d iterations; both must be finite",
                    here->value.objective, sqrt(sums[VECTOR_UU]), search->step->iteration);
    here->gamma = search->points * sums[VECTOR_LARGEST];
    return STARCELL_OK;
}

int search_try(struct search *search)
{
    TRY(constraints_restore_volume(search->constraints, search->trial.at.design));
    return evaluate(search, &search->trial, search->tolerance);
}

int search_accept(struct search *search)
{
    const struct point previous = search->here;
    search->here = search->trial;
    search->trial = previous;
    search->evaluated_here = true;
    search->step->accepted = true;
    search->step->accepted_steps++;
    return differentiate_here(search);
}

int search_refresh(struct search *search)
{
    TRY(evaluate(search, &search->here, search->tolerance));
    return differentiate_here(search);
}

struct plain_product {
    struct search *search;
    double tolerance;
};

static int multiply_plainly(const struct field *direction, struct field *product, void *closure)
{
    const struct plain_product *plain = closure;
    struct search *search = plain->search;
    struct solve_report solves = {0};
    TRY(search->objective.product(search->objective.closure, search->here.at.design, direction, plain->tolerance,
                                  product, &solves));
    search->step->hessian_cg_iterations += solves.cg_iterations;
    return STARCELL_OK;
}

int search_multiply(struct search *search, const struct field *direction, double tolerance, struct field *product)
{
    const struct constrained_product request = {search->here.at.design, search->here.at.gradient, direction,
                                                multiply_plainly, &(struct plain_product){search, tolerance}};
    return constraints_multiply(search->constraints, &request, product);
}

bool search_tighten(struct search *search, double wanted)
{
    const double old = search->tolerance;
    search->tolerance = fmax(search->least_tolerance, fmin(old, wanted));
    return search->tolerance < old;
}

double search_least_tolerance(const struct search_options *options, double least)
{
    least = fmin(least, options->gradient_tolerance / 1e4);
    return options->precision == PRECISION_SINGLE ? fmax(least, TIGHT_TOLERANCE) : least;
}

double search_resolution(const struct search *search)
{
    const double epsilon = search->options->precision == PRECISION_SINGLE ? FLT_EPSILON / 100 : DBL_EPSILON;
    return 10 * epsilon * (1 + fabs(search->here.value.objective));
}

static int solve_tightly(struct search *search)
{
    const double tight = search->options->solves.tight;
    if (!search->options->final || search->here.tolerance <= tight)
        return STARCELL_OK;
    TRY(evaluate(search, &search->here, tight));
    return differentiate_here(search);
}

static int test_convergence(struct search *search)
{
    if (search->ending != NOT_ENDED || !(search->here.gamma < search->options->gradient_tolerance))
        return STARCELL_OK;
    TRY(solve_tightly(search));
    if (search->here.gamma < search->options->gradient_tolerance) {
        search->ending = ENDED_BY_GRADIENT;
        return STARCELL_OK;
    }
    const double wanted = fmax(TIGHT_TOLERANCE, FALSE_CONVERGENCE_SHRINK * search->tolerance);
    if (search->options->solves.least_may_fall)
        search->least_tolerance = fmin(search->least_tolerance, wanted);
    search_tighten(search, wanted);
    return STARCELL_OK;
}

static int report(struct search *search)
{
    struct optimize_step *step = search->step;
    step->design = search->here.at.design;
    step->evaluation = search->here.value;
    step->gamma = search->here.gamma;
    step->solve_tolerance = search->here.tolerance;
    bool stop = false;
    if (search->observer)
        TRY(search->observer(step, &stop, search->closure));
    if (stop && (search->ending == NOT_ENDED || !search->options->final))
        search->ending = ENDED_BY_OBSERVER;
    step->state_cg_iterations = step->hessian_cg_iterations = 0;
    return STARCELL_OK;
}

/* Steps within rounding are accepted, so a gradient tolerance below rounding would keep a search going for ever. */
static void test_progress(struct search *search, struct lowest_values *best)
{
    const double objective = search->here.value.objective, gamma = search->here.gamma;
    if (objective < best->objective - search_resolution(search) || gamma < best->gamma)
        *best =
            (struct lowest_values){fmin(objective, best->objective), fmin(gamma, best->gamma), search->step->iteration};
    else if (search->ending == NOT_ENDED && search->step->iteration - best->iteration >= MAX_IDLE_ITERATIONS)
        search->ending = ENDED_STALLED;
}

static int iterate(struct search *search, void *state)
{
    struct optimize_step *step = search->step;
    tasks_set_iteration(field_context(search->sums.total), step->iteration);
    TRY(search_refresh(search));
    search->first_gamma = search->here.gamma;
    TRY(test_convergence(search));
    if (step->iteration == 0 && !step->accepted) {
        step->accepted = true;
        TRY(report(search));
    }
    struct lowest_values best = {INFINITY, INFINITY, step->iteration};
    while (search->ending == NOT_ENDED && step->iteration < search->last_iteration) {
        tasks_set_iteration(field_context(search->sums.total), step->iteration + 1);
        step->accepted = false;
        TRY(search->options->method->advance(state));
        if (search->ending != NOT_ENDED)
            break;
        step->iteration++;
        TRY(test_convergence(search));
        test_progress(search, &best);
        TRY(report(search));
    }
    if (search->ending == NOT_ENDED)
        search->ending = ENDED_BY_LIMIT;
    return solve_tightly(search);
}

static int open_search(struct search *search, struct field *design)
{
    search->points = (double)grid_points(search->objective.grid);
    search->ending = NOT_ENDED;
    search->step->radius = NAN;
    search->least_tolerance = search->options->solves.least;
    search->tolerance = fmax(search->least_tolerance, search->options->solves.first);

    search->here = (struct point){.at.design = design};
    search->trial = (struct point){0};
    search->sums = search->step_sums = (struct reduction){0};
    TRY(field_create_like(&search->here.at.gradient, design, 1, PRECISION_DOUBLE));
    TRY(field_create_like(&search->trial.at.design, design, 1, PRECISION_DOUBLE));
    TRY(field_create_like(&search->trial.at.gradient, design, 1, PRECISION_DOUBLE));
    TRY(reduction_create(&search->sums, design, VECTOR_SUMS, 1));
    return reduction_create(&search->step_sums, design, VECTOR_SUMS, 1);
}

static int close_search(struct search *search, struct field *design)
{
    const bool swapped = search->here.at.design != design;
    const int status = swapped ? submit_copy(design, search->here.at.design) : STARCELL_OK;
    field_destroy(swapped ? search->here.at.design : search->trial.at.design);
    field_destroy(search->here.at.gradient);
    field_destroy(search->trial.at.gradient);
    reduction_destroy(&search->sums);
    reduction_destroy(&search->step_sums);
    search->here.at = search->trial.at = (struct design_point){0};
    return status;
}

static int with_method(struct search *search, struct field *design, bool iterates)
{
    const struct method *method = search->options->method;
    void *state = NULL;
    int status = open_search(search, design);
    if (status == STARCELL_OK)
        status = method->create(&state, search);
    if (status == STARCELL_OK && iterates)
        status = iterate(search, state);
    method->destroy(state);
    const int closed = close_search(search, design);
    return status != STARCELL_OK ? status : closed;
}

int search_run(struct search *search, struct field *design)
{
    return with_method(search, design, true);
}

int search_allocate(struct search *search, struct field *design)
{
    return with_method(search, design, false);
}
