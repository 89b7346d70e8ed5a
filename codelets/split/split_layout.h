/* How a split level is stored, for both back ends. Its fields are float32 only in name: most planes hold one record of
 * 32-bit words per point, of which only the records in use are ever written or read. */
#ifndef STARCELL_CODELETS_SPLIT_SPLIT_LAYOUT_H
#define STARCELL_CODELETS_SPLIT_SPLIT_LAYOUT_H

#include "codelets/multigrid/transfer_formulas.h"
#include "codelets/operator/operator_arguments.h"
#include "runtime/task/points.h"

#include <stdint.h>

enum { MAX_COPIES = 15, MAX_PIECES = 32, COPY_BITS = 4, COPIES_PER_WORD = 8 };
enum { ELEMENT_UNKNOWNS = MAX_CORNERS * MAX_COMPONENTS };

/* Two neighbouring levels. */
struct split_levels {
    int dim;
    int fine_bits;     /* that number the copies of a fine node */
    int coarse_copies; /* the most of a coarse node */
};

/* K0 by corner first, then by component. Rows are padded to whole vectors. */
struct dense_element {
    const struct element_matrix *matrix;
    float at[ELEMENT_UNKNOWNS][32];
};

/* The points along the axes of the cell, of which a 2D one has the first two. */
struct extent {
    int n[3];
    bool octant;
};

STARCELL_INLINE struct extent extent_of(struct shape shape, int dim)
{
    const struct extent extent = {{shape.planes, dim == 3 ? shape.rows : shape.columns, dim == 3 ? shape.columns : 1},
                                  shape.octant != 0};
    return extent;
}

STARCELL_INLINE struct axis_pair pair_along(struct extent fine, struct extent coarse, int axis)
{
    return axis_pair_of(fine.n[axis], coarse.n[axis], fine.octant);
}

STARCELL_INLINE int offset_in(struct extent extent, int y, int z)
{
    return wrap_index(y, extent.n[1]) * extent.n[2] + wrap_index(z, extent.n[2]);
}

/* ---- Cells ---- */

struct piece {
    float scale;
    uint32_t copies; /* COPY_BITS for each corner */
};

STARCELL_INLINE int copy_at_corner(uint32_t copies, int corner)
{
    return (int)(copies >> (COPY_BITS * corner) & ((1U << COPY_BITS) - 1));
}

/* A record is cut off after the pieces that its level has room for. */
struct split_cell {
    int copies; /* of the node at its lowest corner */
    int piece_count;
    float void_scale;                /* the void hangs on the first copies */
    struct piece pieces[MAX_PIECES]; /* the first does too, and may have the scale 0 */
};

STARCELL_INLINE int cell_components(int pieces)
{
    return 3 + 2 * pieces;
}

STARCELL_INLINE int cell_room(struct shape cells)
{
    return (cells.components - cell_components(0)) / 2;
}

STARCELL_INLINE struct split_cell *cell_in(void *plane, struct shape cells, int offset)
{
    return (struct split_cell *)((float *)plane + (size_t)offset * (size_t)cells.components);
}

/* ---- Labels: for each coarse node a head, and after all heads a table of the fine copies in its window ---- */

struct label_head {
    uint16_t copies;
    uint16_t has_table; /* or else each fine node has a single copy, which follows the first */
};

/* The window is the fine nodes with a weight: MAX_TAPS along each axis, the first axis fastest. */
STARCELL_INLINE int window_entries(struct split_levels levels)
{
    return (levels.dim == 3 ? MAX_TAPS : 1) * MAX_TAPS * MAX_TAPS << levels.fine_bits;
}

STARCELL_INLINE int window_entry(struct split_levels levels, int kx, int ky, int kz, int copy)
{
    return (((kz * MAX_TAPS + ky) * MAX_TAPS + kx) << levels.fine_bits) + copy;
}

