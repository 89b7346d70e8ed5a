/* Submission of codelets on tiled fields. Every rank makes the same calls, and submits the tasks of its own slabs. */
#ifndef STARCELL_RUNTIME_TASK_TASK_H
#define STARCELL_RUNTIME_TASK_TASK_H

#include "runtime/field/field.h"
#include "runtime/task/codelet.h"

/* A written operand is tiled like the first. One that is read may have any tiling and any number of planes: a task
 * gets those that cover the same part of the cell as its slab, and `below` and `above` more, periodically. */
struct operand {
    const struct field *field; /* NULL leaves the operand out */
    enum access access;
    int below, above;
};

/* As `below`, these give the task other planes instead. */
enum {
    MIRROR_IMAGE = -2 * MAX_AXIS_POINTS, /* those of its slab's mirror image, and `above` more */
    /* Between a cell and its octant: the images of the slab's planes in the cell's lower half, or in its upper half. */
    LOWER_IMAGES,
    UPPER_IMAGES
};

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Submits one task per slab of the first operand, and returns before they run. The arguments are copied. A task runs
 * on the CPU if it has a host operand or no HIP implementation. What the arguments point to must stay as it is until a
 * device field of the context has been destroyed: until then a HIP graph may replay what the kernels copied from it. */
int submit_tasks(struct codelet *codelet, const struct operand *operands, int operand_count, const void *arguments,
                 size_t argument_bytes);

typedef int task_sequence(void *closure);

/* Submits all that `sequence` submits as one task of `codelet`, which calls the kernels in turn. Each rank must own at
 * most one slab of what it writes, and no rank may read another's part of that beyond its overlap. Calls nest; the
 * outermost counts. */
int submit_fused(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure);
/* The same, under a gate. A CPU worker repeats the sequence until the gate closes. */
int submit_fused_loop(struct context *context, struct codelet *codelet, task_sequence *sequence, void *closure);

/* Tasks submitted from now on may be skipped if the int at the start of the record `gate` is not zero when they run.
 * What they would have written is then undefined. NULL ends this. */
void tasks_set_gate(struct context *context, const struct field *gate);

/* From now on each rank also computes so many planes of its neighbours on either side, into its own copies of them, and
 * later tasks that read those planes need no message. Sums leave them out. NO_OVERLAP ends this. */
enum { NO_OVERLAP = -1 };
void tasks_set_overlap(struct context *context, int planes);

/* Labels in the trace for the tasks submitted from now on. */
enum { NO_LOAD_CASE = -1 };
void tasks_set_load_case(struct context *context, int load_case);
void tasks_set_iteration(struct context *context, int iteration);

#endif
