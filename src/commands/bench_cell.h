/* The benchmark's design and direction. With x, y and z at the voxel centres, from 0 to 1, and n points along x:
 *
 *     g         = sin 2πx cos 2πy + sin 2πy cos 2πz + sin 2πz cos 2πx       the gyroid
 *               = cos 2πx + cos 2πy + 0.6 sin 2π(x + 2y)                    in 2D
 *     density   = (1 + tanh((0.6 - |g|) n / 16)) / 2
 *     direction = cos 2π(x + 2y + 3z)                                       with z = 0 in 2D
 */
#ifndef STARCELL_COMMANDS_BENCH_CELL_H
#define STARCELL_COMMANDS_BENCH_CELL_H

#include "physics/phases.h"
#include "runtime/field/field.h"

#include <stdint.h>

/* All are collective. */
int bench_write_design(struct field *design, const struct grid *grid);
/* A porous scan: noise, smoothed by a Gaussian without wrapping, and cut so that about this share of it is 1 and the
 * rest 0. The deviation is 2 voxels up to 64 points along x, 5 from 512 on, and 3 between. */
int bench_write_porous(struct field *design, const struct grid *grid, double share, uint64_t seed);
/* Gives the voxels up to 0.5 the code of the first phase, and the others that of the second. */
int bench_cut_into_phases(struct field *design, const struct phases *phases);
int bench_write_direction(struct field *direction, const struct grid *grid);

#endif
