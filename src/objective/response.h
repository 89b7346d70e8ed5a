/* A response is one term of the objective, as a function of the states and the density. It supplies its value, and adds
 * its derivatives by the density to the problem's accumulators, with whatever adjoint solves they take. */
#ifndef STARCELL_OBJECTIVE_RESPONSE_H
#define STARCELL_OBJECTIVE_RESPONSE_H

#include "codelets/design/simp.h"
#include "objective/evaluation.h"
#include "objective/stress_term.h"
#include "physics/cell_problem.h"

/* A sum of voxel fields, which its first term overwrites. */
struct accumulator {
    struct field *sum;
    bool has_terms;
    long cg_iterations; /* of adjoint solves */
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
    int (*evaluate)(struct response *response, struct evaluation *result);
    int (*add_gradient)(struct response *response, struct accumulator *accumulator);
    int (*add_product)(struct response *response, struct product_request *request); /* NULL if it has none */
    void (*destroy)(struct response *response);
};

/* What may change between evaluations. */
struct response_terms {
    double slack; /* see struct maximum */
    struct stress_terms stress;
    double tolerance;   /* of the states' solves */
    double peak_defect; /* the logarithm of the true peak stress over its estimate */
    const struct material *material;
};

/* The solved states that a response rests on. All of it outlives the response. */
struct response_basis {
    enum physics physics;
    struct cell *cell;
    double unit; /* the solid's modulus or conductivity, which is 1 in the cell */
    double voxels;
    struct simp_fields simp;
    const struct response_terms *terms;
};

/* F(C), the target's misfit as a function of one effective tensor. Without `products` it keeps one sensitivity, not one
 * per load case. Unless it is NULL, the response must be destroyed even after a failure. */
int tensor_response_create(struct response **response, const struct response_basis *basis, const struct target *target,
                           bool products);

/* The term of stress_term.h, for a smooth estimate of the peak under the target's loads. On an octant those must be
 * free of shear. The target must outlive it, and it must be destroyed like the one above. */
int stress_response_create(struct response **response, const struct response_basis *basis, const struct target *target);

#endif
