/* The Hessian product on the GPU. */
#include "codelets/hessian_accumulate/hessian_accumulate_formulas.h"
#include "codelets/operator/states_blocks.h"

enum { THREADS = 128, RESIDENT = 3 };

template <typename kind>
using hessian_march = states_march<kind, THREADS, kind::load_cases == 1 ? 0 : HESSIAN_COMBINATIONS, true>;

template <typename kind>
static __device__ double work_at(const hessian_march<kind> &march, int x)
{
    const march_parameters<kind> &p = march.p;
    const combination *combinations = p.arguments.combinations;
    corner_values left, right;
    if constexpr (kind::load_cases == 1) {
        march.load_corners(left, OWN_STATE, x);
        march.load_corners(right, CONDUCTION_CHANGE, x);
        return conduction_work(left, p.strain, right, combinations, p.coupling, kind::dim);
    } else {
        march.load_corners(right, ADJOINT_CHANGE, x);
        march.load_corners(left, OWN_STATE, x);
        const double of_adjoint = adjoint_change_work(left, right, combinations, p.coupling, kind::dim, kind::sparsity);
        march.load_corners(right, ADJOINT_STATE, x);
        march.load_corners(left, STATE_CHANGE, x);
        return of_adjoint + 2 * state_change_work(left, right, combinations, p.coupling, kind::dim, kind::sparsity);
    }
}

struct hessian_fields {
    double *out;
    const double *sensitivity, *slope, *curvature, *direction;
};

template <typename kind>
static __global__ void LAUNCH_BOUNDS(THREADS, RESIDENT)
    hessian_kernel(GRID_CONSTANT const march_parameters<kind> p, hessian_fields fields)
{
    hessian_march<kind> march(p);
    march.run([&](int x, size_t voxel) {
        const double slope = fields.slope[voxel], curvature = fields.curvature[voxel],
                     direction = fields.direction[voxel];
        const double sensitivity = fields.sensitivity[voxel], earlier = p.arguments.add ? fields.out[voxel] : 0;
        fields.out[voxel] = earlier + hessian_term(slope, curvature, direction, sensitivity, work_at<kind>(march, x));
    });
}

void hessian_accumulate_hip(const kernel_call *call)
{
    const hessian_fields fields = {own<double>(call, STATES_OUT), own<double>(call, HESSIAN_SENSITIVITY),
                                   own<double>(call, HESSIAN_SLOPE), own<double>(call, HESSIAN_CURVATURE),
                                   own<double>(call, HESSIAN_DIRECTION)};
    with_states_kind(call, [&](auto kind) {
        const auto kernel = hessian_kernel<decltype(kind)>;
        static const int resident = resident_blocks(kernel, THREADS);
        const auto p = hessian_march<decltype(kind)>::parameters_of(call, resident);
        launch(call, kernel, p.blocks, THREADS, p, fields);
    });
}
