#include "codelets/vector/add_kernels.h"
#include "runtime/task/launch.h"

static __global__ void add_kernel(double *sum, const double *left, const double *right, size_t count)
{
    FOR_EACH_VALUE (i, count)
        sum[i] = left[i] + right[i];
}

void add_hip(const kernel_call *call)
{
    for (int s = 0; s < call->operands[ADD_RIGHT].segment_count; s++) {
        const overlap part = copy_overlap(call, s);
        double *sum = static_cast<double *>(part.to);
        launch(call, add_kernel, striding_blocks(part.values), BLOCK_THREADS, sum,
               own<double>(call, ADD_LEFT) + (sum - own<double>(call, ADD_SUM)), static_cast<const double *>(part.from),
               part.values);
    }
}
