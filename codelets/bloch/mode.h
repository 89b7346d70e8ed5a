/* Where the search for a buckling mode starts, and what it shows at its end. */
#ifndef STARCELL_CODELETS_BLOCH_MODE_H
#define STARCELL_CODELETS_BLOCH_MODE_H

#include "codelets/bloch/mode_formulas.h"
#include "codelets/multigrid/level_vector.h"
#include "runtime/field/field.h"

/* Random forces on the nodes, in proportion to the scale of their voxels. They do not depend on the tiling. */
int submit_random_forces(struct field *forces, const struct field *scale, int seed);

/* The first three components of `out` become the mean of the wave's real part over each voxel, plus the affine part. It
 * is 0 where `input`, which holds densities or codes, has no solid. */
int submit_mode_values(struct field *out, struct level_vector mode, const struct field *input,
                       const struct mode_arguments *arguments);

#endif
