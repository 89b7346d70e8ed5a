/* The kernels of energy.h on the GPU. A block marches along x with a patch of nodes, one per thread. Each thread forms
 * its node's displacements in shared memory, where those with a voxel inside the patch then find its corners. */
#include "codelets/operator/element_dispatch.h"
#include "codelets/operator/energy_formulas.h"

template <typename stored>
struct energy_parameters {
    plane_runs<const stored> state[MAX_STRAINS], state_change;
    double *out, *sums;
    const double *weight, *curvature, *direction, *sensitivity;
    int first, end, chunk, rows, columns;
    energy_arguments arguments;
    affine_modes strain[MAX_STRAINS], own_strain;
    double coupling[COUPLINGS];
};

/* Two planes of a patch must fit in 48 KiB. */
template <energy_job job, int dim>
struct patch {
    static constexpr int threads = job == SENSITIVITY ? 256 : 128,
                         resident = job == TENSOR || job == SENSITIVITY ? 2 : 3;
    static constexpr int rows = dim == 3 ? 8 : 1, columns = threads / rows;
    static constexpr int voxel_rows = dim == 3 ? rows - 1 : 1, voxel_columns = columns - 1;
};

using corner_values = double[MAX_CORNERS][MAX_COMPONENTS];

template <typename stored, int dim, bool p1, energy_job job>
struct energy_thread {
    using shape = patch<job, dim>;
    static constexpr int states = dim * (dim + 1) / 2, entries = states * (states + 1) / 2;
    static constexpr int displacements = job == TENSOR ? states : job == HESSIAN ? STATE_CHANGE + 1 : ADJOINT + 1;
    using plane_of_nodes = double[displacements][dim][shape::threads];

    const energy_parameters<stored> &p;
    plane_of_nodes *nodes; /* by the parity of x */
    int offset;
    bool has_voxel;
    stored read[dim][states + 1] = {};
    double sums[entries] = {};

    __device__ energy_thread(const energy_parameters<stored> &parameters, plane_of_nodes *shared)
        : p(parameters), nodes(shared)
    {
        const int across = (p.columns - 1) / shape::voxel_columns + 1;
        const int row = threadIdx.x / shape::columns, column = threadIdx.x % shape::columns;
        const int y = blockIdx.x / across * shape::voxel_rows + row,
                  z = blockIdx.x % across * shape::voxel_columns + column;
        offset = (y < p.rows ? y : 0) * p.columns + (z < p.columns ? z : 0);
        has_voxel = row < shape::voxel_rows && column < shape::voxel_columns && y < p.rows && z < p.columns;
    }

    __device__ void read_node(int x)
    {
        UNROLL
        for (int b = 0; b < states + (job == HESSIAN); b++) {
            const stored *value = step((b < states ? p.state[b] : p.state_change)[x], offset);
            UNROLL
            for (int i = 0; i < dim; i++, value = step(value, p.rows * p.columns))
                read[i][b] = __ldg(value);
        }
    }

    __device__ void share_node(int x)
    {
        UNROLL
        for (int i = 0; i < dim; i++) {
            double values[states], formed[displacements];
            UNROLL
            for (int b = 0; b < states; b++)
                values[b] = read[i][b];
            form_displacements<double>(formed, values, read[i][states], &p.arguments, job, dim);
            UNROLL
            for (int k = 0; k < displacements; k++)
                nodes[x & 1][k][i][threadIdx.x] = formed[k];
        }
    }

    __device__ void corners(corner_values values, int displacement, int x) const
    {
        /* Or the compiler reads all displacements first, and runs out of registers. */
        asm volatile("" ::: "memory");
        UNROLL
        for (int c = 0; c < 1 << dim; c++) {
            const int node = threadIdx.x + (dim == 3 && c >> 1 & 1) * shape::columns + (c >> (dim - 1));
            UNROLL
            for (int i = 0; i < dim; i++)
                values[c][i] = nodes[(x + c) & 1][displacement][i][node];
        }
    }

    __device__ double work_between(int left, int right, int x) const
    {
        corner_values left_corners, right_corners;
        corners(right_corners, right, x);
        corners(left_corners, left, x);
        const blend &sum = right == ADJOINT ? p.arguments.adjoint : p.arguments.adjoint_change;
        return mutual_work(left_corners, left == OWN_STATE ? &p.own_strain : nullptr, right_corners, &sum.strain,
                           p.coupling, dim, p1);
    }

    /* The forces of two states fit in a thread's registers. */
    __device__ void add_to_tensor(double weight, int x)
    {
        constexpr int at_once = 2;
        corner_values state, forces[at_once];
        UNROLL
        for (int first = 0; first < states; first += at_once) {
            UNROLL
            for (int b = first; b < states; b++) {
                corners(state, b, x);
                add_tensor_column(sums, forces, state, &p.strain[b], weight, b, first,
                                  first + at_once < states ? first + at_once : states, p.coupling, dim, p1);
            }
        }
    }

