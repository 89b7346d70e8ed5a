/* The states of a cell: the solutions w_a of its load cases, from which the effective tensor and its derivatives follow
 * voxel by voxel. With K0 the element matrix, q_ab = w_a' K0 w_b is the work of one state on another in one voxel.
 *
 * Conduction has a single load case. Component i of its state is the temperature under a unit gradient along axis i,
 * and the indices of q_ab and of the tensor count those components. */
#ifndef STARCELL_CODELETS_OPERATOR_STATES_H
#define STARCELL_CODELETS_OPERATOR_STATES_H

#include "codelets/operator/element_matrix.h"

struct field;

/* w_a is the periodic displacement[a] plus the affine strain[a]. The struct must outlive the tasks. */
struct states {
    const struct element_matrix *element; /* one for each term */
    int count;                            /* load cases: 1, 3 or 6 */
    struct affine_modes strain[MAX_STRAINS];
    struct field *displacement[MAX_STRAINS];
};

/* The size of the effective tensor. */
STARCELL_INLINE int states_tensor_size(int load_cases, int dim)
{
    return load_cases == 1 ? dim : load_cases;
}

/* Where component i of w_b is stored: in which load case, and in which of its components. */
STARCELL_INLINE int term_load_case(int load_cases, int b)
{
    return load_cases == 1 ? 0 : b;
}

STARCELL_INLINE int term_component(int load_cases, int b, int i)
{
    return load_cases == 1 ? b : i;
}

#endif
