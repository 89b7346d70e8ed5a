/* Pointwise work on densities in float64 host fields. */
#ifndef STARCELL_CODELETS_DESIGN_DENSITY_H
#define STARCELL_CODELETS_DESIGN_DENSITY_H

#include "runtime/task/reduction.h"

#include <stdint.h>

/* Independent values, uniform on [0, 1). Each is a function of the seed and of its position alone. */
int submit_noise(struct field *density, uint64_t seed);

enum { DENSITY_SUM, DENSITY_SQUARES, DENSITY_MOMENTS };
/* Reduces the sums of x - centre and of its square. */
int submit_moments(const struct reduction *sums, const struct field *density, double centre);

/* x = clip(to + gain (x - from), 0, 1). */
int submit_stretch(struct field *density, double from, double to, double gain);

/* Multiplies the logit of x by `gain`, which makes a phase-field interface that many times narrower. */
int submit_sharpen(struct field *density, double gain);

#endif
