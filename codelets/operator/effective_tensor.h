/* The effective tensor as a sum over the voxels. See states.h for q_ab. */
#ifndef STARCELL_CODELETS_OPERATOR_EFFECTIVE_TENSOR_H
#define STARCELL_CODELETS_OPERATOR_EFFECTIVE_TENSOR_H

#include "codelets/operator/states.h"
#include "runtime/task/reduction.h"

/* The entries a <= b of a symmetric matrix, column by column. */
STARCELL_INLINE int triangle_index(int a, int b)
{
    return b * (b + 1) / 2 + a;
}

/* The planes of the sums of weight q_ab, by triangle_index, for one term. `weight` holds a float64 for each. */
int submit_effective_tensor(const struct reduction *sums, const struct states *states, const struct field *weight,
                            int term);

#endif
