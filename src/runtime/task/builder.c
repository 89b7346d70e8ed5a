#include "runtime/task/builder.h"

#include "base/error.h"
#include "runtime/task/points.h"
#include "runtime/task/worker.h"

#include <assert.h>
#include <string.h>

void builder_begin(struct task_builder *builder, struct context *context)
{
    *builder =
        (struct task_builder){.number = ++context->task_count, .plan = {context, context->timing, NULL, NO_BUFFER}};
}

static int make_room(struct task_builder *builder, int more)
{
    if (builder->buffer_count + more <= builder->buffer_room)
        return STARCELL_OK;
    const size_t room = 2 * (size_t)builder->buffer_count + (size_t)more;
    starpu_data_handle_t *handles = realloc(builder->handles, room * sizeof(starpu_data_handle_t));
    if (handles)
        builder->handles = handles;
    enum starpu_data_access_mode *modes = realloc(builder->modes, room * sizeof *modes);
    if (modes)
        builder->modes = modes;
    if (!handles || !modes)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a task with %zu buffers", room);
    builder->buffer_room = (int)room;
    return STARCELL_OK;
}

static int buffer_of(struct task_builder *builder, struct slab *slab, enum access access)
{
    assert(builder->handles && builder->modes);
    int buffer = slab->task_number == builder->number ? slab->buffer : builder->buffer_count;
    /* A pack task in between has taken over the slab's note. */
    if (slab->task_number > builder->number)
        for (buffer = 0; buffer < builder->buffer_count && builder->handles[buffer] != slab->handle;)
            buffer++;
    if (buffer == builder->buffer_count) {
        builder->buffer_count++;
        builder->handles[buffer] = slab->handle;
        builder->modes[buffer] = access_mode(access);
    } else if (builder->modes[buffer] == STARPU_R && access != ACCESS_READ) {
        builder->modes[buffer] = STARPU_RW;
    }
    slab->task_number = builder->number;
    slab->buffer = buffer;
    builder->needs_host |= slab->field->residence == ON_HOST;
    builder->touches_device |= slab->field->residence == ON_DEVICE;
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

int builder_add(struct task_builder *builder, const struct step_request *request)
{
    TRY(make_room(builder, request->use_count + 1));
    struct planes *operands = NULL;
    struct step *step = step_allocate(request, &operands);
    if (!step)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a task of %s", request->codelet->name);
    for (int i = 0; i < request->operand_count; i++)
        operands[i] = (struct planes){request->shapes[i], NULL, 0};
    step->gate_buffer = request->gate ? buffer_of(builder, request->gate, ACCESS_READ) : NO_BUFFER;
    /* Reads come first, so that a slab that one step both reads and writes keeps its old values. */
    for (int writes = 0; writes < 2; writes++)
        for (int i = 0; i < request->use_count; i++)
            if ((request->uses[i].access == ACCESS_WRITE) == writes)
                step->segment_buffers[i] = buffer_of(builder, request->uses[i].slab, request->uses[i].access);
    for (int i = 0; i < request->use_count; i++) {
        const struct slab_use *use = &request->uses[i];
        step->segments[i] = (struct segment){NULL, use->slab->first, use->slab->count};
        if (operands[use->operand].segment_count++ == 0)
            operands[use->operand].segments = &step->segments[i];
        builder->needs_host |= request->codelet->tabled && operands[use->operand].segment_count > MAX_TABLE_SEGMENTS;
    }
    builder->needs_host |= !request->codelet->hip;
    *(builder->last ? &builder->last->next : &builder->plan.steps) = step;
    builder->last = step;
    return STARCELL_OK;
}

void builder_discard(struct task_builder *builder)
{
    steps_free(builder->plan.steps);
    free(builder->handles);
    free(builder->modes);
    *builder = (struct task_builder){0};
}

static bool has_worker_to_itself(struct context *context)
{
    const struct guest *guest = context->guest;
    return guest ? guest->seats <= guest->host->cpu_workers : context_works_alone(context);
}

/* Left to itself, a scheduler bounces fields across the bus. It also wakes every idle worker for each task, which
 * would slow a context among more workers than it can use. */
static void choose_workers(struct starpu_task *task, const struct task_builder *builder)
{
    struct context *context = builder->plan.context;
    const bool on_gpu = !builder->needs_host && builder->touches_device && context_has_gpu(context);
    task->where = !on_gpu ? STARPU_CPU : context->any_worker ? STARPU_CPU | STARPU_HIP : STARPU_HIP;
    if (on_gpu && starpu_hip_worker_get_count() > 1)
        task->workerids = workers_allowed(context, &task->workerids_len);
    if (!context->has_spare_workers)
        return;
    if (task->where == STARPU_HIP) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)context->gpu_worker;
    } else if (!on_gpu && context->cpu_workers == 1 && has_worker_to_itself(context)) {
        task->execute_on_a_specific_worker = 1;
        task->workerid = (unsigned)starpu_worker_get_by_type(
            STARPU_CPU_WORKER, context->guest ? context->guest->seat % context->guest->host->cpu_workers : 0);
    }
}

