/* A whole design run, grey or printable, from its start to its result. Every call is collective. */
#ifndef STARCELL_DESIGN_DESIGN_H
#define STARCELL_DESIGN_DESIGN_H

#include "design/progress.h"
#include "design/score.h"

/* What memory allows a run. */
struct design_room {
    int most_solves; /* at once; 0 is no limit */
    bool lacks_room; /* on the device, for the optimiser's vectors on the finest grid */
};

struct design_request {
    step_observer *observer; /* may be NULL */
    void *closure;
    const struct field *masks; /* for constraints_create */
    struct design_room room;   /* from design_fit_memory */
    /* A printable run writes its part here, which is a field like the design. With `starts_from_part` it holds one. */
    struct field *level_set;
    bool starts_from_part;
};

enum design_status {
    DESIGN_CONVERGED,
    DESIGN_ITERATION_LIMIT,
    DESIGN_STALLED,
    DESIGN_INTERRUPTED,
    DESIGN_COLLAPSED /* to void or solid */
};

struct design_result {
    enum design_status status;
    bool converged;      /* a tolerance ended the run, which a collapsed one can share */
    const char *message; /* muTopOpt's optimizer_message; a literal */
    bool is_part;   /* the design is the 0/1 voxels of the request's level set, and the evaluation is that part's */
    enum flaw flaw; /* of the part */
    struct widths widths; /* of the part, outside the masks */
    int iterations, accepted_steps;
    struct evaluation evaluation; /* of the returned design, with tight solves for the tensors of the target */
    double gamma;
    struct costs costs;
    double setup_seconds, optimizer_seconds, observer_seconds;
};

/* The most that a run holds on this rank, with its design and masks, if no solve waits for memory. */
int design_memory_need(struct context *context, const struct plan *plan, struct memory_amount *need);
/* Refuses a run that would not fit in memory with its design and masks, before the caller spends time and memory on
 * those. */
int design_fit_memory(struct context *context, const struct plan *plan, struct design_room *room);

/* `design`, from field_create_host on the plan's grid, holds the start and receives the result, on that grid also if
 * the run was interrupted on a coarser one. */
int design_run(const struct plan *plan, struct field *design, const struct design_request *request,
               struct design_result *result);

#endif
