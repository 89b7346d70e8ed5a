/* The 0/1 cell of a design: the voxels whose mean density is above 0.5. */
#ifndef STARCELL_DESIGN_THRESHOLDED_H
#define STARCELL_DESIGN_THRESHOLDED_H

#include "geometry/pieces.h"
#include "objective/problem.h"

/* A void ratio up to 1e-3 stands for empty space, and is at most 1e-6 in a 0/1 cell. */
double thresholded_void_ratio(double void_ratio);

struct thresholded {
    struct pieces solid, voids;
    bool is_design; /* the design was this cell already */
    bool solved;    /* or else the evaluation holds only the volume fraction, and NAN */
    struct evaluation evaluation;
    long cg_iterations;
};

/* `design` is on `grid`, and `known` is its evaluation with tight solves. A solve that fails, or finds too little
 * memory, is no error and gives a notice. Collective. */
int thresholded_examine(struct thresholded *cell, const struct settings *settings, const struct grid *grid,
                        const struct field *design, const struct evaluation *known);

#endif
