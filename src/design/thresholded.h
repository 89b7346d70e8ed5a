/* The 0/1 cell of a design: the voxels whose mean density is above 0.5. */
#ifndef STARCELL_DESIGN_THRESHOLDED_H
#define STARCELL_DESIGN_THRESHOLDED_H

#include "design/plan.h"
#include "geometry/pieces.h"

struct thresholded {
    struct pieces solid, voids;
    bool is_design; /* the design was this cell already */
    bool solved;    /* or else the evaluation holds only the volume fraction, and NAN */
    struct evaluation evaluation;
    long cg_iterations;
};

/* `design` has the plan's grid and symmetry, and `known` is its evaluation with tight solves, or NULL. A solve that
 * fails, or finds too little memory, is no error and gives a notice. Collective. */
int thresholded_examine(struct thresholded *cell, const struct plan *plan, const struct field *design,
                        const struct evaluation *known);

#endif
