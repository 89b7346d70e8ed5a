/* The inner product of two fields with any number of components. */
#ifndef STARCELL_CODELETS_VECTOR_INNER_PRODUCT_H
#define STARCELL_CODELETS_VECTOR_INNER_PRODUCT_H

#include "runtime/task/reduction.h"

/* The planes of left . right. The two have one shape and precision, and may be the same field. */
int submit_inner_product(const struct reduction *sum, const struct field *left, const struct field *right);

#endif
