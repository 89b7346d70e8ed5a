#include "codelets/vector/add.h"

#include "codelets/vector/add_kernels.h"
#include "runtime/task/task.h"

static void add_cpu(const struct kernel_call *call)
{
    const size_t count = shape_plane_values(call->operands[ADD_SUM].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *sum = plane_at(&call->operands[ADD_SUM], x);
        const double *left = plane_at(&call->operands[ADD_LEFT], x), *right = plane_at(&call->operands[ADD_RIGHT], x);
        for (size_t i = 0; i < count; i++)
            sum[i] = left[i] + right[i];
    }
}

static struct codelet add_codelet = {.name = "add", .cpu = add_cpu, .hip = IF_HIP(add_hip)};
REGISTER_CODELET(add_codelet)

int submit_add(struct field *sum, const struct field *left, const struct field *right)
{
    const struct operand operands[] = {[ADD_SUM] = {sum, ACCESS_WRITE, 0, 0},
                                       [ADD_LEFT] = {left, ACCESS_READ, 0, 0},
                                       [ADD_RIGHT] = {right, ACCESS_READ, 0, 0}};
    return submit_tasks(&add_codelet, operands, COUNT_OF(operands), NULL, 0);
}
