#include "runtime/task/batch.h"

#include "base/error.h"
#include "runtime/machine/placement.h"
#include "runtime/task/worker.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void batch_begin(struct batch *batch)
{
    static unsigned long batches;
    *batch = (struct batch){.number = ++batches, .plan = {NULL, NO_BUFFER}};
}

static int make_room(struct batch *batch, int more)
{
    if (batch->buffer_count + more <= batch->buffer_room)
        return STARCELL_OK;
    const size_t room = 2 * (size_t)batch->buffer_count + (size_t)more;
    starpu_data_handle_t *handles = realloc(batch->handles, room * sizeof(starpu_data_handle_t));
    if (handles)
        batch->handles = handles;
    enum starpu_data_access_mode *modes = realloc(batch->modes, room * sizeof *modes);
    if (modes)
        batch->modes = modes;
    if (!handles || !modes)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a task with %zu buffers", room);
    batch->buffer_room = (int)room;
    return STARCELL_OK;
}

static int buffer_of(struct batch *batch, struct slab *slab, enum access access)
{
    assert(batch->handles && batch->modes);
    int buffer = slab->task_number == batch->number ? slab->buffer : batch->buffer_count;
    /* A pack task in between has taken over the slab's note. */
    if (slab->task_number > batch->number)
        for (buffer = 0; buffer < batch->buffer_count && batch->handles[buffer] != slab->handle;)
            buffer++;
    if (buffer == batch->buffer_count) {
        batch->buffer_count++;
        batch->handles[buffer] = slab->handle;
        batch->modes[buffer] = access_mode(access);
    } else if (batch->modes[buffer] == STARPU_R && access != ACCESS_READ) {
        batch->modes[buffer] = STARPU_RW;
    }
    slab->task_number = batch->number;
    slab->buffer = buffer;
    batch->needs_host |= slab->residence == ON_HOST;
    batch->touches_device |= slab->residence == ON_DEVICE;
    return buffer;
}

static size_t aligned(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

static struct step *step_allocate(const struct step_request *request, struct planes **operands)
{
    const size_t uses = (size_t)request->use_count, arguments_at = aligned(sizeof(struct step));
    const size_t operands_at = arguments_at + aligned(request->argument_bytes);
    const size_t segments_at = operands_at + aligned((size_t)request->operand_count * sizeof(struct planes));
    const size_t buffers_at = segments_at + aligned(uses * sizeof(struct segment));
    struct step *step = malloc(buffers_at + uses * sizeof(int));
    if (!step)
        return NULL;
    char *block = (char *)step;
    if (request->argument_bytes > 0)
        memcpy(block + arguments_at, request->arguments, request->argument_bytes);
    *operands = (struct planes *)(block + operands_at);
    *step = (struct step){.codelet = request->codelet,
                          .call = {request->first, request->count, *operands, block + arguments_at, NULL, NULL},
                          .argument_bytes = request->argument_bytes,
                          .segment_count = request->use_count,
                          .segments = (struct segment *)(block + segments_at),
                          .segment_buffers = (int *)(block + buffers_at)};
    return step;
}

int batch_add(struct batch *batch, const struct step_request *request)
{
    TRY(make_room(batch, request->use_count + 1));
    struct planes *operands = NULL;
    struct step *step = step_allocate(request, &operands);
    if (!step)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a task of %s", request->codelet->name);
    for (int i = 0; i < request->operand_count; i++)
        operands[i] = (struct planes){request->shapes[i], NULL, 0};
    step->gate_buffer = request->gate ? buffer_of(batch, request->gate, ACCESS_READ) : NO_BUFFER;
    /* Reads come first, so that a slab that one step both reads and writes keeps its old values. */
    for (int writes = 0; writes < 2; writes++)
        for (int i = 0; i < request->use_count; i++)
            if ((request->uses[i].access == ACCESS_WRITE) == writes)
                step->segment_buffers[i] = buffer_of(batch, request->uses[i].slab, request->uses[i].access);
    for (int i = 0; i < request->use_count; i++) {
        const struct slab_use *use = &request->uses[i];
        step->segments[i] = (struct segment){NULL, use->slab->first, use->slab->count};
        if (operands[use->operand].segment_count++ == 0)
            operands[use->operand].segments = &step->segments[i];
    }
    batch->needs_host |= !request->codelet->hip;
    *(batch->last ? &batch->last->next : &batch->plan.steps) = step;
    batch->last = step;
    return STARCELL_OK;
}

void steps_free(struct step *steps)
{
    while (steps) {
        struct step *next = steps->next;
        free(steps);
        steps = next;
    }
}

void batch_discard(struct batch *batch)
{
    steps_free(batch->plan.steps);
    free(batch->handles);
    free(batch->modes);
    *batch = (struct batch){0};
}

/* Left to itself, a scheduler bounces fields across the bus. */
static int32_t workers_for(const struct batch *batch)
{
    if (batch->needs_host || !batch->touches_device || !runtime_has_gpu())
        return STARPU_CPU;
    return runtime_any_worker() ? STARPU_CPU | STARPU_HIP : STARPU_HIP;
}

int batch_submit(struct batch *batch, struct codelet *codelet)
{
    struct task_plan *plan = batch->plan.steps ? malloc(sizeof *plan) : NULL;
    if (!plan) {
        const bool empty = !batch->plan.steps;
        batch_discard(batch);
        return empty ? STARCELL_OK : fail(STARCELL_ERR_RUNTIME, "out of memory for a task of %s", codelet->name);
    }
    *plan = batch->plan;
    struct starpu_task *task = starpu_task_create();
    task->cl = codelet_for_starpu(codelet);
    task->where = workers_for(batch);
    task->priority = codelet->urgency == URGENCY_CRITICAL ? 1 : codelet->urgency == URGENCY_BACKGROUND ? -1 : 0;
    /* The task frees these three, and its worker the steps. */
    task->dyn_handles = batch->handles;
    task->dyn_modes = batch->modes;
    task->cl_arg = plan;
    task->cl_arg_size = sizeof *plan;
    task->cl_arg_free = 1;
    task->nbuffers = batch->buffer_count;
    *batch = (struct batch){0};
    const int code = starpu_task_submit(task);
    return code == 0 ? STARCELL_OK : fail(STARCELL_ERR_RUNTIME, "cannot submit %s: %s", codelet->name, strerror(-code));
}

int submit_alone(const struct step_request *request)
{
    struct batch batch;
    batch_begin(&batch);
    const int status = batch_add(&batch, request);
    if (status == STARCELL_OK)
        return batch_submit(&batch, request->codelet);
    batch_discard(&batch);
    return status;
}
