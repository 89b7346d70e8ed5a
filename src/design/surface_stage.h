/* The last stage of a printable design, which moves the surface of a level set. A search sees a smooth stand-in for the
 * part's shares on the design's grid. Between its rounds the part itself is measured, and the difference, the defect,
 * corrects what the next round sees. Every call is collective. */
#ifndef STARCELL_DESIGN_SURFACE_STAGE_H
#define STARCELL_DESIGN_SURFACE_STAGE_H

#include "design/plan.h"
#include "design/score.h"

/* A part to start from. */
struct given_part {
    const struct field *level_set;
    const struct part_score *score; /* NULL, or what it is worth, if it has been refined from a draft */
};

struct surface_request {
    const struct plan *plan;
    struct model *model; /* one that projects, but under terms without a sharpness */
    const struct field *masks;
    double tolerance;               /* of the search's solves */
    struct field *design;           /* the search's variables */
    struct field *level_set, *cell; /* receive the best part, and its 0/1 voxels */
    struct part_score *score;       /* and what it is worth */
};

struct surface_stage {
    struct surface_request request;
    struct surface_maps maps;
    int rounds, measurements;
    bool has_defect, has_part, finished;
    bool refines;       /* a draft, on a grid where steps cost so much that a good part will do */
    int fewest_steps;   /* of the next round */
    double last_misfit; /* that a round ended with */
};

/* The stage must be destroyed even after a failure. */
int surface_stage_create(struct surface_stage *stage, const struct surface_request *request);
void surface_stage_destroy(struct surface_stage *stage);

/* Starts from the shape that the earlier stages have left in the request's design. */
int surface_stage_start(struct surface_stage *stage);
/* Starts from a part, which is measured first if need be, and is kept unless a round finds a better one. It finishes
 * the stage if that part needs no round, or if this is the `last` call. */
int surface_stage_resume(struct surface_stage *stage, struct given_part part, bool last);

/* Whether a part on the grid of a refined draft needs no more steps. */
bool surface_needs_no_refining(const struct plan *plan, const struct part_score *score);

/* Whether the round has done its job after so many steps, at a design with this value. */
bool surface_stage_is_settled(const struct surface_stage *stage, int steps, const struct evaluation *value);
/* After each search, which has ended with `value`. It sets `finished`, and always does after the `last` one. */
int surface_stage_end_round(struct surface_stage *stage, const struct evaluation *value, bool last);

/* The 0/1 voxels of the design last evaluated: those whose centres lie in the part. */
int surface_stage_voxels(const struct surface_stage *stage, struct field *cell);

#endif
