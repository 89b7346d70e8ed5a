/* What the further copies of a split level add to the steps of a V-cycle, for both back ends. */
#ifndef STARCELL_CODELETS_SPLIT_CYCLE_FORMULAS_H
#define STARCELL_CODELETS_SPLIT_CYCLE_FORMULAS_H

#include "codelets/operator/operator_formulas.h"
#include "codelets/split/split_layout.h"

#include <limits.h>

/* ---- The operator. Presmoothing passes its load as X. ---- */

enum {
    STEP_OUT,
    STEP_OUT_COPIES,
    STEP_X,
    STEP_X_COPIES,
    STEP_LOAD,
    STEP_LOAD_COPIES,
    STEP_CELLS,
    STEP_LINKS,
    STEP_INVERSE,
    STEP_OPERANDS
};

struct step_arguments {
    const struct dense_element *element;
    enum operator_mode mode;
    float first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS];
};

/* What the pieces read in one plane of nodes. */
struct step_plane {
    struct vector_plane x;
    const float *inverses[2]; /* the inverse diagonal of the first copies, and the links */
    struct shape links;
};

STARCELL_INLINE struct step_plane step_plane_at(const struct plane_table *fields, int x)
{
    const struct step_plane plane = {
        vector_plane_at(&fields[STEP_X], x),
        {(const float *)table_plane(&fields[STEP_INVERSE], x), (const float *)table_plane(&fields[STEP_LINKS], x)},
        fields[STEP_LINKS].shape};
    return plane;
}

STARCELL_INLINE const struct link_head *link_heads(const struct step_plane *plane)
{
    return (const struct link_head *)plane->inverses[1];
}

/* One copy of a node, with the vector that K is applied to. */
struct step_copy {
    float inverse, x[MAX_COMPONENTS];
};

STARCELL_INLINE struct step_copy read_copy(const struct step_plane *plane, const struct step_arguments *step,
                                           enum operator_mode mode, int dim, int offset, int copy)
{
    const struct copy_values stored = values_of(&plane->x, offset, copy);
    const ptrdiff_t further = copy > 0, first = further - 1;
    struct step_copy read = {0, {0}};
    if (mode != OPERATOR_RESIDUAL)
        read.inverse = ONE_OF_TWO(plane->inverses,
                                  further)[(offset & first) | (further_inverse(plane->links, offset, copy) & ~first)];
    UNROLL
    for (int i = 0; i < dim; i++) {
        const float value = stored.at[i * stored.stride];
        read.x[i] = mode == OPERATOR_PRESMOOTH ? first_iterate(value, read.inverse, step->first_weight[i]) : value;
    }
    return read;
}

/* Writes the result of a further copy, as if no piece hung on it. */
STARCELL_INLINE void start_copy(const struct vector_plane *out, const struct vector_plane *load,
                                const struct step_plane *plane, const struct step_arguments *step, int dim, int offset,
                                int copy)
{
    const struct step_copy read = read_copy(plane, step, step->mode, dim, offset, copy);
    const struct copy_values result = values_of(out, offset, copy), given = values_of(load, offset, copy);
    UNROLL
    for (int i = 0; i < dim; i++)
        result.at[i] = operator_result(step->mode, 0.0F, read.x[i], given.at[i], read.inverse, step->weight[i]);
}

/* Adds what the force of a piece does to component i of a copy's result. */
STARCELL_INLINE void add_force(struct copy_values result, const struct step_arguments *step, enum operator_mode mode,
                               float inverse, int i, float force)
{
    result.at[i * result.stride] += operator_result(mode, force, 0.0F, 0.0F, inverse, step->weight[i]);
}

/* ---- The transfers ---- */

enum { SPLIT_OUT, SPLIT_OUT_COPIES, SPLIT_IN, SPLIT_IN_COPIES, SPLIT_LABELS, SPLIT_OPERANDS };

/* A fine copy that the ordinary transfer gets wrong. */
struct exception {
    int tap, offset; /* its plane in the window, and its place in that */
    int fine_copy, coarse_copy;
    float weight;
};

/* Goes through a table. It starts with `word` at -1. */
struct exception_reader {
    const uint32_t *table;
    struct window window;
    int rows[MAX_TAPS], columns[MAX_TAPS];
    int word;
    uint32_t rest; /* of that word */
};

STARCELL_INLINE struct exception_reader reader_of(const struct plane_table *labels, void *plane, struct grid_point at,
                                                  struct extent fine, int dim)
{
    struct exception_reader reader = {label_table(plane, labels->shape, at.offset),
                                      window_of(at, fine, extent_of(labels->shape, dim), dim, false),
                                      {0},
                                      {0},
                                      -1,
                                      0};
    UNROLL
    for (int k = 0; k < MAX_TAPS; k++) {
        reader.rows[k] = offset_in(fine, reader.window.along[1].first + k, 0);
        reader.columns[k] = offset_in(fine, 0, reader.window.along[2].first + k);
    }
    return reader;
}

