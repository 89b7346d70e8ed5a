/* What the codelets that march over the states hand to their kernels. */
#ifndef STARCELL_CODELETS_OPERATOR_STATES_ARGUMENTS_H
#define STARCELL_CODELETS_OPERATOR_STATES_ARGUMENTS_H

#include "codelets/operator/states.h"
#include "runtime/task/kernel.h"

/* The first operands. A codelet's own follow. */
enum { STATES_OUT, STATES_FIRST, STATES_CHANGE = STATES_FIRST + MAX_STRAINS, STATES_OPERANDS };

enum { MAX_COMBINATIONS = 3 };

/* A linear combination of the states. Its component i is the sum over b of share[i][b] times that of w_b. */
struct combination {
    double share[MAX_COMPONENTS][MAX_STRAINS];
    struct affine_modes strain;
};

struct states_arguments {
    const struct states *states;
    struct combination combinations[MAX_COMBINATIONS];
    int term; /* whose element matrix stands for K0 */
    bool add; /* to the output, which is otherwise overwritten */
};

#endif
