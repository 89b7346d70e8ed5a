/* Vector work of the optimisers, on float64 host fields, for variables that are bound to [0, 1]. */
#ifndef STARCELL_CODELETS_HOST_BOX_H
#define STARCELL_CODELETS_HOST_BOX_H

#include "runtime/reduction.h"

/* A variable is held if it lies on a bound and its gradient points outwards. Z zeroes the held entries of a vector. */
struct box_point {
    struct field *design, *gradient;
};

/* The reductions below have BOX_SUMS values, of which the last is a maximum. */
enum { BOX_UU, BOX_UV, BOX_VV, BOX_LARGEST, BOX_SUMS };

/* to = Z (a u + b v). `to` may be u, v may be NULL, and without `at` nothing is held. */
int submit_box_combine(struct field *to, double a, const struct field *u, double b, const struct field *v,
                       const struct box_point *at);
/* Reduces the products of Z u and Z v, and the largest magnitude in Z u. v and `at` may be NULL. */
int submit_box_products(const struct reduction *sums, const struct field *u, const struct field *v,
                        const struct box_point *at);

enum { STEP_SQUARES, STEP_SLOPE, STEP_CLIPPED_SQUARES, STEP_LARGEST };
/* trial = clip(x + length direction). For s = trial - x it reduces s.s, s.gradient, the squared norm of what was
 * clipped off, and the largest magnitude in s. */
int submit_box_step(const struct reduction *sums, struct field *trial, const struct box_point *from, double length,
                    const struct field *direction);

/* The operands of these codelets, and of those in pairs.h. */
enum { BOX_U, BOX_V, BOX_DESIGN, BOX_GRADIENT, BOX_RESULT, BOX_OPERANDS };

#endif
