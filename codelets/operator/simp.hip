#include "codelets/operator/simp_formulas.h"
#include "runtime/task/launch.h"

static __global__ void simp_kernel(double *__restrict__ scale, double *__restrict__ slope,
                                   double *__restrict__ curvature, const double *__restrict__ density, size_t count,
                                   simp_law law, double *sums)
{
    double squares = 0, inputs = 0;
    FOR_EACH_VALUE (i, count) {
        const simp_values values = simp_at(law, density[i]);
        scale[i] = values.scale;
        if (slope)
            slope[i] = values.slope;
        if (curvature)
            curvature[i] = values.curvature;
        squares += values.scale * values.scale;
        inputs += density[i];
    }
    store_block_sum(sums, squares, SUM_OF_SQUARES);
    store_block_sum(sums, inputs, SUM_OF_INPUT);
}

void simp_hip(const kernel_call *call)
{
    const size_t count = own_values(call, SIMP_SCALE);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, SIMP_SUMS, blocks);
    simp_kernel<<<blocks, BLOCK_THREADS, 0, stream_of(call)>>>(
        own<double>(call, SIMP_SCALE), own<double>(call, SIMP_SLOPE), own<double>(call, SIMP_CURVATURE),
        own<double>(call, SIMP_DENSITY), count, *static_cast<const simp_law *>(call->arguments), sums);
    finish_block_sums(call, SIMP_SUMS, sums, blocks);
}

static __global__ void chain_kernel(double *__restrict__ out, const double *__restrict__ slope,
                                    const double *__restrict__ factor, size_t count, bool accumulate, double *sums)
{
    double squares = 0, inputs = 0;
    FOR_EACH_VALUE (i, count) {
        const double value = chain_rule(accumulate ? &out[i] : nullptr, slope[i], factor[i]);
        out[i] = value;
        squares += value * value;
        inputs += factor[i];
    }
    store_block_sum(sums, squares, SUM_OF_SQUARES);
    store_block_sum(sums, inputs, SUM_OF_INPUT);
}

void chain_hip(const kernel_call *call)
{
    const size_t count = own_values(call, CHAIN_OUT);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, CHAIN_SUMS, blocks);
    chain_kernel<<<blocks, BLOCK_THREADS, 0, stream_of(call)>>>(
        own<double>(call, CHAIN_OUT), own<double>(call, CHAIN_SLOPE), own<double>(call, CHAIN_FACTOR), count,
        *static_cast<const bool *>(call->arguments), sums);
    finish_block_sums(call, CHAIN_SUMS, sums, blocks);
}
