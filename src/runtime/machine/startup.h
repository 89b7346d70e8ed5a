/* Starts and stops StarPU itself, configured for a placement. */
#ifndef STARCELL_RUNTIME_MACHINE_STARTUP_H
#define STARCELL_RUNTIME_MACHINE_STARTUP_H

#include "runtime/machine/placement.h"

/* Refuses, before StarPU would abort on them, an unknown scheduler and a trace that cannot be written. */
int startup_check(const struct context_request *request);

int startup_begin(const struct placement *placement, const struct context_request *request);
void startup_end(void);

#endif
