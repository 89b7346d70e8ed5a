/* How a split level follows from the level above it, for both back ends. */
#ifndef STARCELL_CODELETS_SPLIT_SETUP_FORMULAS_H
#define STARCELL_CODELETS_SPLIT_SETUP_FORMULAS_H

#include "codelets/operator/corner_sum_formulas.h"
#include "codelets/split/split_layout.h"

#include <math.h>

enum { LABELS_OUT, LABELS_FINE, LABELS_OPERANDS };
enum { CELLS_OUT, CELLS_LABELS, CELLS_FINE, CELLS_OPERANDS };
enum { DIAGONAL_SCALE, DIAGONAL_INVERSE, DIAGONAL_LINKS, DIAGONAL_CELLS, DIAGONAL_OPERANDS };

/* A cell of the finer level. The finest gives only its first scale, which is void unless it is at least this. */
#define LEAST_SOLID_SCALE 0.02F

struct fine_cell {
    int copies, piece_count;
    float void_scale;
    struct piece first;
    const struct piece *pieces;
};

STARCELL_INLINE struct fine_cell fine_cell_at(void *plane, struct shape shape, int offset)
{
    if (shape.components <= MAX_TERMS) {
        const float scale = ((const float *)plane)[offset], solid = scale >= LEAST_SOLID_SCALE ? scale : 0;
        const struct fine_cell voxel = {1, 1, scale - solid, {solid, 0}, NULL};
        return voxel;
    }
    const struct split_cell *stored = cell_in(plane, shape, offset);
    const struct fine_cell cell = {stored->copies, stored->piece_count, stored->void_scale, stored->pieces[0],
                                   stored->pieces};
    return cell;
}

STARCELL_INLINE struct piece piece_of(const struct fine_cell *cell, int p)
{
    return p == 0 ? cell->first : cell->pieces[p];
}

/* ---- Labels ---- */

/* Disjoint sets of a window's entries. A root holds minus its set's size, another member 1 + its parent, and an entry
 * that no solid touches 0. */
typedef int16_t window_sets[MAX_TAPS * MAX_TAPS * MAX_TAPS << COPY_BITS];

STARCELL_INLINE int set_root(const window_sets sets, int entry)
{
    while (sets[entry] > 0)
        entry = sets[entry] - 1;
    return entry;
}

/* Adds an entry's set to that of `root`, which may be -1, and returns their root. */
STARCELL_INLINE int set_join(window_sets sets, int root, int entry)
{
    if (sets[entry] == 0)
        sets[entry] = -1;
    const int other = set_root(sets, entry);
    if (root < 0 || root == other)
        return other;
    const int larger = sets[root] <= sets[other] ? root : other, smaller = root + other - larger;
    sets[larger] = (int16_t)(sets[larger] + sets[smaller]);
    sets[smaller] = (int16_t)(larger + 1);
    return larger;
}

/* The taps with a weight. */
struct tap_range {
    int first[3], last[3];
};

STARCELL_INLINE struct tap_range tap_range_of(const struct window *window)
{
    struct tap_range range;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float *weight = window->along[axis].weight;
        range.first[axis] = weight[0] > 0 ? 0 : 1;
        range.last[axis] = weight[3] > 0 ? 3 : weight[2] > 0 ? 2 : weight[1] > 0 ? 1 : 0;
    }
    return range;
}

/* Joins the corners in the window of each piece of the cell at tap `k`. */
STARCELL_INLINE void join_cell(window_sets sets, const struct fine_cell *cell, const int k[3],
                               const struct tap_range *range, struct split_levels levels)
{
    for (int p = 0; p < cell->piece_count; p++) {
        const struct piece piece = piece_of(cell, p);
        int root = -1;
        for (int corner = 0; corner < 1 << levels.dim && piece.scale > 0; corner++) {
            const int kx = k[0] + (corner & 1), ky = k[1] + (corner >> 1 & 1), kz = k[2] + (corner >> 2);
            if (kx >= range->first[0] && kx <= range->last[0] && ky >= range->first[1] && ky <= range->last[1] &&
                kz >= range->first[2] && kz <= range->last[2])
                root = set_join(sets, root, window_entry(levels, kx, ky, kz, copy_at_corner(piece.copies, corner)));
        }
    }
}

