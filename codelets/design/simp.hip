#include "codelets/design/simp_formulas.h"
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
    launch(call, simp_kernel, blocks, BLOCK_THREADS, own<double>(call, SIMP_SCALE), own<double>(call, SIMP_SLOPE),
           own<double>(call, SIMP_CURVATURE), own<double>(call, SIMP_DENSITY), count,
           *static_cast<const simp_law *>(call->arguments), sums);
    finish_block_sums(call, SIMP_SUMS, sums, blocks);
}

static __global__ void simp_direction_kernel(double *__restrict__ change, const double *__restrict__ slope,
                                             const double *__restrict__ direction, size_t count, double *sums)
{
    double squares = 0, inputs = 0;
    FOR_EACH_VALUE (i, count) {
        const double value = slope[i] * direction[i];
        change[i] = value;
        squares += value * value;
        inputs += direction[i];
    }
    store_block_sum(sums, squares, SUM_OF_SQUARES);
    store_block_sum(sums, inputs, SUM_OF_INPUT);
}

void simp_direction_hip(const kernel_call *call)
{
    const size_t count = own_values(call, SIMP_DIRECTION_CHANGE);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, SIMP_DIRECTION_SUMS, blocks);
    launch(call, simp_direction_kernel, blocks, BLOCK_THREADS, own<double>(call, SIMP_DIRECTION_CHANGE),
           own<double>(call, SIMP_DIRECTION_SLOPE), own<double>(call, SIMP_DIRECTION_IN), count, sums);
    finish_block_sums(call, SIMP_DIRECTION_SUMS, sums, blocks);
}
