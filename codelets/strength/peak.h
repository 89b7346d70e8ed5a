/* From the stress of the solid in each voxel to its peak and its percentiles. The fields are tiled alike. */
#ifndef STARCELL_CODELETS_STRENGTH_PEAK_H
#define STARCELL_CODELETS_STRENGTH_PEAK_H

#include "codelets/strength/peak_formulas.h"
#include "runtime/task/reduction.h"

/* out = the stress in the voxels that are at least half solid, and 0 in the others. On a `smooth` surface, a voxel
 * beside one of the others gets the value that a local fit gives where the share falls through a half: the stress at a
 * cut voxel's centre may be off by any factor. `input` holds densities or codes, and shares if the surface is smooth.
 */
int submit_surface_stress(struct field *out, const struct field *stress, const struct field *input,
                          struct surface_arguments arguments);

/* Writes the planes of a reduction of CENSUS_SUMS values, of which CENSUS_MAXIMA are maxima. Those take the voxels that
 * are at least half solid and reach the lowest level: their largest value, and the number of the last, counted from 1.
 */
int submit_stress_census(const struct reduction *sums, const struct field *values, const struct field *input,
                         struct census_arguments census);

#endif
