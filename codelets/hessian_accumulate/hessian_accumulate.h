/* One load case's share of the Hessian of an objective F(C) times a direction y of the density:
 *
 *     s'' y g_a + s' w_a' K0 (sum_b dA_ab w_b) + 2 s' du_a' K0 (sum_b A_ab w_b)
 *
 * See sensitivity.h for g_a, w_a, K0 and A. s is the SIMP law, and dA and du_a are the changes that y causes in A and
 * in the state. */
#ifndef STARCELL_CODELETS_HESSIAN_ACCUMULATE_HESSIAN_ACCUMULATE_H
#define STARCELL_CODELETS_HESSIAN_ACCUMULATE_HESSIAN_ACCUMULATE_H

#include "codelets/operator/states.h"

struct hessian_terms {
    bool first;                                                      /* overwrite */
    const struct voigt_matrix *adjoint, *adjoint_change;             /* A and dA */
    const struct field *state_change;                                /* du_a, in the states' precision */
    const struct field *sensitivity, *slope, *curvature, *direction; /* g_a, s', s'' and y */
};

/* Adds the share of load case a. All voxel fields are float64. */
int submit_hessian_accumulate(struct field *accumulator, const struct states *states, int a,
                              const struct hessian_terms *terms);

#endif