STARCELL_INLINE int label_components(struct split_levels levels)
{
    return 1 + window_entries(levels) / COPIES_PER_WORD;
}

STARCELL_INLINE uint32_t *label_table(void *plane, struct shape labels, int offset)
{
    return (uint32_t *)plane + plane_points(labels) + (size_t)offset * (size_t)(labels.components - 1);
}

/* A table holds 0 where the ordinary transfer is right: for a first copy that follows the first, and for a further
 * copy that does not exist. */
STARCELL_INLINE int label_code(int fine_copy, int coarse_copy)
{
    return coarse_copy + (fine_copy > 0);
}

STARCELL_INLINE int code_in(const uint32_t *table, int entry)
{
    return copy_at_corner(table[entry / COPIES_PER_WORD], entry % COPIES_PER_WORD);
}

STARCELL_INLINE int coarse_copy_of(int fine_copy, int code)
{
    return code - (fine_copy > 0);
}

struct window {
    struct taps along[3];
};

STARCELL_INLINE struct window window_of(struct grid_point at, struct extent fine, struct extent coarse, int dim,
                                        bool voxels)
{
    const struct taps flat = {0, {1, 0, 0, 0}};
    const struct window window = {
        {coarse_taps(at.plane, pair_along(fine, coarse, 0), voxels),
         coarse_taps(at.offset / coarse.n[2], pair_along(fine, coarse, 1), voxels),
         dim == 3 ? coarse_taps(at.offset % coarse.n[2], pair_along(fine, coarse, 2), voxels) : flat}};
    return window;
}

/* Where the window of coarse node j begins. j may be one beyond the last, the image of node 0. */
STARCELL_INLINE int window_start(int j, struct axis_pair axis)
{
    return j == axis.coarse + axis.ends ? axis.fine + axis.ends - 1 : coarse_taps(j, axis, false).first;
}

/* ---- Links: for each node a head, and after all heads the inverse diagonals of its further copies ---- */

struct link_head {
    uint16_t changed; /* a bit for each copy whose result the ordinary kernel does not give */
    uint16_t pieces;  /* of the cell at this node */
};

STARCELL_INLINE int link_components(int copies)
{
    return copies;
}

/* Relative to the plane's start. */
STARCELL_INLINE ptrdiff_t further_inverse(struct shape links, int offset, int copy)
{
    return plane_points(links) + (ptrdiff_t)offset * (links.components - 1) + (copy - 1);
}

/* ---- Vectors: the further copies of a node lie together, component fastest ---- */

struct vector_plane {
    float *starts[2]; /* of the first copies and of the further ones */
    int points, components, further_values;
};

/* `fields` points to the nodes, which the copies follow. */
STARCELL_INLINE struct vector_plane vector_plane_at(const struct plane_table *fields, int x)
{
    const struct vector_plane plane = {{(float *)table_plane(&fields[0], x), (float *)table_plane(&fields[1], x)},
                                       plane_points(fields[0].shape),
                                       fields[0].shape.components,
                                       fields[1].shape.components};
    return plane;
}

/* Component i is at[i * stride]. */
struct copy_values {
    float *at;
    ptrdiff_t stride;
};

/* The CPU could not predict a branch, and the GPU would keep an indexed array out of its registers. */
#ifdef __cplusplus
#define ONE_OF_TWO(pair, second) ((second) ? (pair)[1] : (pair)[0])
#else
#define ONE_OF_TWO(pair, second) ((pair)[second])
#endif

STARCELL_INLINE struct copy_values values_of(const struct vector_plane *plane, int offset, int copy)
{
    const ptrdiff_t further = copy > 0, first = further - 1;
    const ptrdiff_t record = (ptrdiff_t)offset * plane->further_values + (ptrdiff_t)(copy - 1) * plane->components;
    const struct copy_values values = {ONE_OF_TWO(plane->starts, further) + ((offset & first) | (record & ~first)),
                                       (plane->points & first) | further};
    return values;
}

#endif
