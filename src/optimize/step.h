/* What a run tells of each of its steps. */
#ifndef STARCELL_OPTIMIZE_STEP_H
#define STARCELL_OPTIMIZE_STEP_H

#include "objective/evaluation.h"
#include "runtime/field/field.h"

/* The start (iteration 0), or one accepted or rejected step. */
struct optimize_step {
    int iteration; /* accepted and rejected steps so far, over all stages */
    int accepted_steps;
    bool accepted; /* true for the start */

    /* These three describe the last accepted design, also after a rejected step. */
    const struct field *design; /* on `grid`; valid during the call */
    struct evaluation evaluation;
    double gamma; /* the number of points times the largest projected gradient */

    int state_cg_iterations;   /* of the evaluations in this step */
    int hessian_cg_iterations; /* of the Hessian products in this step */
    double step_size;          /* root mean square change of the density that was tried */
    double radius;             /* of the trust region after the step, in the same measure; NAN for other methods */
    double solve_tolerance;

    /* The driver's; a search leaves them alone. */
    int stage, stage_count;
    const struct grid *grid; /* of this stage */
    double sharpening;       /* the gain for submit_sharpen that suits the design to the last grid; none up to 1 */
    const struct field *level_set;    /* NULL, or the part whose voxels `design` holds; on the finest grid */
    const struct optimize_step *kept; /* NULL, or an earlier result that a checkpoint should hold instead */
};

/* Called on every rank, and must answer alike on all. Setting `stop`, or failing, ends the run. */
typedef int step_observer(const struct optimize_step *step, bool *stop, void *closure);

#endif
