/* The kernels of conduction.h on the GPU. Each thread follows one voxel along x, and finds its corners in the cache. */
#include "codelets/operator/conduction_formulas.h"
#include "runtime/task/launch.h"

template <typename stored>
struct conduction_parameters {
    plane_runs<const stored> state, state_change;
    double *out, *sums;
    const double *weight, *curvature, *direction;
    conduction_arguments arguments;
    double coupling[COUPLINGS];
};

template <int dim, typename stored>
static __device__ __forceinline__ void load_corners(double corners[][MAX_COMPONENTS],
                                                    const plane_runs<const stored> &nodes, int x,
                                                    const int offsets[MAX_FACE_CORNERS], int stride)
{
    UNROLL
    for (int c = 0; c < 1 << dim; c++) {
        const stored *node = nodes[x + (c & 1)] + offsets[c >> 1];
        UNROLL
        for (int i = 0; i < dim; i++)
            corners[c][i] = __ldg(node + i * stride);
    }
}

template <typename stored, int dim, energy_job job>
static __global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 1)
    conduction_kernel(GRID_CONSTANT const conduction_parameters<stored> p, column_grid grid)
{
    const column at = grid.mine();
    const int stride = grid.rows * grid.columns;
    int offsets[MAX_FACE_CORNERS] = {};
    double sums[CONDUCTION_ENTRIES] = {};
    UNROLL
    for (int f = 0; f < 1 << (dim - 1); f++)
        offsets[f] = at.inside ? grid.offset(at.y + (dim == 3 && f & 1), at.z + (f >> (dim - 2))) : 0;
    for (int x = at.first; at.inside && x < at.end; x++) {
        const size_t voxel = grid.own_plane(x, 1) + at.offset;
        const double weight = p.weight ? p.weight[voxel] : 1;
        double state[MAX_CORNERS][MAX_COMPONENTS], fluxes[MAX_CORNERS][MAX_COMPONENTS];
        load_corners<dim>(state, p.state, x, offsets, stride);
        find_fluxes(fluxes, state, &p.arguments.gradients, p.coupling, dim);
        if constexpr (job == TENSOR) {
            add_to_conductivity(sums, state, fluxes, weight, dim);
        } else if constexpr (job == SENSITIVITY) {
            p.out[voxel] = (p.arguments.add ? p.out[voxel] : 0) +
                           weight * weighted_dissipation(state, fluxes, p.arguments.adjoint, dim);
        } else {
            double change[MAX_CORNERS][MAX_COMPONENTS];
            load_corners<dim>(change, p.state_change, x, offsets, stride);
            p.out[voxel] = (p.arguments.add ? p.out[voxel] : 0) +
                           conduction_hessian_term(state, fluxes, change, weight, p.curvature[voxel],
                                                   p.direction[voxel], &p.arguments, dim);
        }
    }
    if constexpr (job == TENSOR) {
        UNROLL
        for (int k = 0; k < dim * (dim + 1) / 2; k++)
            store_block_sum(p.sums, sums[k], k);
    }
}

template <typename stored, int dim>
static void launch_conduction(const kernel_call *call)
{
    const column_grid grid(call, CONDUCTION_STATE);
    const dim3 blocks = grid.blocks();
    conduction_parameters<stored> p = {};
    p.arguments = *static_cast<const conduction_arguments *>(call->arguments);
    p.state = runs_of<const stored>(call->operands[CONDUCTION_STATE], grid.first, grid.end + 1);
    p.state_change = runs_of<const stored>(call->operands[CONDUCTION_STATE_CHANGE], grid.first, grid.end + 1);
    p.out = own<double>(call, CONDUCTION_OUT);
    p.weight = own<double>(call, CONDUCTION_WEIGHT);
    p.curvature = own<double>(call, CONDUCTION_CURVATURE);
    p.direction = own<double>(call, CONDUCTION_DIRECTION);
    std::copy_n(p.arguments.element->coupling, COUPLINGS, p.coupling);
    const energy_job job = p.arguments.job;
    p.sums = job == TENSOR ? block_sums_for(call, CONDUCTION_OUT, blocks.x * blocks.y) : nullptr;
    const auto kernel = job == TENSOR        ? conduction_kernel<stored, dim, TENSOR>
                        : job == SENSITIVITY ? conduction_kernel<stored, dim, SENSITIVITY>
                                             : conduction_kernel<stored, dim, HESSIAN>;
    kernel<<<blocks, BLOCK_THREADS, 0, stream_of(call)>>>(p, grid);
    finish_block_sums(call, CONDUCTION_OUT, p.sums, blocks.x * blocks.y);
}

void conduction_hip(const kernel_call *call)
{
    with_precision(call, CONDUCTION_STATE, [call](auto zero) {
        if (call->operands[CONDUCTION_STATE].shape.components == 3)
            launch_conduction<decltype(zero), 3>(call);
        else
            launch_conduction<decltype(zero), 2>(call);
    });
}
