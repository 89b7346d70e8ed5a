/* The effective tensor of one cell, from solves that end at a residual or once its moduli are accurate. Collective. */
#ifndef STARCELL_OBJECTIVE_TENSOR_SOLVE_H
#define STARCELL_OBJECTIVE_TENSOR_SOLVE_H

#include "objective/problem.h"

struct tensor_request {
    struct cell *cell;
    enum physics physics;
    const struct problem_options *options;
    const struct field *scale; /* which the cell has been given */
    struct scale_sums sums;
    double tolerance; /* or SOLVE_FOR_MODULI */
};

struct solved_tensor {
    struct voigt_matrix tensor; /* for a solid with the modulus 1 */
    double least_resolved;      /* see struct evaluation */
    struct solve_report solves;
};

int solve_tensor(const struct tensor_request *request, struct solved_tensor *solved);
/* After the stiffness of a composite with these codes, and as accurately. Adds to a result that has its shares. */
int solve_expansion(struct expansion *expansion, const struct field *codes, const struct tensor_request *request,
                    const struct solved_tensor *stiffness, struct evaluation *result);

#endif
