/* From the phase of each voxel to its material. `codes` holds one float64 per voxel; see phase_code. */
#ifndef STARCELL_CODELETS_DESIGN_PHASE_MAP_H
#define STARCELL_CODELETS_DESIGN_PHASE_MAP_H

#include "codelets/design/phase_map_formulas.h"
#include "runtime/task/reduction.h"

/* The planes of a reduction with one value for each phase: the number of its voxels. */
int submit_phase_count(const struct reduction *counts, const struct field *codes);
/* `values` has one table for each component of `out`, which may have either precision. */
int submit_phase_lookup(struct field *out, const struct field *codes, const struct phase_values *values);

#endif
