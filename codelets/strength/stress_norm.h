/* A smooth stand-in for the peak stress, J = factor sum_e (s - k)^q sigma^p. Here s is the scale, k the void ratio, and
 * sigma the von Mises stress that the voxel's strain gives the solid. */
#ifndef STARCELL_CODELETS_STRENGTH_STRESS_NORM_H
#define STARCELL_CODELETS_STRENGTH_STRESS_NORM_H

#include "codelets/strength/stress_norm_formulas.h"
#include "runtime/task/reduction.h"

struct norm_derivatives {
    struct field *by_strain; /* TENSOR_COMPONENTS */
    struct field *by_scale;  /* at a fixed strain */
};

/* Writes the planes of a reduction of NORM_SUMS values, for the periodic displacement `state` and the arguments' mean
 * gradient. Without `derivatives`, only NORM_SUM counts. */
int submit_stress_norm(const struct reduction *sums, const struct field *scale, const struct field *state,
                       const struct norm_arguments *arguments, const struct norm_derivatives *derivatives);

/* load = dJ/du on the nodes. */
int submit_adjoint_load(struct field *load, const struct field *by_strain, const struct local_arguments *local);

#endif
