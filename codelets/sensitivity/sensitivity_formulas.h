/* The sensitivity of one voxel, for both back ends. See operator/element.h for `real`. */
#ifndef STARCELL_CODELETS_SENSITIVITY_SENSITIVITY_FORMULAS_H
#define STARCELL_CODELETS_SENSITIVITY_SENSITIVITY_FORMULAS_H

#include "codelets/operator/states_formulas.h"

/* The combinations of states that the march forms at each node: w_a, and the sum of A_ab w_b. */
enum { OWN_STATE, ADJOINT_STATE, SENSITIVITY_COMBINATIONS };

/* g_a, from the values of those two at the voxel's corners. */
FORMULA real voxel_sensitivity(real state[][MAX_COMPONENTS], real adjoint[][MAX_COMPONENTS],
                               const struct combination *combinations, const double *coupling, int dim,
                               enum sparsity sparsity)
{
    return mutual_work(state, &combinations[OWN_STATE].strain, adjoint, &combinations[ADJOINT_STATE].strain, coupling,
                       dim, sparsity);
}

C_LINKAGE kernel_function sensitivity_hip;

#endif
