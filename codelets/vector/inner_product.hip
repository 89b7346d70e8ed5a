#include "codelets/vector/inner_product_kernels.h"
#include "runtime/task/launch.h"

template <typename real>
static __global__ void inner_product_kernel(const real *left, const real *right, size_t count, double *sums)
{
    double sum = 0;
    FOR_EACH_VALUE (i, count)
        sum += static_cast<double>(left[i]) * right[i];
    store_block_sum(sums, sum);
}

void inner_product_hip(const kernel_call *call)
{
    const size_t count = own_values(call, INNER_LEFT);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, INNER_SUM, blocks);
    with_precision(call, INNER_LEFT, [&](auto zero) {
        using real = decltype(zero);
        launch(call, inner_product_kernel<real>, blocks, BLOCK_THREADS, own<real>(call, INNER_LEFT),
               own<real>(call, INNER_RIGHT), count, sums);
    });
    finish_block_sums(call, INNER_SUM, sums, blocks);
}
