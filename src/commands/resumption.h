/* How a run goes on from a result. */
#ifndef STARCELL_COMMANDS_RESUMPTION_H
#define STARCELL_COMMANDS_RESUMPTION_H

#include "commands/job.h"
#include "design/grey.h"

/* Sets the request's members about its start. A run that goes on among coarse grids takes their number from the result.
 * Not collective. */
int resumption_plan(struct job *job, struct optimize_request *request);

#endif
