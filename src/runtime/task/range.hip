#include "runtime/task/launch.h"
#include "runtime/task/range_kernels.h"

template <typename T>
static __global__ void count_out_of_range_kernel(const T *values, size_t count, double *sums)
{
    double outside = 0;
    FOR_EACH_VALUE (i, count)
        outside += is_out_of_range(values[i]);
    store_block_sum(sums, outside);
}

void count_out_of_range_hip(const kernel_call *call)
{
    const size_t count = own_values(call, RANGE_VALUES);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, RANGE_SUMS, blocks);
    with_precision(call, RANGE_VALUES, [&](auto zero) {
        using T = decltype(zero);
        launch(call, count_out_of_range_kernel<T>, blocks, BLOCK_THREADS, own<T>(call, RANGE_VALUES), count, sums);
    });
    finish_block_sums(call, RANGE_SUMS, sums, blocks);
}
