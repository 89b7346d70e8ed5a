/* The formulas of conjugate gradients, for both back ends. */
#ifndef STARCELL_CODELETS_VECTOR_CG_FORMULAS_H
#define STARCELL_CODELETS_VECTOR_CG_FORMULAS_H

#include "codelets/vector/cg_error.h"
#include "runtime/task/kernel.h"

/* A run goes on until r.r <= goal or the error meets its goal, or for `limit` iterations. It keeps the last run's
 * direction unless it restarts. */
struct cg_run {
    double goal, last_goal; /* the second is that of the whole solve */
    struct energy_goal energy;
    int limit;
    int patience; /* the run is given up as slow if the solve is likely to need more further iterations; 0: never */
    bool restart;
};

struct cg_state {
    int closed;     /* the gate */
    int iterations; /* of this run; before the first, the correction counts as zero */
    bool broke_down, slow;
    struct cg_run run;
    struct cg_history history;
    double alpha, beta, rz, rr;
    double earlier_rr; /* the r.r that belongs to rz, where known */
};

enum cg_step { CG_BEGIN, CG_RZ, CG_PQ, CG_RR };

struct cg_control {
    enum cg_step step;
    struct cg_run run;
    struct cg_history history; /* of the earlier runs */
};

STARCELL_INLINE bool cg_is_slow(const struct cg_state *state)
{
    const struct cg_run *run = &state->run;
    if (run->patience == 0 || 4 * state->history.iterations < run->patience)
        return false;
    const double allowed = allowed_error(run->energy, &state->history);
    const double fall = fmax(run->last_goal / state->rr, allowed / state->history.error);
    return pow(state->history.rate, run->patience) > fall;
}

STARCELL_INLINE void cg_advance(struct cg_state *state, const struct cg_control *control, const double *total)
{
    if (control->step == CG_BEGIN) {
        state->closed = state->iterations = 0;
        state->broke_down = state->slow = false;
        state->run = control->run;
        state->history = control->history;
        state->rr = 0;
    } else if (state->closed) {
        return;
    } else if (control->step == CG_RZ) {
        state->beta = state->run.restart ? 0 : *total / state->rz;
        state->rz = *total;
    } else if (control->step == CG_PQ) {
        state->alpha = state->rz / *total;
        /* Written so that NaN and overflow count as a breakdown. */
        state->closed = state->broke_down = !(*total > 0 && state->rz > 0 && state->alpha > 0 && state->alpha < 1e30);
    } else {
        state->earlier_rr = state->rr;
        state->rr = *total;
        state->run.restart = false;
        record_gain(&state->history, state->alpha * state->rz);
        const bool reached = !(state->rr > state->run.goal) || is_accurate(state->run.energy, &state->history);
        state->slow = !reached && cg_is_slow(state);
        state->closed = ++state->iterations >= state->run.limit || reached || state->slow;
    }
}

STARCELL_INLINE double corrected(double solution, double factor, double correction)
{
    return solution + factor * correction;
}

/* See operator/element.h for `real`. */
#if defined(__cplusplus) || defined(STARCELL_CODELETS_SIMD_LANES_H)
FORMULA real step_along(real start, scalar length, real direction)
{
    return start + length * direction;
}

/* At a restart the last direction may hold anything. */
FORMULA real next_direction(real preconditioned, real direction, scalar beta, bool restart)
{
    return restart ? preconditioned : step_along(preconditioned, beta, direction);
}
#endif

enum { SCALARS_STATE, SCALARS_TOTAL };
enum { DIRECTION_P, DIRECTION_Z, DIRECTION_STATE };
enum { UPDATE_CORRECTION, UPDATE_RESIDUAL, UPDATE_DIRECTION, UPDATE_PRODUCT, UPDATE_STATE, UPDATE_SUM };
enum { CORRECT_SOLUTION, CORRECT_CORRECTION };

C_LINKAGE kernel_function cg_scalars_hip;
C_LINKAGE kernel_function cg_direction_hip;
C_LINKAGE kernel_function cg_update_hip;
C_LINKAGE kernel_function cg_correct_hip;

#endif
