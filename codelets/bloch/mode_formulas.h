/* The formulas of mode.h at one point, for both back ends. */
#ifndef STARCELL_CODELETS_BLOCH_MODE_FORMULAS_H
#define STARCELL_CODELETS_BLOCH_MODE_FORMULAS_H

#include "base/random.h"
#include "codelets/bloch/wave.h"

enum { NOISE_OUT, NOISE_SCALE, NOISE_OPERANDS };
enum { MODE_OUT, MODE_IN, MODE_INPUT = MODE_IN + WAVE_PARTS, MODE_OPERANDS };

STARCELL_INLINE void draw_forces(const struct plane_table *fields, const int *seed, struct grid_point at)
{
    const double scale = value_in(&fields[NOISE_SCALE], at.plane, 0, at.offset);
    const uint64_t point = (uint64_t)at.plane * (uint64_t)plane_points(fields->shape) + (uint64_t)at.offset;
    for (int i = 0; i < fields->shape.components; i++)
        set_value_in(&fields[NOISE_OUT], at, i, scale * (uniform_at((uint64_t)*seed, 3 * point + (uint64_t)i) - 0.5));
}

struct mode_arguments {
    struct bloch_wave wave;
    double affine[3][3]; /* [component][storage axis], per voxel */
};

STARCELL_INLINE void find_mode_values(const struct plane_table *fields, const struct mode_arguments *mode,
                                      struct grid_point at)
{
    const int dim = mode->wave.dim;
    const struct shape shape = fields->shape;
    const struct node voxel = node_of(shape, at);
    const double from_centre[3] = {voxel.at[0] - (shape.planes - 1) / 2.0, voxel.at[1] - (shape.rows - 1) / 2.0,
                                   voxel.at[2] - (shape.columns - 1) / 2.0};
    struct node_values mean = {{{0}}};
    for (int k = 0; k < 9; k++)
        mean.at[0][k / 3] += mode->affine[k / 3][k % 3] * from_centre[k % 3];
    for (int c = 0; c < 1 << dim; c++) {
        const struct node_values corner =
            wave_at(&mode->wave, place_of(&fields[MODE_IN], &mode->wave, corner_of(voxel, c, 1, dim)), 0, dim);
        add_values(&mean, 1.0 / (1 << dim), &corner);
    }
    const bool is_solid = value_in(&fields[MODE_INPUT], at.plane, 0, at.offset) > 0;
    for (int i = 0; i < shape.components; i++)
        set_value_in(&fields[MODE_OUT], at, i, is_solid && i < 3 ? mean.at[0][i] : 0);
}

C_LINKAGE kernel_function random_forces_hip;
C_LINKAGE kernel_function mode_values_hip;

#endif
