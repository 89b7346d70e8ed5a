/* The levels of geometric multigrid for one operator: their grids, where they live, and their smoothers. */
#ifndef STARCELL_SOLVER_MULTIGRID_H
#define STARCELL_SOLVER_MULTIGRID_H

#include "runtime/task/task.h"
#include "solver/operator.h"

enum {
    MAX_LEVELS = 50, /* each level halves at least one of three axes of up to 2^16 points */
    MAX_SMOOTHER_DEGREE = 6
};

struct multigrid_level {
    struct linear_operator *matrix;
    int degree;                        /* of the Chebyshev smoother; even */
    double roots[MAX_SMOOTHER_DEGREE]; /* of its polynomial, in the order of the Jacobi steps */
    /* The planes of its neighbours that a rank computes too, in the last step and in the defect. Each step before
     * those takes one more, so that a visit needs no message but the load's. NO_OVERLAP where slabs are too thin. */
    int overlap, defect_overlap;
};

struct multigrid {
    enum coarsening coarsening;
    int count;          /* at least 2 */
    int first_gathered; /* from this level on, every rank has the whole grid in one slab; at least 1 */
    struct multigrid_level levels[MAX_LEVELS];
    struct field *gather_buffer; /* for coefficients */
};

/* `finest` is in float32, and stays the caller's. The multigrid must be destroyed even after a failure. */
int multigrid_create(struct multigrid **multigrid, struct linear_operator *finest, enum coarsening coarsening);
void multigrid_destroy(struct multigrid *multigrid);

/* Rebuilds all levels after the finest one's coefficients have changed. */
int submit_multigrid_setup(struct multigrid *multigrid);

/* Submits a sequence on one level's vectors. Under an overlap it needs no message but at its start, and becomes one
 * task of `codelet` where each rank has one slab. */
int submit_on_level(const struct multigrid_level *level, struct codelet *codelet, task_sequence *sequence,
                    void *closure);
/* Within that: the overlap is `planes` from now on, if the level has one. */
void level_overlap(const struct multigrid_level *level, int planes);

/* Slabs are restricted where they are, into such a buffer, and then copied to `gathered`, a field of the first gathered
 * level. A single slab needs none, and leaves it NULL. */
int multigrid_create_gather_buffer(struct field **buffer, const struct multigrid *multigrid,
                                   const struct field *gathered);

#endif
