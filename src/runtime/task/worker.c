#include "runtime/task/worker.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/batch.h"
#include "runtime/task/replay.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static struct scratch {
    void *memory;
    size_t bytes;
    bool on_gpu;
} scratches[STARPU_NMAXWORKERS];

static pthread_mutex_t failure_lock = PTHREAD_MUTEX_INITIALIZER;
static char failure[256];

static struct {
    bool on, synchronize;
} timing;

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

void kernel_failed(const char *what, const char *cause)
{
    pthread_mutex_lock(&failure_lock);
    if (!failure[0])
        (void)snprintf(failure, sizeof failure, "%s failed: %s", what, cause);
    pthread_mutex_unlock(&failure_lock);
}

int workers_status(void)
{
    pthread_mutex_lock(&failure_lock);
    const int status = failure[0] ? fail(STARCELL_ERR_RUNTIME, "%s", failure) : STARCELL_OK;
    pthread_mutex_unlock(&failure_lock);
    return ranks_abandon(status);
}

static void release(struct scratch *scratch)
{
    if (scratch->on_gpu) {
        replay_invalidate();
        gpu_free(scratch->memory);
    } else {
        free(scratch->memory);
    }
    *scratch = (struct scratch){0};
}

void *kernel_scratch(size_t bytes)
{
    const int worker = starpu_worker_get_id();
    struct scratch *scratch = &scratches[worker];
    if (bytes <= scratch->bytes && scratch->memory)
        return scratch->memory;
    release(scratch);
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

void workers_clean_up(void)
{
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        release(&scratches[worker]);
    replay_clean_up();
    failure[0] = '\0';
}

void codelets_set_timing(bool on, bool synchronize)
{
    timing.on = on;
    timing.synchronize = synchronize;
}

bool workers_are_timed(void)
{
    return timing.on;
}

static void *address_of(void *buffers[], int buffer)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU keeps addresses as integers */
    return buffer == NO_BUFFER ? NULL : (void *)STARPU_VECTOR_GET_PTR(buffers[buffer]);
}

static void begin_task(struct step *steps, void *buffers[])
{
    assert(steps);
    idle_rounds = 0;
    for (struct step *step = steps; step; step = step->next) {
        step->call.gate = address_of(buffers, step->gate_buffer);
        for (int i = 0; i < step->segment_count; i++)
            step->segments[i].data = address_of(buffers, step->segment_buffers[i]);
    }
}

void run_plan_on_cpu(void *buffers[], void *plan)
{
    struct step *steps = ((struct task_plan *)plan)->steps;
    const int *loop_gate = address_of(buffers, ((struct task_plan *)plan)->loop_gate_buffer);
    assert(steps);
    const double start = timing.on ? clock_seconds() : 0;
    begin_task(steps, buffers);
    do {
        for (const struct step *step = steps; step; step = step->next)
            if (!step->call.gate || !*step->call.gate)
                step->codelet->cpu(&step->call);
    } while (loop_gate && !*loop_gate);
    if (timing.on)
        codelet_add_time(steps->codelet, clock_seconds() - start);
    steps_free(steps);
}

void run_plan_on_hip(void *buffers[], void *plan)
{
    struct step *steps = ((struct task_plan *)plan)->steps;
    const double start = timing.on ? clock_seconds() : 0;
    begin_task(steps, buffers);
    replay_steps(steps);
    if (timing.on && timing.synchronize)
        gpu_finish_worker_stream();
    if (timing.on)
        codelet_add_time(steps->codelet, clock_seconds() - start);
    steps_free(steps);
}
