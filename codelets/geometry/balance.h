/* Vector work for holding the mean of a design x, on float64 fields. The mean is moved along w = x (1 - x), which
 * leaves values on a bound where they are. Pinned values take part in nothing but BALANCE_ALL. */
#ifndef STARCELL_CODELETS_GEOMETRY_BALANCE_H
#define STARCELL_CODELETS_GEOMETRY_BALANCE_H

#include "codelets/geometry/balance_formulas.h"
#include "runtime/task/reduction.h"

struct balance_point {
    const struct field *design;
    const struct field *pins;     /* may be NULL */
    const struct field *gradient; /* for the bend b = gradient dw/dx; NULL makes that 0 */
};

/* Reduces BALANCE_SUMS values. */
int submit_balance_sums(const struct reduction *sums, const struct field *u, struct balance_point at);

/* to = scale (u + along_w w) + shift + along_bend b where it is free, and else u. `to` may be u, and u the design. */
int submit_balance_combine(struct field *to, const struct field *u, struct balance_terms terms,
                           struct balance_point at);

#endif
