/* One StarPU task in the making: the kernel calls that it will run, and the slabs that they touch. */
#ifndef STARCELL_RUNTIME_TASK_BATCH_H
#define STARCELL_RUNTIME_TASK_BATCH_H

#include "runtime/field/slab.h"
#include "runtime/task/codelet.h"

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

/* What a task's worker receives. */
struct task_plan {
    struct step *steps;
    int loop_gate_buffer; /* the gate until whose closing a CPU worker repeats the steps */
};

struct batch {
    unsigned long number;
    struct task_plan plan;
    struct step *last;
    int buffer_count, buffer_room;
    starpu_data_handle_t *handles;
    enum starpu_data_access_mode *modes;
    bool needs_host, touches_device;
};

/* A slab that a step uses as part of one of its operands. */
struct slab_use {
    struct slab *slab;
    int operand;
    enum access access;
};

struct step_request {
    struct codelet *codelet;
    int first, count;
    const struct shape *shapes;
    int operand_count;
    const struct slab_use *uses; /* ordered by operand */
    int use_count;
    struct slab *gate; /* or NULL */
    const void *arguments;
    size_t argument_bytes;
};

void batch_begin(struct batch *batch);
int batch_add(struct batch *batch, const struct step_request *request);
/* Each of these two ends the batch. An empty one submits nothing. */
int batch_submit(struct batch *batch, struct codelet *codelet);
void batch_discard(struct batch *batch);

/* A task of one step. */
int submit_alone(const struct step_request *request);

/* Copies the planes of `to` out of `from`, in a task of its own that no gate skips. */
int submit_pack(struct slab *to, struct slab *from, struct shape shape);

void steps_free(struct step *steps);

#endif
