#include "runtime/context.h"

#include "base/error.h"
#include "runtime/machine/callers_starpu.h"
#include "runtime/machine/communicator.h"
#include "runtime/machine/startup.h"
#include "runtime/task/halo.h"
#include "runtime/task/worker.h"

#include <starpu_mpi.h>
#include <stdlib.h>
#include <string.h>

struct context {
    bool started;
};

static struct {
    int users;
    bool owns_starpu, exchanges, owns_exchanges;
    int yield_hook;
    bool gpu, any_worker;
    int cpu_workers;
    struct placement placement;
    struct traffic traffic;
} runtime;

static int start_exchanges(void)
{
    const bool shared = !runtime.owns_starpu && callers_exchanges_run();
    TRY(ranks_agree(ranks_world(), messages_start(shared)));
    if (!shared && starpu_mpi_init_comm(NULL, NULL, 0, ranks_task_communicator()) != 0)
        return fail(STARCELL_ERR_RUNTIME, "StarPU-MPI did not start");
    runtime.exchanges = true;
    runtime.owns_exchanges = !shared;
    return STARCELL_OK;
}

static void shut_down(void)
{
    if (runtime.yield_hook >= 0)
        starpu_progression_hook_deregister(runtime.yield_hook);
    messages_stop();
    labels_clear();
    workers_clean_up();
    if (runtime.owns_exchanges)
        starpu_mpi_shutdown_comm(ranks_task_communicator());
    if (runtime.owns_starpu) {
        startup_end();
        codelets_stop();
    }
    memset(&runtime, 0, sizeof runtime);
}

static int check_workers(const struct context_request *request)
{
    if (starpu_cpu_worker_get_count() == 0)
        return fail(STARCELL_ERR_RESOURCES, "StarPU runs without a CPU worker; starcell needs at least one");
    if (request->device == DEVICE_GPU && starpu_hip_worker_get_count() == 0)
        return fail(STARCELL_ERR_RESOURCES, "compute.device asks for a GPU, but StarPU runs without a HIP worker");
    return codelets_start();
}

static int start_workers(const struct context_request *request)
{
    int status = STARCELL_OK;
    if (!starpu_is_initialized()) {
        status = startup_begin(&runtime.placement, request);
        runtime.owns_starpu = status == STARCELL_OK;
    }
    runtime.yield_hook = status == STARCELL_OK ? starpu_progression_hook_register(worker_yield, NULL) : -1;
    TRY(ranks_agree(ranks_world(), status == STARCELL_OK ? check_workers(request) : status));
    runtime.gpu = ranks_minimum(runtime.placement.gpu_index >= 0 && starpu_hip_worker_get_count() > 0);
    if (!runtime.gpu)
        runtime.placement.gpu_index = -1;
    runtime.any_worker = request->any_worker;
    runtime.cpu_workers = ranks_minimum((int)starpu_cpu_worker_get_count());
    return ranks_count(ranks_world()) > 1 ? start_exchanges() : STARCELL_OK;
}

static int share(const struct context_request *request)
{
    if (request->device != DEVICE_AUTO && (request->device == DEVICE_GPU) != runtime.gpu)
        return fail(STARCELL_ERR_RESOURCES, "compute.device asks for the %s while another problem is open on the %s",
                    runtime.gpu ? "CPU" : "GPU", runtime.gpu ? "GPU" : "CPU");
    runtime.users++;
    return STARCELL_OK;
}

static int runtime_start(const struct context_request *request)
{
    if (runtime.users > 0)
        return share(request);
    TRY(ranks_start());
    TRY(ranks_agree(ranks_world(), startup_check(request)));
    TRY(placement_choose(&runtime.placement, request));
    const int status = start_workers(request);
    if (status == STARCELL_OK)
        runtime.users = 1;
    else if (starpu_is_initialized())
        shut_down();
    return status;
}

static void runtime_stop(void)
{
    if (runtime.users == 0 || --runtime.users > 0)
        return;
    (void)context_wait(NULL);
    if (!ranks_abandoned())
        shut_down();
}

int context_create(struct context **context)
{
    *context = NULL;
    TRY(ranks_start());
    *context = calloc(1, sizeof **context);
    return *context ? STARCELL_OK : fail(STARCELL_ERR_RESOURCES, "out of memory for a context");
}

int context_start(struct context *context, const struct context_request *request)
{
    TRY(runtime_start(request));
    context->started = true;
    return STARCELL_OK;
}

void context_destroy(struct context *context)
{
    if (context && context->started) {
        codelets_set_timing(false, false);
        runtime_stop();
    }
    free(context);
}

struct ranks *context_ranks(const struct context *context)
{
    (void)context;
    return ranks_world();
}

bool context_has_gpu(const struct context *context)
{
    return context->started && runtime.gpu;
}

void context_set_timing(struct context *context, bool on, bool synchronize)
{
    (void)context;
    codelets_set_timing(on, synchronize);
}

struct codelet_time context_codelet_time(const struct context *context, const struct codelet *codelet)
{
    (void)context;
    return codelet_time(codelet);
}

bool runtime_has_gpu(void)
{
    return runtime.gpu;
}

bool runtime_any_worker(void)
{
    return runtime.any_worker;
}

int context_cpu_workers(const struct context *context)
{
    (void)context;
    return runtime.cpu_workers;
}

const struct placement *runtime_placement(void)
{
    return &runtime.placement;
}

int context_wait(struct context *context)
{
    (void)context;
    if (ranks_abandoned())
        return STARCELL_ERR_RUNTIME;
    if (runtime.exchanges)
        starpu_mpi_wait_for_all(ranks_task_communicator());
    else
        starpu_task_wait_for_all();
    return workers_status();
}

struct traffic context_traffic(struct context *context)
{
    (void)context;
    for (int bus = 0; runtime.users > 0 && bus < starpu_bus_get_count(); bus++) {
        struct starpu_profiling_bus_info info;
        /* Reading resets StarPU's counter. */
        if (starpu_bus_get_profiling_info(bus, &info) != 0)
            continue;
        if (starpu_node_get_kind((unsigned)starpu_bus_get_dst(bus)) == STARPU_HIP_RAM)
            runtime.traffic.to_device_bytes += (double)info.transferred_bytes;
        if (starpu_node_get_kind((unsigned)starpu_bus_get_src(bus)) == STARPU_HIP_RAM)
            runtime.traffic.to_host_bytes += (double)info.transferred_bytes;
    }
    messages_count(&runtime.traffic.messages, &runtime.traffic.message_bytes);
    return runtime.traffic;
}
