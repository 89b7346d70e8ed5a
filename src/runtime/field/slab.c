#include "runtime/field/slab.h"

#include "base/aligned.h"
#include "base/error.h"
#include "runtime/field/handle.h"
#include "runtime/field/memory.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/system_limits.h"

#include <stdlib.h>
#include <string.h>

static bool is_pinned(const struct slab *slab)
{
    return slab->field->residence == IN_STAGING && context_has_gpu(slab->field->context);
}

static bool lives_on_gpu(const struct slab *slab)
{
    return slab->field->residence == ON_DEVICE && context_has_gpu(slab->field->context);
}

/* Returns where the values start. */
static char *allocate_on_host(struct slab *slab)
{
    if (is_pinned(slab))
        return starpu_malloc_flags(&slab->memory, slab->bytes, STARPU_MALLOC_PINNED) == 0 ? slab->memory : NULL;
    /* Fields that all start on a huge page would fight for the same cache sets. */
    static atomic_size_t serial;
    const size_t stagger = slab->bytes < HUGE_PAGE ? 0 : serial++ % 32 * 37 * CACHE_LINE;
    slab->memory = allocate_aligned(slab->bytes + stagger);
    return slab->memory ? (char *)slab->memory + stagger : NULL;
}

static int node_of(const struct slab *slab)
{
    return lives_on_gpu(slab) ? slab->field->context->gpu_node : STARPU_MAIN_RAM;
}

static void register_slab(struct slab *slab)
{
    const int home = slab->values ? node_of(slab) : -1;
    slab->handle =
        handle_register(slab->field->context, home, slab->values, slab->count, shape_plane_bytes(slab->field->shape));
}

int slab_create(struct slab *slab, const struct field *field, struct tile tile, const void *borrowed)
{
    *slab = (struct slab){.field = field,
                          .first = tile.first,
                          .count = tile.count,
                          .bytes = shape_plane_bytes(field->shape) * (size_t)tile.count,
                          .values = borrowed};
    if (field->dry)
        return STARCELL_OK;
    if (!borrowed && !lives_on_gpu(slab) && !(slab->values = allocate_on_host(slab)))
        return fail(STARCELL_ERR_RESOURCES, "cannot allocate %zu bytes of host memory beside the %.0f in use",
                    slab->bytes, field->context->usage.host_bytes);
    register_slab(slab);
    if (!borrowed)
        memory_count(field->context, field->residence, (double)slab->bytes);
    return STARCELL_OK;
}

int slabs_create(struct field *field, const void *borrowed)
{
    for (int t = 0; t < field->tiling->count; t++)
        if (field->tiling->tiles[t].owner == ranks_self(field->context->ranks))
            TRY(slab_create(&field->slabs[t], field, field->tiling->tiles[t], borrowed));
    return STARCELL_OK;
}

void slab_destroy(struct slab *slab)
{
    if (!slab->handle) {
        /* StarPU did not come back from a restart, and only it could free pinned memory. */
        if (slab->memory && !is_pinned(slab))
            free(slab->memory);
        return;
    }
    struct context *context = slab->field->context;
    const bool borrowed = slab->values && !slab->memory;
    starpu_data_unregister_no_coherency(slab->handle);
    if (slab->field->residence == ON_DEVICE)
        context->releases++;
    if (is_pinned(slab))
        starpu_free_flags(slab->memory, slab->bytes, STARPU_MALLOC_PINNED);
    else
        free(slab->memory);
    if (!borrowed)
        memory_count(context, slab->field->residence, -(double)slab->bytes);
    *slab = (struct slab){0};
}

static int for_each_slab(struct context *context, int (*step)(struct slab *slab))
{
    for (struct field *field = context->fields; field; field = field->next) {
        for (int t = 0; t < field->tiling->count; t++)
            TRY(field->slabs[t].field ? step(&field->slabs[t]) : STARCELL_OK);
        for (struct halo *halo = field->halos; halo; halo = halo->next)
            TRY(halo->copy.field ? step(&halo->copy) : STARCELL_OK);
    }
    return STARCELL_OK;
}

static bool is_valid_on(const struct slab *slab, int node)
{
    int valid = 0;
    starpu_data_query_status(slab->handle, node, NULL, &valid, NULL);
    return valid;
}

/* StarPU may have evicted the values to the host. Returns -1 if there are none. */
static int node_with_values(const struct slab *slab)
{
    return is_valid_on(slab, node_of(slab)) ? node_of(slab) : is_valid_on(slab, STARPU_MAIN_RAM) ? STARPU_MAIN_RAM : -1;
}

/* The acquisition keeps StarPU from evicting the buffer for another problem's tasks. NULL stands for the slab. */
static int copy_on_node(const struct slab *slab, int node, void *to, const void *from)
{
    if (starpu_data_acquire_on_node(slab->handle, node, to ? STARPU_R : STARPU_W) != 0)
        return fail(STARCELL_ERR_RUNTIME, "cannot copy %zu bytes between the host and the GPU", slab->bytes);
    void *values = starpu_data_handle_to_pointer(slab->handle, (unsigned)node);
    to = to ? to : values;
    from = from ? from : values;
    int status = STARCELL_OK;
    if (node == STARPU_MAIN_RAM)
        memcpy(to, from, slab->bytes);
    else
        status = gpu_copy(slab->field->context->placement.gpu_index, to, from, slab->bytes);
    starpu_data_release_on_node(slab->handle, node);
    return status;
}

int slab_copy_out(const struct slab *slab, void *to)
{
    const int node = node_with_values(slab);
    return node < 0 ? STARCELL_OK : copy_on_node(slab, node, to, NULL);
}

int slab_copy_in(const struct slab *slab, const void *from)
{
    return copy_on_node(slab, node_of(slab), NULL, from);
}

static int save(struct slab *slab)
{
    if (slab->values || !slab->handle || node_with_values(slab) < 0)
        return STARCELL_OK;
    slab->saved = malloc(slab->bytes);
    if (!slab->saved)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for %zu bytes of another problem's", slab->bytes);
    return slab_copy_out(slab, slab->saved);
}

int slabs_save(struct context *context)
{
    double needed = 0;
    for (const struct field *field = context->fields; field && context_has_gpu(context); field = field->next)
        for (int t = 0; t < field->tiling->count && field->residence == ON_DEVICE; t++)
            needed += (double)field->slabs[t].bytes;
    if (needed > 0 && needed > limit_on_memory(""))
        return fail(STARCELL_ERR_RESOURCES,
                    "the host has no room for the %.0f bytes that another problem keeps on the GPU", needed);
    return for_each_slab(context, save);
}

static int unregister(struct slab *slab)
{
    if (slab->handle && slab->memory)
        starpu_data_unregister(slab->handle);
    else if (slab->handle)
        starpu_data_unregister_no_coherency(slab->handle);
    slab->handle = NULL;
    return STARCELL_OK;
}

void slabs_unregister(struct context *context)
{
    (void)for_each_slab(context, unregister);
}

static int restore(struct slab *slab)
{
    if (slab->handle)
        return STARCELL_OK;
    register_slab(slab);
    return slab->saved ? slab_copy_in(slab, slab->saved) : STARCELL_OK;
}

static int discard_saved(struct slab *slab)
{
    free(slab->saved);
    slab->saved = NULL;
    return STARCELL_OK;
}

int slabs_restore(struct context *context, bool runs)
{
    const int status = runs ? for_each_slab(context, restore) : STARCELL_ERR_RUNTIME;
    (void)for_each_slab(context, discard_saved);
    return status;
}
