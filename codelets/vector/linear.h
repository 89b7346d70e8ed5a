/* Linear combinations and inner products of fields with any number of components and one tiling. */
#ifndef STARCELL_CODELETS_VECTOR_LINEAR_H
#define STARCELL_CODELETS_VECTOR_LINEAR_H

#include "codelets/vector/linear_kernels.h"
#include "runtime/task/reduction.h"

/* out = the sum of factor times field. The terms have one precision, and `out` may be one of them. Those with the
 * factor 0 are not read. */
int submit_combination(struct field *out, struct field *const *terms, const double *factors, int count);

/* The planes of left . right for as many fields as the reduction has values. All have one precision, and any may be
 * `left`. One that is NULL gives 0. */
int submit_inner_products(const struct reduction *sums, const struct field *left, const struct field *const *rights);

static inline int submit_inner_product(const struct reduction *sum, const struct field *left, const struct field *right)
{
    return submit_inner_products(sum, left, &right);
}

#endif
