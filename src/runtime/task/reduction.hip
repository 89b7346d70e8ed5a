#include "runtime/task/launch.h"
#include "runtime/task/reduction_kernels.h"

enum { STAGED_VALUES = 4096 };

/* Planes must be combined one after the other, so the whole block first brings them close. */
static __global__ void reduction_kernel(double *total, segment planes, reduction_arguments layout)
{
    __shared__ double staged[STAGED_VALUES];
    const int planes_at_once = STAGED_VALUES / layout.width;
    for (int done = 0; done < planes.count; done += planes_at_once) {
        const int count = min(planes_at_once, planes.count - done);
        for (int i = threadIdx.x; i < count * layout.width; i += BLOCK_THREADS)
            staged[i] = reinterpret_cast<const double *>(planes.data)[done * layout.width + i];
        __syncthreads();
        for (int k = threadIdx.x; k < layout.width; k += BLOCK_THREADS)
            combine_planes(total, {reinterpret_cast<char *>(staged), planes.first + done, count}, layout, k);
        __syncthreads();
    }
}

void reduction_hip(const kernel_call *call)
{
    const planes &partial = call->operands[REDUCTION_PARTIAL];
    for (int s = 0; s < partial.segment_count; s++)
        launch(call, reduction_kernel, 1, BLOCK_THREADS, own<double>(call, REDUCTION_TOTAL), partial.segments[s],
               *static_cast<const reduction_arguments *>(call->arguments));
}

/* Block k adds up value k. */
static __global__ void finish_kernel(double *partial, int planes, const double *sums, int blocks, int maxima)
{
    const int k = blockIdx.x, width = gridDim.x;
    const bool largest = k >= width - maxima;
    double sum = 0;
    for (int b = threadIdx.x; b < blocks; b += BLOCK_THREADS)
        sum = combined(sum, sums[static_cast<size_t>(k) * blocks + b], largest);
    sum = block_sum<BLOCK_THREADS>(sum, largest);
    for (int x = threadIdx.x; x < planes; x += BLOCK_THREADS)
        partial[x * width + k] = x == 0 ? sum : 0;
}

void finish_block_sums(const kernel_call *call, int operand, const double *sums, int blocks, int maxima)
{
    if (sums)
        launch(call, finish_kernel, call->operands[operand].shape.columns, BLOCK_THREADS, own<double>(call, operand),
               call->count, sums, blocks, maxima);
}
