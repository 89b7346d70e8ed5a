/* What the calling program has started by itself. */
#ifndef STARCELL_RUNTIME_MACHINE_CALLERS_STARPU_H
#define STARCELL_RUNTIME_MACHINE_CALLERS_STARPU_H

#include <stdbool.h>

/* Whether StarPU-MPI runs in this process. Starting it a second time aborts. */
bool callers_exchanges_run(void);

#endif
