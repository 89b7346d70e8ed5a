/* The kernels of energy.h on the GPU. A thread follows one voxel through a few planes and reads all its corners; its
 * neighbours and its last step have brought seven of the eight into the cache. */
#include "codelets/element_dispatch.h"
#include "codelets/energy_formulas.h"
#include "runtime/launch.h"

template <typename stored>
struct energy_parameters {
    plane_runs<const stored> state[MAX_STRAINS], own_state, state_change;
    double *out, *sums;
    const double *weight, *curvature, *direction, *sensitivity;
    column_grid grid;
    affine_modes strain[MAX_STRAINS], own_strain;
    blend adjoint, adjoint_change;
    double coupling[COUPLINGS];
    bool accumulate;
};

using corner_values = double[MAX_CORNERS][MAX_COMPONENTS];

template <typename stored, int dim>
struct voxel_reader {
    static constexpr int states = dim * (dim + 1) / 2;
    const energy_parameters<stored> &p;
    const column at;
    const int component_stride;
    int offset[MAX_FACE_CORNERS];

    __device__ explicit voxel_reader(const energy_parameters<stored> &parameters)
        : p(parameters), at(p.grid.mine()), component_stride(p.grid.rows * p.grid.columns)
    {
        UNROLL
        for (int f = 0; f < 1 << (dim - 1); f++)
            offset[f] = at.inside ? p.grid.offset(at.y + (dim == 3 && f & 1), at.z + (f >> (dim - 2))) : 0;
    }

    __device__ double read(const plane_runs<const stored> &field, int x, int corner, int i) const
    {
        return __ldg(field[x + (corner & 1)] + (offset[corner >> 1] + i * component_stride));
    }

    __device__ void read(corner_values values, const plane_runs<const stored> &field, int x) const
    {
        UNROLL
        for (int k = 0; k < dim << dim; k++)
            values[k / dim][k % dim] = read(field, x, k / dim, k % dim);
    }

    __device__ void read(corner_values values, const blend &sum, int x) const
    {
        UNROLL
        for (int k = 0; k < dim << dim; k++)
            values[k / dim][k % dim] = 0;
        UNROLL
        for (int b = 0; b < states; b++) {
            UNROLL
            for (int k = 0; k < dim << dim; k++)
                values[k / dim][k % dim] += sum.share[b] * read(p.state[b], x, k / dim, k % dim);
        }
    }

    __device__ void ask_early(const plane_runs<const stored> &field, int x) const
    {
        UNROLL
        for (int i = 0; i < dim; i++)
            prefetch(field[min(x + 2, at.end)] + (offset[0] + i * component_stride));
    }

    __device__ void ask_early(int x) const
    {
        UNROLL
        for (int b = 0; b < states; b++)
            ask_early(p.state[b], x);
    }

    __device__ size_t voxel(int x) const
    {
        return p.grid.own_plane(x, 1) + at.offset;
    }
};

template <typename stored, int dim, bool p1>
static __global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 1) tensor_kernel(GRID_CONSTANT const energy_parameters<stored> p)
{
    const voxel_reader<stored, dim> reader(p);
    /* The forces of three states fit in a thread's registers. */
    constexpr int states = reader.states, rows = 3, entries = states * (states + 1) / 2;
    double sums[entries] = {};
    for (int x = reader.at.first; reader.at.inside && x < reader.at.end; x++) {
        reader.ask_early(x);
        const double weight = p.weight[reader.voxel(x)];
        corner_values state, forces[rows];
        UNROLL
        for (int first = 0; first < states; first += rows) {
            UNROLL
            for (int b = first; b < states; b++) {
                reader.read(state, p.state[b], x);
                add_tensor_column(sums, forces, state, &p.strain[b], weight, b, first, first + rows, p.coupling, dim,
                                  p1);
            }
        }
    }
    UNROLL
    for (int k = 0; k < entries; k++)
        store_block_sum(p.sums, sums[k], k);
}

template <typename stored, int dim, bool p1>
static __global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 2)
    sensitivity_kernel(GRID_CONSTANT const energy_parameters<stored> p)
{
    const voxel_reader<stored, dim> reader(p);
    for (int x = reader.at.first; reader.at.inside && x < reader.at.end; x++) {
        reader.ask_early(x);
        corner_values state, adjoint;
        reader.read(adjoint, p.adjoint, x);
        reader.read(state, p.own_state, x);
        p.out[reader.voxel(x)] = mutual_work(state, &p.own_strain, adjoint, &p.adjoint.strain, p.coupling, dim, p1);
    }
}

