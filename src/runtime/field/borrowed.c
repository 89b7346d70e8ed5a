#include "runtime/field/borrowed.h"

#include "base/error.h"
#include "runtime/field/borrowed_kernels.h"
#include "runtime/field/slab.h"
#include "runtime/machine/placement.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/halo.h"
#include "runtime/task/reduction.h"
#include "runtime/task/replay.h"
#include "runtime/task/task.h"

#include <stdlib.h>

#ifdef STARCELL_HAVE_HIP
static bool is_on_gpu(const void *address, int gpu)
{
    hipPointerAttribute_t attributes;
    const bool known = hipPointerGetAttributes(&attributes, address) == hipSuccess;
    (void)hipGetLastError(); /* the caller must not find ours */
    return known && attributes.devicePointer == address && attributes.device == gpu;
}

static int wait_for_gpu(int gpu)
{
    int current = 0;
    hipError_t error = hipGetDevice(&current);
    if (error == hipSuccess && (error = hipSetDevice(gpu)) == hipSuccess) {
        error = hipDeviceSynchronize();
        (void)hipSetDevice(current);
    }
    return error == hipSuccess ? STARCELL_OK : fail(STARCELL_ERR_RUNTIME, "GPU %d: %s", gpu, hipGetErrorString(error));
}
#endif

static int find_memory_node(int *node, const char *values, size_t bytes)
{
    *node = STARPU_MAIN_RAM;
    if (!runtime_has_gpu())
        return STARCELL_OK;
    const int worker = starpu_worker_get_by_type(STARPU_HIP_WORKER, 0);
    *node = (int)starpu_worker_get_memory_node((unsigned)worker);
#ifdef STARCELL_HAVE_HIP
    const int gpu = starpu_worker_get_devid(worker);
    if (!is_on_gpu(values, gpu) || !is_on_gpu(values + bytes - 1, gpu))
        return fail(STARCELL_ERR_ARGUMENT,
                    "the %zu bytes at %p are not in the memory of GPU %d, which the problem uses", bytes,
                    (const void *)values, gpu);
    return wait_for_gpu(gpu);
#else
    return fail(STARCELL_ERR_RESOURCES, "cannot read %zu bytes at %p without HIP", bytes, (const void *)values);
#endif
}

static int register_slab(struct slab *slab, struct shape shape, struct tile tile, const void *values)
{
    const size_t plane_bytes = shape_plane_bytes(shape);
    *slab = (struct slab){
        .first = tile.first, .count = tile.count, .bytes = plane_bytes * (size_t)tile.count, .residence = ON_DEVICE};
    int node = 0;
    TRY(find_memory_node(&node, values, slab->bytes));
    starpu_vector_data_register(&slab->handle, node, (uintptr_t)values, (uint32_t)tile.count, plane_bytes);
    return STARCELL_OK;
}

static int register_slabs(struct field *field, const void *values)
{
    field->tiling = tiling_split(ranks_world(), field->shape.planes, 1);
    field->slabs = field->tiling ? calloc((size_t)field->tiling->count, sizeof *field->slabs) : NULL;
    if (!field->slabs)
        return fail(STARCELL_ERR_RESOURCES, "out of memory for the tiles of a field");
    for (int t = 0; t < field->tiling->count; t++)
        if (field->tiling->tiles[t].owner == ranks_self(ranks_world()))
            TRY(register_slab(&field->slabs[t], field->shape, field->tiling->tiles[t], values));
    return STARCELL_OK;
}

int field_borrow(struct field **field, struct context *context, struct shape shape, const void *values)
{
    *field = NULL;
    /* The GPU cannot be waited for while a worker records a graph. */
    TRY(context_wait(context));
    struct field *made = malloc(sizeof *made);
    if (made)
        *made = (struct field){.context = context, .shape = shape, .residence = ON_DEVICE, .version = 1};
    const int status = ranks_agree(ranks_world(), made ? register_slabs(made, values)
                                                       : fail(STARCELL_ERR_RESOURCES, "out of memory for a field"));
    if (status == STARCELL_OK)
        *field = made;
    else
        field_return(made);
    return status;
}

void field_return(struct field *field)
{
    if (!field)
        return;
    halos_destroy(field->halos);
    field->halos = NULL;
    /* Here rather than in field_destroy, which would book the bytes as ours. */
    for (int t = 0; field->slabs && t < field->tiling->count; t++) {
        if (field->slabs[t].handle)
            starpu_data_unregister_no_coherency(field->slabs[t].handle);
        field->slabs[t].handle = NULL;
    }
    replay_invalidate();
    field_destroy(field);
}

static void count_strays_cpu(const struct kernel_call *call)
{
    const struct planes *planes = &call->operands[STRAYS_VALUES];
    const bool single = planes->shape.precision == PRECISION_SINGLE;
    for (int x = call->first; x < call->first + call->count; x++) {
        const void *values = plane_at(planes, x);
        double strays = 0;
        for (size_t i = 0; i < shape_plane_values(planes->shape); i++)
            strays += is_stray(single ? ((const float *)values)[i] : ((const double *)values)[i]);
        *(double *)plane_at(&call->operands[STRAYS_SUMS], x) = strays;
    }
}

static struct codelet strays_codelet = {
    .name = "count_strays", .cpu = count_strays_cpu, .hip = IF_HIP(count_strays_hip)};
REGISTER_CODELET(strays_codelet)

static int count_strays(const struct reduction *sums, const struct field *field, double *strays)
{
    const struct operand operands[] = {
        [STRAYS_SUMS] = {sums->partial, ACCESS_WRITE, 0, 0}, [STRAYS_VALUES] = {field, ACCESS_READ, 0, 0}};
    TRY(submit_tasks(&strays_codelet, operands, COUNT_OF(operands), NULL, 0));
    TRY(submit_reduction(sums));
    return reduction_read(sums, strays);
}

int field_count_out_of_range(const struct field *field, double *strays)
{
    struct reduction sums;
    TRY(reduction_create(&sums, field, 1, 0));
    const int status = count_strays(&sums, field, strays);
    reduction_destroy(&sums);
    return status;
}
