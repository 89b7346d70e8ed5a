/* The sensitivity on the CPU. */
#include "codelets/operator/states_rows.h"

#include "codelets/sensitivity/sensitivity_formulas.h"

STARCELL_INLINE void sensitivity_row(const struct march *march, struct states_kind kind)
{
    const struct combination *combinations = march->arguments->combinations;
    const double *coupling = march->arguments->states->element->coupling;
    double *out = voxel_row(march, STATES_OUT);
    for (int z = 0; z < march->shape.columns; z += LANES) {
        real state[MAX_CORNERS][MAX_COMPONENTS], adjoint[MAX_CORNERS][MAX_COMPONENTS];
        load_corners(state, march, z, OWN_STATE, kind.dim);
        load_corners(adjoint, march, z, ADJOINT_STATE, kind.dim);
        store_some(out + z, voxel_sensitivity(state, adjoint, combinations, coupling, kind.dim, kind.sparsity),
                   march->shape.columns - z);
    }
}

STARCELL_INLINE void sensitivity_slab(const struct kernel_call *call, struct states_kind kind)
{
    for (struct march march = start_march(call); next_layer(&march);)
        while (next_row(&march, kind, (struct staging){.combinations = SENSITIVITY_COMBINATIONS}))
            sensitivity_row(&march, kind);
}

void ISA_NAME(sensitivity_cpu)(const struct kernel_call *call)
{
    WITH_STATES_KIND(sensitivity_slab, call);
}
