#include "codelets/vector/linear_kernels.h"
#include "runtime/task/launch.h"

template <typename real>
struct terms {
    const real *at[MAX_LINEAR_TERMS];
};

template <typename real>
static terms<real> terms_of(const kernel_call *call, int first, int count)
{
    terms<real> found = {};
    for (int t = 0; t < count; t++)
        found.at[t] = own<real>(call, first + t);
    return found;
}

template <typename result, typename real>
static __global__ void combination_kernel(result *out, terms<real> in, linear_factors factors, size_t count)
{
    FOR_EACH_VALUE (i, count) {
        double sum = 0;
        UNROLL
        for (int t = 0; t < MAX_LINEAR_TERMS; t++)
            if (t < factors.count)
                sum += factors.at[t] * in.at[t][i];
        out[i] = static_cast<result>(sum);
    }
}

void combination_hip(const kernel_call *call)
{
    const linear_factors &factors = *static_cast<const linear_factors *>(call->arguments);
    const size_t count = own_values(call, COMBINATION_OUT);
    with_precision(call, COMBINATION_OUT, [&](auto to) {
        using result = decltype(to);
        with_precision(call, COMBINATION_FIRST, [&](auto from) {
            using real = decltype(from);
            launch(call, combination_kernel<result, real>, striding_blocks(count), BLOCK_THREADS,
                   own<result>(call, COMBINATION_OUT), terms_of<real>(call, COMBINATION_FIRST, factors.count), factors,
                   count);
        });
    });
}

/* Each row of blocks takes one of the right fields. */
template <typename real>
static __global__ void inner_product_kernel(const real *left, GRID_CONSTANT const terms<real> rights, size_t count,
                                            double *sums)
{
    const real *right = rights.at[blockIdx.y];
    double sum = 0;
    FOR_EACH_VALUE (i, right ? count : 0)
        sum += static_cast<double>(left[i]) * right[i];
    store_block_sum(sums, sum);
}

void inner_product_hip(const kernel_call *call)
{
    const size_t count = own_values(call, INNER_LEFT);
    const int blocks = striding_blocks(count), width = call->operands[INNER_SUM].shape.columns;
    double *sums = block_sums_for(call, INNER_SUM, blocks);
    with_precision(call, INNER_LEFT, [&](auto zero) {
        using real = decltype(zero);
        launch(call, inner_product_kernel<real>, dim3(blocks, width), BLOCK_THREADS, own<real>(call, INNER_LEFT),
               terms_of<real>(call, INNER_FIRST, width), count, sums);
    });
    finish_block_sums(call, INNER_SUM, sums, blocks);
}
