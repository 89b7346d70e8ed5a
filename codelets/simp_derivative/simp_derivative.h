/* The chain rule through the SIMP law s(rho), one load case at a time: dF/drho = sum_a s' g_a, with the g_a of
 * sensitivity.h. All fields hold one float64 per voxel. */
#ifndef STARCELL_CODELETS_SIMP_DERIVATIVE_SIMP_DERIVATIVE_H
#define STARCELL_CODELETS_SIMP_DERIVATIVE_SIMP_DERIVATIVE_H

#include "runtime/field/field.h"

/* accumulator += slope sensitivity. With `first` it is overwritten. */
int submit_simp_derivative(struct field *accumulator, const struct field *slope, const struct field *sensitivity,
                           bool first);

#endif
