/* Kernels that apply one formula to every grid point of a slab, on either back end. */
#ifndef STARCELL_RUNTIME_TASK_POINTS_H
#define STARCELL_RUNTIME_TASK_POINTS_H

#include "runtime/task/kernel.h"

#include <stddef.h>

enum { MAX_TABLE_SEGMENTS = 6 };

/* An operand without pointers into the host's memory, so that it can be passed to a HIP kernel. */
struct plane_table {
    struct shape shape;
    int segment_count;
    struct segment segments[MAX_TABLE_SEGMENTS];
};

/* `offset` counts within one component of the plane. A formula may split a point's work into layers. */
struct grid_point {
    int plane, offset, layer;
};

/* As plane_at. */
STARCELL_INLINE void *table_plane(const struct plane_table *table, int x)
{
    return segments_plane(table->segments, table->segment_count, table->shape, x);
}

STARCELL_INLINE int plane_points(struct shape shape)
{
    return shape.rows * shape.columns;
}

/* For kernels that take either precision, and are not worth a copy for each. */
STARCELL_INLINE double stored_value(const void *values, enum precision precision, size_t index)
{
    return precision == PRECISION_SINGLE ? ((const float *)values)[index] : ((const double *)values)[index];
}

STARCELL_INLINE void set_stored_value(void *values, enum precision precision, size_t index, double value)
{
    if (precision == PRECISION_SINGLE)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

/* The operand must lie in at most MAX_TABLE_SEGMENTS slabs, as it does on a GPU for a codelet that is `tabled`. */
static inline struct plane_table table_of(const struct planes *operand)
{
    struct plane_table table = {operand->shape, operand->segment_count, {{NULL, 0, 0}}};
    for (int s = 0; s < operand->segment_count; s++)
        table.segments[s] = operand->segments[s];
    return table;
}

/* Fills one table for each of the first `count` operands. On false the failure has been recorded. */
static inline bool tables_of(struct plane_table *tables, const struct kernel_call *call, int count)
{
    for (int i = 0; i < count; i++) {
        if (call->operands[i].segment_count > MAX_TABLE_SEGMENTS) {
            kernel_failed("a kernel", "its planes lie in too many slabs");
            return false;
        }
        tables[i] = table_of(&call->operands[i]);
    }
    return true;
}

/* On the CPU: visits the points of the task's own planes in order. */
#define FOR_EACH_POINT(at, call)                                                                                       \
    for (struct grid_point at = {(call)->first, 0, 0}; (at).plane < (call)->first + (call)->count; (at).plane++)       \
        for ((at).offset = 0; (at).offset < plane_points((call)->operands[0].shape); (at).offset++)

#endif
