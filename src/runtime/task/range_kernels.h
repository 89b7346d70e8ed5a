/* What both back ends share in the check of a borrowed density. */
#ifndef STARCELL_RUNTIME_TASK_RANGE_KERNELS_H
#define STARCELL_RUNTIME_TASK_RANGE_KERNELS_H

#include "runtime/task/kernel.h"

enum { RANGE_SUMS, RANGE_VALUES };

/* A NaN is out of range too. */
STARCELL_INLINE bool is_out_of_range(double density)
{
    return !(density >= 0 && density <= 1);
}

C_LINKAGE kernel_function count_out_of_range_hip;

#endif
