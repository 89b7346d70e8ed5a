#include "solid/progress.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/ranks.h"

int progress_report(struct progress *progress, const struct field *density)
{
    struct optimize_step step = progress->step;
    step.design = density;
    progress->step.state_cg_iterations = 0;
    if (!progress->request->observer)
        return STARCELL_OK;
    const double start = clock_seconds();
    bool stop = false;
    TRY(ranks_agree(progress->request->observer(&step, &stop, progress->request->context)));
    double stops = stop;
    ranks_add(&stops, 1);
    progress->interrupted = progress->interrupted || stops > 0;
    progress->observer_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

void progress_add_costs(struct progress *progress, struct problem_costs costs)
{
    progress->costs.evaluations += costs.evaluations;
    progress->costs.cg_iterations += costs.cg_iterations;
    progress->costs.state_solve_seconds += costs.state_solve_seconds;
}

void progress_summarize(const struct progress *progress, double seconds, struct optimize_result *result)
{
    result->iterations = progress->step.iteration;
    result->accepted_steps = progress->step.accepted_steps;
    result->costs = progress->costs;
    result->setup_seconds = progress->setup_seconds;
    result->observer_seconds = progress->observer_seconds;
    result->total_seconds = seconds;
    result->optimizer_seconds = seconds - result->setup_seconds - result->observer_seconds -
                                result->costs.state_solve_seconds - result->costs.gradient_seconds;
}
