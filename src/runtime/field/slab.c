#include "runtime/field/slab.h"

#include "base/error.h"
#include "runtime/machine/placement.h"
#include "runtime/task/replay.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static struct field_usage usage;
static bool dry;

static void count_usage(const struct slab *slab, double sign)
{
    const bool gpu = runtime_has_gpu();
    if (gpu && slab->residence != ON_HOST)
        usage.device_bytes += sign * (double)slab->bytes;
    if (!gpu || slab->residence != ON_DEVICE)
        usage.host_bytes += sign * (double)slab->bytes;
    usage.peak_host_bytes = fmax(usage.peak_host_bytes, usage.host_bytes);
    usage.peak_device_bytes = fmax(usage.peak_device_bytes, usage.device_bytes);
}

struct field_usage context_usage(const struct context *context)
{
    (void)context;
    return usage;
}

bool in_dry_run(void)
{
    return dry;
}

int context_dry_run(struct context *context, int (*allocate)(void *closure), void *closure, struct memory_amount *need)
{
    const struct field_usage before = context_usage(context);
    const bool nested = dry;
    usage = (struct field_usage){0};
    dry = true;
    const int status = allocate(closure);
    dry = nested;
    *need = (struct memory_amount){usage.peak_host_bytes, usage.peak_device_bytes};
    usage = before;
    return status;
}

static bool is_pinned(const struct slab *slab)
{
    return slab->residence == IN_STAGING && runtime_has_gpu();
}

/* Returns where the values start. */
static char *allocate_on_host(struct slab *slab)
{
    if (is_pinned(slab))
        return starpu_malloc_flags(&slab->memory, slab->bytes, STARPU_MALLOC_PINNED) == 0 ? slab->memory : NULL;
    if (slab->bytes < HUGE_PAGE)
        return posix_memalign(&slab->memory, CACHE_LINE, slab->bytes) == 0 ? slab->memory : NULL;
    /* Fields that all start on a huge page would fight for the same cache sets. */
    static size_t serial;
    const size_t stagger = serial++ % 32 * 37 * CACHE_LINE;
    if (posix_memalign(&slab->memory, HUGE_PAGE, slab->bytes + stagger) != 0)
        return NULL;
    (void)madvise(slab->memory, slab->bytes + stagger, MADV_HUGEPAGE);
    return (char *)slab->memory + stagger;
}

int slab_create(struct slab *slab, struct shape shape, int first, int count, enum residence residence)
{
    const size_t plane_bytes = shape_plane_bytes(shape);
    *slab = (struct slab){.first = first, .count = count, .bytes = plane_bytes * (size_t)count, .residence = residence};
    if (dry) {
        slab->bytes += ranks_count(ranks_world()) > 1 && count < shape.planes ? 4 * plane_bytes : 0;
        count_usage(slab, 1);
        return STARCELL_OK;
    }
    const bool homeless = residence == ON_DEVICE && runtime_has_gpu();
    char *values = homeless ? NULL : allocate_on_host(slab);
    if (!homeless && !values)
        return fail(STARCELL_ERR_RESOURCES, "cannot allocate %zu bytes of host memory beside the %.0f in use",
                    slab->bytes, usage.host_bytes);
    /* StarPU counts a vector's elements in 32 bits, so one element is a whole plane. */
    starpu_vector_data_register(&slab->handle, homeless ? -1 : STARPU_MAIN_RAM, (uintptr_t)values, (uint32_t)count,
                                plane_bytes);
    count_usage(slab, 1);
    return STARCELL_OK;
}

void slab_destroy(struct slab *slab)
{
    if (dry)
        count_usage(slab, -1);
    if (!slab->handle)
        return;
    starpu_data_unregister_no_coherency(slab->handle);
    if (slab->residence == ON_DEVICE)
        replay_invalidate();
    if (is_pinned(slab))
        starpu_free_flags(slab->memory, slab->bytes, STARPU_MALLOC_PINNED);
    else
        free(slab->memory);
    count_usage(slab, -1);
    slab->handle = NULL;
}
