#include "codelets/operator/effective_tensor_formulas.h"
#include "codelets/operator/states_blocks.h"

enum { THREADS = 128, RESIDENT = 2 };

template <typename kind>
using tensor_march = states_march<kind, THREADS, 0, false>;

template <typename kind>
static __device__ void add_voxel(double *sums, const tensor_march<kind> &march, int x, double weight)
{
    /* The forces of two states fit in a thread's registers. */
    constexpr int at_once = 2, cases = kind::load_cases;
    const march_parameters<kind> &p = march.p;
    corner_values state, forces[at_once];
    UNROLL
    for (int first = 0; first < cases; first += at_once) {
        UNROLL
        for (int b = first; b < cases; b++) {
            march.load_corners(state, b, x);
            if (cases == 1)
                add_component_tensor(sums, state, p.strain, weight, p.coupling, kind::dim, kind::sparsity);
            else
                add_tensor_column(sums, forces, state, &p.strain[b], weight, b, first,
                                  first + at_once < cases ? first + at_once : cases, p.coupling, kind::dim,
                                  kind::sparsity);
        }
    }
}

template <typename kind>
static __global__ void LAUNCH_BOUNDS(THREADS, RESIDENT)
    tensor_kernel(GRID_CONSTANT const march_parameters<kind> p, const double *weight, int terms, double *block_sums)
{
    constexpr int sum_count = kind::tensor_size * (kind::tensor_size + 1) / 2;
    double sums[sum_count] = {};
    tensor_march<kind> march(p);
    march.run([&](int x, size_t voxel) {
        const size_t skipped_planes = (x - p.first) * (terms - 1) + p.arguments.term;
        add_voxel<kind>(sums, march, x, weight[voxel + skipped_planes * (p.rows * p.columns)]);
    });
    UNROLL
    for (int k = 0; k < sum_count; k++)
        store_block_sum<THREADS>(block_sums, sums[k], k);
}

void effective_tensor_hip(const kernel_call *call)
{
    with_states_kind(call, [call](auto kind) {
        const auto kernel = tensor_kernel<decltype(kind)>;
        static const int resident = resident_blocks(kernel, THREADS);
        const auto p = tensor_march<decltype(kind)>::parameters_of(call, resident);
        double *sums = block_sums_for(call, STATES_OUT, p.blocks.x * p.blocks.y);
        launch(call, kernel, p.blocks, THREADS, p, own<double>(call, TENSOR_WEIGHT),
               call->operands[TENSOR_WEIGHT].shape.components, sums);
        finish_block_sums(call, STATES_OUT, sums, p.blocks.x * p.blocks.y);
    });
}
