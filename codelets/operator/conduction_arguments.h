/* What the submit functions of conduction.h hand to their kernels. */
#ifndef STARCELL_CODELETS_OPERATOR_CONDUCTION_ARGUMENTS_H
#define STARCELL_CODELETS_OPERATOR_CONDUCTION_ARGUMENTS_H

#include "codelets/operator/energy_arguments.h"

enum {
    CONDUCTION_OUT,
    CONDUCTION_STATE,
    CONDUCTION_STATE_CHANGE,
    CONDUCTION_WEIGHT, /* of the tensor, or else the slope */
    CONDUCTION_CURVATURE,
    CONDUCTION_DIRECTION,
    CONDUCTION_OPERANDS
};

enum { CONDUCTION_ENTRIES = MAX_COMPONENTS * (MAX_COMPONENTS + 1) / 2 };

struct conduction_arguments {
    enum energy_job job;
    bool add;
    const struct element_matrix *element;
    struct affine_modes gradients;
    double adjoint[MAX_COMPONENTS][MAX_COMPONENTS], adjoint_change[MAX_COMPONENTS][MAX_COMPONENTS];
};

C_LINKAGE kernel_function conduction_hip;

#endif