template <typename stored, int dim, bool p1>
static __global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 1) hessian_kernel(GRID_CONSTANT const energy_parameters<stored> p)
{
    const voxel_reader<stored, dim> reader(p);
    for (int x = reader.at.first; reader.at.inside && x < reader.at.end; x++) {
        reader.ask_early(x);
        reader.ask_early(p.state_change, x);
        const size_t voxel = reader.voxel(x);
        const double slope = p.weight[voxel], curvature = p.curvature[voxel], direction = p.direction[voxel];
        const double sensitivity = p.sensitivity[voxel], earlier = p.accumulate ? p.out[voxel] : 0;
        corner_values left, adjoint, adjoint_change;
        reader.read(adjoint, p.adjoint, x);
        reader.read(adjoint_change, p.adjoint_change, x);
        reader.read(left, p.own_state, x);
        const double of_state =
            mutual_work(left, &p.own_strain, adjoint_change, &p.adjoint_change.strain, p.coupling, dim, p1);
        reader.read(left, p.state_change, x);
        const double of_change = mutual_work(left, nullptr, adjoint, &p.adjoint.strain, p.coupling, dim, p1);
        p.out[voxel] = earlier + hessian_term(slope, curvature, direction, sensitivity, of_state, of_change);
    }
}

template <typename stored>
static void launch(const kernel_call *call, void (*kernel)(energy_parameters<stored>), bool with_sums)
{
    const auto &arguments = *static_cast<const energy_arguments *>(call->arguments);
    energy_parameters<stored> p = {{},
                                   {},
                                   {},
                                   own<double>(call, ENERGY_OUT),
                                   nullptr,
                                   own<double>(call, ENERGY_WEIGHT),
                                   own<double>(call, ENERGY_CURVATURE),
                                   own<double>(call, ENERGY_DIRECTION),
                                   own<double>(call, ENERGY_SENSITIVITY),
                                   column_grid(call, ENERGY_STATES),
                                   {},
                                   arguments.states->strain[arguments.load_case],
                                   arguments.adjoint,
                                   arguments.adjoint_change,
                                   {},
                                   arguments.load_case > 0};
    for (int b = 0; b < MAX_STRAINS; b++) {
        p.state[b] = runs_of<const stored>(call->operands[ENERGY_STATES + b], p.grid.first, p.grid.end + 1);
        p.strain[b] = arguments.states->strain[b];
    }
    p.own_state = p.state[arguments.load_case];
    p.state_change = runs_of<const stored>(call->operands[ENERGY_STATE_CHANGE], p.grid.first, p.grid.end + 1);
    std::copy_n(arguments.states->element->coupling, COUPLINGS, p.coupling);
    const dim3 blocks = p.grid.blocks();
    p.sums = with_sums ? block_sums_for(call, ENERGY_OUT, blocks.x * blocks.y) : nullptr;
    kernel<<<blocks, BLOCK_THREADS, 0, stream_of(call)>>>(p);
    finish_block_sums(call, ENERGY_OUT, p.sums, blocks.x * blocks.y);
}

template <typename Launch>
static void with_states(const kernel_call *call, Launch launcher)
{
    with_element(static_cast<const energy_arguments *>(call->arguments)->states->element,
                 call->operands[ENERGY_STATES].shape.precision, launcher);
}

void effective_tensor_hip(const kernel_call *call)
{
    with_states(call, [call](auto zero, auto dim, auto p1) {
        launch(call, tensor_kernel<decltype(zero), decltype(dim)::value, decltype(p1)::value>, true);
    });
}

void sensitivity_hip(const kernel_call *call)
{
    with_states(call, [call](auto zero, auto dim, auto p1) {
        launch(call, sensitivity_kernel<decltype(zero), decltype(dim)::value, decltype(p1)::value>, false);
    });
}

void hessian_accumulate_hip(const kernel_call *call)
{
    with_states(call, [call](auto zero, auto dim, auto p1) {
        launch(call, hessian_kernel<decltype(zero), decltype(dim)::value, decltype(p1)::value>, false);
    });
}
