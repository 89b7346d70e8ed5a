#include "codelets/design/projection_formulas.h"
#include "runtime/task/launch.h"

static __global__ void projection_kernel(double *__restrict__ out, const double *__restrict__ filtered,
                                         const double *__restrict__ gradient, size_t count,
                                         projection_arguments arguments, double *sums)
{
    double value = 0, greyness = 0;
    FOR_EACH_VALUE (i, count) {
        const projection_terms terms = projection_terms_at(arguments, filtered[i], gradient ? &gradient[i] : nullptr);
        out[i] = terms.out;
        value += terms.value;
        greyness += terms.greyness;
    }
    store_block_sum(sums, value, PROJECTION_VALUE);
    store_block_sum(sums, greyness, PROJECTION_GREYNESS);
}

void projection_hip(const kernel_call *call)
{
    const size_t count = own_values(call, PROJECTION_OUT);
    const int blocks = striding_blocks(count);
    double *sums = block_sums_for(call, PROJECTION_SUMS, blocks);
    launch(call, projection_kernel, blocks, BLOCK_THREADS, own<double>(call, PROJECTION_OUT),
           own<double>(call, PROJECTION_FILTERED), own<double>(call, PROJECTION_GRADIENT), count,
           *static_cast<const projection_arguments *>(call->arguments), sums);
    finish_block_sums(call, PROJECTION_SUMS, sums, blocks);
}
