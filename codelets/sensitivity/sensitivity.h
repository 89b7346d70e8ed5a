/* The sensitivity of an objective F(C) to the stiffness scale s of each voxel, one load case at a time:
 *
 *     g_a = w_a' K0 (sum_b A_ab w_b)           dF/ds = sum_a g_a
 *
 * with w_a the states, K0 the element matrix and A = dF/dC over the number of voxels. The bracket is the adjoint state,
 * which therefore takes no solve. */
#ifndef STARCELL_CODELETS_SENSITIVITY_SENSITIVITY_H
#define STARCELL_CODELETS_SENSITIVITY_SENSITIVITY_H

#include "codelets/operator/states.h"

/* Overwrites `sensitivity`, which holds one float64 per voxel, with g_a. `adjoint` is the whole matrix A. */
int submit_sensitivity(struct field *sensitivity, const struct states *states, int a,
                       const struct voigt_matrix *adjoint);

#endif
