#include "codelets/vector/inner_product.h"

#include "codelets/vector/inner_product_kernels.h"
#include "runtime/task/points.h"
#include "runtime/task/task.h"

static void inner_product_cpu(const struct kernel_call *call)
{
    enum { RUNNING_SUMS = 4 };
    const struct shape shape = call->operands[INNER_LEFT].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        const void *left = plane_at(&call->operands[INNER_LEFT], x), *right = plane_at(&call->operands[INNER_RIGHT], x);
        double sums[RUNNING_SUMS] = {0};
        for (size_t i = 0; i < shape_plane_values(shape); i++)
            sums[i % RUNNING_SUMS] += stored_value(left, shape.precision, i) * stored_value(right, shape.precision, i);
        *(double *)plane_at(&call->operands[INNER_SUM], x) = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

static struct codelet inner_product_codelet = {
    .name = "inner_product", .cpu = inner_product_cpu, .hip = IF_HIP(inner_product_hip)};
REGISTER_CODELET(inner_product_codelet)

int submit_inner_product(const struct reduction *sum, const struct field *left, const struct field *right)
{
    const struct operand operands[] = {[INNER_SUM] = {sum->partial, ACCESS_WRITE, 0, 0},
                                       [INNER_LEFT] = {left, ACCESS_READ, 0, 0},
                                       [INNER_RIGHT] = {right, ACCESS_READ, 0, 0}};
    return submit_tasks(&inner_product_codelet, operands, COUNT_OF(operands), NULL, 0);
}
