/* Formulas on the states, for both back ends, in float64 whatever the states' precision. See element.h for `real`. */
#ifndef STARCELL_CODELETS_OPERATOR_STATES_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_STATES_FORMULAS_H

#include "codelets/operator/element.h"
#include "codelets/operator/states_arguments.h"

/* Which entries of K0 may be nonzero. In conduction no component acts on another, whatever the element. */
enum sparsity { SPARSITY_Q1, SPARSITY_P1, SPARSITY_CONDUCTION };

/* Component i of a combination at one node. */
FORMULA real combined(const struct combination *combination, int i, const real *terms, int load_cases, int dim)
{
    /* With several load cases all components have the same shares, and a kernel is spared reading them again. */
    const double *share = combination->share[load_cases == 1 ? i : 0];
    real sum = share[0] * terms[0];
    UNROLL
    for (int b = 1; b < states_tensor_size(load_cases, dim); b++)
        sum += share[b] * terms[b];
    return sum;
}

/* Corner values to modes, in place. `strain` may be NULL. */
FORMULA void strained_modes(real values[][MAX_COMPONENTS], const struct affine_modes *strain, int dim)
{
    to_modes(values, dim, dim);
    if (strain)
        add_affine(values, strain->at, dim);
}

/* forces = K0 modes */
FORMULA void state_forces(real forces[][MAX_COMPONENTS], const double *coupling, real modes[][MAX_COMPONENTS], int dim,
                          enum sparsity sparsity)
{
    if (sparsity != SPARSITY_CONDUCTION) {
        element_forces(forces, coupling, modes, dim, sparsity == SPARSITY_P1);
        return;
    }
    UNROLL
    for (int mode = 1; mode < 1 << dim; mode++) {
        const int complement = coupled_mode(dim, true, mode, 0, 0, 1);
        UNROLL
        for (int i = 0; i < dim; i++) {
            forces[mode][i] = coupling[coupling_index(mode, 0, 0, 0)] * modes[mode][i];
            if (complement != 0)
                forces[mode][i] += coupling[coupling_index(mode, 0, 0, 1)] * modes[complement][i];
        }
    }
}

/* left' K0 right. Both come as corner values, and are left as their modes. */
FORMULA real mutual_work(real left[][MAX_COMPONENTS], const struct affine_modes *left_strain,
                         real right[][MAX_COMPONENTS], const struct affine_modes *right_strain, const double *coupling,
                         int dim, enum sparsity sparsity)
{
    real forces[MAX_CORNERS][MAX_COMPONENTS];
    strained_modes(right, right_strain, dim);
    state_forces(forces, coupling, right, dim, sparsity);
    strained_modes(left, left_strain, dim);
    return element_work(forces, left, dim);
}

#endif
