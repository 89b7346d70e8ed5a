/* The formulas of seam.h at one node, for both back ends. */
#ifndef STARCELL_CODELETS_BLOCH_SEAM_FORMULAS_H
#define STARCELL_CODELETS_BLOCH_SEAM_FORMULAS_H

#include "codelets/bloch/wave.h"
#include "codelets/multigrid/transfer_formulas.h"
#include "codelets/operator/operator_arguments.h"

enum {
    SEAM_OUT,
    SEAM_IN = WAVE_PARTS,
    SEAM_TRANSFER_OPERANDS = 2 * WAVE_PARTS,
    SEAM_SCALE = SEAM_TRANSFER_OPERANDS,
    SEAM_INVERSE,
    SEAM_OPERANDS
};

/* An element matrix, by corner first and then by component. */
struct corner_matrix {
    float at[MAX_CORNERS * MAX_COMPONENTS][MAX_CORNERS * MAX_COMPONENTS];
};

struct seam_arguments {
    struct bloch_wave wave;
    enum operator_mode mode;
    int term;
    double first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS];
    struct corner_matrix element;
};

/* force += the block of K between a node and that neighbour, times `input`. `scales` are those of the voxels of which
 * the node is each corner. */
STARCELL_INLINE void add_block(struct node_values *force, const struct corner_matrix *element,
                               const float scales[MAX_CORNERS], int neighbour, const struct node_values *input, int dim)
{
    float block[3][3] = {{0}};
    UNROLL
    for (int a = 0; a < MAX_CORNERS; a++) {
        const int b = corner_at_neighbour(a, neighbour, dim);
        if (b < 0)
            continue;
        UNROLL
        for (int k = 0; k < 9; k++)
            if (k / 3 < dim && k % 3 < dim)
                block[k / 3][k % 3] += scales[a] * element->at[a * dim + k / 3][b * dim + k % 3];
    }
    UNROLL
    for (int k = 0; k < WAVE_PARTS * 9; k++)
        if (k / 3 % 3 < dim && k % 3 < dim)
            force->at[k / 9][k / 3 % 3] += block[k / 3 % 3][k % 3] * input->at[k / 9][k % 3];
}

/* A product is formed anew from differences, since the jump that the periodic kernel has seen leaves a rounding error
 * as large as a slender mode's forces. The smoother does not mind that, and only gets what the phases add. */
STARCELL_INLINE void mend_node(const struct plane_table *fields, const struct seam_arguments *seam,
                               struct grid_point at, int dim)
{
    const struct shape shape = fields[SEAM_IN].shape;
    const struct node node = node_of(shape, at);
    const struct surroundings near = surroundings_of(&fields[SEAM_IN], &seam->wave, node);
    const bool anew = seam->mode == OPERATOR_PRODUCT;
    const struct node_values own = wave_at(&seam->wave, near.along[1], !anew, dim);
    struct node_values force = {{{0}}};
    float scales[MAX_CORNERS] = {0};
    UNROLL
    for (int a = 0; a < MAX_CORNERS; a++) {
        const struct node voxel = corner_of(node, a, -1, dim);
        if (a < 1 << dim)
            scales[a] = (float)value_in(&fields[SEAM_SCALE], voxel.at[0], seam->term, node_offset(shape, voxel));
    }
    UNROLL
    for (int n = 0; n < NEIGHBOURS; n++) {
        if (n >= neighbour_count(dim))
            continue;
        const struct node_place place = neighbour_place(&near, n, dim);
        if (!anew && place.cell == OWN_CELL)
            continue;
        struct node_values input = wave_at(&seam->wave, place, !anew, dim);
        add_values(&input, -1, &own);
        if (seam->mode == OPERATOR_PRESMOOTH) {
            const struct node neighbour = neighbour_of(node, n, dim);
            const double diagonal = value_in(&fields[SEAM_INVERSE], neighbour.at[0], 0, node_offset(shape, neighbour));
            UNROLL
            for (int k = 0; k < WAVE_PARTS * 3; k++)
                input.at[k / 3][k % 3] *= diagonal * seam->first_weight[k % 3];
        }
        add_block(&force, &seam->element, scales, n, &input, dim);
    }
    const bool smooths = seam->mode == OPERATOR_SMOOTH || seam->mode == OPERATOR_PRESMOOTH;
    const double inverse = smooths ? value_in(&fields[SEAM_INVERSE], at.plane, 0, at.offset) : 1;
    UNROLL
    for (int k = 0; k < WAVE_PARTS * 3; k++)
        force.at[k / 3][k % 3] *= anew ? 1 : smooths ? -inverse * seam->weight[k % 3] : -1;
    store_values(&fields[SEAM_OUT], at, &force, !anew || seam->term > 0, dim);
}

