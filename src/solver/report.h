#ifndef STARCELL_SOLVER_REPORT_H
#define STARCELL_SOLVER_REPORT_H

#include <stdbool.h>

/* From best to worst. None is an error: the last iterate is used. */
enum solve_outcome {
    SOLVE_CONVERGED,
    SOLVE_AT_FLOOR, /* converged as far as rounding allows, short of the tolerance */
    SOLVE_FAILED    /* stalled, overflowed, or reached inner_solver.max_iterations */
};

/* Of one solve, or of several together. */
struct solve_report {
    enum solve_outcome outcome; /* the worst */
    int cg_iterations;          /* the sum */
    double relative_residual;   /* the largest recomputed |r| / |b|; infinite after an overflow */
    bool ran_out;               /* of iterations */
    /* For those who know what was solved for. */
    bool split;          /* the coarse levels were */
    double moduli_error; /* the estimated largest relative error of a modulus */
    double caution;      /* 1, or how much widely differing phases may make CG's last step understate its error */
    bool omits_void;     /* that leaves out moduli which only the void carries, and which are less exact */
};

static inline void solve_report_add(struct solve_report *sum, const struct solve_report *part)
{
    sum->outcome = part->outcome > sum->outcome ? part->outcome : sum->outcome;
    sum->ran_out |= part->ran_out;
    sum->cg_iterations += part->cg_iterations;
    sum->split |= part->split;
    sum->omits_void |= part->omits_void;
    if (part->moduli_error > sum->moduli_error)
        sum->moduli_error = part->moduli_error;
    if (part->caution > sum->caution)
        sum->caution = part->caution;
    if (part->relative_residual > sum->relative_residual)
        sum->relative_residual = part->relative_residual;
}

#endif
