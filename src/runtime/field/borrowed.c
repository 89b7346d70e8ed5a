#include "runtime/field/borrowed.h"

#include "base/error.h"
#include "runtime/field/slab.h"

#include <stdlib.h>

static int check_array(const struct context *context, const char *values, size_t bytes)
{
    const int gpu = context->placement.gpu_index;
    if (gpu < 0 || bytes == 0)
        return STARCELL_OK;
    if (!gpu_holds(gpu, values) || !gpu_holds(gpu, values + bytes - 1))
        return fail(STARCELL_ERR_ARGUMENT,
                    "the %zu bytes at %p are not in the memory of GPU %d, which the problem uses", bytes,
                    (const void *)values, gpu);
    return gpu_synchronize(gpu);
}

int field_borrow(struct field **field, struct context *context, struct shape shape, const void *values)
{
    *field = NULL;
    const size_t bytes = shape_plane_bytes(shape) * (size_t)tiling_share(context->ranks, shape.planes).count;
    TRY(ranks_agree(context->ranks, check_array(context, values, bytes)));
    struct tiling *tiling = tiling_split(context->ranks, shape.planes, 1);
    const int status = field_create_on(field, context, tiling, shape, ON_DEVICE, values);
    free(tiling);
    return status;
}
