#include "runtime/task/shared_starpu.h"

#include "base/error.h"
#include "runtime/field/slab.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/late_notice.h"
#include "runtime/machine/startup.h"
#include "runtime/machine/trace.h"
#include "runtime/task/worker.h"

static struct {
    struct context *members;
    bool runs;
    struct startup startup;
    int yield_hook;
} shared;

/* A lone context gets the workers that it needs. Several get all, so that a further one rarely needs a restart. */
static struct startup needs_of(const struct context *contexts)
{
    struct startup needs = {0};
    for (const struct context *context = contexts; context; context = context->next) {
        const int workers = contexts->next ? context->all_cpu_workers : context->cpu_workers;
        CPU_OR(&needs.processors, &needs.processors, &context->placement.processors);
        needs.cpu_workers = workers > needs.cpu_workers ? workers : needs.cpu_workers;
        needs.gpus |= context_has_gpu(context) ? (uint64_t)1 << context->placement.gpu_index : 0;
        needs.streams = context->streams > needs.streams ? context->streams : needs.streams;
        needs.exchanges |= ranks_count(context->ranks) > 1;
    }
    return needs;
}

static bool is_callers(void)
{
    return starpu_is_initialized() && !startup_owns_workers();
}

static bool lacks(struct startup needs, bool trace)
{
    return needs.cpu_workers > shared.startup.cpu_workers || (needs.gpus & ~shared.startup.gpus) != 0 ||
           (needs.gpus && needs.streams > shared.startup.streams) || (trace && !shared.startup.trace_folder);
}

static void stop(void)
{
    if (shared.runs)
        starpu_progression_hook_deregister(shared.yield_hook);
    shared.runs = false;
    startup_end();
    traces_end();
}

static int begin(void)
{
    TRY(codelets_prepare());
    shared.startup.trace_folder = traces_begin();
    return startup_begin(&shared.startup);
}

static int start(struct ranks *ranks)
{
    shared.startup = needs_of(shared.members);
    int status = ranks_agree(ranks, begin());
    traces_begun();
    if (status == STARCELL_OK) {
        shared.runs = true;
        shared.yield_hook = starpu_progression_hook_register(worker_yield, NULL);
        status = ranks_agree(ranks, startup_finish(&shared.startup));
    }
    if (status != STARCELL_OK)
        stop();
    return status;
}

/* Finds the context's place in the StarPU that runs. */
static void bind_context(struct context *context)
{
    context->gpu_worker = context->gpu_node = -1;
    int workers[STARPU_NMAXWORKERS];
    const int streams = workers_on_gpu(context->placement.gpu_index, workers);
    /* A context keeps to one stream, since its graphs hold the addresses of that worker's scratch memory. */
    if (streams > 0)
        context->gpu_worker = workers[context->guest ? context->guest->seat % streams : 0];
    if (context->gpu_worker >= 0)
        context->gpu_node = (int)starpu_worker_get_memory_node((unsigned)context->gpu_worker);
    context->has_spare_workers =
        !is_callers() && (int)starpu_worker_get_count() > context->cpu_workers + context_has_gpu(context);
    const bool callers_trace = is_callers() && startup_trace_folder(&(struct context_request){0});
    context->label = context->trace || callers_trace ? LABEL_OWN
                     : shared.startup.trace_folder   ? LABEL_FOREIGN
                                                     : LABEL_NONE;
    workers_bind(context);
}

/* Pauses the members and stops StarPU. resume_all follows, also after a failure, which leaves StarPU running. */
static int suspend_all(struct ranks *ranks)
{
    int status = STARCELL_OK;
    for (struct context *context = shared.members; context; context = context->next)
        context_pause(context, ranks);
    for (struct context *context = shared.members; context && status == STARCELL_OK; context = context->next)
        status = slabs_save(context);
    TRY(ranks_agree(ranks, status));
    for (struct context *context = shared.members; context; context = context->next) {
        slabs_unregister(context);
        workers_release(context);
    }
    stop();
    /* No rank may clear a trace's folder once another has begun to use it. */
    return ranks_agree(ranks, STARCELL_OK);
}

static void resume_all(struct context *contexts)
{
    for (struct context *context = contexts; context; context = context->next) {
        if (shared.runs)
            bind_context(context);
        const bool usable =
            shared.runs && !context->activity.lost && (context->gpu_worker >= 0 || !context_has_gpu(context));
        context_resume(context, slabs_restore(context, usable) != STARCELL_OK);
    }
}

