/* What evaluating a design gives, and what it costs. */
#ifndef STARCELL_OBJECTIVE_EVALUATION_H
#define STARCELL_OBJECTIVE_EVALUATION_H

#include "physics/phases.h"
#include "solver/report.h"

struct evaluation {
    double objective, misfit, regularization; /* 0 without a target */
    double stress_penalty;                    /* of a safety factor; a part of the objective */
    double peak_stress;     /* under the worst load, if the objective depends on it; in a search, an estimate */
    double objective_error; /* estimate of what the unfinished solves add to or take from it */
    double volume_fraction;
    double least_resolved; /* a stiffness below this share of the solid's may be all error */
    double uncertainty;    /* of a part's tensors, relative and on the safe side; 0 for voxels */
    union {                /* the conductivity is d x d; a tensor that was not solved for is NAN */
        struct voigt_matrix tensors[PHYSICS_COUNT];
        struct {
            struct voigt_matrix stiffness, conductivity;
        };
    };
    struct voigt_matrix expansion; /* d x d, if the material expands; see expansion_solve */
    struct phase_values shares;    /* of the phases, if it has any */
    struct solve_report solves;
};

/* Whether even the void is stiffer than what the solves can tell from nothing. */
static inline bool is_resolved(const struct material *material, double least_resolved)
{
    return !(least_resolved > material->void_ratio * material_softest(material, ELASTICITY));
}

/* Times are the submitting thread's; a phase ends when its result is waited for. */
struct costs {
    long evaluations, hessian_products, cg_iterations;
    double state_solve_seconds, gradient_seconds, hessian_solve_seconds, hessian_other_seconds;
};

#endif
