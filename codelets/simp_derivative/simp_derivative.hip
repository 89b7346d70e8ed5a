/* The chain rule on the GPU. */
#include "codelets/simp_derivative/simp_derivative_formulas.h"
#include "runtime/task/launch.h"

static __global__ void simp_derivative_kernel(double *__restrict__ accumulator, const double *__restrict__ slope,
                                              const double *__restrict__ sensitivity, size_t count, bool first)
{
    FOR_EACH_VALUE (i, count)
        add_simp_derivative(&accumulator[i], slope[i], sensitivity[i], first);
}

void simp_derivative_hip(const kernel_call *call)
{
    const size_t count = own_values(call, DERIVATIVE_ACCUMULATOR);
    launch(call, simp_derivative_kernel, striding_blocks(count), BLOCK_THREADS,
           own<double>(call, DERIVATIVE_ACCUMULATOR), own<double>(call, DERIVATIVE_SLOPE),
           own<double>(call, DERIVATIVE_SENSITIVITY), count, *static_cast<const bool *>(call->arguments));
}
