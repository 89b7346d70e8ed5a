/* The sensitivity on the GPU. */
#include "codelets/operator/states_blocks.h"
#include "codelets/sensitivity/sensitivity_formulas.h"

enum { THREADS = 256, RESIDENT = 2 };

template <typename kind>
using sensitivity_march = states_march<kind, THREADS, SENSITIVITY_COMBINATIONS, false>;

template <typename kind>
static __global__ void LAUNCH_BOUNDS(THREADS, RESIDENT)
    sensitivity_kernel(GRID_CONSTANT const march_parameters<kind> p, double *out)
{
    sensitivity_march<kind> march(p);
    march.run([&](int x, size_t voxel) {
        corner_values state, adjoint;
        march.load_corners(adjoint, ADJOINT_STATE, x);
        march.load_corners(state, OWN_STATE, x);
        out[voxel] = voxel_sensitivity(state, adjoint, p.arguments.combinations, p.coupling, kind::dim, kind::sparsity);
    });
}

void sensitivity_hip(const kernel_call *call)
{
    with_states_kind(call, [call](auto kind) {
        const auto kernel = sensitivity_kernel<decltype(kind)>;
        static const int resident = resident_blocks(kernel, THREADS);
        const auto p = sensitivity_march<decltype(kind)>::parameters_of(call, resident);
        launch(call, kernel, p.blocks, THREADS, p, own<double>(call, STATES_OUT));
    });
}
