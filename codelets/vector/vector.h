/* Vector work of the optimisers, on float64 fields with one tiling, for variables that are bound to [0, 1]. */
#ifndef STARCELL_CODELETS_VECTOR_VECTOR_H
#define STARCELL_CODELETS_VECTOR_VECTOR_H

#include "codelets/vector/vector_kernels.h"
#include "runtime/task/reduction.h"

/* A variable is held if it lies on a bound and its gradient points outwards. Z zeroes the held entries of a vector. */
struct design_point {
    struct field *design, *gradient;
};

/* The reductions below have VECTOR_SUMS values, of which the last is a maximum. */

/* to = Z (a u + b v). `to` may be u, v may be NULL, and without `at` nothing is held. */
int submit_vector_combine(struct field *to, double a, const struct field *u, double b, const struct field *v,
                          const struct design_point *at);
/* Reduces the products of Z u and Z v, and the largest magnitude in Z u. v and `at` may be NULL. */
int submit_vector_products(const struct reduction *sums, const struct field *u, const struct field *v,
                           const struct design_point *at);

/* trial = clip(x + length direction). For s = trial - x it reduces s.s, s.gradient, the squared norm of what was
 * clipped off, and the largest magnitude in s. */
int submit_vector_step(const struct reduction *sums, struct field *trial, const struct design_point *from,
                       double length, const struct field *direction);

#endif