/* The caller's StarPU is taken as it is. */
static int adapt_to_caller(struct context *context, const struct context_request *request)
{
    if (request->trace_folder)
        late_notice("no trace is written into %s, since the calling program has started StarPU; set STARPU_FXT_TRACE=1 "
                    "and STARPU_FXT_PREFIX before that start",
                    request->trace_folder);
    context->cpu_workers = (int)starpu_cpu_worker_get_count();
    struct placement *placement = &context->placement;
    if (placement->gpu_index < 0 || starpu_hip_worker_get_count() == 0 ||
        starpu_worker_get_by_devid(STARPU_HIP_WORKER, placement->gpu_index) >= 0)
        return STARCELL_OK;
    placement->gpu_index = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_HIP_WORKER, 0));
    if (request->gpu_index >= 0)
        late_notice(
            "compute.device asks for GPU %d, but the calling program's StarPU has no worker there; using GPU %d",
            request->gpu_index, placement->gpu_index);
    const struct gpu_inventory inventory = gpu_inventory_for(request);
    return gpu_check_usable(&inventory, placement->gpu_index, &placement->gpu);
}

static int check_workers(const struct context *context, const struct context_request *request)
{
    if (starpu_cpu_worker_get_count() == 0)
        return fail(STARCELL_ERR_RESOURCES, "StarPU runs without a CPU worker; starcell needs at least one");
    if (request->device == DEVICE_GPU && context->gpu_worker < 0)
        return fail(STARCELL_ERR_RESOURCES,
                    "compute.device asks for GPU %d, but StarPU runs without a HIP worker on it",
                    context->placement.gpu_index);
    return STARCELL_OK;
}

/* A folder that the user has not named is no reason to refuse the run. */
static int open_trace(struct context *context, const struct context_request *request)
{
    if (context->guest) {
        context->trace = context->guest->host->trace;
        if (context->trace)
            context->trace->users++;
        return STARCELL_OK;
    }
    const char *folder = shared.runs && !shared.startup.trace_folder ? NULL : startup_trace_folder(request);
    const int status = folder ? trace_open(&context->trace, folder) : STARCELL_OK;
    if (status == STARCELL_OK || folder != starpus_trace_folder)
        return status;
    late_notice("%s", error_message());
    return STARCELL_OK;
}

static int admit(struct context *context, const struct context_request *request)
{
    struct ranks *ranks = context->ranks;
    TRY(ranks_agree(ranks, is_callers() ? adapt_to_caller(context, request) : open_trace(context, request)));
    if (!shared.runs)
        TRY(start(ranks));
    bind_context(context);
    TRY(ranks_agree(ranks, check_workers(context, request)));
    if (ranks_any(ranks, context->gpu_worker < 0))
        context->placement.gpu_index = -1;
    if (context->cpu_workers > (int)starpu_cpu_worker_get_count())
        context->cpu_workers = (int)starpu_cpu_worker_get_count();
    context->fewest_cpu_workers = (int)ranks_minimum(ranks, context->cpu_workers);
    return STARCELL_OK;
}

/* Returns whether that ends a trace. */
static bool remove_member(struct context *context)
{
    struct context **place = &shared.members;
    while (*place != context)
        place = &(*place)->next;
    *place = context->next;
    const bool ends_trace = context->trace && --context->trace->users == 0;
    context->trace = NULL;
    return ends_trace;
}

int shared_starpu_join(struct context *context, const struct context_request *request)
{
    struct context *others = context->next = shared.members;
    const bool suspends = others && shared.runs && !is_callers() && !context->guest &&
                          ranks_any(context->ranks, lacks(needs_of(context), startup_trace_folder(request)));
    if (suspends && suspend_all(context->ranks) != STARCELL_OK)
        late_notice("StarPU is not restarted, so this problem gets no further workers, GPU or trace: %s",
                    error_message());
    shared.members = context;
    const int status = admit(context, request);
    if (status != STARCELL_OK) {
        (void)remove_member(context);
        if (!others || !shared.runs)
            stop();
        if (suspends && !shared.runs)
            (void)start(context->ranks);
    }
    if (suspends)
        resume_all(others);
    return status;
}

void shared_starpu_leave(struct context *context)
{
    workers_release(context);
    const bool ends_trace = remove_member(context);
    if (!shared.members) {
        stop();
    } else if (shared.runs && ranks_any(context->ranks, ends_trace)) {
        /* FxT writes its file only when StarPU stops. */
        if (suspend_all(context->ranks) != STARCELL_OK || start(context->ranks) != STARCELL_OK)
            late_notice("StarPU could not be restarted to write a trace: %s", error_message());
        resume_all(shared.members);
    }
}
