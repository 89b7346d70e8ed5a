/* A response is one term of the objective, as a function of the states and the density. It supplies its value, and adds
 * its derivatives by the density to the problem's accumulators, with whatever adjoint solves they take. */
#ifndef STARCELL_OBJECTIVE_RESPONSE_H
#define STARCELL_OBJECTIVE_RESPONSE_H

#include "codelets/design/simp.h"
#include "objective/evaluation.h"
#include "objective/target.h"
#include "physics/cell_problem.h"

/* A sum of voxel fields, which its first term overwrites. */
struct accumulator {
    struct field *sum;
    bool has_terms;
};

/* What the responses share in one Hessian product. */
struct product_request {
    const struct field *direction; /* y */
    struct weights scale_change;   /* s' y */
    double tolerance;
    struct accumulator accumulator;
    struct solve_report solves; /* each response adds its own to these two */
    double solve_seconds;
};

struct response {
    /* Adds to the misfit of `result`, and to its error. The states have been solved for, and the tensors formed. */
    void (*evaluate)(struct response *response, struct evaluation *result);
    int (*add_gradient)(struct response *response, struct accumulator *accumulator);
    int (*add_product)(struct response *response, struct product_request *request);
    void (*destroy)(struct response *response);
};

/* The solved states that a response rests on. All of it outlives the response. */
struct response_basis {
    enum physics physics;
    struct cell *cell;
    double unit; /* the solid's modulus or conductivity, which is 1 in the cell */
    double voxels;
    struct simp_fields simp;
    const double *slack; /* of a maximum's penalties */
};

/* F(C), the target's misfit as a function of one effective tensor. Without `products` it keeps one sensitivity, not one
 * per load case. Unless it is NULL, the response must be destroyed even after a failure. */
int tensor_response_create(struct response **response, const struct response_basis *basis, const struct target *target,
                           bool products);

#endif
