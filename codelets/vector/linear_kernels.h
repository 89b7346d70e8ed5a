/* What both back ends share of linear.h. */
#ifndef STARCELL_CODELETS_VECTOR_LINEAR_KERNELS_H
#define STARCELL_CODELETS_VECTOR_LINEAR_KERNELS_H

#include "runtime/task/kernel.h"

enum { MAX_LINEAR_TERMS = 9 };
enum { COMBINATION_OUT, COMBINATION_FIRST };
enum { INNER_SUM, INNER_LEFT, INNER_FIRST };

struct linear_factors {
    int count;
    double at[MAX_LINEAR_TERMS];
};

C_LINKAGE kernel_function combination_hip;
C_LINKAGE kernel_function inner_product_hip;

#endif
