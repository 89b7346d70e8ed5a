#include "runtime/task/copy_kernels.h"

#include <string.h>

static void copy_values(struct overlap overlap, enum precision to, enum precision from)
{
    if (to == from)
        memcpy(overlap.to, overlap.from, overlap.bytes);
    else if (to == PRECISION_SINGLE)
        for (size_t i = 0; i < overlap.values; i++)
            ((float *)overlap.to)[i] = (float)((const double *)overlap.from)[i];
    else
        for (size_t i = 0; i < overlap.values; i++)
            ((double *)overlap.to)[i] = ((const float *)overlap.from)[i];
}

void copy_cpu(const struct kernel_call *call)
{
    for (int s = 0; s < call->operands[COPY_FROM].segment_count; s++)
        copy_values(copy_overlap(call, s), call->operands[COPY_TO].shape.precision,
                    call->operands[COPY_FROM].shape.precision);
}

void zero_cpu(const struct kernel_call *call)
{
    memset(own_planes(call, 0), 0, (size_t)call->count * shape_plane_bytes(call->operands[0].shape));
}
