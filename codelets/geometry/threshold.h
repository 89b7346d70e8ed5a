/* The 0/1 cell of a design, on float64 host fields. */
#ifndef STARCELL_CODELETS_GEOMETRY_THRESHOLD_H
#define STARCELL_CODELETS_GEOMETRY_THRESHOLD_H

#include "runtime/field/field.h"

/* 1 in the voxels whose mean density is above 0.5, and else 0. */
int submit_threshold(struct field *voxels, const struct field *design, int dim, enum design_space space,
                     enum element_type element);

#endif
