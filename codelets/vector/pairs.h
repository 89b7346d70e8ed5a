/* The memory of L-BFGS: past steps and changes of the gradient, as the components of two float32 fields. Each codelet
 * passes over its fields once, whatever the number of pairs. */
#ifndef STARCELL_CODELETS_VECTOR_PAIRS_H
#define STARCELL_CODELETS_VECTOR_PAIRS_H

#include "codelets/vector/vector.h"

/* Components [0, filled) of both fields hold values. */
struct pairs {
    struct field *steps, *changes;
    int filled, newest;
};

/* Writes pair `newest`, the way from one point to the next. The change is kept where the variable moved and is free. */
int submit_pair_store(const struct pairs *pairs, const struct design_point *from, const struct design_point *to);

/* For each filled component p of `vectors`, one of the two fields, reduces p.Zu and p.(the newest change). The
 * reduction has two values per component. */
int submit_pair_products(const struct reduction *sums, const struct pairs *pairs, const struct field *vectors,
                         const struct field *u, const struct design_point *at);

/* to = Z (scale u + the sum of factor times component) over the filled components of `vectors`. `to` may be u. */
int submit_pair_combine(struct field *to, const struct field *u, const struct pairs *pairs, const struct field *vectors,
                        const struct pair_factors *factors, const struct design_point *at);

#endif
