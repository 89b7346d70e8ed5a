#include "codelets/vector/add.h"

#include "runtime/task/task.h"

enum { SUM, LEFT, RIGHT };

static void add_cpu(const struct kernel_call *call)
{
    const size_t count = shape_plane_values(call->operands[SUM].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *sum = plane_at(&call->operands[SUM], x);
        const double *left = plane_at(&call->operands[LEFT], x), *right = plane_at(&call->operands[RIGHT], x);
        for (size_t i = 0; i < count; i++)
            sum[i] = left[i] + right[i];
    }
}

static struct codelet add_codelet = {.name = "add", .cpu = add_cpu};
REGISTER_CODELET(add_codelet)

int submit_add(struct field *sum, const struct field *left, const struct field *right)
{
    const struct operand operands[] = {
        [SUM] = {sum, ACCESS_WRITE, 0, 0}, [LEFT] = {left, ACCESS_READ, 0, 0}, [RIGHT] = {right, ACCESS_READ, 0, 0}};
    return submit_tasks(&add_codelet, operands, COUNT_OF(operands), NULL, 0);
}
