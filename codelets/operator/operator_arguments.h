/* What the submit functions of operator.h hand to their kernels. */
#ifndef STARCELL_CODELETS_OPERATOR_OPERATOR_ARGUMENTS_H
#define STARCELL_CODELETS_OPERATOR_OPERATOR_ARGUMENTS_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/kernel.h"

enum operator_mode { OPERATOR_PRODUCT, OPERATOR_RESIDUAL, OPERATOR_PRESMOOTH, OPERATOR_SMOOTH };

/* Presmoothing passes its load as X, which the kernel scales into the first iterate as it reads it. */
enum { OPERATOR_OUT, OPERATOR_SCALE, OPERATOR_X, OPERATOR_LOAD, OPERATOR_DIAGONAL, OPERATOR_SUM };

struct operator_arguments {
    enum operator_mode mode;
    const struct element_matrix *element;
    bool strained;
    struct affine_modes strain;
    double first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS]; /* a residual's weight is its factor */
};

C_LINKAGE kernel_function operator_hip;

#endif
