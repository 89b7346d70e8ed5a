/* The Hessian product in one voxel, for both back ends. See operator/element.h for `real`. */
#ifndef STARCELL_CODELETS_HESSIAN_ACCUMULATE_HESSIAN_ACCUMULATE_FORMULAS_H
#define STARCELL_CODELETS_HESSIAN_ACCUMULATE_HESSIAN_ACCUMULATE_FORMULAS_H

#include "codelets/operator/states_formulas.h"

enum { HESSIAN_SENSITIVITY = STATES_OPERANDS, HESSIAN_SLOPE, HESSIAN_CURVATURE, HESSIAN_DIRECTION };

/* What the march forms at each node: the combinations w_a, sum of A_ab w_b and sum of dA_ab w_b, and then du_a. */
enum { OWN_STATE, ADJOINT_STATE, ADJOINT_CHANGE, HESSIAN_COMBINATIONS, STATE_CHANGE = HESSIAN_COMBINATIONS };

/* w_a' K0 (sum_b dA_ab w_b), from the values at the voxel's corners. */
FORMULA real adjoint_change_work(real state[][MAX_COMPONENTS], real adjoint_change[][MAX_COMPONENTS],
                                 const struct combination *combinations, const double *coupling, int dim, bool p1)
{
    return mutual_work(state, &combinations[OWN_STATE].strain, adjoint_change, &combinations[ADJOINT_CHANGE].strain,
                       coupling, dim, p1);
}

/* du_a' K0 (sum_b A_ab w_b). A change of state has no affine part. */
FORMULA real state_change_work(real state_change[][MAX_COMPONENTS], real adjoint[][MAX_COMPONENTS],
                               const struct combination *combinations, const double *coupling, int dim, bool p1)
{
    return mutual_work(state_change, NULL, adjoint, &combinations[ADJOINT_STATE].strain, coupling, dim, p1);
}

FORMULA real hessian_term(real slope, real curvature, real direction, real sensitivity, real of_adjoint_change,
                          real of_state_change)
{
    return curvature * direction * sensitivity + slope * (of_adjoint_change + 2 * of_state_change);
}

C_LINKAGE kernel_function hessian_accumulate_hip;

#endif
