/* What a task's worker receives: the kernel calls that it runs in turn. */
#ifndef STARCELL_RUNTIME_TASK_STEP_H
#define STARCELL_RUNTIME_TASK_STEP_H

#include "runtime/field/context_state.h"
#include "runtime/task/codelet.h"

#include <stdlib.h>

enum { NO_BUFFER = -1 };

/* One kernel call, in a single allocation. The worker fills in the addresses of its segments. */
struct step {
    struct step *next;
    struct codelet *codelet;
    struct kernel_call call;
    size_t argument_bytes;
    int gate_buffer;
    int segment_count;
    struct segment *segments;
    int *segment_buffers;
};

struct task_plan {
    struct context *context;
    struct timing timing;
    struct step *steps;
    int loop_gate_buffer; /* the gate until whose closing a CPU worker repeats the steps */
};

static inline void steps_free(struct step *steps)
{
    while (steps) {
        struct step *next = steps->next;
        free(steps);
        steps = next;
    }
}

#endif
