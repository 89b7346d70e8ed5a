/* What the sweep's submit functions hand to its kernels. */
#ifndef STARCELL_CODELETS_OPERATOR_OPERATOR_ARGUMENTS_H
#define STARCELL_CODELETS_OPERATOR_OPERATOR_ARGUMENTS_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/kernel.h"

enum sweep_mode { SWEEP_PRODUCT, SWEEP_RESIDUAL, SWEEP_PRESMOOTH, SWEEP_SMOOTH };

/* Presmoothing passes its load as X, which the kernel scales into the first iterate as it reads it. */
enum { SWEEP_OUT, SWEEP_SCALE, SWEEP_X, SWEEP_LOAD, SWEEP_DIAGONAL, SWEEP_SUM };

struct sweep_arguments {
    enum sweep_mode mode;
    const struct element_matrix *element;
    bool strained;
    struct affine_modes strain;
    double first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS]; /* a residual's weight is its factor */
};

C_LINKAGE kernel_function sweep_hip;

#endif
