/* The projection and the chain rule through it. All fields hold one float64 per voxel, on the host or on the device.
 * Both operations reduce PROJECTION_SUM_COUNT values, of which the second is the sum of rho (1 - rho). */
#ifndef STARCELL_CODELETS_DESIGN_PROJECTION_H
#define STARCELL_CODELETS_DESIGN_PROJECTION_H

#include "codelets/design/projection_formulas.h"
#include "runtime/task/reduction.h"

/* Writes rho, and reduces its sum. `sums` may be NULL. */
int submit_projection(struct field *density, const struct field *filtered, struct projection projection,
                      const struct reduction *sums);

/* out = (gradient - offset) d rho / d phi. Reduces the sum of gradient rho (1 - rho); `sums` may be NULL. */
int submit_projection_chain(struct field *out, const struct field *filtered, const struct field *gradient,
                            struct projection_arguments arguments, const struct reduction *sums);

#endif
