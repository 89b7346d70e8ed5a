/* The formulas of stress_stiffness.h at one node, for both back ends. */
#ifndef STARCELL_CODELETS_BLOCH_STRESS_STIFFNESS_FORMULAS_H
#define STARCELL_CODELETS_BLOCH_STRESS_STIFFNESS_FORMULAS_H

#include "codelets/bloch/wave.h"
#include "codelets/operator/local_values_formulas.h"

enum { ASSEMBLY_STENCIL, ASSEMBLY_STRESS, ASSEMBLY_OPERANDS };
enum { SOFTENING_OUT, SOFTENING_IN = WAVE_PARTS, SOFTENING_STENCIL = 2 * WAVE_PARTS, SOFTENING_OPERANDS };

struct assembly_arguments {
    int dim;
    float integrals[MAX_CORNERS][TENSOR_COMPONENTS][MAX_CORNERS]; /* G between two corners, under each unit stress */
};

STARCELL_INLINE void assemble_stencil(const struct plane_table *fields, const struct assembly_arguments *arguments,
                                      struct grid_point at)
{
    const struct plane_table *stress = &fields[ASSEMBLY_STRESS];
    const int dim = arguments->dim;
    double stencil[NEIGHBOURS] = {0};
    for (int a = 0; a < 1 << dim; a++) {
        const struct node voxel = corner_of(node_of(stress->shape, at), a, -1, dim);
        const int offset = node_offset(stress->shape, voxel);
        float row[MAX_CORNERS] = {0};
        for (int k = 0; k < TENSOR_COMPONENTS; k++) {
            const float entry = (float)value_in(stress, voxel.at[0], k, offset);
            for (int b = 0; b < MAX_CORNERS; b++)
                row[b] += entry * arguments->integrals[a][k][b];
        }
        for (int b = 0; b < 1 << dim; b++)
            stencil[neighbour_number(a, b, dim)] += row[b];
    }
    for (int n = 0; n < neighbour_count(dim); n++)
        set_value_in(&fields[ASSEMBLY_STENCIL], at, n, stencil[n]);
}

/* A stencil sums to zero, so it is applied to differences, which keeps a smooth mode's small forces. */
STARCELL_INLINE void apply_stencil(const struct plane_table *fields, const struct bloch_wave *wave,
                                   struct grid_point at, int dim)
{
    const struct surroundings near = surroundings_of(&fields[SOFTENING_IN], wave, node_of(fields->shape, at));
    const struct node_values own = wave_at(wave, near.along[1], 0, dim);
    const float *stencil = (const float *)table_plane(&fields[SOFTENING_STENCIL], at.plane) + at.offset;
    struct node_values force = {{{0}}};
    UNROLL
    for (int n = 0; n < NEIGHBOURS; n++) {
        const double weight = n < neighbour_count(dim) ? stencil[n * near.along[1].stride] : 0;
        if (weight == 0)
            continue;
        struct node_values difference = wave_at(wave, neighbour_place(&near, n, dim), 0, dim);
        add_values(&difference, -1, &own);
        add_values(&force, weight, &difference);
    }
    store_values(&fields[SOFTENING_OUT], at, &force, false, dim);
}

STARCELL_INLINE void soften_node(const struct plane_table *fields, const struct bloch_wave *wave, struct grid_point at)
{
    if (wave->dim == 3)
        apply_stencil(fields, wave, at, 3);
    else
        apply_stencil(fields, wave, at, 2);
}

C_LINKAGE kernel_function stencil_assembly_hip;
C_LINKAGE kernel_function stress_stiffness_hip;

#endif
