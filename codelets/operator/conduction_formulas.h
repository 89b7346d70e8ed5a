/* The formulas of conduction.h for one voxel, for both back ends. See element.h for `real`. */
#ifndef STARCELL_CODELETS_OPERATOR_CONDUCTION_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_CONDUCTION_FORMULAS_H

#include "codelets/operator/conduction_arguments.h"
#include "codelets/operator/energy_formulas.h"

/* Turns the state's corner values into the modes of each T_i, and finds L0 T_i. */
FORMULA void find_fluxes(real fluxes[][MAX_COMPONENTS], real state[][MAX_COMPONENTS],
                         const struct affine_modes *gradients, const double *coupling, int dim)
{
    strained_modes(state, gradients, dim);
    UNROLL
    for (int mode = 1; mode < 1 << dim; mode++) {
        const int complement = coupled_mode(dim, true, mode, 0, 0, 1);
        UNROLL
        for (int i = 0; i < dim; i++)
            fluxes[mode][i] = coupling[coupling_index(mode, 0, 0, 0)] * state[mode][i] +
                              coupling[coupling_index(mode, 0, 0, 1)] * state[complement][i];
    }
}

FORMULA real dissipation(real modes[][MAX_COMPONENTS], int i, real fluxes[][MAX_COMPONENTS], int j, int dim)
{
    real sum = modes[1][i] * fluxes[1][j];
    UNROLL
    for (int mode = 2; mode < 1 << dim; mode++)
        sum += modes[mode][i] * fluxes[mode][j];
    return sum;
}

FORMULA real weighted_dissipation(real modes[][MAX_COMPONENTS], real fluxes[][MAX_COMPONENTS],
                                  const double weights[][MAX_COMPONENTS], int dim)
{
    real sum = weights[0][0] * dissipation(modes, 0, fluxes, 0, dim);
    UNROLL
    for (int k = 1; k < dim * dim; k++)
        sum += weights[k / dim][k % dim] * dissipation(modes, k / dim, fluxes, k % dim, dim);
    return sum;
}

FORMULA void add_to_conductivity(real *sums, real state[][MAX_COMPONENTS], real fluxes[][MAX_COMPONENTS], real weight,
                                 int dim)
{
    UNROLL
    for (int k = 0; k < dim * dim; k++)
        if (k / dim <= k % dim)
            sums[triangle_index(k / dim, k % dim)] += weight * dissipation(state, k / dim, fluxes, k % dim, dim);
}

/* `state_change` comes as corner values. */
FORMULA real conduction_hessian_term(real state[][MAX_COMPONENTS], real fluxes[][MAX_COMPONENTS],
                                     real state_change[][MAX_COMPONENTS], real slope, real curvature, real direction,
                                     const struct conduction_arguments *arguments, int dim)
{
    to_modes(state_change, dim, dim);
    return hessian_term(slope, curvature, direction, weighted_dissipation(state, fluxes, arguments->adjoint, dim),
                        weighted_dissipation(state, fluxes, arguments->adjoint_change, dim),
                        weighted_dissipation(state_change, fluxes, arguments->adjoint, dim));
}

#endif
