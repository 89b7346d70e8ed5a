/* Projected L-BFGS with a backtracking line search: plain, as in muTopOpt, or in a smoothing metric. */
#include "base/error.h"
#include "optimize/methods.h"
#include "optimize/secants.h"

#include <math.h>
#include <stdlib.h>

enum { PAIRS = 10, SMOOTHED_PAIRS = 20, LARGE_GRID_POINTS = 1 << 22, MAX_BACKTRACKS = 20 };
static const double SUFFICIENT_DECREASE = 1e-4;
/* The largest change of a density in a step made without pairs. */
static const double BLIND_STEP = 0.1;
/* The largest root mean square change in any step. A longer one can leap to the empty cell, which is a minimum too. */
static const double LONGEST_STEP = 0.1;
/* The gain of the smoothing metric, and its reach in interface widths. */
static const double SMOOTHING_GAIN = 30, SMOOTHING_REACH = 4;
static const char STALL_MESSAGE[] = "CONVERGENCE: line-search did not converge";

struct lbfgs {
    struct search *search;
    struct secants secants;
    struct field *direction;
    double best_gamma;
};

enum line_outcome { LINE_DESCENDED, LINE_TOO_SHORT, LINE_TOO_NOISY, LINE_FAILED };

static int create(void **state, struct search *search, int pairs, struct metric metric)
{
    struct lbfgs *lbfgs = calloc(1, sizeof *lbfgs);
    *state = lbfgs;
    if (!lbfgs)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for L-BFGS");
    lbfgs->search = search;
    lbfgs->best_gamma = INFINITY;
    TRY(field_create_like(&lbfgs->direction, search->here.at.design, 1, PRECISION_DOUBLE));
    return secants_create(&lbfgs->secants, search->here.at.design, pairs, metric);
}

static int plain_create(void **state, struct search *search)
{
    return create(state, search, PAIRS, (struct metric){0});
}

/* A large grid begins near its minimum and takes few steps, and its passes over the pairs keep a GPU waiting. */
static int smoothed_pairs(const struct grid *grid)
{
    return grid_points(grid) < LARGE_GRID_POINTS ? SMOOTHED_PAIRS : PAIRS;
}

static int smoothed_create(void **state, struct search *search)
{
    const struct grid *grid = search->objective.grid;
    struct metric metric = {.gain = SMOOTHING_GAIN};
    for (int axis = 0; axis < grid->dim; axis++) {
        const double reach = SMOOTHING_REACH * search->options->smoothing_length / grid_spacing(grid, axis);
        metric.reach[storage_axis(grid, axis)] = (int)fmin(round(reach), MAX_METRIC_REACH);
    }
    return create(state, search, smoothed_pairs(grid), metric);
}

static void lbfgs_destroy(void *state)
{
    struct lbfgs *lbfgs = state;
    if (!lbfgs)
        return;
    field_destroy(lbfgs->direction);
    secants_destroy(&lbfgs->secants);
    free(lbfgs);
}

/* Without pairs the direction has no scale. Near a minimum the objective's curvature gives one. */
static int blind_length(struct lbfgs *lbfgs, double *length)
{
    double sums[VECTOR_SUMS];
    TRY(search_products(lbfgs->search, lbfgs->direction, NULL, NULL, sums));
    *length = 1 / fmax(sums[VECTOR_LARGEST] / BLIND_STEP, lbfgs->search->objective.curvature);
    return STARCELL_OK;
}

static int search_line(struct lbfgs *lbfgs, enum line_outcome *outcome)
{
    struct search *search = lbfgs->search;
    double length = 1, sums[VECTOR_SUMS];
    if (lbfgs->secants.count == 0)
        TRY(blind_length(lbfgs, &length));

    for (int backtrack = 0; backtrack < MAX_BACKTRACKS; backtrack++) {
        TRY(search_place_trial(search, length, lbfgs->direction, sums));
        const double slope = sums[STEP_SLOPE];
        if (!(slope < 0) || search->step->step_size > LONGEST_STEP) { /* clipping can turn a long step uphill */
            length /= 2;
            backtrack -= slope < 0;
            continue;
        }
        TRY(search_try(search));
        const double rise = search->trial.value.objective - search->here.value.objective;
        if (rise <= SUFFICIENT_DECREASE * slope + search_resolution(search)) {
            const bool too_short = sums[STEP_LARGEST] < search->options->step_tolerance;
            *outcome = too_short && lbfgs->secants.count > 0 ? LINE_TOO_SHORT : LINE_DESCENDED;
            return STARCELL_OK;
        }
        const double error = fabs(search->trial.value.objective_error) + fabs(search->here.value.objective_error);
        if ((error > rise / 2 || backtrack >= 2) && search_tighten(search, 0.3 * search->tolerance)) {
            *outcome = LINE_TOO_NOISY;
            return STARCELL_OK;
        }
        length *= fmax(0.1, fmin(-slope / (2 * (rise - slope)), 0.5));
    }
    *outcome = LINE_FAILED;
    return STARCELL_OK;
}

/* The solves tighten in step with the gradient, and by a fixed factor when that makes no progress. */
static void adapt_tolerance(struct lbfgs *lbfgs)
{
    struct search *search = lbfgs->search;
    const struct solve_tolerances *solves = &search->options->solves;
    const double gamma = search->here.gamma;
    if (gamma < (1 - solves->stall_relative_decrease) * lbfgs->best_gamma) {
        lbfgs->best_gamma = gamma;
        search_tighten(search, solves->first * pow(gamma / search->first_gamma, solves->forcing_exponent));
    } else {
        search_tighten(search, solves->stall_shrink * search->tolerance);
    }
}

static int lbfgs_advance(void *state)
{
    struct lbfgs *lbfgs = state;
    struct search *search = lbfgs->search;
    for (;;) {
        enum line_outcome outcome;
        TRY(secants_direction(&lbfgs->secants, lbfgs->direction, search->trial.at.gradient, &search->here.at));
        if (lbfgs->secants.metric.gain > 0) /* all else works on each value alone, and so keeps it confined */
            TRY(constraints_confine(search->constraints, lbfgs->direction));
        TRY(search_line(lbfgs, &outcome));
        if (outcome == LINE_DESCENDED)
            break;
        if (outcome == LINE_TOO_NOISY) {
            TRY(search_refresh(search));
            if (search->here.gamma < search->options->gradient_tolerance)
                return STARCELL_OK;
        } else if (outcome == LINE_FAILED && lbfgs->secants.count > 0) {
            secants_forget(&lbfgs->secants);
        } else {
            search->ending = outcome == LINE_TOO_SHORT ? ENDED_BY_STEP : ENDED_STALLED;
            return STARCELL_OK;
        }
    }
    TRY(search_accept(search));
    if (search->options->solves.follow_gradient)
        adapt_tolerance(lbfgs);
    return secants_add(&lbfgs->secants, &search->trial.at, &search->here.at);
}

const struct method lbfgs_method = {
    .name = "L-BFGS",
    .stall_message = STALL_MESSAGE,
    .create = plain_create,
    .destroy = lbfgs_destroy,
    .advance = lbfgs_advance,
};

const struct method smoothed_lbfgs_method = {
    .name = "L-BFGS in a smoothing metric",
    .stall_message = STALL_MESSAGE,
    .create = smoothed_create,
    .destroy = lbfgs_destroy,
    .advance = lbfgs_advance,
};
