/* What both back ends share in the check of a borrowed density. */
#ifndef STARCELL_RUNTIME_FIELD_BORROWED_KERNELS_H
#define STARCELL_RUNTIME_FIELD_BORROWED_KERNELS_H

#include "runtime/task/kernel.h"

enum { STRAYS_SUMS, STRAYS_VALUES };

/* A NaN is one too. */
STARCELL_INLINE bool is_stray(double density)
{
    return !(density >= 0 && density <= 1);
}

C_LINKAGE kernel_function count_strays_hip;

#endif
