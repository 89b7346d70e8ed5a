#include "runtime/field/borrowed_kernels.h"
#include "runtime/task/launch.h"

template <typename T>
static __global__ void count_strays_kernel(const T *values, size_t count, double *sums)
{
    double strays = 0;
    FOR_EACH_VALUE (i, count)
        strays += is_stray(values[i]);
    store_block_sum(sums, strays);
}

void count_strays_hip(const kernel_call *call)
{
    const size_t count = own_values(call, STRAYS_VALUES);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, STRAYS_SUMS, blocks);
    with_precision(call, STRAYS_VALUES, [&](auto zero) {
        using T = decltype(zero);
        count_strays_kernel<<<blocks, BLOCK_THREADS, 0, stream_of(call)>>>(own<T>(call, STRAYS_VALUES), count, sums);
    });
    finish_block_sums(call, STRAYS_SUMS, sums, blocks);
}
