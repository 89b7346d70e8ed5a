#include "geometry/block.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static const double *member_values(const struct block *block, int member)
{
    return block->values + (size_t)member * grid_points(&block->cell);
}

void block_graded_row(const struct block *block, const int first[3], int count, double *margins)
{
    const int *n = block->cell.n;
    const size_t row = block_index(block, first[0] + n[0], first[1] + n[1], 0);
    struct grading_span spans[3] = {grading_span(first[0] + 0.5, n[0]), grading_span(first[1] + 0.5, n[1])};
    for (int k = 0; k < count; k++) {
        spans[2] = grading_span(first[2] + k + 0.5, n[2]);
        const struct family_place place = grading_locate(block->grading, spans);
        const size_t voxel = row + (size_t)((first[2] + k + n[2]) % n[2]);
        margins[k] = family_blend(member_values(block, place.lower)[voxel], member_values(block, place.upper)[voxel],
                                  place.share);
    }
}

static double interpolate(const int n[3], const double *values, const double point[3])
{
    int index[3][2];
    double share[3];
    for (int axis = 0; axis < 3; axis++) {
        const double shifted = point[axis] - 0.5;
        const int low = (int)floor(shifted), wrapped = low % n[axis];
        share[axis] = shifted - low;
        index[axis][0] = wrapped < 0 ? wrapped + n[axis] : wrapped;
        index[axis][1] = index[axis][0] + 1 < n[axis] ? index[axis][0] + 1 : 0;
    }
    double value = 0;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            const double *row = values + ((size_t)index[0][i] * n[1] + index[1][j]) * n[2];
            value += (i ? share[0] : 1 - share[0]) * (j ? share[1] : 1 - share[1]) *
                     ((1 - share[2]) * row[index[2][0]] + share[2] * row[index[2][1]]);
        }
    return value;
}

double block_interpolate(const struct block *block, const double point[3])
{
    const int *n = block->cell.n;
    if (!block->grading)
        return interpolate(n, block->values, point);
    const struct grading_span spans[3] = {grading_span(point[0], n[0]), grading_span(point[1], n[1]),
                                          grading_span(point[2], n[2])};
    const struct family_place place = grading_locate(block->grading, spans);
    return family_blend(interpolate(n, member_values(block, place.lower), point),
                        interpolate(n, member_values(block, place.upper), point), place.share);
}

double block_width(const struct block *block, const double point[3], const double normal[3], double reach)
{
    for (int side = -1; side <= 1; side += 2) {
        double before = 0;
        for (int step = 0; step < reach; step++) {
            const double distance = step + 0.5, way = side * distance;
            const double at[3] = {point[0] + way * normal[0], point[1] + way * normal[1], point[2] + way * normal[2]};
            const double depth = -side * block_interpolate(block, at);
            if (depth <= 0) {
                reach = fmin(reach, step == 0 ? distance : distance - depth / (depth - before));
                break;
            }
            before = depth;
        }
    }
    return reach;
}

struct line_step {
    size_t before, after;
};

/* The periodic neighbours of a voxel along one axis. */
static struct line_step neighbours(const struct grid *cell, int axis, size_t index)
{
    const size_t stride = axis == 0 ? grid_plane_points(cell) : (size_t)(axis == 1 ? cell->n[2] : 1);
    const size_t last = (size_t)cell->n[axis] - 1, at = index / stride % (last + 1);
    return (struct line_step){at == 0 ? index + last * stride : index - stride,
                              at == last ? index - last * stride : index + stride};
}

/* Whether there are too few grey voxels to tell where, between two voxels, the surface lies. */
static bool is_two_valued(const struct block *block)
{
    const size_t count = grid_points(&block->cell);
    const double *values = block->values;
    double low = 0, high = 0;
    for (size_t v = 0; v < count; v++) {
        low = fmin(low, values[v]);
        high = fmax(high, values[v]);
    }
    const double band = 0.05 * (high - low);
    size_t greys = 0, crossings = 0;
    for (size_t v = 0; v < count; v++) {
        greys += values[v] > low + band && values[v] < high - band;
        for (int axis = 0; axis < block->cell.dim; axis++)
            crossings += (values[v] > 0) != (values[neighbours(&block->cell, axis, v).after] > 0);
    }
    return 4 * greys < crossings;
}

int block_smooth(struct block *block)
{
    if (!is_two_valued(block))
        return STARCELL_OK;
    const size_t count = grid_points(&block->cell);
    float *buffers = calloc(count, 2 * sizeof *buffers);
    if (!buffers)
        return fail_memory();
    float *from = buffers, *to = buffers + count;
    for (size_t v = 0; v < count; v++)
        from[v] = block->values[v] > 0 ? 1 : -1;
    for (int axis = 0; axis < block->cell.dim; axis++) {
        for (size_t v = 0; v < count; v++) {
            const struct line_step step = neighbours(&block->cell, axis, v);
            to[v] = (from[step.before] + 2 * from[v] + from[step.after]) / 4;
        }
        float *const done = to;
        to = from;
        from = done;
    }
    /* A feature that the blur would erase gets the margin of a flat wall, which keeps its width. */
    const double wall = 0.5;
    for (size_t v = 0; v < count; v++) {
        const double side = block->values[v] > 0 ? 1 : -1;
        block->values[v] = side * from[v] > 0 ? from[v] : side * wall;
    }
    free(buffers);
    return STARCELL_OK;
}
