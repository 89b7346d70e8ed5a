/* Inside a context. For the runtime's own files. */
#ifndef STARCELL_RUNTIME_FIELD_CONTEXT_STATE_H
#define STARCELL_RUNTIME_FIELD_CONTEXT_STATE_H

#include "runtime/context.h"
#include "runtime/field/budget.h"
#include "runtime/machine/communicator.h"
#include "runtime/machine/placement.h"

#include <stdatomic.h>

/* What is changed by StarPU's threads, or by one that restarts StarPU. */
struct activity {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    long pending;           /* tasks, messages and transfers that have not ended */
    long calls, call_limit; /* collective calls begun, and the count at which the context pauses */
    bool in_call, lost;     /* `lost`: StarPU did not come back from a restart */
    char failure[256];      /* the first inside a task */
    double to_device_bytes, to_host_bytes;
};

struct context {
    struct ranks *ranks;
    struct placement placement;
    bool started, any_worker;
    int cpu_workers, fewest_cpu_workers; /* on this rank, and on any */
    int all_cpu_workers;                 /* what a large grid would get */
    struct trace *trace;                 /* or NULL */
    struct context *next;                /* among those that share StarPU */

    int streams;          /* of a host: the HIP workers that it asks for */
    int seats;            /* of a host: the most guests at a time */
    struct budget budget; /* of a host: what its guests share */
    struct guest *guest;  /* NULL unless it is one */
    struct claim claim;   /* of a guest */

    /* These change when StarPU is restarted. */
    int gpu_worker, gpu_node;                            /* StarPU's numbers, or -1 */
    bool has_spare_workers;                              /* StarPU runs more of them than this context would */
    enum { LABEL_NONE, LABEL_OWN, LABEL_FOREIGN } label; /* of its tasks; foreign in the trace of another context */

    struct activity activity;
    int call_depth;

    struct field *fields;
    struct field_usage usage;
    bool dry_run;
    atomic_ulong releases; /* of device memory, whose address can come back with another meaning */

    /* These belong to runtime/task. */
    struct task_builder *fusing;
    const struct field *gate;
    bool overlapping;
    int overlap;
    unsigned long task_count;
    int iteration, load_case;
    struct timing {
        bool on, synchronize;
    } timing;
    struct peer *peers;
    double messages, message_bytes;
    struct worker_state *workers;
};

void activity_init(struct activity *activity);
void activity_destroy(struct activity *activity);

/* These two bracket every use of StarPU, and nest. context_enter waits while the context is paused, and fails if it
 * cannot be used any more. All ranks make the same sequence of collective calls; only those may wait for each other
 * or submit messages. A clean-up is local, and goes ahead even if StarPU is lost. */
enum call_kind { CALL_LOCAL, CALL_COLLECTIVE, CALL_CLEAN_UP };
int context_enter(struct context *context, enum call_kind kind);
/* Returns `status`. */
int context_leave(struct context *context, int status);

/* From another thread or between calls: stops the context after the same call on all ranks, and waits until its work
 * has ended. Collective on `ranks`, which are not the context's own. */
void context_pause(struct context *context, struct ranks *ranks);
void context_resume(struct context *context, bool lost);

/* These two bracket whatever context_wait waits for. The second serves as a callback of StarPU's. */
void context_begin_work(struct context *context);
void context_end_work(void *context);
/* Whether no other context has work under way. */
bool context_works_alone(struct context *context);

/* From any thread. */
void context_record_failure(struct context *context, const char *what, const char *cause);
/* The first failure inside a task, if any. */
int context_status(struct context *context);

#endif
