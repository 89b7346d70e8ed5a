/* The stiffness matrix for Bloch waves, as an operator for multigrid. It wraps the periodic one, applies that to the
 * real and the imaginary part, and mends the seam. The periodic inverse stands in for its own on the last level. Every
 * call is collective. */
#ifndef STARCELL_PHYSICS_BLOCH_OPERATOR_H
#define STARCELL_PHYSICS_BLOCH_OPERATOR_H

#include "codelets/bloch/wave.h"
#include "physics/element.h"

/* `phases` are over pi, by the cell's axes. */
struct bloch_wave bloch_wave_of(int dim, const double phases[3]);

/* With a copy of `scale`, on plain levels. Unless it is NULL, the operator must go to operator_destroy even after a
 * failure. It cannot serve CG. */
int bloch_operator_create(struct linear_operator **matrix, const struct element *element, const struct field *scale,
                          const struct bloch_wave *wave);

/* out = K x */
int submit_bloch_product(struct level_vector out, const struct linear_operator *matrix, struct level_vector x);

#endif
