#include "codelets/operator/corner_sum_rows.h"

void ISA_NAME(corner_sum_cpu)(const struct kernel_call *call)
{
    for (int x = call->first; x < call->first + call->count; x++)
        corner_sum_plane(call, x);
}
