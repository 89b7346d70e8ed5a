/* One solve of K x = b in progress, by multigrid-preconditioned CG. CG iterates in float32 on a correction. After each
 * run of iterations the correction joins x, and the residual is recomputed in x's precision; only that residual decides
 * whether the solve has converged. If float32 stalls, CG goes on in float64. A lane never waits twice in one call, so
 * that several can take turns. */
#ifndef STARCELL_SOLVER_CG_H
#define STARCELL_SOLVER_CG_H

#include "solver/multigrid.h"
#include "solver/report.h"

struct lane;

struct solve {
    int load_case;
    struct stiffness stiffness; /* in the precision of x */
    struct field *x;
    bool warm; /* x holds a guess */
    /* b = load - K strain; either may be NULL. */
    const struct field *load;
    const struct affine_modes *strain;
    double unassembled; /* about |b| if nothing cancelled between voxels, which sets the scale of rounding errors */
    double tolerance;
    int max_iterations;
    bool print_iterations;

    struct solve_report report;
    double energy_error; /* estimate of e' K e for the error e in x */
    double flexibility;  /* e' K e / |r|^2; a solve that needs no iteration uses the value that it finds here */
};

int lane_create(struct lane **lane, const struct multigrid *multigrid);
void lane_destroy(struct lane *lane);
/* Fine-grid float32 vectors, and vectors on each coarse level. */
enum { LANE_VECTORS = 5, LANE_COARSE_VECTORS = 3 };

/* `solve` is the lane's until it is done. */
int lane_start(struct lane *lane, struct solve *solve);
/* Waits for the lane's oldest result, and submits what follows from it. */
int lane_advance(struct lane *lane);
bool lane_is_done(const struct lane *lane);

#endif
