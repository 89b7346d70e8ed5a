/* What both back ends share of inner_product.h. */
#ifndef STARCELL_CODELETS_VECTOR_INNER_PRODUCT_KERNELS_H
#define STARCELL_CODELETS_VECTOR_INNER_PRODUCT_KERNELS_H

#include "runtime/task/kernel.h"

enum { INNER_SUM, INNER_LEFT, INNER_RIGHT };

C_LINKAGE kernel_function inner_product_hip;

#endif
