/* The count of steps over all stages and attempts, and their way to the observer. */
#ifndef STARCELL_DESIGN_PROGRESS_H
#define STARCELL_DESIGN_PROGRESS_H

#include "design/grey.h"

struct progress {
    const struct optimize_request *request;
    struct optimize_step step;
    bool interrupted;
    struct problem_costs costs; /* of the problems that have been destroyed */
    double setup_seconds, observer_seconds;
};

/* Shows the current step to the observer, with `density` as its design. Collective. */
int progress_report(struct progress *progress, const struct field *density);

void progress_add_costs(struct progress *progress, struct problem_costs costs);
/* Writes the result's counts, costs and times. */
void progress_summarize(const struct progress *progress, double seconds, struct optimize_result *result);

#endif
