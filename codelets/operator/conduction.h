/* The counterpart of energy.h for conduction. There is one state, whose component i is the temperature T_i under a unit
 * gradient along axis i, and q_ij = T_i' L0 T_j. All voxel fields are float64. */
#ifndef STARCELL_CODELETS_OPERATOR_CONDUCTION_H
#define STARCELL_CODELETS_OPERATOR_CONDUCTION_H

#include "codelets/operator/energy.h"

/* The planes of the sums of weight q_ij, by triangle_index. */
int submit_conduction_tensor(const struct reduction *sums, const struct states *states, const struct field *weight);

struct conduction_terms {
    bool add;                                    /* to the output, which is otherwise overwritten */
    struct voigt_matrix adjoint, adjoint_change; /* A and dA */
    const struct field *slope;
    const struct field *state_change, *curvature, *direction; /* for the Hessian */
};

/* out = s' g, with g = sum A_ij q_ij. Without a slope, out = g. */
int submit_conduction_gradient(struct field *out, const struct states *states, const struct conduction_terms *terms);
/* out = s'' y g + s' sum dA_ij q_ij + 2 s' sum A_ij dT_i' L0 T_j */
int submit_conduction_hessian(struct field *out, const struct states *states, const struct conduction_terms *terms);

#endif
