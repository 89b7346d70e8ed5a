/* The SIMP law s = k + (1 - k) rho^p, and its first-order change. All fields hold one float64 per voxel. */
#ifndef STARCELL_CODELETS_DESIGN_SIMP_H
#define STARCELL_CODELETS_DESIGN_SIMP_H

#include "codelets/design/simp_formulas.h"
#include "runtime/task/reduction.h"

struct simp_fields {
    struct field *scale, *slope, *curvature; /* s, s' and s''; the last two may be NULL */
};

/* Writes the planes of a reduction of width 2: the sums of s^2 and of rho. */
int submit_simp(struct simp_fields out, const struct field *density, struct simp_law law, const struct reduction *sums);

/* change = slope direction, the first-order change of s, and the planes of the same reduction for it. */
int submit_simp_direction(struct field *change, const struct field *slope, const struct field *direction,
                          const struct reduction *sums);

#endif
