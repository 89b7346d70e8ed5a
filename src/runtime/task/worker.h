/* The workers' side of a task, and what StarPU knows of a codelet. For the runtime's own files. */
#ifndef STARCELL_RUNTIME_TASK_WORKER_H
#define STARCELL_RUNTIME_TASK_WORKER_H

#include "runtime/context.h"
#include "runtime/task/codelet.h"

#include <starpu.h>

/* Before the first task. One thread at a time may call it. */
int codelets_prepare(void);
struct starpu_codelet *codelet_for_starpu(const struct codelet *codelet);

/* What the workers keep for a context: scratch memory, HIP graphs and times. */
int workers_create_state(struct context *context);
/* Frees the scratch memory and the graphs, once none of the context's tasks runs and before StarPU stops. */
void workers_release(struct context *context);
/* The CPU workers and the context's GPU, as a bit set for a task. */
uint32_t *workers_allowed(const struct context *context, unsigned *words);
/* Counts StarPU's workers on that GPU, and lists them unless `workers` is NULL. */
int workers_on_gpu(int gpu_index, int *workers);
/* Follows each start of StarPU, once the context knows its GPU's worker. */
void workers_bind(struct context *context);

/* A progression hook. StarPU's last idle worker spins, and would keep its core from the submitting thread. */
unsigned worker_yield(void *unused);

#endif
