/* The Hessian product on the CPU. */
#include "codelets/operator/states_rows.h"

#include "codelets/hessian_accumulate/hessian_accumulate_formulas.h"

STARCELL_INLINE real work_at(const struct march *march, int z, struct states_kind kind)
{
    const struct states *states = march->arguments->states;
    const struct combination *combinations = march->arguments->combinations;
    const double *coupling = states->element->coupling;
    real left[MAX_CORNERS][MAX_COMPONENTS], right[MAX_CORNERS][MAX_COMPONENTS];
    load_corners(left, march, z, OWN_STATE, kind.dim);
    if (kind.load_cases == 1) {
        load_corners(right, march, z, CONDUCTION_CHANGE, kind.dim);
        return conduction_work(left, states->strain, right, combinations, coupling, kind.dim);
    }
    load_corners(right, march, z, ADJOINT_CHANGE, kind.dim);
    const real of_adjoint = adjoint_change_work(left, right, combinations, coupling, kind.dim, kind.sparsity);
    load_corners(left, march, z, STATE_CHANGE, kind.dim);
    load_corners(right, march, z, ADJOINT_STATE, kind.dim);
    return of_adjoint + 2 * state_change_work(left, right, combinations, coupling, kind.dim, kind.sparsity);
}

STARCELL_INLINE void hessian_row(const struct march *march, struct states_kind kind)
{
    const double *slope = voxel_row(march, HESSIAN_SLOPE), *curvature = voxel_row(march, HESSIAN_CURVATURE);
    const double *direction = voxel_row(march, HESSIAN_DIRECTION), *sensitivity = voxel_row(march, HESSIAN_SENSITIVITY);
    double *out = voxel_row(march, STATES_OUT);
    for (int z = 0; z < march->shape.columns; z += LANES) {
        const int count = march->shape.columns - z;
        const real work = work_at(march, z, kind);
        const real term = hessian_term(load_some(slope + z, count), load_some(curvature + z, count),
                                       load_some(direction + z, count), load_some(sensitivity + z, count), work);
        store_some(out + z, march->arguments->add ? load_some(out + z, count) + term : term, count);
    }
}

STARCELL_INLINE void hessian_slab(const struct kernel_call *call, struct states_kind kind)
{
    const struct staging staging = {.combinations = kind.load_cases == 1 ? 0 : HESSIAN_COMBINATIONS, .change = true};
    for (struct march march = start_march(call); next_layer(&march);)
        while (next_row(&march, kind, staging))
            hessian_row(&march, kind);
}

void ISA_NAME(hessian_accumulate_cpu)(const struct kernel_call *call)
{
    WITH_STATES_KIND(hessian_slab, call);
}
