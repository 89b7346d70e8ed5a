#include "design/design.h"

#include "base/clock.h"
#include "base/error.h"
#include "design/attempts.h"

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
