/* Fields as a kernel sees them. */
#ifndef STARCELL_RUNTIME_FIELD_PLANES_H
#define STARCELL_RUNTIME_FIELD_PLANES_H

#include "base/grid.h"
#include "base/inline.h"

#include <stdbool.h>

/* A field is stored as [plane][component][row][column]. A 2D grid (nx, ny) has nx planes of one row of ny columns. */
struct shape {
    int planes, components, rows, columns;
    enum precision precision;
    int octant;   /* 1 if its grid is one */
    int reflects; /* 1 if it holds just the voxels of an octant, whose mirror images lie beyond its faces */
};

/* Planes [first, first + count) of a field, contiguous in memory. */
struct segment {
    char *data;
    int first, count;
};

/* The planes of one operand that a task may touch. An operand that was left out has no segments. */
struct planes {
    struct shape shape;
    const struct segment *segments;
    int segment_count;
};

struct kernel_call {
    int first, count;              /* the planes of the first operand that this task computes */
    const struct planes *operands; /* in the order of submission */
    const void *arguments;
    struct gpu_queue *queue; /* in a HIP task */
    const int *gate;         /* in device memory, or NULL: a kernel may skip its work if this is not zero; HIP only */
};

typedef void kernel_function(const struct kernel_call *call);

STARCELL_INLINE size_t shape_plane_values(struct shape shape)
{
    return (size_t)shape.components * (size_t)shape.rows * (size_t)shape.columns;
}

STARCELL_INLINE size_t shape_plane_bytes(struct shape shape)
{
    return shape_plane_values(shape) * (shape.precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float));
}

STARCELL_INLINE void *segments_plane(const struct segment *segment, int segment_count, struct shape shape, int x)
{
    if (segment_count == 0)
        return NULL;
    x = index_within(x, shape.planes, shape.reflects);
    while (x < segment->first || x >= segment->first + segment->count)
        segment++;
    return segment->data + (size_t)(x - segment->first) * shape_plane_bytes(shape);
}

/* Plane x, which wraps around or reflects; NULL if the operand was left out. */
static inline void *plane_at(const struct planes *planes, int x)
{
    return segments_plane(planes->segments, planes->segment_count, planes->shape, x);
}

/* Where the task's own planes begin. They are contiguous in every operand that is tiled like the first. */
static inline void *own_planes(const struct kernel_call *call, int operand)
{
    return plane_at(&call->operands[operand], call->first);
}

#endif
