/* What the kernels of vector.h and pairs.h receive and reduce. */
#ifndef STARCELL_CODELETS_VECTOR_VECTOR_KERNELS_H
#define STARCELL_CODELETS_VECTOR_VECTOR_KERNELS_H

#include "runtime/task/kernel.h"

enum { VECTOR_U, VECTOR_V, VECTOR_DESIGN, VECTOR_GRADIENT, VECTOR_RESULT, VECTOR_OPERANDS };
enum { PAIR_CHANGES = VECTOR_OPERANDS, PAIR_VECTORS, PAIR_OPERANDS };

/* The last of each is a maximum. */
enum { VECTOR_UU, VECTOR_UV, VECTOR_VV, VECTOR_LARGEST, VECTOR_SUMS };
enum { STEP_SQUARES, STEP_SLOPE, STEP_CLIPPED_SQUARES, STEP_LARGEST };

enum { MAX_PAIRS = 32 };

struct pair_factors {
    double scale, factor[MAX_PAIRS];
};

struct pair_arguments {
    int filled, newest;
    struct pair_factors factors;
};

C_LINKAGE kernel_function vector_combine_hip;
C_LINKAGE kernel_function vector_products_hip;
C_LINKAGE kernel_function vector_step_hip;
C_LINKAGE kernel_function pair_store_hip;
C_LINKAGE kernel_function pair_products_hip;
C_LINKAGE kernel_function pair_combine_hip;

#endif
