/* The march over the voxels on the CPU, for the codelets that read the states. It stages the displacements that a
 * kernel needs as float64 rows, each combination once per node. The kernel takes the voxels between two rows a vector
 * at a time:
 *
 *     for (struct march march = start_march(call); next_layer(&march);)
 *         while (next_row(&march, kind, staging))
 *             for (int z = 0; z < march.shape.columns; z += LANES)
 *                 load_corners(corners, &march, z, displacement, kind.dim); */
#ifndef STARCELL_CODELETS_OPERATOR_STATES_ROWS_H
#define STARCELL_CODELETS_OPERATOR_STATES_ROWS_H

#include "codelets/simd/rows.h"

#include "codelets/operator/states_formulas.h"

/* The fields of these two must be constants. */
struct states_kind {
    int dim;
    enum sparsity sparsity;
    int load_cases;
};

/* The staged displacements: the first combinations, or without any the states, and then the change of state. */
struct staging {
    int combinations;
    bool change;
};

/* Calls kernel(call, kind) with a constant kind. In 2D, q1's zeros are too few to be worth code of their own. */
#define WITH_STATES_KIND(kernel, call)                                                                                 \
    do {                                                                                                               \
        const struct states *given = ((const struct states_arguments *)(call)->arguments)->states;                     \
        if (given->count == 1 && given->element->dim == 2)                                                             \
            kernel(call, (struct states_kind){2, SPARSITY_CONDUCTION, 1});                                             \
        else if (given->count == 1)                                                                                    \
            kernel(call, (struct states_kind){3, SPARSITY_CONDUCTION, 1});                                             \
        else if (given->element->dim == 2)                                                                             \
            kernel(call, (struct states_kind){2, SPARSITY_P1, 3});                                                     \
        else if (given->element->type == ELEMENT_P1)                                                                   \
            kernel(call, (struct states_kind){3, SPARSITY_P1, 6});                                                     \
        else                                                                                                           \
            kernel(call, (struct states_kind){3, SPARSITY_Q1, 6});                                                     \
    } while (0)

/* A layer is a strip of rows between two planes. A strip is still in the cache when the next layer reads it again. */
enum { STRIP_POINTS = 2048, MIN_STRIP_ROWS = 8 };

/* One plane of each displacement operand. */
struct node_plane {
    const void *state[MAX_STRAINS], *change;
};

struct march {
    const struct kernel_call *call;
    const struct states_arguments *arguments;
    struct shape shape;
    size_t padded;
    double *staged; /* [row parity][plane parity][displacement][component][padded] */
    int x, y, first_row, end_row;
    struct node_plane planes[2]; /* x and x + 1 */
};

STARCELL_INLINE struct march start_march(const struct kernel_call *call)
{
    const struct shape shape = call->operands[STATES_FIRST].shape;
    const size_t padded = padded_length(shape.columns);
    const size_t bytes = padded * 4 * MAX_STRAINS * MAX_COMPONENTS * sizeof(double);
    double *staged = kernel_scratch(bytes);
    if (staged)
        memset(staged, 0, bytes);
    return (struct march){call, call->arguments, shape, padded, staged, .x = call->first + call->count};
}

static inline struct node_plane node_plane_at(const struct kernel_call *call, int x)
{
    struct node_plane plane = {.change = plane_at(&call->operands[STATES_CHANGE], x)};
    for (int b = 0; b < MAX_STRAINS; b++)
        plane.state[b] = plane_at(&call->operands[STATES_FIRST + b], x);
    return plane;
}

STARCELL_INLINE bool next_layer(struct march *march)
{
    const int rows = march->shape.rows, fitting = STRIP_POINTS / march->shape.columns;
    if (++march->x >= march->call->first + march->call->count) {
        const int end = march->end_row + (fitting < MIN_STRIP_ROWS ? MIN_STRIP_ROWS : fitting);
        march->x = march->call->first;
        march->first_row = march->end_row;
        march->end_row = end < rows ? end : rows;
    }
    march->y = march->first_row - 1;
    for (int side = 0; side < 2; side++)
        march->planes[side] = node_plane_at(march->call, march->x + side);
    return march->staged && march->first_row < rows;
}

STARCELL_INLINE double *staged_row(const struct march *march, int x, int y, int displacement, int i)
{
    return march->staged +
           (size_t)((((y & 1) * 2 + (x & 1)) * MAX_STRAINS + displacement) * MAX_COMPONENTS + i) * march->padded;
}

STARCELL_INLINE real load_nodes(const void *plane, struct shape shape, int i, int y, int z)
{
    const size_t at = row_offset(shape, i, y) + (size_t)z;
    return shape.precision == PRECISION_SINGLE ? load_floats((const float *)plane + at, shape.columns - z)
                                               : load_some((const double *)plane + at, shape.columns - z);
}

STARCELL_INLINE void stage_row(const struct march *march, int side, int y, struct states_kind kind,
                               struct staging staging)
{
    const struct node_plane *plane = &march->planes[side];
    const struct shape shape = march->shape;
    const int row = wrap_index(y, shape.rows), cases = kind.load_cases,
              term_count = states_tensor_size(cases, kind.dim);
    const int formed = staging.combinations > 0 ? staging.combinations : cases;
    const size_t stride = MAX_COMPONENTS * march->padded;
    for (int i = 0; i < kind.dim; i++) {
        double *out = staged_row(march, march->x + side, y, 0, i);
        for (int z = 0; z < shape.columns; z += LANES) {
            real terms[MAX_STRAINS];
            UNROLL
            for (int b = 0; b < term_count; b++)
                terms[b] =
                    load_nodes(plane->state[term_load_case(cases, b)], shape, term_component(cases, b, i), row, z);
            UNROLL
            for (int k = 0; k < formed; k++)
                store(out + (size_t)k * stride + z,
                      staging.combinations > 0 ? combined(&march->arguments->combinations[k], i, terms, cases, kind.dim)
                                               : load_nodes(plane->state[k], shape, i, row, z));
            if (staging.change)
                store(out + (size_t)formed * stride + z, load_nodes(plane->change, shape, i, row, z));
        }
        for (int k = 0; k < formed + staging.change; k++, out += stride)
            out[shape.columns] = out[0];
    }
}

/* Stages the nodes of the next row of voxels that are not there yet. In 2D that leaves out the lower plane. */
STARCELL_INLINE bool next_row(struct march *march, struct states_kind kind, struct staging staging)
{
    if (++march->y == march->end_row)
        return false;
    const bool solid = kind.dim == 3;
    for (int y = march->y + (march->y > march->first_row); y <= march->y + solid; y++)
        for (int side = !solid && march->x > march->call->first; side < 2; side++)
            stage_row(march, side, y, kind, staging);
    return true;
}

/* The current row of an operand with one float64 per voxel. */
STARCELL_INLINE double *voxel_row(const struct march *march, int operand)
{
    return (double *)plane_at(&march->call->operands[operand], march->x) + row_offset(march->shape, 0, march->y);
}

STARCELL_INLINE void load_corners(real corners[][MAX_COMPONENTS], const struct march *march, int z, int displacement,
                                  int dim)
{
    UNROLL
    for (int c = 0; c < 1 << dim; c++) {
        const double *row = staged_row(march, march->x + (c & 1), march->y + (dim == 3 && c >> 1 & 1), displacement, 0);
        UNROLL
        for (int i = 0; i < dim; i++)
            corners[c][i] = load(row + (size_t)i * march->padded + z + (c >> (dim - 1)));
    }
}

#endif
