#include "codelets/design/simp_formulas.h"
#include "runtime/task/launch.h"

struct simp_sums {
    double at[SIMP_SUM_COUNT] = {};

    __device__ void add(double output, double input)
    {
        at[SUM_OF_OUTPUT] += output;
        at[SUM_OF_SQUARES] += output * output;
        at[SUM_OF_INPUT] += input;
    }

    __device__ void store(double *sums) const
    {
        UNROLL
        for (int k = 0; k < SIMP_SUM_COUNT; k++)
            store_block_sum(sums, at[k], k);
    }
};

static __global__ void simp_kernel(double *__restrict__ scale, double *__restrict__ slope,
                                   double *__restrict__ curvature, const double *__restrict__ density, size_t count,
                                   simp_law law, double *sums)
{
    simp_sums total;
    FOR_EACH_VALUE (i, count) {
        const simp_values values = simp_at(law, density[i]);
        scale[i] = values.scale;
        if (slope)
            slope[i] = values.slope;
        if (curvature)
            curvature[i] = values.curvature;
        total.add(values.scale, density[i]);
    }
    total.store(sums);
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
    simp_sums total;
    FOR_EACH_VALUE (i, count) {
        const double value = slope[i] * direction[i];
        change[i] = value;
        total.add(value, direction[i]);
    }
    total.store(sums);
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
