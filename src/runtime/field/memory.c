/* What fields use, and the check of a need against the memory of the machine and the GPU. */
#include "runtime/field/memory.h"

#include "base/error.h"
#include "runtime/field/context_state.h"
#include "runtime/machine/gpu_choice.h"
#include "runtime/machine/sharing.h"
#include "runtime/machine/system_limits.h"

#include <math.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

static const char HOST_MEMORY[] = "host memory", ADDRESS_SPACE[] = "address space (ulimit -v)";
/* A guest's thread reserves a stack and an arena of malloc's, and all together may take this share of what is left. */
static const double THREAD_ADDRESS_SPACE = 80 << 20, THREADS_SHARE = 0.25;

/* In the fields of all contexts. */
static atomic_llong bytes_on_gpu[MAX_GPUS];

void memory_count(struct context *context, enum residence residence, double bytes)
{
    struct field_usage *usage = &context->usage;
    const bool gpu = context_has_gpu(context);
    if (gpu && residence != ON_HOST) {
        usage->device_bytes += bytes;
        bytes_on_gpu[context->placement.gpu_index] += context->dry_run ? 0 : (long long)bytes;
    }
    if (!gpu || residence != ON_DEVICE)
        usage->host_bytes += bytes;
    usage->peak_host_bytes = fmax(usage->peak_host_bytes, usage->host_bytes);
    usage->peak_device_bytes = fmax(usage->peak_device_bytes, usage->device_bytes);
}

struct field_usage context_usage(const struct context *context)
{
    return context->usage;
}

int context_dry_run(struct context *context, int (*allocate)(void *closure), void *closure, struct memory_amount *need)
{
    const struct field_usage before = context->usage;
    const bool nested = context->dry_run;
    context->usage = (struct field_usage){0};
    context->dry_run = true;
    const int status = allocate(closure);
    context->dry_run = nested;
    *need = (struct memory_amount){context->usage.peak_host_bytes, context->usage.peak_device_bytes};
    context->usage = before;
    return status;
}

static int refuse_if_short(const char *kind, double needed, double available, int sharers)
{
    if (needed <= available)
        return STARCELL_OK;
    const double gibibyte = 1 << 30;
    return fail(STARCELL_ERR_RESOURCES,
                "too little %s: %.0f bytes (%.2f GiB) are needed%s and %.0f (%.2f GiB) are available. Use a smaller "
                "grid.nb_grid_pts, compute.precision=single, or more machines or GPUs",
                kind, needed, needed / gibibyte, sharers > 1 ? " by the ranks that share it" : "", available,
                available / gibibyte);
}

/* What StarPU allows this process, and what the GPU has left for all. */
struct device_room {
    double own, shared;
};

static int find_device_room(const struct context *context, struct device_room *room)
{
    double unused = 0;
    TRY(gpu_free_bytes(context->placement.gpu_index, &unused));
    const unsigned node = (unsigned)context->gpu_node;
    const double in_fields = (double)bytes_on_gpu[context->placement.gpu_index];
    /* StarPU keeps the buffers of destroyed fields until it needs the room, and leaves a tenth of the GPU alone. */
    const double cached = fmax(0, (double)starpu_memory_get_used(node) - in_fields);
    const double allowance = (double)starpu_memory_get_total(node);
    *room = (struct device_room){allowance > 0 ? allowance - in_fields : INFINITY, 0.97 * (unused + cached)};
    return STARCELL_OK;
}

static int check_device(const struct context *context, double needed, double own_need, int sharers)
{
    struct device_room room;
    TRY(find_device_room(context, &room));
    TRY(refuse_if_short("GPU memory", own_need, room.own, 1));
    return refuse_if_short("GPU memory", needed, room.shared, sharers);
}

static bool has_one_pool(const struct context *context)
{
    return !context_has_gpu(context) || gpu_is_apu(&context->placement.gpu, context->placement.processor);
}

typedef int claims_check(struct context *context, const struct memory_claim *claims);

