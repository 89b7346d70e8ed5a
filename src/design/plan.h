/* The plan of a command: its settings as typed values, with every automatic choice made. settings/resolve.h makes it,
 * and nothing changes it afterwards. It holds no pointer into itself. */
#ifndef STARCELL_DESIGN_PLAN_H
#define STARCELL_DESIGN_PLAN_H

#include "design/stages.h"
#include "design/start.h"
#include "runtime/context.h"

/* How a run stands to the design that it starts from. */
struct restart {
    bool from_result; /* an earlier run made it */
    bool resumes;     /* that run had the same problem, and this one goes on in the stage that saved it */
    int stages_left;  /* after that stage */
    bool finished;    /* it had converged, and is only evaluated */
};

/* Where the optimiser works. The automatic choice is a GPU, as far as it has room. */
enum search_site { SITE_AUTOMATIC, SITE_DEVICE, SITE_HOST };

/* What only a run of optimize needs. */
struct run_plan {
    bool printable; /* it makes a part, and otherwise a grey design */
    struct stages stages;
    bool drafts;    /* all stages but the last make a part on a coarser grid; see plan_draft */
    bool continues; /* it only moves the surface of a neighbour in a family; see plan_continuation */
    enum search_site site;
    int first_stage, max_iterations;
    int attempts; /* the most, or 0 if that is automatic */
    struct restart restart;
    bool has_masks;
    bool start_competes;     /* the coarse grids must clearly beat the start, which may be a finished design */
    bool screens_starts;     /* a grey run takes the best of several random starts on its coarsest grid */
    int single_pore_attempt; /* the attempt that starts from a single pore, or -1 */
};

struct plan {
    struct grid grid;
    enum design_space space;
    struct material material;
    double thresholded_void_ratio; /* in the 0/1 cell of the design */
    struct target target;
    struct regularization regularization;
    struct constraint_options constraints;
    struct feature_options feature;
    struct start_options start;
    struct solver_options solver;
    double hessian_tolerance; /* NAN if it adapts */
    struct run_plan run;

    struct context_request compute; /* without a trace folder */
    bool times_codelets, synchronizes;
};

/* The plan of those stages, for which the coarser grid is the finest. */
struct plan plan_draft(const struct plan *plan);

/* One attempt, of the last stage alone, from a part that meets a nearby target. */
struct plan plan_continuation(const struct plan *plan);

/* The model of the plan's design on its grid, without constraints or projection. It solves for every tensor that the
 * material has, and adds its costs to `costs`. */
struct model_options plan_model(const struct plan *plan, enum problem_use use, struct costs *costs);
/* The same for the tensors of the design's 0/1 cell. */
struct model_options plan_thresholded_model(const struct plan *plan, struct costs *costs);

#endif
