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

/* The reverse: corner b, or -1 if that neighbour of corner a lies outside the voxel. */
STARCELL_INLINE int corner_at_neighbour(int a, int number, int dim)
{
    const struct node origin = {{0, 0, 0}}, b = neighbour_of(corner_of(origin, a, 1, dim), number, dim);
    if (a >> dim || (unsigned)(b.at[0] | b.at[1] | b.at[2]) > 1)
        return -1;
    return b.at[0] | b.at[1] << 1 | b.at[2] << (dim - 1);
}

struct node_values {
    double at[WAVE_PARTS][3];
};

/* Where the two parts of a wave hold a node. */
struct node_place {
    const float *parts[WAVE_PARTS];
    size_t stride; /* between components */
    int cell;
};

STARCELL_INLINE struct node_place place_of(const struct plane_table *parts, const struct bloch_wave *wave,
                                           struct node node)
{
    const int offset = node_offset(parts->shape, node);
    const float *re = (const float *)table_plane(&parts[0], node.at[0]),
                *im = (const float *)table_plane(&parts[1], node.at[0]);
    const struct node_place place = {
        {re + offset, im ? im + offset : NULL}, (size_t)plane_points(parts->shape), cell_of(wave, parts->shape, node)};
    return place;
}

/* The same for all neighbours of a node: those along the planes, and the ways from there along rows and columns. */
struct surroundings {
    struct node_place along[3];
    int offsets[2][3], cells[2][3];
};

STARCELL_INLINE struct surroundings surroundings_of(const struct plane_table *parts, const struct bloch_wave *wave,
                                                    struct node node)
{
    const struct shape shape = parts->shape;
    struct surroundings near;
    UNROLL
    for (int k = 0; k < 3; k++) {
        const struct node beside = {{node.at[0] + k - 1, node.at[1], node.at[2]}};
        near.along[k] = place_of(parts, wave, beside);
        near.offsets[0][k] = (wrap_index(node.at[1] + k - 1, shape.rows) - node.at[1]) * shape.columns;
        near.offsets[1][k] = wrap_index(node.at[2] + k - 1, shape.columns) - node.at[2];
        near.cells[0][k] = 3 * cells_away(wave, 1, node.at[1] + k - 1, shape.rows);
        near.cells[1][k] = cells_away(wave, 2, node.at[2] + k - 1, shape.columns);
    }
    return near;
}

STARCELL_INLINE struct node_place neighbour_place(const struct surroundings *near, int number, int dim)
{
    const struct node middle = {{1, 1, 1}}, k = neighbour_of(middle, number, dim);
    const int offset = near->offsets[0][k.at[1]] + near->offsets[1][k.at[2]];
    struct node_place place = near->along[k.at[0]];
    place.parts[0] += offset;
    place.parts[1] = place.parts[1] ? place.parts[1] + offset : NULL;
    place.cell += near->cells[0][k.at[1]] + near->cells[1][k.at[2]];
    return place;
}

/* The wave at a node, less `periodic` times the value that a periodic kernel sees there. */
STARCELL_INLINE struct node_values wave_at(const struct bloch_wave *wave, struct node_place place, double periodic,
                                           int dim)
{
    const double re = wave->factors[place.cell].re - periodic, im = wave->factors[place.cell].im;
    struct node_values values = {{{0}}};
    UNROLL
    for (int i = 0; i < 3; i++)
        if (i < dim) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only the imaginary part may be left out */
            const double a = place.parts[0][i * place.stride],
                         b = place.parts[1] ? place.parts[1][i * place.stride] : 0;
            values.at[0][i] = re * a - im * b;
            values.at[1][i] = re * b + im * a;
        }
    return values;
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
