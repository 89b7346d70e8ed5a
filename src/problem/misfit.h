/* The misfit as a function of the effective stiffness C, in physical units:
 *     F(C) = sum over load cases of weight |C:strain - target|^2 / |target|^2        (Frobenius norms of d x d tensors)
 */
#ifndef STARCELL_PROBLEM_MISFIT_H
#define STARCELL_PROBLEM_MISFIT_H

#include "base/grid.h"

#include <stdbool.h>

struct settings;
struct misfit;

/* Keeps no pointer to the settings. Needs no runtime, and is not collective. */
int misfit_create(struct misfit **misfit, const struct settings *settings);
/* NULL is allowed. */
void misfit_destroy(struct misfit *misfit);

/* Returns F. Unless NULL, `slope` becomes the symmetric A = dF/dC, so that dF is the sum of A_ab dC_ab over all a, b.
 */
double misfit_value(const struct misfit *misfit, const struct voigt_matrix *stiffness, struct voigt_matrix *slope);
/* dA = F'' dC. F is quadratic, so F'' does not depend on C. */
void misfit_curvature(const struct misfit *misfit, const struct voigt_matrix *stiffness_change,
                      struct voigt_matrix *slope_change);

/* In 2D the leading 2 x 2 block is used. */
struct tensor {
    double at[3][3];
};

/* An isotropic target has the cases xx, yy, xy or xx, yy, zz, xy, xz, yz, with strains of 0.01. */
int misfit_case_count(const struct misfit *misfit);
struct tensor misfit_case_strain(const struct misfit *misfit, int load_case);
struct tensor misfit_case_stress(const struct misfit *misfit, int load_case, const struct voigt_matrix *stiffness);

/* The target tensor C*; false if the target is a list of load cases. */
bool misfit_target(const struct misfit *misfit, struct voigt_matrix *target);
/* |C - C*| / |C*| of the Voigt matrices, or NAN without a target tensor. */
double misfit_target_error(const struct misfit *misfit, const struct voigt_matrix *stiffness);

/* Gives a notice if the target lies outside the Hashin-Shtrikman bounds of the two phases. */
void misfit_explain_bounds(const struct misfit *misfit);

#endif
