/* What the 0/1 cell of a finished run is worth, and what to change if it misses the target. */
#ifndef STARCELL_COMMANDS_VERDICT_H
#define STARCELL_COMMANDS_VERDICT_H

#include "commands/job.h"
#include "design/grey.h"

/* Examines the job's design, adds `thresholded`, `target_met` and `advice`, and counts the solves among the result's
 * costs. Collective. */
int verdict_add(const struct job *job, struct optimize_result *result, starcell_report *report);

#endif