/* Returns whether a node of the window has further copies. */
STARCELL_INLINE bool join_window(window_sets sets, const struct plane_table *fine, const struct window *window,
                                 struct split_levels levels)
{
    const struct extent extent = extent_of(fine->shape, levels.dim);
    const struct tap_range range = tap_range_of(window);
    bool has_further = false;
    int k[3];
    for (int entry = 0; entry < window_entries(levels); entry++)
        sets[entry] = 0;
    for (k[0] = range.first[0] - 1; k[0] <= range.last[0]; k[0]++) {
        void *plane = table_plane(fine, window->along[0].first + k[0]);
        for (k[1] = range.first[1] - 1; k[1] <= range.last[1]; k[1]++)
            for (k[2] = range.first[2] - (levels.dim == 3); k[2] <= range.last[2]; k[2]++) {
                const struct fine_cell cell =
                    fine_cell_at(plane, fine->shape,
                                 offset_in(extent, window->along[1].first + k[1], window->along[2].first + k[2]));
                join_cell(sets, &cell, k, &range, levels);
                has_further |=
                    cell.copies > 1 && k[0] >= range.first[0] && k[1] >= range.first[1] && k[2] >= range.first[2];
            }
    }
    return has_further;
}

/* The sets that get a copy, largest first. The others share the first. */
struct chosen_sets {
    int count;
    int16_t roots[MAX_COPIES];
};

STARCELL_INLINE struct chosen_sets largest_sets(const window_sets sets, struct split_levels levels)
{
    struct chosen_sets chosen = {0, {0}};
    for (int entry = 0; entry < window_entries(levels); entry++) {
        if (sets[entry] >= 0)
            continue;
        int place = chosen.count;
        chosen.count += chosen.count < levels.coarse_copies;
        for (; place > 0 && sets[entry] < sets[chosen.roots[place - 1]]; place--)
            if (place < chosen.count)
                chosen.roots[place] = chosen.roots[place - 1];
        if (place < chosen.count)
            chosen.roots[place] = (int16_t)entry;
    }
    return chosen;
}

/* The void follows the largest part. A further copy without solid follows the first one of its node. */
STARCELL_INLINE int chosen_copy(const window_sets sets, const struct chosen_sets *chosen, int entry, int fine_copy)
{
    const int root = set_root(sets, sets[entry] == 0 ? entry - fine_copy : entry);
    for (int copy = 1; copy < chosen->count; copy++)
        if (chosen->roots[copy] == root)
            return copy;
    return 0;
}

STARCELL_INLINE void write_table(uint32_t *table, const window_sets sets, const struct chosen_sets *chosen,
                                 const struct plane_table *fine, const struct window *window,
                                 struct split_levels levels)
{
    const struct extent extent = extent_of(fine->shape, levels.dim);
    const struct tap_range range = tap_range_of(window);
    for (int word = 0; word < window_entries(levels) / COPIES_PER_WORD; word++)
        table[word] = 0;
    for (int kx = range.first[0]; kx <= range.last[0]; kx++) {
        void *plane = table_plane(fine, window->along[0].first + kx);
        for (int ky = range.first[1]; ky <= range.last[1]; ky++)
            for (int kz = range.first[2]; kz <= range.last[2]; kz++) {
                const int offset = offset_in(extent, window->along[1].first + ky, window->along[2].first + kz);
                for (int copy = 0; copy < fine_cell_at(plane, fine->shape, offset).copies; copy++) {
                    const int entry = window_entry(levels, kx, ky, kz, copy);
                    const uint32_t code = (uint32_t)label_code(copy, chosen_copy(sets, chosen, entry, copy));
                    table[entry / COPIES_PER_WORD] |= code << (COPY_BITS * (entry % COPIES_PER_WORD));
                }
            }
    }
}

STARCELL_INLINE void label_node(const struct plane_table *fields, const struct split_levels *levels,
                                struct grid_point at)
{
    const struct plane_table *labels = &fields[LABELS_OUT], *fine = &fields[LABELS_FINE];
    const struct window window =
        window_of(at, extent_of(fine->shape, levels->dim), extent_of(labels->shape, levels->dim), levels->dim, false);
    window_sets sets;
    const bool has_further = join_window(sets, fine, &window, *levels);
    const struct chosen_sets chosen = largest_sets(sets, *levels);
    const struct label_head head = {(uint16_t)(chosen.count > 1 ? chosen.count : 1),
                                    (uint16_t)(has_further || chosen.count > 1)};
    void *plane = table_plane(labels, at.plane);
    ((struct label_head *)plane)[at.offset] = head;
    if (head.has_table)
        write_table(label_table(plane, labels->shape, at.offset), sets, &chosen, fine, &window, *levels);
}

