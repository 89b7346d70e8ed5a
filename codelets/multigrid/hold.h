/* The boundary conditions of an octant. Across each mirror plane a component is either even or odd, and an odd one is
 * held at zero there. */
#ifndef STARCELL_CODELETS_MULTIGRID_HOLD_H
#define STARCELL_CODELETS_MULTIGRID_HOLD_H

#include "codelets/multigrid/hold_formulas.h"
#include "runtime/field/field.h"

/* Zeroes the held values of a field on an octant. `copies` is NULL or the further copies of a split level. */
int submit_hold(struct field *nodes, struct field *copies, struct held held);
/* Zeroes the voxels that lie outside the octant. */
int submit_clear_outside(struct field *voxels);

#endif
