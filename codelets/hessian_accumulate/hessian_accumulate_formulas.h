/* The Hessian product in one voxel, for both back ends. See operator/element.h for `real`. */
#ifndef STARCELL_CODELETS_HESSIAN_ACCUMULATE_HESSIAN_ACCUMULATE_FORMULAS_H
#define STARCELL_CODELETS_HESSIAN_ACCUMULATE_HESSIAN_ACCUMULATE_FORMULAS_H

#include "codelets/operator/states_formulas.h"

enum { HESSIAN_SENSITIVITY = STATES_OPERANDS, HESSIAN_SLOPE, HESSIAN_CURVATURE, HESSIAN_DIRECTION };

/* What the march forms at each node: the combinations w_a, sum of A_ab w_b and sum of dA_ab w_b, and then du_a. */
enum { OWN_STATE, ADJOINT_STATE, ADJOINT_CHANGE, HESSIAN_COMBINATIONS, STATE_CHANGE = HESSIAN_COMBINATIONS };
/* For conduction, du_a follows the state. */
enum { CONDUCTION_CHANGE = OWN_STATE + 1 };

/* w_a' K0 (sum_b dA_ab w_b), from the values at the voxel's corners. */
FORMULA real adjoint_change_work(real state[][MAX_COMPONENTS], real adjoint_change[][MAX_COMPONENTS],
                                 const struct combination *combinations, const double *coupling, int dim,
                                 enum sparsity sparsity)
{
    return mutual_work(state, &combinations[OWN_STATE].strain, adjoint_change, &combinations[ADJOINT_CHANGE].strain,
                       coupling, dim, sparsity);
}

/* du_a' K0 (sum_b A_ab w_b). A change of state has no affine part. */
FORMULA real state_change_work(real state_change[][MAX_COMPONENTS], real adjoint[][MAX_COMPONENTS],
                               const struct combination *combinations, const double *coupling, int dim,
                               enum sparsity sparsity)
{
    return mutual_work(state_change, NULL, adjoint, &combinations[ADJOINT_STATE].strain, coupling, dim, sparsity);
}

/* The first of those two plus twice the second, for conduction. Its sums over b mix the components of one state, so the
 * march forms no combinations, and one product with K0 serves both. */
FORMULA real conduction_work(real state[][MAX_COMPONENTS], const struct affine_modes *strain,
                             real state_change[][MAX_COMPONENTS], const struct combination *combinations,
                             const double *coupling, int dim)
{
    real forces[MAX_CORNERS][MAX_COMPONENTS], work = {0};
    strained_modes(state, strain, dim);
    state_forces(forces, coupling, state, dim, SPARSITY_CONDUCTION);
    to_modes(state_change, dim, dim);
    UNROLL
    for (int k = 0; k < dim * dim; k++) {
        const int i = k / dim, j = k % dim;
        work += combinations[ADJOINT_CHANGE].share[i][j] * component_work(forces, j, state, i, dim) +
                2 * combinations[ADJOINT_STATE].share[i][j] * component_work(forces, j, state_change, i, dim);
    }
    return work;
}

/* `work` is the first of the two plus twice the second. */
FORMULA real hessian_term(real slope, real curvature, real direction, real sensitivity, real work)
{
    return curvature * direction * sensitivity + slope * work;
}

C_LINKAGE kernel_function hessian_accumulate_hip;

#endif
