/* The workers' side of a task, and what StarPU knows of a codelet. For the runtime's own files. */
#ifndef STARCELL_RUNTIME_TASK_WORKER_H
#define STARCELL_RUNTIME_TASK_WORKER_H

#include "runtime/context.h"
#include "runtime/task/codelet.h"

#include <starpu.h>

/* The entry points of every codelet; `plan` is a struct task_plan. */
void run_plan_on_cpu(void *buffers[], void *plan);
void run_plan_on_hip(void *buffers[], void *plan);

/* A progression hook. StarPU's last idle worker spins, and would keep its core from the submitting thread. */
unsigned worker_yield(void *unused);

/* The first failure inside a task since the runtime started, if any. */
int workers_status(void);
bool workers_are_timed(void);
/* Frees the workers' scratch memory, once no task runs. */
void workers_clean_up(void);

/* These bracket the time in which StarPU runs. codelets_stop comes after its shutdown, which saves the models. */
int codelets_start(void);
void codelets_stop(void);
struct starpu_codelet *codelet_for_starpu(struct codelet *codelet);
void codelet_add_time(struct codelet *codelet, double seconds);

void codelets_set_timing(bool on, bool synchronize);
struct codelet_time codelet_time(const struct codelet *codelet);

void labels_clear(void);

#endif