/* ---- Cells ---- */

/* The nodes of a coarse cell, with the fine point at which each window starts. */
struct cell_corners {
    const uint32_t *tables[MAX_CORNERS]; /* NULL where there is a single copy */
    int start[3][2];
    int copies; /* of the first */
};

STARCELL_INLINE struct cell_corners corners_of(const struct plane_table *labels, struct grid_point at,
                                               struct extent fine, int dim)
{
    const struct extent coarse = extent_of(labels->shape, dim);
    const int j[3] = {at.plane, at.offset / coarse.n[2], at.offset % coarse.n[2]};
    struct cell_corners corners = {{NULL}, {{0}}, 1};
    UNROLL
    for (int corner = 0; corner < MAX_CORNERS; corner++) {
        if (corner >= 1 << dim)
            continue;
        void *plane = table_plane(labels, j[0] + (corner & 1));
        const int offset = offset_in(coarse, j[1] + (corner >> 1 & 1), j[2] + (corner >> 2));
        const int copies = ((const struct label_head *)plane)[offset].copies;
        corners.tables[corner] = copies > 1 ? label_table(plane, labels->shape, offset) : NULL;
        corners.copies = corner == 0 ? copies : corners.copies;
    }
    UNROLL
    for (int k = 0; k < 6; k++)
        corners.start[k / 2][k % 2] = k / 2 < dim ? window_start(j[k / 2] + k % 2, pair_along(fine, coarse, k / 2)) : 0;
    return corners;
}

/* Where a fine cell overlaps a coarse one, each of its corners lies in the window of the same coarse corner. */
STARCELL_INLINE uint32_t coarse_copies_of(uint32_t fine_copies, const int at[3], const struct cell_corners *corners,
                                          struct split_levels levels)
{
    uint32_t copies = 0;
    UNROLL
    for (int corner = 0; corner < MAX_CORNERS; corner++) {
        if (!corners->tables[corner])
            continue;
        const int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2, copy = copy_at_corner(fine_copies, corner);
        const int entry = window_entry(levels, at[0] + x - corners->start[0][x], at[1] + y - corners->start[1][y],
                                       at[2] + z - corners->start[2][z], copy);
        copies |= (uint32_t)coarse_copy_of(copy, code_in(corners->tables[corner], entry)) << (COPY_BITS * corner);
    }
    return copies;
}

/* A coarse cell in the making. Its scales are volume averages. */
struct gathered_cell {
    struct split_cell cell;
    float stiffest[MAX_PIECES]; /* of the fine pieces in each */
};

/* A piece for which there is no room joins the first. */
STARCELL_INLINE void add_piece(struct gathered_cell *gathered, struct piece piece, float share, int room)
{
    struct split_cell *cell = &gathered->cell;
    int p = 0;
    while (p < cell->piece_count && cell->pieces[p].copies != piece.copies)
        p++;
    if (p == room) {
        p = 0;
    } else if (p == cell->piece_count) {
        cell->piece_count++;
        cell->pieces[p].copies = piece.copies;
        cell->pieces[p].scale = gathered->stiffest[p] = 0;
    }
    cell->pieces[p].scale += share * piece.scale;
    gathered->stiffest[p] = fmaxf(gathered->stiffest[p], piece.scale);
}

/* From the second coarse level on, a piece that fills only part of its cell can bend, and its average is too stiff.
 * A smaller factor than this helps the most porous cells and slows the others. */
#define LEAST_SOFTENING 0.55F

STARCELL_INLINE float softened(float average, float stiffest)
{
    return average > 0 ? average * fmaxf(LEAST_SOFTENING, average / stiffest) : 0;
}

/* A piece that is softer than the void round it becomes part of that void, and then moves with it. */
STARCELL_INLINE void write_cell(struct split_cell *cell, const struct gathered_cell *gathered, int copies, bool softens)
{
    int count = 0;
    float void_scale = gathered->cell.void_scale;
    for (int p = 0; p < gathered->cell.piece_count; p++) {
        struct piece piece = gathered->cell.pieces[p];
        if (softens)
            piece.scale = softened(piece.scale, gathered->stiffest[p]);
        if (piece.scale < gathered->cell.void_scale) {
            void_scale += piece.scale;
            piece.scale = 0;
        }
        if (p == 0 || piece.scale > 0)
            cell->pieces[count++] = piece;
    }
    cell->copies = copies;
    cell->piece_count = count;
    cell->void_scale = void_scale;
}

