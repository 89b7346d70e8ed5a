/* The driver takes one design through a table of stages, from grid to grid. An attempt is
 *
 *     driver_begin, the caller writes the start, driver_run
 *
 * Every call is collective. */
#ifndef STARCELL_DESIGN_DRIVER_H
#define STARCELL_DESIGN_DRIVER_H

#include "design/design.h"
#include "design/surface_stage.h"

struct driver {
    struct context *context;
    const struct plan *plan;
    struct design_result *result; /* receives the costs */
    struct field *returned;       /* the caller's design: the start, and at last the result */
    struct progress progress;

    /* The caller may change these between attempts. */
    struct stages stages;
    struct model_options options; /* but for the grid and the terms, which are a stage's */
    bool struts[3];               /* along these axes a bar through the cell's centre is fixed solid */
    int max_iterations;
    bool lacks_room;              /* on the device, for a search on the finest grid */
    struct given_part given_part; /* for the surface stage, unless its level set is NULL */

    /* On the grid of the current stage, and on the host. */
    struct model *model;
    struct field *design;  /* on the finest grid a grey design is `returned` itself */
    struct field *density; /* of a printable design, and the 0/1 voxels of its part; NULL for a grey one */
    struct field *latest;  /* on a site apart: the density as a search there has last accepted it */

    struct search search;          /* the last one */
    struct surface_stage *surface; /* while that stage runs */
    struct field *level_set;       /* NULL until that stage has made a part */
    struct part_score score;       /* of that part */
};

struct driver driver_of(struct context *context, const struct plan *plan, const struct design_request *request,
                        struct design_result *result);

/* Makes the model and the fields of a stage, in place of earlier ones. Their values are undefined. */
int driver_begin(struct driver *driver, int stage);
/* Runs that stage alone. */
int driver_run_stage(struct driver *driver);
/* Runs the stages from that one on. The design is then on the finest grid, also after an interruption. */
int driver_run(struct driver *driver);
/* The same, but it stops where it is if `gives_up` says so. That is asked after each stage but the last, and may be
 * NULL. */
typedef bool driver_question(struct driver *driver, void *closure);
int driver_run_unless(struct driver *driver, driver_question *gives_up, void *closure);
/* Releases the model and the fields. Call it even after a failure. */
void driver_end(struct driver *driver);

/* For a dry run: creates what the current stage holds, and destroys it again. */
int driver_allocate_stage(struct driver *driver);

#endif
