/* Starts and stops StarPU itself, and StarPU-MPI. One thread at a time may call these. */
#ifndef STARCELL_RUNTIME_MACHINE_STARTUP_H
#define STARCELL_RUNTIME_MACHINE_STARTUP_H

#include "runtime/machine/request.h"

#include <sched.h>
#include <stdint.h>

struct startup {
    cpu_set_t processors;
    int cpu_workers;
    uint64_t gpus;            /* bit g asks for a worker on GPU g */
    int streams;              /* or so many workers, each with a stream and a thread of its own */
    bool exchanges;           /* StarPU-MPI is needed */
    const char *trace_folder; /* or NULL */
};

/* Refuses an unknown scheduler, on which StarPU would abort. */
int startup_check_scheduler(void);
/* Where StarPU traces if nobody names a folder. */
extern const char starpus_trace_folder[];
/* Where the request or StarPU's own variables ask for a trace, or NULL. */
const char *startup_trace_folder(const struct context_request *request);

/* Leaves a StarPU of the calling program's as it is. */
int startup_begin(const struct startup *startup);
/* Follows startup_begin, once that has succeeded on all ranks. Collective. */
int startup_finish(const struct startup *startup);
/* Ends what these two have started. Collective. */
void startup_end(void);

bool startup_owns_workers(void);
/* Whether StarPU-MPI is the calling program's, which sends messages of its own on MPI_COMM_WORLD. */
bool startup_shares_exchanges(void);

#endif
