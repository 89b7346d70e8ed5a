/* The formulas of energy.h for one voxel, for both back ends. See element.h for `real`. Values at the corners
 * are left as their modes. */
#ifndef STARCELL_CODELETS_OPERATOR_ENERGY_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_ENERGY_FORMULAS_H

#include "codelets/operator/element.h"
#include "codelets/operator/energy_arguments.h"

STARCELL_INLINE int displacement_count(enum energy_job job, int dim)
{
    return job == TENSOR ? strain_count(dim) : job == HESSIAN ? STATE_CHANGE + 1 : ADJOINT + 1;
}

/* One component of a job's displacements at a node, from that of the states and of the change of state. */
FORMULA void form_displacements(real *formed, const real *states, real state_change,
                                const struct energy_arguments *arguments, enum energy_job job, int dim)
{
    real own = arguments->own_share[0] * states[0], adjoint = arguments->adjoint.share[0] * states[0];
    real adjoint_change = arguments->adjoint_change.share[0] * states[0];
    UNROLL
    for (int b = 1; b < strain_count(dim); b++) {
        own += arguments->own_share[b] * states[b];
        adjoint += arguments->adjoint.share[b] * states[b];
        adjoint_change += arguments->adjoint_change.share[b] * states[b];
    }
    const real blends[] = {own, adjoint, adjoint_change, state_change};
    UNROLL
    for (int k = 0; k < displacement_count(job, dim); k++)
        formed[k] = job == TENSOR ? states[k] : blends[k];
}

/* `strain` may be NULL. */
FORMULA void strained_modes(real values[][MAX_COMPONENTS], const struct affine_modes *strain, int dim)
{
    to_modes(values, dim, dim);
    if (strain)
        add_affine(values, strain->at, dim);
}

/* left' K0 right */
FORMULA real mutual_work(real left[][MAX_COMPONENTS], const struct affine_modes *left_strain,
                         real right[][MAX_COMPONENTS], const struct affine_modes *right_strain, const double *coupling,
                         int dim, bool p1)
{
    real forces[MAX_CORNERS][MAX_COMPONENTS];
    strained_modes(right, right_strain, dim);
    element_forces(forces, coupling, right, dim, p1);
    strained_modes(left, left_strain, dim);
    return element_work(forces, left, dim);
}

FORMULA real hessian_term(real slope, real curvature, real direction, real sensitivity, real adjoint_change_work,
                          real state_change_work)
{
    return curvature * direction * sensitivity + slope * (adjoint_change_work + 2 * state_change_work);
}

/* Adds column b of the rows [first, end) of the effective tensor. Columns come in order, from b = first, and `forces`
 * keeps K0 w_a for those rows. */
FORMULA void add_tensor_column(real *sums, real forces[][MAX_CORNERS][MAX_COMPONENTS], real state[][MAX_COMPONENTS],
                               const struct affine_modes *strain, real weight, int b, int first, int end,
                               const double *coupling, int dim, bool p1)
{
    strained_modes(state, strain, dim);
    if (b < end)
        element_forces(forces[b - first], coupling, state, dim, p1);
    UNROLL
    for (int a = first; a < end; a++)
        if (a <= b)
            sums[triangle_index(a, b)] += weight * element_work(forces[a - first], state, dim);
}

#endif