STARCELL_INLINE void coarsen_cell(const struct plane_table *fields, const struct split_levels *levels,
                                  struct grid_point at)
{
    const struct plane_table *cells = &fields[CELLS_OUT], *fine = &fields[CELLS_FINE];
    const struct extent extent = extent_of(fine->shape, levels->dim);
    const struct window window = window_of(at, extent, extent_of(cells->shape, levels->dim), levels->dim, true);
    const struct tap_range range = tap_range_of(&window);
    const struct cell_corners corners = corners_of(&fields[CELLS_LABELS], at, extent, levels->dim);
    struct gathered_cell gathered;
    gathered.cell.piece_count = 1;
    gathered.cell.pieces[0].copies = 0;
    gathered.cell.void_scale = gathered.cell.pieces[0].scale = gathered.stiffest[0] = 0;
    for (int kx = range.first[0]; kx <= range.last[0]; kx++) {
        void *plane = table_plane(fine, window.along[0].first + kx);
        for (int ky = range.first[1]; ky <= range.last[1]; ky++)
            for (int kz = range.first[2]; kz <= range.last[2]; kz++) {
                const int place[3] = {window.along[0].first + kx, window.along[1].first + ky,
                                      window.along[2].first + kz};
                const float share =
                    window.along[0].weight[kx] * window.along[1].weight[ky] * window.along[2].weight[kz];
                const struct fine_cell cell = fine_cell_at(plane, fine->shape, offset_in(extent, place[1], place[2]));
                gathered.cell.void_scale += share * cell.void_scale;
                for (int p = 0; p < cell.piece_count; p++) {
                    struct piece piece = piece_of(&cell, p);
                    if (!(piece.scale > 0))
                        continue;
                    piece.copies = coarse_copies_of(piece.copies, place, &corners, *levels);
                    add_piece(&gathered, piece, share, cell_room(cells->shape));
                }
            }
    }
    write_cell(cell_in(table_plane(cells, at.plane), cells->shape, at.offset), &gathered, corners.copies,
               levels->fine_bits > 0);
}

/* ---- The diagonal. All corners of a q1 element have the same, so that of a copy is the sum of its pieces' scales. */

STARCELL_INLINE void find_diagonal(const struct plane_table *fields, const int *dim, struct grid_point at)
{
    const struct plane_table *cells = &fields[DIAGONAL_CELLS], *links = &fields[DIAGONAL_LINKS];
    const struct split_cell *own = cell_in(table_plane(cells, at.plane), cells->shape, at.offset);
    ((float *)table_plane(&fields[DIAGONAL_SCALE], at.plane))[at.offset] = own->void_scale + own->pieces[0].scale;
    void *plane = table_plane(links, at.plane);
    if (!plane)
        return;
    const struct extent extent = extent_of(cells->shape, *dim);
    float diagonal[MAX_COPIES] = {0};
    unsigned changed = (1U << own->copies) - 2;
    for (int corner = 0; corner < 1 << *dim; corner++) {
        const int y = at.offset / extent.n[2] - (corner >> 1 & 1), z = at.offset % extent.n[2] - (corner >> 2);
        const struct split_cell *cell =
            cell_in(table_plane(cells, at.plane - (corner & 1)), cells->shape, offset_in(extent, y, z));
        diagonal[0] += cell->void_scale;
        for (int p = 0; p < cell->piece_count; p++) {
            const int copy = copy_at_corner(cell->pieces[p].copies, corner);
            diagonal[copy] += cell->pieces[p].scale;
            changed |= p > 0 ? 1U << copy : 0;
        }
    }
    const struct link_head head = {(uint16_t)changed, (uint16_t)own->piece_count};
    ((struct link_head *)plane)[at.offset] = head;
    ((float *)table_plane(&fields[DIAGONAL_INVERSE], at.plane))[at.offset] = guarded_inverse(diagonal[0]);
    for (int copy = 1; copy < own->copies; copy++)
        ((float *)plane)[further_inverse(links->shape, at.offset, copy)] = guarded_inverse(diagonal[copy]);
}

C_LINKAGE kernel_function split_labels_hip;
C_LINKAGE kernel_function split_cells_hip;
C_LINKAGE kernel_function split_diagonal_hip;

#endif
