/* The strength of the cell that a job has read or designed. The runtime runs, and every call is collective. Each
 * starts from a zeroed struct, which must be released even after a failure. */
#ifndef STARCELL_COMMANDS_STRENGTH_INPUT_H
#define STARCELL_COMMANDS_STRENGTH_INPUT_H

#include "commands/job.h"
#include "design/strength.h"

static inline bool job_has_loads(const struct job *job)
{
    return job->plan.target.loading.stresses.count > 0;
}

/* Whether the densities of the job's source stand for the shares of a smooth part. Not collective. */
bool job_has_shares(const struct job *job);

/* Of the settled source, or of its 0/1 cell if it is grey. It may replace the job's model and design. With `maps`, rank
 * 0 gets the map. */
int strength_input_analyse(struct job *job, bool buckles, bool maps, struct strength *strength);
/* Of the source as it is, with buckling as planned. Unless that is a part, the job's model holds the whole cell. */
int strength_input_go_on(struct job *job, struct strength *strength);
/* Of a run's result: its part, or else its 0/1 cell. */
int strength_input_judge(struct job *job, struct costs *costs, struct strength *strength);

#endif
