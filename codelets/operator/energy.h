/* Work of one displacement on another, voxel by voxel, in float64 whatever the displacements' precision. With w_a the
 * state of basis strain a, q_ab = w_a' K0 w_b. */
#ifndef STARCELL_CODELETS_OPERATOR_ENERGY_H
#define STARCELL_CODELETS_OPERATOR_ENERGY_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/reduction.h"

/* w_a is the periodic displacement[a] plus the affine strain[a]. The struct must outlive the tasks. */
struct states {
    const struct element_matrix *element;
    struct affine_modes strain[MAX_STRAINS];
    struct field *displacement[MAX_STRAINS];
};

/* The entries a <= b of a symmetric matrix, column by column. */
STARCELL_INLINE int triangle_index(int a, int b)
{
    return b * (b + 1) / 2 + a;
}

/* The planes of the sums of weight q_ab, by triangle_index. */
int submit_effective_tensor(const struct reduction *sums, const struct states *states, const struct field *weight);

/* sensitivity = sum over b of adjoint[b] q_ab, for load case a. */
int submit_sensitivity(struct field *sensitivity, const struct states *states, int a, const double *adjoint);
/* The same, added to `sum`. Load case 0 overwrites. */
int submit_sensitivity_sum(struct field *sum, const struct states *states, int a, const double *adjoint);

struct hessian_terms {
    const double *adjoint, *adjoint_change; /* rows a of A and dA */
    const struct field *state_change;       /* du_a */
    const struct field *sensitivity, *slope, *curvature, *direction;
};

/* accumulator += s'' y g_a + s' w_a' K0 (sum dA_ab w_b) + 2 s' du_a' K0 (sum A_ab w_b). Load case 0 overwrites. */
int submit_hessian_accumulate(struct field *accumulator, const struct states *states, int a,
                              const struct hessian_terms *terms);

#endif
