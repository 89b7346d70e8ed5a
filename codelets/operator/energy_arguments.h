/* What the submit functions of energy.h hand to their kernels. */
#ifndef STARCELL_CODELETS_OPERATOR_ENERGY_ARGUMENTS_H
#define STARCELL_CODELETS_OPERATOR_ENERGY_ARGUMENTS_H

#include "codelets/operator/energy.h"

enum {
    ENERGY_OUT,
    ENERGY_STATES,
    ENERGY_STATE_CHANGE = ENERGY_STATES + MAX_STRAINS,
    ENERGY_WEIGHT, /* of the effective tensor; for the Hessian, the slope */
    ENERGY_CURVATURE,
    ENERGY_DIRECTION,
    ENERGY_SENSITIVITY,
    ENERGY_OPERANDS
};

enum energy_job { TENSOR, SENSITIVITY, HESSIAN };

/* The displacements that a kernel forms at each node. For the tensor they are the states themselves. */
enum { OWN_STATE, ADJOINT, ADJOINT_CHANGE, STATE_CHANGE };

/* A sum of states. */
struct blend {
    double share[MAX_STRAINS];
    struct affine_modes strain;
};

struct energy_arguments {
    const struct states *states;
    int load_case;
    bool add; /* to the output, which is otherwise overwritten */
    struct blend adjoint, adjoint_change;
    double own_share[MAX_STRAINS]; /* 1 for the load case's state; picking it by index would cost a GPU its registers */
};

C_LINKAGE kernel_function effective_tensor_hip;
C_LINKAGE kernel_function sensitivity_hip;
C_LINKAGE kernel_function hessian_accumulate_hip;

#endif
