/* How a run goes on from a result. */
#ifndef STARCELL_API_RESUMPTION_H
#define STARCELL_API_RESUMPTION_H

#include "api/job.h"
#include "optimize/optimize.h"

/* Sets the request's members about its start. A run that goes on among coarse grids takes their number from the result.
 * Not collective. */
int resumption_plan(struct job *job, struct optimize_request *request);

#endif
