#include "runtime/task/copy_kernels.h"
#include "runtime/task/launch.h"

template <typename To, typename From>
static __global__ void copy_kernel(To *to, const From *from, size_t count)
{
    FOR_EACH_VALUE (i, count)
        to[i] = static_cast<To>(from[i]);
}

template <typename To, typename From>
static void launch_copy(const kernel_call *call, overlap part)
{
    launch(call, copy_kernel<To, From>, striding_blocks(part.values), BLOCK_THREADS, static_cast<To *>(part.to),
           static_cast<const From *>(part.from), part.values);
}

void copy_hip(const kernel_call *call)
{
    const precision to = call->operands[COPY_TO].shape.precision, from = call->operands[COPY_FROM].shape.precision;
    for (int s = 0; s < call->operands[COPY_FROM].segment_count; s++) {
        const overlap part = copy_overlap(call, s);
        if (to == from)
            call->queue->copy(part.to, part.from, part.bytes);
        else if (to == PRECISION_SINGLE)
            launch_copy<float, double>(call, part);
        else
            launch_copy<double, float>(call, part);
    }
}

void zero_hip(const kernel_call *call)
{
    call->queue->zero(own_planes(call, 0), call->count * shape_plane_bytes(call->operands[0].shape));
}
