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

/* Of the point that lies so many rows and columns from the one at `offset`, periodically. */
STARCELL_INLINE int offset_beside(struct shape shape, int offset, int rows, int columns)
{
    return wrap_index(offset / shape.columns + rows, shape.rows) * shape.columns +
           wrap_index(offset % shape.columns + columns, shape.columns);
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

STARCELL_INLINE double value_in(const struct plane_table *field, int plane, int component, int offset)
{
    return stored_value(table_plane(field, plane), field->shape.precision,
                        (size_t)component * (size_t)plane_points(field->shape) + (size_t)offset);
}

STARCELL_INLINE void set_value_in(const struct plane_table *field, struct grid_point at, int component, double value)
{
    set_stored_value(table_plane(field, at.plane), field->shape.precision,
                     (size_t)component * (size_t)plane_points(field->shape) + (size_t)at.offset, value);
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

/* The running sums of a point's plane, in that operand. They start from zero at the plane's first point. */
static inline double *sums_of_plane(const struct kernel_call *call, int operand, struct grid_point at)
{
    double *sums = (double *)plane_at(&call->operands[operand], at.plane);
    for (size_t k = 0; at.offset == 0 && k < shape_plane_values(call->operands[operand].shape); k++)
        sums[k] = 0;
    return sums;
}

#endif
