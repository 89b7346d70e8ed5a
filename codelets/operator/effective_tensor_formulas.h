/* One voxel's share of the effective tensor, for both back ends. See element.h for `real`. */
#ifndef STARCELL_CODELETS_OPERATOR_EFFECTIVE_TENSOR_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_EFFECTIVE_TENSOR_FORMULAS_H

#include "codelets/operator/effective_tensor.h"
#include "codelets/operator/states_formulas.h"

enum { TENSOR_WEIGHT = STATES_OPERANDS };
enum { MAX_TENSOR_SUMS = MAX_STRAINS * (MAX_STRAINS + 1) / 2 };

/* Adds column b of the rows [first, end). Columns come in order, from b = first, and `forces` keeps K0 w_a for those
 * rows. */
FORMULA void add_tensor_column(real *sums, real forces[][MAX_CORNERS][MAX_COMPONENTS], real state[][MAX_COMPONENTS],
                               const struct affine_modes *strain, real weight, int b, int first, int end,
                               const double *coupling, int dim, enum sparsity sparsity)
{
    strained_modes(state, strain, dim);
    if (b < end)
        state_forces(forces[b - first], coupling, state, dim, sparsity);
    UNROLL
    for (int a = first; a < end; a++)
        if (a <= b)
            sums[triangle_index(a, b)] += weight * element_work(forces[a - first], state, dim);
}

/* Adds the whole tensor of a single load case, which is between the components of its state. */
FORMULA void add_component_tensor(real *sums, real state[][MAX_COMPONENTS], const struct affine_modes *strain,
                                  real weight, const double *coupling, int dim, enum sparsity sparsity)
{
    real forces[MAX_CORNERS][MAX_COMPONENTS];
    strained_modes(state, strain, dim);
    state_forces(forces, coupling, state, dim, sparsity);
    UNROLL
    for (int k = 0; k < dim * dim; k++)
        if (k / dim <= k % dim)
            sums[triangle_index(k / dim, k % dim)] += weight * component_work(forces, k / dim, state, k % dim, dim);
}

C_LINKAGE kernel_function effective_tensor_hip;

#endif
