/* The Hessian product on the CPU. */
#include "codelets/operator/states_rows.h"

#include "codelets/hessian_accumulate/hessian_accumulate_formulas.h"

STARCELL_INLINE void hessian_row(const struct march *march, struct states_kind kind)
{
    const struct combination *combinations = march->arguments->combinations;
    const double *coupling = march->arguments->states->element->coupling;
    const double *slope = voxel_row(march, HESSIAN_SLOPE), *curvature = voxel_row(march, HESSIAN_CURVATURE);
    const double *direction = voxel_row(march, HESSIAN_DIRECTION), *sensitivity = voxel_row(march, HESSIAN_SENSITIVITY);
    double *out = voxel_row(march, STATES_OUT);
    for (int z = 0; z < march->shape.columns; z += LANES) {
        const int count = march->shape.columns - z;
        real left[MAX_CORNERS][MAX_COMPONENTS], right[MAX_CORNERS][MAX_COMPONENTS];
        load_corners(left, march, z, STATE_CHANGE, kind.dim);
        load_corners(right, march, z, ADJOINT_STATE, kind.dim);
        const real of_state = state_change_work(left, right, combinations, coupling, kind.dim, kind.p1);
        load_corners(left, march, z, OWN_STATE, kind.dim);
        load_corners(right, march, z, ADJOINT_CHANGE, kind.dim);
        const real of_adjoint = adjoint_change_work(left, right, combinations, coupling, kind.dim, kind.p1);
        const real term =
            hessian_term(load_some(slope + z, count), load_some(curvature + z, count), load_some(direction + z, count),
                         load_some(sensitivity + z, count), of_adjoint, of_state);
        store_some(out + z, march->arguments->add ? load_some(out + z, count) + term : term, count);
    }
}

STARCELL_INLINE void hessian_slab(const struct kernel_call *call, struct states_kind kind)
{
    for (struct march march = start_march(call); next_layer(&march);)
        while (next_row(&march, kind, (struct staging){.combinations = HESSIAN_COMBINATIONS, .change = true}))
            hessian_row(&march, kind);
}

void ISA_NAME(hessian_accumulate_cpu)(const struct kernel_call *call)
{
    WITH_STATES_KIND(hessian_slab, call);
}
