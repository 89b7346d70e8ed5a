/* The stress stiffness K_sigma, whose energy is the integral of sigma_jk du_i/dx_j du_i/dx_k. It acts on each component
 * alike, so one stencil per node holds it. These codelets take G = -K_sigma, which is positive under compression. */
#ifndef STARCELL_CODELETS_BLOCH_STRESS_STIFFNESS_H
#define STARCELL_CODELETS_BLOCH_STRESS_STIFFNESS_H

#include "codelets/bloch/stress_stiffness_formulas.h"
#include "codelets/multigrid/level_vector.h"
#include "runtime/field/field.h"

/* `stencil` has neighbour_count components in float32, and `stress` has TENSOR_COMPONENTS. The voxel has the volume 1.
 */
int submit_stencil_assembly(struct field *stencil, const struct field *stress, int dim, const double spacing[3]);

/* out = G x. A vector's `copies` are its imaginary part. */
int submit_stress_stiffness(struct level_vector out, const struct field *stencil, const struct bloch_wave *wave,
                            struct level_vector x);

#endif
