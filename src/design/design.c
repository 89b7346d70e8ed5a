#include "design/design.h"

#include "base/clock.h"
#include "base/error.h"
#include "design/attempts.h"
#include "objective/concurrency.h"

/* The most that a run holds at once: the caller's fields, and the last stage. */
static int allocate_run(void *closure)
{
    struct driver *driver = closure;
    const struct plan *plan = driver->plan;
    struct field *design = NULL, *masks = NULL, *level_set = NULL;
    int status = field_create_host(&design, driver->context, &plan->grid);
    if (status == STARCELL_OK && plan->run.has_masks)
        status = field_create_host(&masks, driver->context, &plan->grid);
    if (status == STARCELL_OK && plan->run.printable)
        status = field_create_host(&level_set, driver->context, &plan->grid);
    driver->options.masks = masks;
    driver->returned = design;
    if (status == STARCELL_OK)
        status = driver_begin(driver, plan->run.stages.count - 1);
    if (status == STARCELL_OK) /* on several ranks, symmetry keeps copies of their planes */
        status = constraints_symmetrize(driver->model->constraints, driver->design);
    if (status == STARCELL_OK)
        status = driver_allocate_stage(driver);
    driver_end(driver);
    field_destroy(level_set);
    field_destroy(masks);
    field_destroy(design);
    return status;
}

int design_memory_need(struct context *context, const struct plan *plan, struct memory_amount *need)
{
    struct design_result result = {0};
    struct driver driver = driver_of(context, plan, &(struct design_request){0}, &result);
    return context_dry_run(context, allocate_run, &driver, need);
}

int design_fit_memory(struct context *context, const struct plan *plan, int *most_solves)
{
    struct design_result result = {0};
    struct driver driver = driver_of(context, plan, &(struct design_request){0}, &result);
    TRY(problem_fit_memory(context, &driver.options.problem, allocate_run, &driver));
    *most_solves = driver.options.problem.most_solves;
    return STARCELL_OK;
}

int design_run(const struct plan *plan, struct field *design, const struct design_request *request,
               struct design_result *result)
{
    const double start = clock_seconds();
    *result = (struct design_result){0};
    struct driver driver = driver_of(field_context(design), plan, request, result);
    driver.returned = design;
    const int status = plan->run.printable ? attempt_printable(&driver, request) : attempt_grey(&driver);
    driver_end(&driver);

    const struct costs *costs = &result->costs;
    result->iterations = driver.progress.step.iteration;
    result->accepted_steps = driver.progress.step.accepted_steps;
    result->observer_seconds = driver.progress.observer_seconds;
    result->optimizer_seconds = clock_seconds() - start - result->setup_seconds - result->observer_seconds -
                                costs->state_solve_seconds - costs->gradient_seconds - costs->hessian_solve_seconds -
                                costs->hessian_other_seconds;
    if (driver.progress.interrupted) {
        result->status = DESIGN_INTERRUPTED;
        result->converged = false;
        result->message = "NO CONVERGENCE: INTERRUPTED";
    }
    return status;
}
