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

static int check_device(const struct context *context, double needed, double own_need, int sharers)
{
    double unused = 0;
    TRY(gpu_free_bytes(context->placement.gpu_index, &unused));
    const unsigned node = (unsigned)context->gpu_node;
    const double in_fields = (double)bytes_on_gpu[context->placement.gpu_index];
    /* StarPU keeps the buffers of destroyed fields until it needs the room, and leaves a tenth of the GPU alone. */
    const double cached = fmax(0, (double)starpu_memory_get_used(node) - in_fields);
    const double allowance = (double)starpu_memory_get_total(node);
    TRY(refuse_if_short("GPU memory", own_need, allowance > 0 ? allowance - in_fields : INFINITY, 1));
    return refuse_if_short("GPU memory", needed, 0.97 * (unused + cached), sharers);
}

static bool has_one_pool(const struct context *context)
{
    return !context_has_gpu(context) || gpu_is_apu(&context->placement.gpu, context->placement.processor);
}

typedef int claims_check(const struct context *context, const struct memory_claim *claims);

static int check_room(const struct context *context, const struct memory_claim *claims)
{
    const int self = node_self(context->ranks), ranks = node_count(context->ranks);
    const bool gpu = context_has_gpu(context);
    const struct memory_demand demand = share_memory(self, ranks, claims, has_one_pool(context));
    TRY(refuse_if_short("host memory", demand.host_bytes, limit_on_memory(""), ranks));
    TRY(refuse_if_short("address space (ulimit -v)", claims[self].host_bytes + claims[self].device_bytes,
                        limit_on_address_space(), 1));
    return gpu ? check_device(context, demand.device_bytes, claims[self].device_bytes, demand.gpu_sharers)
               : STARCELL_OK;
}

static int check_private(const struct context *context, const struct memory_claim *claims)
{
    const int sharers = share_memory(node_self(context->ranks), node_count(context->ranks), claims, false).gpu_sharers;
    return has_one_pool(context) || sharers > 1 ? fail(STARCELL_ERR_RESOURCES, "the device's memory is shared")
                                                : STARCELL_OK;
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
    return check_claims(context, need, check_room);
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
