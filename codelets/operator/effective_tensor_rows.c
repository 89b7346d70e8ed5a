#include "codelets/operator/states_rows.h"

#include "codelets/operator/effective_tensor_formulas.h"

STARCELL_INLINE void add_voxels(real *sums, const struct march *march, int z, real weight, struct states_kind kind)
{
    const struct states *states = march->arguments->states;
    const double *coupling = states->element[march->arguments->term].coupling;
    real state[MAX_CORNERS][MAX_COMPONENTS], forces[MAX_STRAINS][MAX_CORNERS][MAX_COMPONENTS];
    for (int b = 0; b < kind.load_cases; b++) {
        load_corners(state, march, z, b, kind.dim);
        if (kind.load_cases == 1)
            add_component_tensor(sums, state, states->strain, weight, coupling, kind.dim, kind.sparsity);
        else
            add_tensor_column(sums, forces, state, &states->strain[b], weight, b, 0, kind.load_cases, coupling,
                              kind.dim, kind.sparsity);
    }
}

STARCELL_INLINE void tensor_slab(const struct kernel_call *call, struct states_kind kind)
{
    const int sum_count = triangle_index(0, states_tensor_size(kind.load_cases, kind.dim));
    for (struct march march = start_march(call); next_layer(&march);) {
        real sums[MAX_TENSOR_SUMS];
        for (int k = 0; k < sum_count; k++)
            sums[k] = splat(0);
        while (next_row(&march, kind, (struct staging){0})) {
            const double *weight = voxel_row(&march, TENSOR_WEIGHT) + row_offset(march.shape, march.arguments->term, 0);
            for (int z = 0; z < march.shape.columns; z += LANES)
                add_voxels(sums, &march, z, load_some(weight + z, march.shape.columns - z), kind);
        }
        double *out = plane_at(&call->operands[STATES_OUT], march.x);
        for (int k = 0; k < sum_count; k++)
            out[k] = (march.first_row == 0 ? 0 : out[k]) + sum_lanes(sums[k]);
    }
}

void ISA_NAME(effective_tensor_cpu)(const struct kernel_call *call)
{
    WITH_STATES_KIND(tensor_slab, call);
}