/* StarPU keeps two levels of iteration numbers for the whole process, and reads them when a task is submitted. Here
 * they are the optimiser's iteration and the load case from 1; -1 stands for none. */
static int submit_labelled(struct starpu_task *task, const struct context *context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const bool foreign = context->label == LABEL_FOREIGN;
    if (foreign)
        task->name = "another_problem";
    pthread_mutex_lock(&lock);
    starpu_iteration_push((unsigned long)(foreign ? -1 : context->iteration));
    starpu_iteration_push((unsigned long)(foreign ? -1 : context->load_case + 1));
    const int code = starpu_task_submit(task);
    starpu_iteration_pop();
    starpu_iteration_pop();
    pthread_mutex_unlock(&lock);
    return code;
}

int builder_submit(struct task_builder *builder, const struct codelet *codelet)
{
    struct task_plan *plan = builder->plan.steps ? malloc(sizeof *plan) : NULL;
    if (!plan) {
        const bool empty = !builder->plan.steps;
        builder_discard(builder);
        return empty ? STARCELL_OK : fail(STARCELL_ERR_RUNTIME, "out of memory for a task of %s", codelet->name);
    }
    *plan = builder->plan;
    struct context *context = plan->context;
    struct starpu_task *task = starpu_task_create();
    task->cl = codelet_for_starpu(codelet);
    choose_workers(task, builder);
    task->tag_id = context->guest ? (starpu_tag_t)context->guest->number : 0; /* only traces read it */
    task->priority = codelet->urgency == URGENCY_CRITICAL ? 1 : codelet->urgency == URGENCY_BACKGROUND ? -1 : 0;
    /* The task frees these three, and its worker the steps. */
    task->dyn_handles = builder->handles;
    task->dyn_modes = builder->modes;
    task->cl_arg = plan;
    task->cl_arg_size = sizeof *plan;
    task->cl_arg_free = 1;
    task->nbuffers = builder->buffer_count;
    task->callback_func = context_end_work;
    task->callback_arg = context;
    *builder = (struct task_builder){0};
    context_begin_work(context);
    const int code = context->label == LABEL_NONE ? starpu_task_submit(task) : submit_labelled(task, context);
    if (code == 0)
        return STARCELL_OK;
    context_end_work(context);
    return fail(STARCELL_ERR_RUNTIME, "cannot submit %s: %s", codelet->name, strerror(-code));
}

int submit_alone(struct context *context, const struct step_request *request)
{
    struct task_builder builder;
    builder_begin(&builder, context);
    const int status = builder_add(&builder, request);
    if (status == STARCELL_OK)
        return builder_submit(&builder, request->codelet);
    builder_discard(&builder);
    return status;
}
