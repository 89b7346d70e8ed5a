/* The march over the voxels on the GPU, for the codelets that read the states. A block marches along x with a patch of
 * nodes, one per thread. Each thread forms its node's displacements in shared memory, where those with a voxel inside
 * the patch then find its corners. C++, for .hip files only. */
#ifndef STARCELL_CODELETS_OPERATOR_STATES_BLOCKS_H
#define STARCELL_CODELETS_OPERATOR_STATES_BLOCKS_H

#include "codelets/operator/element_dispatch.h"
#include "codelets/operator/states_formulas.h"

template <typename stored_type, int dimension, enum sparsity pattern>
struct states_kind {
    using stored = stored_type; static constexpr enum sparsity sparsity = pattern;
    static constexpr int dim = dimension, load_cases = pattern == SPARSITY_CONDUCTION ? 1 : (dim + 1) * dim / 2;
    static constexpr int tensor_size = load_cases == 1 ? dim : load_cases;
};

/* Calls launch(a states_kind). */
template <typename Launch>
static void with_states_kind(const kernel_call *call, Launch launch)
{
    const states *given = static_cast<const states_arguments *>(call->arguments)->states;
    with_element(given->element, call, STATES_FIRST, [&](auto zero, auto dimension, auto p1) {
        constexpr int dim = decltype(dimension)::value;
        if (given->count == 1)
            launch(states_kind<decltype(zero), dim, SPARSITY_CONDUCTION>());
        else
            launch(states_kind < decltype(zero), dim, decltype(p1)::value ? SPARSITY_P1 : SPARSITY_Q1 > ());
    });
}

template <typename kind>
struct march_parameters {
    plane_runs<const typename kind::stored> state[MAX_STRAINS], state_change;
    int first, end, chunk, rows, columns;
    dim3 blocks;
    states_arguments arguments;
    affine_modes strain[MAX_STRAINS];
    double coupling[COUPLINGS];
};

using corner_values = double[MAX_CORNERS][MAX_COMPONENTS];

/* The displacements in shared memory are the first `combinations`, or without any the states, and then the change of
 * state if `change` is set. Two planes of them must fit in 48 KiB. */
template <typename kind, int threads, int combinations, bool change>
struct states_march {
    using stored = typename kind::stored;
    static constexpr int dim = kind::dim, cases = kind::load_cases, formed = combinations > 0 ? combinations : cases;
    static constexpr int rows = dim == 3 ? 8 : 1, columns = threads / rows;
    static constexpr int voxel_rows = dim == 3 ? rows - 1 : 1, voxel_columns = columns - 1;
    using plane_of_nodes = double[formed + change][dim][threads];

    /* For a kernel of which the GPU runs `resident` blocks at once. */
    static march_parameters<kind> parameters_of(const kernel_call *call, int resident)
    {
        march_parameters<kind> p = {};
        p.arguments = *static_cast<const states_arguments *>(call->arguments);
        p.first = call->first;
        p.end = call->first + call->count;
        p.rows = call->operands[STATES_FIRST].shape.rows;
        p.columns = call->operands[STATES_FIRST].shape.columns;
        for (int b = 0; b < cases; b++) {
            p.state[b] = runs_of<const stored>(call->operands[STATES_FIRST + b], p.first, p.end + 1);
            p.strain[b] = p.arguments.states->strain[b];
        }
        p.state_change = runs_of<const stored>(call->operands[STATES_CHANGE], p.first, p.end + 1);
        std::copy_n(p.arguments.states->element[p.arguments.term].coupling, COUPLINGS, p.coupling);
        const int across = divide_up(p.rows, voxel_rows) * divide_up(p.columns, voxel_columns);
        p.chunk = best_chunk(call->count, 2, across, resident);
        p.blocks = dim3(across, divide_up(call->count, p.chunk));
        return p;
    }

    const march_parameters<kind> &p;
    plane_of_nodes *nodes; /* by the parity of x */
    int offset;
    bool has_voxel;
    stored read[dim][cases + 1] = {};

    __device__ explicit states_march(const march_parameters<kind> &parameters) : p(parameters)
    {
        __shared__ plane_of_nodes shared[2];
        nodes = shared;
        const int across = (p.columns - 1) / voxel_columns + 1;
        const int row = threadIdx.x / columns, column = threadIdx.x % columns;
        const int y = blockIdx.x / across * voxel_rows + row, z = blockIdx.x % across * voxel_columns + column;
        offset = (y < p.rows ? y : 0) * p.columns + (z < p.columns ? z : 0);
        has_voxel = row < voxel_rows && column < voxel_columns && y < p.rows && z < p.columns;
    }

    __device__ void read_node(int x)
    {
        UNROLL
        for (int b = 0; b < cases + change; b++) {
            const stored *value = step((b < cases ? p.state[b] : p.state_change)[x], offset);
            UNROLL
            for (int i = 0; i < dim; i++, value = step(value, p.rows * p.columns))
                read[i][b] = __ldg(value);
        }
    }

    __device__ void share_node(int x)
    {
        UNROLL
        for (int i = 0; i < dim; i++) {
            double terms[kind::tensor_size];
            UNROLL
            for (int b = 0; b < kind::tensor_size; b++)
                terms[b] = read[term_component(cases, b, i)][term_load_case(cases, b)];
            UNROLL
            for (int k = 0; k < formed; k++)
                if constexpr (combinations > 0)
                    nodes[x & 1][k][i][threadIdx.x] =
                        combined<double>(&p.arguments.combinations[k], i, terms, cases, dim);
                else
                    nodes[x & 1][k][i][threadIdx.x] = read[i][k];
            if constexpr (change)
                nodes[x & 1][formed][i][threadIdx.x] = read[i][cases];
        }
    }

    __device__ void load_corners(corner_values values, int displacement, int x) const
    {
        /* Or the compiler reads all displacements first, and runs out of registers. */
        asm volatile("" ::: "memory");
        UNROLL
        for (int c = 0; c < 1 << dim; c++) {
            const int node = threadIdx.x + (dim == 3 && c >> 1 & 1) * columns + (c >> (dim - 1));
            UNROLL
            for (int i = 0; i < dim; i++)
                values[c][i] = nodes[(x + c) & 1][displacement][i][node];
        }
    }

    /* Calls visit(x, the voxel's index in the task's own planes) for each voxel of this thread. */
    template <typename Visit>
    __device__ void run(Visit visit)
    {
        const int first = p.first + blockIdx.y * p.chunk, end = min(first + p.chunk, p.end);
        read_node(first);
        share_node(first);
        read_node(first + 1);
        for (int x = first; x < end; x++) {
            share_node(x + 1);
            if (x + 1 < end)
                read_node(x + 2);
            __syncthreads();
            if (has_voxel)
                visit(x, static_cast<size_t>(x - p.first) * (p.rows * p.columns) + offset);
            __syncthreads();
        }
    }
};

#endif
