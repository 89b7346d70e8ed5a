/* The dense solve on the coarsest multigrid level, which is one slab of at most MAX_BOTTOM_UNKNOWNS values. */
#ifndef STARCELL_CODELETS_MULTIGRID_BOTTOM_H
#define STARCELL_CODELETS_MULTIGRID_BOTTOM_H

#include "codelets/multigrid/hold_formulas.h"
#include "codelets/operator/operator.h"

enum { MAX_BOTTOM_UNKNOWNS = 24 };

struct bottom_inverse {
    double at[MAX_BOTTOM_UNKNOWNS][MAX_BOTTOM_UNKNOWNS];
};

/* Writes a struct bottom_inverse into the record `inverse`. The element is q1, and the scale float32. Only an octant
 * has held values. */
int submit_bottom_invert(struct field *inverse, struct stiffness stiffness, struct held held);
int submit_bottom_solve(struct field *solution, const struct field *inverse, const struct field *load);

#endif
