/* The check of a problem's need against the memory of the machine and the GPU. */
#include "base/error.h"
#include "runtime/field/field.h"
#include "runtime/machine/communicator.h"
#include "runtime/machine/placement.h"
#include "runtime/machine/system_limits.h"

#include <math.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

struct claim {
    struct memory_amount need;
    char bus_id[32];
};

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

static int check_device(const struct placement *placement, double needed, double own_need, int sharers)
{
    double unused = 0;
    TRY(gpu_free_bytes(placement->gpu_index, &unused));
    const unsigned node = starpu_worker_get_memory_node((unsigned)starpu_worker_get_by_type(STARPU_HIP_WORKER, 0));
    const double in_fields = context_usage(NULL).device_bytes;
    /* StarPU keeps the buffers of destroyed fields until it needs the room, and leaves a tenth of the GPU alone. */
    const double cached = fmax(0, (double)starpu_memory_get_used(node) - in_fields);
    const double allowance = (double)starpu_memory_get_total(node);
    TRY(refuse_if_short("GPU memory", own_need, allowance > 0 ? allowance - in_fields : INFINITY, 1));
    return refuse_if_short("GPU memory", needed, 0.97 * (unused + cached), sharers);
}

static int check_claims(const struct claim *claims)
{
    const struct placement *placement = runtime_placement();
    const struct claim *mine = &claims[node_self()];
    const bool one_pool = placement->gpu_index < 0 || placement->gpu.shares_host_memory;
    double on_host = 0, on_device = 0;
    int sharers = 0;
    for (const struct claim *claim = claims; claim < claims + node_count(); claim++) {
        on_host += claim->need.host_bytes + (one_pool ? claim->need.device_bytes : 0);
        if (strcmp(claim->bus_id, mine->bus_id) == 0) {
            on_device += claim->need.device_bytes;
            sharers++;
        }
    }
    TRY(refuse_if_short("host memory", on_host, limit_on_memory(""), node_count()));
    TRY(refuse_if_short("address space (ulimit -v)", mine->need.host_bytes + mine->need.device_bytes,
                        limit_on_address_space(), 1));
    return placement->gpu_index < 0 ? STARCELL_OK
                                    : check_device(placement, on_device, mine->need.device_bytes, sharers);
}

int context_check_memory(struct context *context, struct memory_amount need)
{
    (void)context;
    struct claim mine = {.need = need}, *claims = calloc((size_t)node_count(), sizeof *claims);
    memcpy(mine.bus_id, runtime_placement()->gpu.bus_id, sizeof mine.bus_id);
    int status = ranks_agree(ranks_world(), claims ? STARCELL_OK : fail(STARCELL_ERR_RESOURCES, "out of memory"));
    if (status == STARCELL_OK && claims) {
        node_gather(&mine, sizeof mine, claims);
        status = ranks_agree(ranks_world(), check_claims(claims));
    }
    free(claims);
    return status;
}