    __device__ void do_voxel(int x)
    {
        const size_t voxel = static_cast<size_t>(x - p.first) * (p.rows * p.columns) + offset;
        if constexpr (job == TENSOR) {
            add_to_tensor(p.weight[voxel], x);
        } else if constexpr (job == SENSITIVITY) {
            const double earlier = p.arguments.add ? p.out[voxel] : 0;
            p.out[voxel] = earlier + work_between(OWN_STATE, ADJOINT, x);
        } else {
            const double slope = p.weight[voxel], curvature = p.curvature[voxel], direction = p.direction[voxel];
            const double sensitivity = p.sensitivity[voxel], earlier = p.arguments.add ? p.out[voxel] : 0;
            const double of_state = work_between(OWN_STATE, ADJOINT_CHANGE, x);
            const double of_change = work_between(STATE_CHANGE, ADJOINT, x);
            p.out[voxel] = earlier + hessian_term(slope, curvature, direction, sensitivity, of_state, of_change);
        }
    }

    __device__ void run(int first, int end)
    {
        read_node(first);
        share_node(first);
        read_node(first + 1);
        for (int x = first; x < end; x++) {
            share_node(x + 1);
            if (x + 1 < end)
                read_node(x + 2);
            __syncthreads();
            if (has_voxel)
                do_voxel(x);
            __syncthreads();
        }
    }
};

template <typename stored, int dim, bool p1, energy_job job>
static __global__ void LAUNCH_BOUNDS((patch<job, dim>::threads), (patch<job, dim>::resident))
    energy_kernel(GRID_CONSTANT const energy_parameters<stored> p)
{
    using thread_type = energy_thread<stored, dim, p1, job>;
    __shared__ typename thread_type::plane_of_nodes nodes[2];
    thread_type thread(p, nodes);
    const int first = p.first + blockIdx.y * p.chunk;
    thread.run(first, min(first + p.chunk, p.end));
    if constexpr (job == TENSOR) {
        UNROLL
        for (int k = 0; k < thread_type::entries; k++)
            store_block_sum<patch<job, dim>::threads>(p.sums, thread.sums[k], k);
    }
}

template <typename stored>
static energy_parameters<stored> energy_parameters_of(const kernel_call *call)
{
    energy_parameters<stored> p = {};
    p.arguments = *static_cast<const energy_arguments *>(call->arguments);
    p.first = call->first;
    p.end = call->first + call->count;
    p.rows = call->operands[ENERGY_STATES].shape.rows;
    p.columns = call->operands[ENERGY_STATES].shape.columns;
    for (int b = 0; b < MAX_STRAINS; b++) {
        p.state[b] = runs_of<const stored>(call->operands[ENERGY_STATES + b], p.first, p.end + 1);
        p.strain[b] = p.arguments.states->strain[b];
    }
    p.own_strain = p.strain[p.arguments.load_case];
    p.state_change = runs_of<const stored>(call->operands[ENERGY_STATE_CHANGE], p.first, p.end + 1);
    p.out = own<double>(call, ENERGY_OUT);
    p.weight = own<double>(call, ENERGY_WEIGHT);
    p.curvature = own<double>(call, ENERGY_CURVATURE);
    p.direction = own<double>(call, ENERGY_DIRECTION);
    p.sensitivity = own<double>(call, ENERGY_SENSITIVITY);
    std::copy_n(p.arguments.states->element->coupling, COUPLINGS, p.coupling);
    return p;
}

template <typename stored, int dim, bool p1, energy_job job>
static void launch_energy(const kernel_call *call)
{
    using shape = patch<job, dim>;
    const auto kernel = energy_kernel<stored, dim, p1, job>;
    static const int resident = resident_blocks(kernel, shape::threads);
    energy_parameters<stored> p = energy_parameters_of<stored>(call);
    const int across = divide_up(p.rows, shape::voxel_rows) * divide_up(p.columns, shape::voxel_columns);
    p.chunk = best_chunk(call->count, 2, across, resident);
    const dim3 blocks(across, divide_up(call->count, p.chunk));
    p.sums = job == TENSOR ? block_sums_for(call, ENERGY_OUT, blocks.x * blocks.y) : nullptr;
    kernel<<<blocks, shape::threads, 0, stream_of(call)>>>(p);
    finish_block_sums(call, ENERGY_OUT, p.sums, blocks.x * blocks.y);
}

template <energy_job job>
static void launch_job(const kernel_call *call)
{
    const element_matrix *element = static_cast<const energy_arguments *>(call->arguments)->states->element;
    with_element(element, call, ENERGY_STATES, [call](auto zero, auto dim, auto p1) {
        launch_energy<decltype(zero), decltype(dim)::value, decltype(p1)::value, job>(call);
    });
}

void effective_tensor_hip(const kernel_call *call)
{
    launch_job<TENSOR>(call);
}

void sensitivity_hip(const kernel_call *call)
{
    launch_job<SENSITIVITY>(call);
}

void hessian_accumulate_hip(const kernel_call *call)
{
    launch_job<HESSIAN>(call);
}
