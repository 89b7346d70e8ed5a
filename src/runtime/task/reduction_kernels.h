/* What the CPU and HIP implementations of a reduction share. */
#ifndef STARCELL_RUNTIME_TASK_REDUCTION_KERNELS_H
#define STARCELL_RUNTIME_TASK_REDUCTION_KERNELS_H

#include "runtime/task/kernel.h"

enum { REDUCTION_TOTAL, REDUCTION_PARTIAL };

struct reduction_arguments {
    int width, sums;
};

/* Carries value k of the total on through one segment's planes. Segments come in the order of their planes. */
STARCELL_INLINE void combine_planes(double *total, struct segment segment, struct reduction_arguments layout, int k)
{
    const double *values = (const double *)segment.data + k;
    double result = segment.first == 0 ? values[0] : total[k];
    for (int x = segment.first == 0; x < segment.count; x++) {
        const double value = values[(size_t)x * (size_t)layout.width];
        result = k < layout.sums ? result + value : value > result || value != value ? value : result;
    }
    total[k] = result;
}

C_LINKAGE kernel_function reduction_hip;

#endif
