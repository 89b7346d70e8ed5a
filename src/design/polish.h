/* The last stage, on 0/1 cells. It moves the surface by up to about a voxel, in random downhill steps of a level-set
 * function, and keeps a step if the repaired cell's own misfit falls. Every call is collective. */
#ifndef STARCELL_DESIGN_POLISH_H
#define STARCELL_DESIGN_POLISH_H

#include "design/plan.h"
#include "design/progress.h"
#include "design/repair.h"

struct cell_score {
    struct evaluation value;
    bool percolates[3];
    enum flaw flaw;
};

/* A graver flaw outweighs any misfit. */
bool score_is_better(const struct cell_score *score, const struct cell_score *other);

struct polish_request {
    const struct plan *plan;
    struct model *model; /* one that projects, but under terms without a sharpness */
    struct progress *progress;
    double tolerance; /* of the solves */
    int last_iteration;
};

/* Starts from the filtered `design`, and writes the best cell that it finds. */
int polish(const struct polish_request *request, const struct field *design, struct field *cell,
           struct cell_score *score);

#endif
