/* One StarPU task in the making: the kernel calls that it will run, and the slabs that they touch. */
#ifndef STARCELL_RUNTIME_TASK_BUILDER_H
#define STARCELL_RUNTIME_TASK_BUILDER_H

#include "runtime/field/slab.h"
#include "runtime/task/step.h"

struct task_builder {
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

void builder_begin(struct task_builder *builder, struct context *context);
int builder_add(struct task_builder *builder, const struct step_request *request);
/* Each of these two ends the builder. An empty one submits nothing. */
int builder_submit(struct task_builder *builder, const struct codelet *codelet);
void builder_discard(struct task_builder *builder);

/* A task of one step. */
int submit_alone(struct context *context, const struct step_request *request);

#endif
