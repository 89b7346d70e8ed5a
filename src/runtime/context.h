/* What one problem or command has to itself: ranks, device, workers, meters and failure. One thread at a time may use a
 * context and its fields; different contexts may be used at once. */
#ifndef STARCELL_RUNTIME_CONTEXT_H
#define STARCELL_RUNTIME_CONTEXT_H

#include "runtime/machine/describe.h"
#include "runtime/machine/ranks.h"
#include "runtime/machine/request.h"

struct codelet;
struct context;

/* Starts MPI if needed, but not StarPU. Collective, and all ranks create their contexts in the same order. */
int context_create(struct context **context);
/* At most once, and before the first field. Starts StarPU, or shares the one that runs. If that one lacks workers, the
 * GPU or a trace, the other contexts are paused while it is restarted. Where that is impossible, the context makes do
 * with what runs, and a notice says so. Collective. */
int context_start(struct context *context, const struct context_request *request);
/* After its fields. NULL, or a context that was never started, is allowed. Collective. */
void context_destroy(struct context *context);

/* Whether a context would take a GPU for the request, if there is one. */
bool context_wants_gpu(const struct context_request *request);

/* A guest works on this rank alone, beside the other guests of a host: a context that has been started with `guests` in
 * its request. They share its workers, GPU, trace and memory. Where memory is short, a guest waits for the others, so
 * that it makes the choices of a lone run. */
struct guest {
    struct context *host;
    int number;      /* tags its tasks */
    int seat, seats; /* from 0, of so many; no two guests have the same at a time */
    bool gave_way;   /* it has failed only so that others, which were all waiting for its memory, can go on */
};
/* The guest must outlive the context, and that must end before the host. */
int context_create_guest(struct context **context, struct guest *guest);
/* How many guests a host takes at a time. */
int context_seats(const struct context *host);

struct ranks *context_ranks(const struct context *context);
/* Whether device fields live on a GPU. The same on every rank. */
bool context_has_gpu(const struct context *context);
/* CPU workers per rank; the smallest count, if ranks differ. */
int context_cpu_workers(const struct context *context);
/* Fills one entry per rank, on every rank. Collective. */
void context_describe(struct context *context, struct rank_description *ranks);

/* Waits for the context's tasks and messages on this rank, and reports a failure inside any of them. */
int context_wait(struct context *context);

/* Bytes that this rank has moved for the context: across the bus, and to other ranks. */
struct traffic {
    double to_device_bytes, to_host_bytes, message_bytes, messages;
};
struct traffic context_traffic(struct context *context);

/* While timing is on, nothing is fused and each task's time is added to its codelet's. With `synchronize` a HIP task
 * waits for its kernels; without, the time is that of their launch. */
void context_set_timing(struct context *context, bool on, bool synchronize);
struct codelet_time {
    double seconds;
    long tasks;
};
/* This rank's totals. Call it after context_wait. */
struct codelet_time context_codelet_time(const struct context *context, const struct codelet *codelet);

/* Bytes in this rank's fields and their halo copies: now, and the most so far. */
struct field_usage {
    double host_bytes, device_bytes, peak_host_bytes, peak_device_bytes;
};
struct field_usage context_usage(const struct context *context);

/* What one rank needs or may use. Without a GPU, and on an APU, device fields count against the host. */
struct memory_amount {
    double host_bytes, device_bytes;
};
/* Fails with STARCELL_ERR_RESOURCES, naming the bytes needed and available, if any rank lacks room. Collective. */
int context_check_memory(struct context *context, struct memory_amount need);
/* A dry run, and that check of its need. `need` may be NULL. */
int context_check_need(struct context *context, int (*allocate)(void *closure), void *closure,
                       struct memory_amount *need);
/* Whether every rank has a GPU whose memory it shares neither with the host nor with another rank. Collective. */
bool context_has_private_device_memory(struct context *context);
/* Calls `allocate`, which creates fields and destroys them again. They get no memory, tasks are dropped, records read
 * as zeros, visits do nothing and no message is sent. `need` is the peak above what was in use before, as
 * context_usage would count it. On several ranks each field counts with the halo copies that its dropped tasks would
 * make, but with no fewer than a stencil needs. */
int context_dry_run(struct context *context, int (*allocate)(void *closure), void *closure, struct memory_amount *need);

#endif
