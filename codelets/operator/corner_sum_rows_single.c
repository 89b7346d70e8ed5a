#define KERNEL_SINGLE
#include "codelets/operator/corner_sum_rows.h"

void ISA_NAME(inverse_diagonal_cpu)(const struct kernel_call *call)
{
    const size_t count = shape_plane_values(call->operands[CORNER_SUM_OUT].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        corner_sum_plane(call, x);
        float *values = plane_at(&call->operands[CORNER_SUM_OUT], x);
        for (size_t i = 0; i < count; i++)
            values[i] = guarded_inverse(values[i]);
    }
}
