/* What the part or the 0/1 cell of a finished run is worth, and what to change if it misses the target. */
#ifndef STARCELL_COMMANDS_VERDICT_H
#define STARCELL_COMMANDS_VERDICT_H

#include "commands/job.h"
#include "design/design.h"

/* Solves for the tensor that the report has and the objective did not need, if there is one. Then it gives notice of
 * what went wrong in the run, and lets no result be converged whose solves are unfinished. Collective. */
int verdict_complete(const struct job *job, struct design_result *result);

/* Examines the job's design, adds `verdict`, `thresholded`, `target_met` and `advice`, and for a part `geometry`,
 * `limits` and `flaw`. It counts the solves among the result's costs. Collective. */
int verdict_add(const struct job *job, struct design_result *result, starcell_report *report);

#endif
