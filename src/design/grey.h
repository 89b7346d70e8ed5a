/* A whole optimisation: the choice of method, the grids from coarse to fine, and the final evaluation. */
#ifndef STARCELL_DESIGN_GREY_H
#define STARCELL_DESIGN_GREY_H

#include "objective/problem.h"

#include <stdbool.h>

/* The start (iteration 0), or one accepted or rejected step. */
struct optimize_step {
    int iteration; /* accepted and rejected steps so far, over all stages */
    int accepted_steps;
    bool accepted; /* true for the start */
    int stage, stage_count;
    const struct grid *grid; /* of this stage; the last stage has the settings' grid */
    double sharpening;       /* the gain for submit_sharpen that suits the design to the last grid; none up to 1 */

    /* These three describe the last accepted design, also after a rejected step. */
    const struct field *design; /* on `grid`; valid during the call */
    struct evaluation evaluation;
    double gamma; /* the number of points times the largest projected gradient */

    int state_cg_iterations;   /* of the evaluations in this step */
    int hessian_cg_iterations; /* of the Hessian products in this step */
    double step_size;          /* root mean square change of the density that was tried */
    double radius;             /* of the trust region after the step, in the same measure; NAN for other methods */
    double solve_tolerance;

    const struct optimize_step *kept; /* NULL, or an earlier result that a checkpoint should hold instead */
};

/* Called on every rank. Setting `stop` or failing on one rank ends the run on all. */
typedef int optimize_observer(const struct optimize_step *step, bool *stop, void *closure);

enum optimize_status {
    OPTIMIZE_CONVERGED,
    OPTIMIZE_ITERATION_LIMIT,
    OPTIMIZE_STALLED,
    OPTIMIZE_INTERRUPTED,
    OPTIMIZE_COLLAPSED /* to void or solid */
};

struct optimize_result {
    enum optimize_status status;
    bool converged;      /* a tolerance ended the run, which a collapsed one can share */
    const char *message; /* muTopOpt's optimizer_message; a literal */
    int iterations, accepted_steps;
    struct evaluation evaluation; /* of the returned design, with tight solves */
    double gamma;
    struct problem_costs costs; /* over all stages */
    double setup_seconds, optimizer_seconds, observer_seconds, total_seconds;
};

void optimize_add_costs(struct problem_costs *sum, struct problem_costs costs);
/* Sets the total time, and gives the optimiser what the result's other times leave of it. */
void optimize_book_time(struct optimize_result *result, double seconds);

/* `converged`, `iteration_limit`, `stalled`, `interrupted` or `collapsed`. */
const char *optimize_status_name(enum optimize_status status);
/* The method that these settings select, for the log. */
const char *optimize_method_name(const struct settings *settings);

/* Refuses a run that would not fit, before the caller spends time and memory on its start. Collective. */
int optimize_check_memory(struct context *context, const struct settings *settings, const struct grid *grid);

struct optimize_request {
    bool restart; /* the start is an earlier result, and is coarsened only if optimizer.coarse_grids says so */
    optimize_observer *observer; /* may be NULL */
    void *closure;
    const struct field *masks; /* for constraints_create */

    /* For a start that the same problem has saved. */
    bool resumes;    /* it goes on in the stage that saved it */
    int stages_left; /* after that one */
    bool finished;   /* it had converged, and is only evaluated */
};

/* `design`, from field_create_host on the settings' grid, holds the start and receives the last accepted design, on
 * that grid also if the run ended on a coarser one. Too little memory is refused before the observer's first call.
 * If the observer fails, `design` is still the last accepted one. The runtime must be running. Collective. */
int optimize(const struct settings *settings, struct field *design, const struct optimize_request *request,
             struct optimize_result *result);

#endif
