/* The misfit as a function of one effective tensor C, the stiffness or the conductivity, in physical units. By
 * the target's norm it is a sum over load cases, or over entries:
 *
 *     F(C) = sum of weight |C:strain - target|^2 / |target|^2        (Frobenius norms of d x d tensors)
 *     F(C) = sum of (C_ab - C*_ab)^2 / C*_ab^2
 *
 * For a maximised quantity see maximum.h. */
#ifndef STARCELL_OBJECTIVE_MISFIT_H
#define STARCELL_OBJECTIVE_MISFIT_H

#include "objective/target.h"

struct misfit;

/* F is 0 if the target does not concern this tensor. Needs no runtime, and is not collective. */
int misfit_create(struct misfit **misfit, const struct target *target, enum physics physics);
/* NULL is allowed. */
void misfit_destroy(struct misfit *misfit);
/* See struct maximum. It is 0 at first. */
void misfit_set_slack(struct misfit *misfit, double slack);

/* Returns F. Unless NULL, `slope` becomes the symmetric A = dF/dC, so that dF is the sum of A_ab dC_ab over all a, b.
 */
double misfit_value(const struct misfit *misfit, const struct voigt_matrix *tensor, struct voigt_matrix *slope);
/* dA = F''(C) dC */
void misfit_curvature(const struct misfit *misfit, const struct voigt_matrix *tensor, const struct voigt_matrix *change,
                      struct voigt_matrix *slope_change);

/* In 2D the leading 2 x 2 block is used. */
struct tensor {
    double at[3][3];
};

/* The elastic load cases. Unless the target lists them they are xx, yy, xy or xx, yy, zz, xy, xz, yz, with strains of
 * 0.01. */
int misfit_case_count(const struct misfit *misfit);
struct tensor misfit_case_strain(const struct misfit *misfit, int load_case);
struct tensor misfit_case_stress(const struct misfit *misfit, int load_case, const struct voigt_matrix *stiffness);

#endif
