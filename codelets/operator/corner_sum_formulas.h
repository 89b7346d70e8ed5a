/* The corner sum, for both back ends. See element.h for `real`. */
#ifndef STARCELL_CODELETS_OPERATOR_CORNER_SUM_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_CORNER_SUM_FORMULAS_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/kernel.h"

enum { CORNER_SUM_OUT, CORNER_SUM_IN };

/* out(x, y, z) = sum of weight[a][b][c] in(x + shift + a, y + shift + b, z + shift + c). If `in` has a second
 * component, that counts too, times `second_weight`. */
struct corner_sum_arguments {
    double weight[2][2][2], second_weight;
    int shift;
};

/* A node between empty voxels takes no part in smoothing. */
STARCELL_INLINE float guarded_inverse(float diagonal)
{
    return diagonal > 1e-30F ? 1 / diagonal : 0;
}

C_LINKAGE kernel_function corner_sum_hip;
C_LINKAGE kernel_function inverse_diagonal_hip;

#endif
