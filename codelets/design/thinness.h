/* A penalty on thin walls, necks, gaps and grey areas, on float64 fields.
 *
 * A tent filter of half base R turns a wall of thickness b <= R into a parabola of curvature 2 / R^2, whose top lies
 * (b / 2R)^2 above the level at which the wall is b thick. So a voxel of a filtered density phi belongs to a feature
 * that is thick enough if the parabola through it rises, or falls, that far from 1/2:
 *     deficit = max(0, 1 - (|phi - 1/2| + |R grad phi|^2 / 4) / depth),        depth = (b / 2R)^2
 * If walls and gaps differ, b is the thinner, and |phi - 1/2| counts for less on the side of the other, which must then
 * reach further from 1/2. The penalty is the sum of deficit^2 + barrier deficit^4. It is zero on any design with thick
 * features, so it does not bend the optimum. */
#ifndef STARCELL_CODELETS_DESIGN_THINNESS_H
#define STARCELL_CODELETS_DESIGN_THINNESS_H

#include "codelets/design/thinness_formulas.h"
#include "runtime/task/reduction.h"

/* Writes the tension, which is half the penalty's derivative by the deficit, and without a barrier the deficit itself.
 * Reduces the penalty into a reduction of width 1, unless that is NULL. */
int submit_thinness(struct field *tension, const struct field *filtered, struct thinness thinness,
                    const struct reduction *sum);
/* gradient += weight times the derivative of the penalty by phi. */
int submit_thinness_gradient(struct field *gradient, const struct field *filtered, const struct field *tension,
                             struct thinness thinness, double weight);

#endif
