/* Between the voxels of a cell with mirror planes and those of its octant, on float64 fields. The octant may have the
 * further layers of octant_of, which lie outside it. */
#ifndef STARCELL_CODELETS_DESIGN_FOLD_H
#define STARCELL_CODELETS_DESIGN_FOLD_H

#include "runtime/field/field.h"

/* Each voxel of the octant gets the mean of its images, and those outside it get 0. */
int submit_fold(struct field *octant, const struct field *whole);
/* Each voxel of the cell gets its image's value times `factor`. With 1 over the images, that is the fold's transpose.
 */
int submit_unfold(struct field *whole, const struct field *octant, double factor);
/* Copies an octant to one with or without those layers, which get 0. */
int submit_reframe(struct field *to, const struct field *from);

#endif