STARCELL_INLINE int lowest_bit(uint64_t bits)
{
#if defined(__CUDA_ARCH__)
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

STARCELL_INLINE bool next_exception(struct exception *found, struct exception_reader *reader,
                                    struct split_levels levels)
{
    while (reader->rest == 0) {
        if (++reader->word == window_entries(levels) / COPIES_PER_WORD)
            return false;
        reader->rest = reader->table[reader->word];
    }
    const int place = lowest_bit(reader->rest) / COPY_BITS, code = copy_at_corner(reader->rest, place);
    const unsigned entry = (unsigned)(reader->word * COPIES_PER_WORD + place), node = entry >> levels.fine_bits;
    const unsigned ky = node / MAX_TAPS % MAX_TAPS, kz = node / (MAX_TAPS * MAX_TAPS);
    const struct taps *along = reader->window.along;
    reader->rest -= (uint32_t)code << (COPY_BITS * place);
    found->tap = (int)(node % MAX_TAPS);
    found->offset = reader->rows[ky] + reader->columns[kz];
    found->fine_copy = (int)(entry - (node << levels.fine_bits));
    found->coarse_copy = coarse_copy_of(found->fine_copy, code);
    found->weight = along[0].weight[found->tap] * along[1].weight[ky] * along[2].weight[kz];
    return true;
}

/* The weight with which the ordinary transfer has joined the fine copy to the first coarse one. */
STARCELL_INLINE float wrong_weight(const struct exception *found)
{
    return found->weight * (float)(found->fine_copy == 0);
}

/* `in` has the planes of the node's window. */
STARCELL_INLINE void restrict_exceptions(const struct vector_plane *out, const struct vector_plane in[MAX_TAPS],
                                         struct exception_reader *reader, struct split_levels levels, int offset,
                                         int copies)
{
    float sums[MAX_COPIES][MAX_COMPONENTS], wrong[MAX_COMPONENTS] = {0};
    for (int copy = 0; copy < copies; copy++)
        sums[copy][0] = sums[copy][1] = sums[copy][2] = 0;
    struct exception found;
    while (next_exception(&found, reader, levels)) {
        const struct copy_values fine = values_of(&in[found.tap], found.offset, found.fine_copy);
        UNROLL
        for (int i = 0; i < MAX_COMPONENTS; i++) {
            const float value = i < levels.dim ? fine.at[i * fine.stride] : 0;
            sums[found.coarse_copy][i] += found.weight * value;
            wrong[i] += wrong_weight(&found) * value;
        }
    }
    const struct copy_values first = values_of(out, offset, 0);
    for (int i = 0; i < levels.dim; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): copies > 0 and dim <= MAX_COMPONENTS */
        first.at[i * first.stride] += sums[0][i] - wrong[i];
        for (int copy = 1; copy < copies; copy++)
            values_of(out, offset, copy).at[i] = sums[copy][i];
    }
}

STARCELL_INLINE struct axis_pair plane_pair(const struct plane_table *fine, const struct plane_table *coarse)
{
    return level_pair_of(fine->shape, coarse->shape).along[0];
}

/* The planes of the window of coarse plane j that lie in [first, end). j may be the image of plane 0. */
STARCELL_INLINE void window_planes(struct vector_plane planes[MAX_TAPS], const struct plane_table *fine, int j,
                                   struct axis_pair axis, int first, int end)
{
    const struct taps taps = coarse_taps(j % (axis.coarse + axis.ends), axis, false);
    const int start = window_start(j, axis);
    const struct vector_plane none = {{NULL, NULL}, 0, 0, 0};
    UNROLL
    for (int k = 0; k < MAX_TAPS; k++)
        planes[k] =
            taps.weight[k] > 0 && start + k >= first && start + k < end ? vector_plane_at(fine, start + k) : none;
}

/* The transpose: corrects one fine copy by what the coarse node at `offset` gives it. */
STARCELL_INLINE void prolong_exception(const struct vector_plane *out, const struct vector_plane *in, int offset,
                                       const struct exception *found)
{
    const struct copy_values fine = values_of(out, found->offset, found->fine_copy);
    const struct copy_values first = values_of(in, offset, 0), own = values_of(in, offset, found->coarse_copy);
    UNROLL
    for (int i = 0; i < MAX_COMPONENTS; i++)
        if (i < out->components)
            fine.at[i * fine.stride] +=
                found->weight * own.at[i * own.stride] - wrong_weight(found) * first.at[i * first.stride];
}

C_LINKAGE kernel_function split_operator_hip;
C_LINKAGE kernel_function split_restrict_hip;
C_LINKAGE kernel_function split_prolong_hip;

#endif
