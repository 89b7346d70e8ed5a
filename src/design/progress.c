#include "design/progress.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/machine/ranks.h"

int progress_report(struct progress *progress, const struct field *density)
{
    struct optimize_step step = progress->step;
    step.design = density;
    progress->step.state_cg_iterations = 0;
    if (!progress->request->observer)
        return STARCELL_OK;
    const double start = clock_seconds();
    bool stop = false;
    TRY(ranks_agree(field_ranks(density), progress->request->observer(&step, &stop, progress->request->closure)));
    double stops = stop;
    ranks_add(field_ranks(density), &stops, 1);
    progress->interrupted = progress->interrupted || stops > 0;
    progress->observer_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

void progress_add_costs(struct progress *progress, struct problem_costs costs)
{
    costs.gradient_seconds = 0; /* the problem sees only their submission */
    optimize_add_costs(&progress->costs, costs);
}

void progress_summarize(const struct progress *progress, double seconds, struct optimize_result *result)
{
    result->iterations = progress->step.iteration;
    result->accepted_steps = progress->step.accepted_steps;
    result->costs = progress->costs;
    result->setup_seconds = progress->setup_seconds;
    result->observer_seconds = progress->observer_seconds;
    optimize_book_time(result, seconds);
}