STARCELL_INLINE void mend_operator(const struct plane_table *fields, const struct seam_arguments *seam,
                                   struct grid_point at)
{
    if (!is_on_seam(&seam->wave, fields->shape, node_of(fields->shape, at)))
        return;
    if (seam->wave.dim == 3)
        mend_node(fields, seam, at, 3);
    else
        mend_node(fields, seam, at, 2);
}

/* Adds what the taps that reach into other cells have missed. */
STARCELL_INLINE void mend_taps(const struct plane_table *fields, const struct bloch_wave *wave, struct grid_point at,
                               const struct taps taps[3])
{
    struct node_values sum = {{{0}}};
    for (int i = 0; i < MAX_TAPS; i++)
        for (int j = 0; j < MAX_TAPS && taps[0].weight[i] != 0; j++)
            for (int k = 0; k < MAX_TAPS && taps[1].weight[j] != 0; k++) {
                const struct node node = {{taps[0].first + i, taps[1].first + j, taps[2].first + k}};
                if (taps[2].weight[k] == 0 || cell_of(wave, fields[SEAM_IN].shape, node) == OWN_CELL)
                    continue;
                const struct node_values excess = wave_at(wave, place_of(&fields[SEAM_IN], wave, node), 1, wave->dim);
                add_values(&sum, taps[0].weight[i] * taps[1].weight[j] * taps[2].weight[k], &excess);
            }
    store_values(&fields[SEAM_OUT], at, &sum, true, wave->dim);
}

STARCELL_INLINE void mend_restriction(const struct plane_table *fields, const struct bloch_wave *wave,
                                      struct grid_point at)
{
    const struct node node = node_of(fields->shape, at);
    if (!is_on_seam(wave, fields->shape, node))
        return;
    const struct level_pair pair = level_pair_of(fields[SEAM_IN].shape, fields[SEAM_OUT].shape);
    struct taps taps[3];
    for (int axis = 0; axis < 3; axis++)
        taps[axis] = coarse_taps(node.at[axis], pair.along[axis], false);
    mend_taps(fields, wave, at, taps);
}

STARCELL_INLINE void mend_prolongation(const struct plane_table *fields, const struct bloch_wave *wave,
                                       struct grid_point at)
{
    const struct node node = node_of(fields->shape, at);
    if (!is_on_seam(wave, fields->shape, node))
        return;
    const struct level_pair pair = level_pair_of(fields[SEAM_OUT].shape, fields[SEAM_IN].shape);
    struct taps taps[3];
    for (int axis = 0; axis < 3; axis++) {
        const struct between place = fine_place(node.at[axis], pair.along[axis]);
        const struct taps two = {place.low, {1 - place.share, place.share, 0, 0}};
        taps[axis] = two;
    }
    mend_taps(fields, wave, at, taps);
}

/* On the CPU: visits the seam's nodes in the task's own planes. */
#define FOR_EACH_SEAM_POINT(at, call, wave)                                                                            \
    for (struct grid_point at = {(call)->first, 0, 0}; (at).plane < (call)->first + (call)->count; (at).plane++)       \
        for ((at).offset = 0; (at).offset < plane_points((call)->operands[0].shape);                                   \
             (at).offset = next_on_seam(wave, (call)->operands[0].shape, at))

/* It may also name a node that is not on the seam. */
STARCELL_INLINE int next_on_seam(const struct bloch_wave *wave, struct shape shape, struct grid_point at)
{
    const struct node node = node_of(shape, at);
    const bool whole_row = ends_at(wave, 0, node.at[0], shape.planes) || ends_at(wave, 1, node.at[1], shape.rows);
    return at.offset + (whole_row || node.at[2] == shape.columns - 1 ? 1 : shape.columns - 1);
}

C_LINKAGE kernel_function seam_operator_hip;
C_LINKAGE kernel_function seam_restrict_hip;
C_LINKAGE kernel_function seam_prolong_hip;

#endif
