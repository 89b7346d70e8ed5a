/* The matrix K = sum_e s_e K0 of elasticity or conduction, as an operator for the solver. K0 is the element matrix, and
 * the scale s of each voxel is the operator's coefficient. Several Poisson's ratios add a second such term. Plain
 * coarse levels are q1 on the volume averages of the coefficients, with linear interpolation. The implicit part of a
 * load is a struct affine_modes, and stands for -K times that strain. */
#ifndef STARCELL_PHYSICS_STIFFNESS_OPERATOR_H
#define STARCELL_PHYSICS_STIFFNESS_OPERATOR_H

#include "codelets/operator/operator.h"
#include "physics/element.h"

struct stiffness_operator {
    struct linear_operator base;
    struct element element;
    struct element_matrix matrix[MAX_TERMS];
    struct element_diagonal diagonal;
    double dilatation_weight;
    struct stiffness applied;                   /* what kernels read: `matrix`, and the coefficients or another scale */
    struct field *inverse;                      /* of the diagonal */
    struct field *direct_inverses[MAX_STRAINS]; /* in its place: one, or on an octant one for each load case */
};

/* In float32, and tiled like the device field `model`. The caller writes base.coefficients. Unless it is NULL, the
 * operator must go to operator_destroy even after a failure. */
int stiffness_operator_create(struct stiffness_operator **stiffness, const struct element *element,
                              const struct field *model);

/* For products and residuals with another scale, in that scale's precision. The result owns nothing. */
struct stiffness_operator stiffness_operator_with(const struct stiffness_operator *stiffness,
                                                  const struct field *scale);

static inline struct jacobi_step stiffness_jacobi_step(const struct stiffness_operator *stiffness, double root)
{
    struct jacobi_step step = {.inverse_diagonal = stiffness->inverse};
    for (int i = 0; i < stiffness->base.components; i++)
        step.weight[i] = 1 / (root * stiffness->diagonal.component[i]);
    return step;
}

#endif