static int check_room(struct context *context, const struct memory_claim *claims)
{
    const int self = node_self(context->ranks), ranks = node_count(context->ranks);
    const bool gpu = context_has_gpu(context);
    const struct memory_demand demand = share_memory(self, ranks, claims, has_one_pool(context));
    TRY(refuse_if_short(HOST_MEMORY, demand.host_bytes, limit_on_memory(""), ranks));
    TRY(refuse_if_short(ADDRESS_SPACE, claims[self].host_bytes + claims[self].device_bytes, limit_on_address_space(),
                        1));
    return gpu ? check_device(context, demand.device_bytes, claims[self].device_bytes, demand.gpu_sharers)
               : STARCELL_OK;
}

static int gpu_sharers(const struct context *context, const struct memory_claim *claims)
{
    return share_memory(node_self(context->ranks), node_count(context->ranks), claims, false).gpu_sharers;
}

static int check_private(struct context *context, const struct memory_claim *claims)
{
    return has_one_pool(context) || gpu_sharers(context, claims) > 1
               ? fail(STARCELL_ERR_RESOURCES, "the device's memory is shared")
               : STARCELL_OK;
}

/* The ranks of a machine get equal parts. */
static int measure_budget(struct context *context, const struct memory_claim *claims)
{
    struct device_room room = {0};
    if (context_has_gpu(context))
        TRY(find_device_room(context, &room));
    const double memory = limit_on_memory("") / node_count(context->ranks), space = limit_on_address_space();
    context->seats = (int)fmax(1, fmin(context->seats, THREADS_SHARE * space / THREAD_ADDRESS_SPACE));
    const double space_left = fmax(0, space - context->seats * THREAD_ADDRESS_SPACE);
    context->budget.host_kind = space_left < memory ? ADDRESS_SPACE : HOST_MEMORY;
    context->budget.total =
        (struct memory_amount){fmin(memory, space_left), fmin(room.own, room.shared / gpu_sharers(context, claims))};
    return STARCELL_OK;
}

/* A guest is refused only what the rank's whole budget does not hold. */
static int claim_room(struct context *context, struct memory_amount need)
{
    struct budget *budget = &context->guest->host->budget;
    const bool one_pool = has_one_pool(context);
    const struct memory_amount held = {context->usage.host_bytes + one_pool * context->usage.device_bytes,
                                       context->usage.device_bytes};
    need.host_bytes += one_pool * need.device_bytes;
    need.device_bytes *= context_has_gpu(context);
    TRY(refuse_if_short(budget->host_kind, need.host_bytes, budget->total.host_bytes - held.host_bytes, 1));
    TRY(refuse_if_short("GPU memory", need.device_bytes, budget->total.device_bytes - held.device_bytes, 1));
    const struct memory_amount wanted = {held.host_bytes + need.host_bytes, held.device_bytes + need.device_bytes};
    if (!context->guest->gave_way && !budget_claim(budget, &context->claim, wanted)) {
        context->guest->gave_way = true;
        context_record_failure(context, "sharing the memory", "the other designs need it first");
    }
    return context_status(context);
}

static int check_claims(struct context *context, struct memory_amount need, claims_check *check)
{
    TRY(context_enter(context, CALL_COLLECTIVE));
    struct memory_claim mine = {.host_bytes = need.host_bytes, .device_bytes = need.device_bytes};
    struct memory_claim *claims = calloc((size_t)node_count(context->ranks), sizeof *claims);
    memcpy(mine.bus_id, context->placement.gpu.bus_id, sizeof mine.bus_id);
    int status = ranks_agree(context->ranks, claims ? STARCELL_OK : fail(STARCELL_ERR_RESOURCES, "out of memory"));
    if (status == STARCELL_OK && claims) {
        node_gather(context->ranks, &mine, sizeof mine, claims);
        status = ranks_agree(context->ranks, check(context, claims));
    }
    free(claims);
    return context_leave(context, status);
}

int context_check_memory(struct context *context, struct memory_amount need)
{
    return context->guest ? claim_room(context, need) : check_claims(context, need, check_room);
}

int memory_open_budget(struct context *host)
{
    return check_claims(host, (struct memory_amount){0}, measure_budget);
}

bool context_has_private_device_memory(struct context *context)
{
    return check_claims(context, (struct memory_amount){0}, check_private) == STARCELL_OK;
}

int context_check_need(struct context *context, int (*allocate)(void *closure), void *closure,
                       struct memory_amount *need)
{
    struct memory_amount unwanted;
    need = need ? need : &unwanted;
    TRY(context_dry_run(context, allocate, closure, need));
    return context_check_memory(context, *need);
}
