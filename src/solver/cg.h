/* Multigrid-preconditioned CG for K x = b. CG iterates in float32 on a correction. After each run of iterations the
 * correction joins x, and the residual is recomputed in x's precision; only that residual decides whether the solve has
 * converged. If float32 stalls, CG goes on in float64. A solver never waits twice in one call, so that several can take
 * turns. */
#ifndef STARCELL_SOLVER_CG_H
#define STARCELL_SOLVER_CG_H

#include "codelets/vector/cg_error.h"
#include "solver/multigrid.h"
#include "solver/report.h"

/* The vectors and the progress of one solve at a time. */
struct cg_solver;

enum { CG_VECTORS = 5 }; /* of a solver, in float32 on the finest grid */

struct solve {
    int load_case;
    const struct linear_operator *matrix; /* in the precision of x */
    struct field *x;
    bool warm; /* x holds a guess */
    struct load_vector load;
    double unassembled; /* about |b| if nothing cancelled between voxels, which sets the scale of rounding errors */
    double tolerance;
    struct energy_goal energy; /* the solve also ends when it meets this, unless that is zero */
    int max_iterations;
    int patience; /* see struct cg_run */
    bool print_iterations;

    struct solve_report report;
    bool slow; /* it ran out of patience */
    /* Zero, or those of the solve that made the guess. They are dropped if the guess has another residual. */
    struct cg_history history;
    double squared_residual;
    double energy_error; /* a quick estimate of e' K e for the error e in x, from the last step alone */
    double flexibility;  /* e' K e / |r|^2; a solve that needs no iteration uses the value that it finds here */
};

/* `matrix` is K in float32. The solver must be destroyed even after a failure. */
int cg_solver_create(struct cg_solver **solver, const struct linear_operator *matrix,
                     const struct multigrid *multigrid);
void cg_solver_destroy(struct cg_solver *solver);

/* `solve` is the solver's until it is done. */
int cg_solver_start(struct cg_solver *solver, struct solve *solve);
/* Waits for the solver's oldest result, and submits what follows from it. */
int cg_solver_advance(struct cg_solver *solver);
bool cg_solver_is_done(const struct cg_solver *solver);

#endif
