/* What the CPU and HIP implementations of the runtime's codelets share. */
#ifndef STARCELL_RUNTIME_TASK_COPY_KERNELS_H
#define STARCELL_RUNTIME_TASK_COPY_KERNELS_H

#include "runtime/task/kernel.h"

enum { COPY_TO, COPY_FROM };

struct overlap {
    void *to;
    const void *from;
    size_t values, bytes; /* bytes as written */
};

/* The task's planes that one segment of the source holds. */
static inline struct overlap copy_overlap(const struct kernel_call *call, int segment)
{
    const struct planes *to = &call->operands[COPY_TO], *from = &call->operands[COPY_FROM];
    const int source_first = from->segments[segment].first, source_end = source_first + from->segments[segment].count;
    const int first = source_first > call->first ? source_first : call->first;
    const int end = source_end < call->first + call->count ? source_end : call->first + call->count;
    const struct overlap overlap = {plane_at(to, first), plane_at(from, first),
                                    (size_t)(end - first) * shape_plane_values(to->shape),
                                    (size_t)(end - first) * shape_plane_bytes(to->shape)};
    return overlap;
}

C_LINKAGE kernel_function copy_cpu;
C_LINKAGE kernel_function copy_hip;
C_LINKAGE kernel_function zero_cpu;
C_LINKAGE kernel_function zero_hip;

#endif
