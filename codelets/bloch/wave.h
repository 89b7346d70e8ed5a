/* A Bloch wave on the nodes of one cell: u(x + L) = exp(i k) u(x) along each axis. Its real and imaginary part are two
 * float32 fields, of which the second is left out if all phases are 0 or pi. The seam is the nodes that have a
 * neighbour across a face with a phase. For both back ends; axes are those of the storage. */
#ifndef STARCELL_CODELETS_BLOCH_WAVE_H
#define STARCELL_CODELETS_BLOCH_WAVE_H

#include "runtime/task/points.h"

enum { WAVE_PARTS = 2, NEIGHBOURS = 27, OWN_CELL = NEIGHBOURS / 2 };

struct complex_number {
    double re, im;
};

struct bloch_wave {
    int dim;
    int turns[3];                              /* 1 along an axis with a phase */
    struct complex_number factors[NEIGHBOURS]; /* in the cells round this one; see cell_number */
};

/* Of the cell that lies -1, 0 or 1 cells away along each axis. */
STARCELL_INLINE int cell_number(int planes, int rows, int columns)
{
    return OWN_CELL + 9 * planes + 3 * rows + columns;
}

/* A node, whose indices may lie in the next cell. */
struct node {
    int at[3];
};

STARCELL_INLINE struct node node_of(struct shape shape, struct grid_point at)
{
    const struct node node = {{at.plane, at.offset / shape.columns, at.offset % shape.columns}};
    return node;
}

STARCELL_INLINE int node_offset(struct shape shape, struct node node)
{
    return wrap_index(node.at[1], shape.rows) * shape.columns + wrap_index(node.at[2], shape.columns);
}

STARCELL_INLINE int cells_away(const struct bloch_wave *wave, int axis, int index, int points)
{
    return wave->turns[axis] * ((index >= points) - (index < 0));
}

/* OWN_CELL also for a node beyond faces without a phase. */
STARCELL_INLINE int cell_of(const struct bloch_wave *wave, struct shape shape, struct node node)
{
    return cell_number(cells_away(wave, 0, node.at[0], shape.planes), cells_away(wave, 1, node.at[1], shape.rows),
                       cells_away(wave, 2, node.at[2], shape.columns));
}

STARCELL_INLINE bool ends_at(const struct bloch_wave *wave, int axis, int index, int points)
{
    return wave->turns[axis] && (index == 0 || index == points - 1);
}

STARCELL_INLINE bool is_on_seam(const struct bloch_wave *wave, struct shape shape, struct node node)
{
    return ends_at(wave, 0, node.at[0], shape.planes) || ends_at(wave, 1, node.at[1], shape.rows) ||
           ends_at(wave, 2, node.at[2], shape.columns);
}

/* The nodes round one, or the corners of a voxel, are counted with the columns fastest. A 2D cell has no other rows. */
STARCELL_INLINE int neighbour_count(int dim)
{
    return dim == 3 ? NEIGHBOURS : NEIGHBOURS / 3;
}

STARCELL_INLINE struct node neighbour_of(struct node node, int number, int dim)
{
    const struct node neighbour = {{node.at[0] + number / (dim == 3 ? 9 : 3) - 1,
                                    node.at[1] + (dim == 3 ? number / 3 % 3 - 1 : 0), node.at[2] + number % 3 - 1}};
    return neighbour;
}

/* The node's corner c, as element_matrix.h counts them; with `sign` -1, the voxel of which the node is that corner. */
STARCELL_INLINE struct node corner_of(struct node node, int c, int sign, int dim)
{
    const struct node corner = {{node.at[0] + sign * (c & 1), node.at[1] + sign * (dim == 3 && c >> 1 & 1),
                                 node.at[2] + sign * (c >> (dim - 1))}};
    return corner;
}

/* Which neighbour of corner a corner b is. */
STARCELL_INLINE int neighbour_number(int a, int b, int dim)
{
    int number = 0;
    for (int axis = 0; axis < 3; axis++)
        if (axis < dim)
            number = 3 * number + 1 + (b >> axis & 1) - (a >> axis & 1);
    return number;
}

struct node_values {
    double at[WAVE_PARTS][3];
};

/* `factor` times what the two fields from `parts` on hold for the node. */
STARCELL_INLINE struct node_values values_times(const struct plane_table *parts, struct node node,
                                                struct complex_number factor, int dim)
{
    const size_t points = (size_t)plane_points(parts->shape), offset = (size_t)node_offset(parts->shape, node);
    const float *re = (const float *)table_plane(&parts[0], node.at[0]),
                *im = (const float *)table_plane(&parts[1], node.at[0]);
    struct node_values values = {{{0}}};
    UNROLL
    for (int i = 0; i < 3; i++)
        if (i < dim) {
            const double a = re[i * points + offset], b = im ? im[i * points + offset] : 0;
            values.at[0][i] = factor.re * a - factor.im * b;
            values.at[1][i] = factor.re * b + factor.im * a;
        }
    return values;
}

STARCELL_INLINE struct node_values wave_at(const struct plane_table *parts, const struct bloch_wave *wave,
                                           struct node node, int dim)
{
    return values_times(parts, node, wave->factors[cell_of(wave, parts->shape, node)], dim);
}

/* What a periodic kernel has missed of that. */
STARCELL_INLINE struct node_values wave_excess_at(const struct plane_table *parts, const struct bloch_wave *wave,
                                                  struct node node, int dim)
{
    struct complex_number factor = wave->factors[cell_of(wave, parts->shape, node)];
    factor.re -= 1;
    return values_times(parts, node, factor, dim);
}

STARCELL_INLINE void add_values(struct node_values *sum, double weight, const struct node_values *values)
{
    UNROLL
    for (int k = 0; k < WAVE_PARTS * 3; k++)
        sum->at[k / 3][k % 3] += weight * values->at[k / 3][k % 3];
}

STARCELL_INLINE void store_values(const struct plane_table *parts, struct grid_point at,
                                  const struct node_values *values, bool add, int dim)
{
    UNROLL
    for (int part = 0; part < WAVE_PARTS; part++) {
        float *out = (float *)table_plane(&parts[part], at.plane);
        UNROLL
        for (int i = 0; i < 3; i++)
            if (out && i < dim) {
                float *value = out + (size_t)i * (size_t)plane_points(parts->shape) + at.offset;
                *value = (float)(values->at[part][i] + (add ? *value : 0));
            }
    }
}

#endif
