/* The count of steps over all stages and attempts, and their way to the observer. */
#ifndef STARCELL_DESIGN_PROGRESS_H
#define STARCELL_DESIGN_PROGRESS_H

#include "base/clock.h"
#include "base/error.h"
#include "optimize/step.h"

struct progress {
    step_observer *observer; /* may be NULL */
    void *closure;
    struct optimize_step step;
    bool interrupted;
    double observer_seconds;
};

/* Shows the current step to the observer. Collective. */
static inline int progress_report(struct progress *progress)
{
    const double start = clock_seconds();
    const int status = progress->observer
                           ? progress->observer(&progress->step, &progress->interrupted, progress->closure)
                           : STARCELL_OK;
    progress->observer_seconds += clock_seconds() - start;
    return status;
}

#endif
