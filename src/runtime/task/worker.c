#include "runtime/task/worker.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/task/replay.h"

#include <assert.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { WORKER_WORDS = (STARPU_NMAXWORKERS + 31) / 32 };

struct worker_state {
    struct scratch {
        void *memory;
        size_t bytes;
        bool on_gpu;
    } scratches[STARPU_NMAXWORKERS];
    struct replay replay;
    uint32_t allowed[WORKER_WORDS];
    struct codelet_time times[]; /* by the codelets' index, under the lock of the context's activity */
};

/* That of the task which this worker runs. */
static _Thread_local struct context *current_context;

/* Calls of the hook since this worker's last task; a few come between any two. */
static _Thread_local int idle_rounds;
enum { ROUNDS_BETWEEN_TASKS = 3 };

unsigned worker_yield(void *unused)
{
    (void)unused;
    /* With several ranks a busy worker yields too, or a halo would wait a time slice for StarPU-MPI's thread. */
    if (idle_rounds < ROUNDS_BETWEEN_TASKS && ranks_count(ranks_world()) == 1)
        idle_rounds++;
    else
        sched_yield();
    return 1;
}

int workers_create_state(struct context *context)
{
    context->workers = calloc(1, sizeof *context->workers + (size_t)codelet_count() * sizeof(struct codelet_time));
    return context->workers ? STARCELL_OK : fail(STARCELL_ERR_RESOURCES, "out of memory for a problem's workers");
}

int workers_on_gpu(int gpu_index, int *workers)
{
    int count = 0;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        if (starpu_worker_get_type(worker) != STARPU_HIP_WORKER || starpu_worker_get_devid(worker) != gpu_index)
            continue;
        if (workers)
            workers[count] = worker;
        count++;
    }
    return count;
}

void workers_bind(struct context *context)
{
    uint32_t *allowed = memset(context->workers->allowed, 0, sizeof context->workers->allowed);
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++)
        if (worker == context->gpu_worker || starpu_worker_get_type(worker) == STARPU_CPU_WORKER)
            allowed[worker / 32] |= 1U << worker % 32;
}

uint32_t *workers_allowed(const struct context *context, unsigned *words)
{
    *words = WORKER_WORDS;
    return context->workers->allowed;
}

void kernel_failed(const char *what, const char *cause)
{
    context_record_failure(current_context, what, cause);
}

static void release(struct context *context, struct scratch *scratch)
{
    if (scratch->on_gpu) {
        context->releases++;
        gpu_free(scratch->memory);
    } else {
        free(scratch->memory);
    }
    *scratch = (struct scratch){0};
}

void *kernel_scratch(size_t bytes)
{
    const int worker = starpu_worker_get_id();
    struct scratch *scratch = &current_context->workers->scratches[worker];
    if (bytes <= scratch->bytes && scratch->memory)
        return scratch->memory;
    release(current_context, scratch);
    /* Growing in large steps spares the GPU most of its allocations, each of which waits for the device. */
    const size_t step = 1 << 20, room = (bytes / step + 1) * step;
    scratch->on_gpu = starpu_worker_get_type(worker) == STARPU_HIP_WORKER;
    scratch->memory = scratch->on_gpu ? gpu_allocate(room) : aligned_alloc(64, room);
    if (scratch->memory)
        scratch->bytes = room;
    else
        kernel_failed("allocating a worker's scratch memory", "out of memory");
    return scratch->memory;
}

void workers_release(struct context *context)
{
    replay_forget(&context->workers->replay);
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        release(context, &context->workers->scratches[worker]);
}

void context_set_timing(struct context *context, bool on, bool synchronize)
{
    context->timing = (struct timing){on, synchronize};
}

struct codelet_time context_codelet_time(const struct context *context, const struct codelet *codelet)
{
    return context->workers->times[codelet->index];
}

static void *address_of(void *buffers[], int buffer)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers */
    return buffer == NO_BUFFER ? NULL : (void *)STARPU_VECTOR_GET_PTR(buffers[buffer]);
}

/* Returns the time at which the task begins, if it is timed. */
static double begin_task(const struct task_plan *plan, void *buffers[])
{
    idle_rounds = 0;
    current_context = plan->context;
    for (struct step *step = plan->steps; step; step = step->next) {
        step->call.gate = address_of(buffers, step->gate_buffer);
        for (int i = 0; i < step->segment_count; i++)
            step->segments[i].data = address_of(buffers, step->segment_buffers[i]);
    }
    return plan->timing.on ? clock_seconds() : 0;
}

static void end_task(const struct task_plan *plan, double start)
{
    assert(plan->steps);
    if (plan->timing.on) {
        struct codelet_time *time = &plan->context->workers->times[plan->steps->codelet->index];
        const double seconds = clock_seconds() - start;
        pthread_mutex_lock(&plan->context->activity.lock);
        time->seconds += seconds;
        time->tasks++;
        pthread_mutex_unlock(&plan->context->activity.lock);
    }
    steps_free(plan->steps);
}

static void run_on_cpu(void *buffers[], void *argument)
{
    const struct task_plan *plan = argument;
    const int *loop_gate = address_of(buffers, plan->loop_gate_buffer);
    const double start = begin_task(plan, buffers);
    do {
        for (const struct step *step = plan->steps; step; step = step->next)
            if (!step->call.gate || !*step->call.gate)
                step->codelet->cpu(&step->call);
    } while (loop_gate && !*loop_gate);
    end_task(plan, start);
}

static void run_on_hip(void *buffers[], void *argument)
{
    const struct task_plan *plan = argument;
    const double start = begin_task(plan, buffers);
    replay_steps(&plan->context->workers->replay, plan);
    const char *cause = plan->timing.on && plan->timing.synchronize ? gpu_finish_worker_stream() : NULL;
    if (cause)
        kernel_failed("a HIP kernel", cause);
    end_task(plan, start);
}

/* By the codelets' index. They last as long as the process, since a StarPU of the caller's may outlast all contexts. */
static struct description {
    struct starpu_codelet codelet;
    struct starpu_perfmodel model;
    char symbol[64];
} * descriptions;

int codelets_prepare(void)
{
    if (descriptions)
        return STARCELL_OK;
    descriptions = calloc((size_t)codelet_count(), sizeof *descriptions);
    if (!descriptions)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for %d codelets", codelet_count());
    for (const struct codelet *codelet = codelet_list(); codelet; codelet = codelet->next) {
        struct description *description = &descriptions[codelet->index];
        (void)snprintf(description->symbol, sizeof description->symbol, "starcell_%s", codelet->name);
        description->model.type = STARPU_HISTORY_BASED;
        description->model.symbol = description->symbol;
        description->codelet.name = codelet->name;
        description->codelet.model = &description->model;
        description->codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
        description->codelet.cpu_funcs[0] = run_on_cpu;
        if (codelet_runs_on_hip(codelet)) {
            description->codelet.hip_funcs[0] = run_on_hip;
            description->codelet.hip_flags[0] = STARPU_HIP_ASYNC;
        }
    }
    return STARCELL_OK;
}

struct starpu_codelet *codelet_for_starpu(const struct codelet *codelet)
{
    return &descriptions[codelet->index].codelet;
}
