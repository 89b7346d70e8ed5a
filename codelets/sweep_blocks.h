/* The sweep on the GPU. A block marches along x. Its threads form groups of 32 lanes along z, which exchange values by
 * shuffles whatever the wave size; each group takes a few rows, and hands the forces on its last to the next group
 * through shared memory. The outer lanes and the first row only serve their neighbours. */
#ifndef STARCELL_CODELETS_SWEEP_BLOCKS_H
#define STARCELL_CODELETS_SWEEP_BLOCKS_H

#include "codelets/sweep_formulas.h"
#include "runtime/launch.h"

enum { GROUP_LANES = 32, GROUP_COLUMNS = GROUP_LANES - 2 };

template <int groups_, int rows_, int resident_, int ahead_>
struct block_plan {
    static constexpr int groups = groups_, threads = groups_ * GROUP_LANES;
    static constexpr int rows = rows_;         /* of voxels per thread */
    static constexpr int resident = resident_; /* blocks that must fit on a multiprocessor */
    static constexpr int ahead = ahead_;       /* planes by which the cache is asked for values early */
    static constexpr int strip = groups_ * rows_ - 1;
};

template <typename real>
struct sweep_parameters {
    plane_runs<const real> x, scale, diagonal;
    const real *load; /* these two start at plane `first` */
    void *out;
    double *sums;
    const int *gate;
    int first, end, chunk, rows, columns;
    bool single_out;
    real coupling[COUPLINGS], affine[3][MAX_COMPONENTS], first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS];
};

template <typename real, int dim, bool p1, sweep_mode mode, bool strained, typename plan>
struct sweep_thread {
    static constexpr int rows = dim == 3 ? plan::rows : 1, node_rows = dim == 3 ? rows + 1 : 1;
    static constexpr bool smoothing = mode == SWEEP_PRESMOOTH || mode == SWEEP_SMOOTH;

    struct nodes {
        real x[node_rows][dim], diagonal[node_rows];
    };

    const sweep_parameters<real> &p;
    const int component_stride;
    int offset[node_rows];
    bool owns[rows];
    real face[rows][MAX_FACE_CORNERS][MAX_COMPONENTS] = {}, carried[rows][MAX_FACE_CORNERS][MAX_COMPONENTS] = {};
    real sum = 0;

    /* The strips of rows, each with a column to spare at either end, are laid end to end: no lanes idle at the end of a
     * row, whatever its length. */
    __device__ explicit sweep_thread(const sweep_parameters<real> &parameters)
        : p(parameters), component_stride(parameters.rows * parameters.columns)
    {
        const int lane = threadIdx.x % GROUP_LANES, group = threadIdx.x / GROUP_LANES;
        const int place = (dim == 3 ? blockIdx.x : blockIdx.x * plan::groups + group) * GROUP_COLUMNS + lane;
        const int strip = place / (p.columns + 2), z = place % (p.columns + 2) - 1;
        const int y = dim == 3 ? strip * plan::strip + group * rows - 1 : strip;
        const bool inner = lane > 0 && lane <= GROUP_COLUMNS && z >= 0 && z < p.columns;
        UNROLL
        for (int r = 0; r < node_rows; r++)
            offset[r] = (y + r < 0 ? p.rows - 1 : y + r < p.rows ? y + r : 0) * p.columns + wrap_index(z, p.columns);
        UNROLL
        for (int r = 0; r < rows; r++)
            owns[r] = inner && y + r < p.rows && (dim == 2 || group > 0 || r > 0);
    }

    __device__ nodes read_nodes(int x) const
    {
        nodes read = {};
        if (strained && p.x.stride == 0)
            return read;
        const real *values = p.x[x];
        UNROLL
        for (int r = 0; r < node_rows; r++) {
            UNROLL
            for (int i = 0; i < dim; i++)
                read.x[r][i] = __ldg(values + (offset[r] + i * component_stride));
            if (mode == SWEEP_PRESMOOTH)
                read.diagonal[r] = __ldg(p.diagonal[x] + offset[r]);
        }
        return read;
    }

    __device__ real iterate(const nodes &read, int r, int i) const
    {
        return mode == SWEEP_PRESMOOTH ? first_iterate(read.x[r][i], read.diagonal[r], p.first_weight[i])
                                       : read.x[r][i];
    }

    __device__ size_t own_plane(int x) const
    {
        return static_cast<size_t>(x - p.first) * (dim * component_stride);
    }

    __device__ bool has_load() const
    {
        return mode == SWEEP_SMOOTH || (mode == SWEEP_RESIDUAL && (!strained || p.load));
    }

    __device__ void ask_early(int x) const
    {
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int i = 0; i < dim; i++) {
                if (!strained || p.x.stride != 0)
                    prefetch(p.x[x + 1] + (offset[r] + i * component_stride));
                if (has_load())
                    prefetch(p.load + own_plane(x) + (offset[r] + i * component_stride));
            }
            prefetch(p.scale[x] + offset[r]);
            if (smoothing)
                prefetch(p.diagonal[mode == SWEEP_PRESMOOTH ? x + 1 : x] + offset[r]);
        }
    }

    /* The corners of a face are numbered by row first, then by column. */
    __device__ void spread(real corners[rows][MAX_FACE_CORNERS][MAX_COMPONENTS], const nodes &read) const
    {
        UNROLL
        for (int r = 0; r < node_rows; r++) {
            UNROLL
            for (int i = 0; i < dim; i++) {
                const real here = iterate(read, r, i), next = __shfl_down(here, 1, GROUP_LANES);
                if (r < rows) {
                    corners[r][0][i] = here;
                    corners[r][1 << (dim - 2)][i] = next;
                }
                if (r > 0) {
                    corners[r - 1][1][i] = here;
                    corners[r - 1][3][i] = next;
                }
            }
        }
    }

    __device__ void advance(real forces[rows][MAX_FACE_CORNERS][MAX_COMPONENTS], const nodes &far, const real *scale)
    {
        spread(forces, far);
        UNROLL
        for (int r = 0; r < rows; r++)
            march<real, real>(face[r], carried[r], forces[r], scale[r], p.coupling, strained ? p.affine : nullptr, dim,
                              p1, 0);
    }

    /* Adds up the forces of the four voxels round each node. */
    __device__ void collect(real product[node_rows][dim], real forces[rows][MAX_FACE_CORNERS][MAX_COMPONENTS],
                            int x) const
    {
        UNROLL
        for (int r = 0; r < node_rows; r++) {
            UNROLL
            for (int i = 0; i < dim; i++) {
                real side[2];
                UNROLL
                for (int next = 0; next < 2; next++) {
                    const int corner = next << (dim - 2);
                    side[next] = r == 0      ? forces[0][corner][i]
                                 : r == rows ? forces[r - 1][corner + 1][i]
                                             : forces[r][corner][i] + forces[r - 1][corner + 1][i];
                }
                product[r][i] = side[0] + __shfl_up(side[1], 1, GROUP_LANES);
            }
        }
        if constexpr (dim == 3) {
            /* Two buffers, so that one barrier per plane is enough. */
            __shared__ real handed[2][dim][plan::threads + GROUP_LANES];
            UNROLL
            for (int i = 0; i < dim; i++)
                handed[x & 1][i][threadIdx.x + GROUP_LANES] = product[rows][i];
            __syncthreads();
            UNROLL
            for (int i = 0; i < dim; i++)
                product[0][i] += threadIdx.x < GROUP_LANES ? real(0) : handed[x & 1][i][threadIdx.x];
        }
    }

    /* The load and the inverse diagonal at this thread's own nodes. */
    __device__ nodes read_load(int x, const nodes &near) const
    {
        nodes read = {};
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int i = 0; i < dim; i++)
                if (has_load())
                    read.x[r][i] = __ldg(p.load + own_plane(x) + (offset[r] + i * component_stride));
            if (mode == SWEEP_SMOOTH)
                read.diagonal[r] = __ldg(p.diagonal[x] + offset[r]);
        }
        return mode == SWEEP_PRESMOOTH ? near : read;
    }

    __device__ void finish(int x, real product[node_rows][dim], const nodes &near, const nodes &load)
    {
        UNROLL
        for (int r = 0; r < rows; r++) {
            UNROLL
            for (int i = 0; i < dim; i++) {
                const real value = iterate(near, r, i);
                const real result =
                    sweep_result(mode, product[r][i], value, load.x[r][i], load.diagonal[r], p.weight[i]);
                if (!owns[r])
                    continue;
                if (strained && p.single_out)
                    (static_cast<float *>(p.out) + own_plane(x))[offset[r] + i * component_stride] = result;
                else
                    (static_cast<real *>(p.out) + own_plane(x))[offset[r] + i * component_stride] = result;
                sum += sweep_summand(mode, result, value, load.x[r][i]);
            }
        }
    }

    __device__ void read_scale(real scale[rows], int x) const
    {
        UNROLL
        for (int r = 0; r < rows; r++)
            scale[r] = __ldg(p.scale[x] + offset[r]);
    }

    __device__ void run(int first, int end)
    {
        real forces[rows][MAX_FACE_CORNERS][MAX_COMPONENTS], product[node_rows][dim], scale[rows], next_scale[rows];
        const nodes below = read_nodes(first - 1);
        nodes near = read_nodes(first), far = read_nodes(first + 1);
        read_scale(scale, first - 1);
        read_scale(next_scale, first);
        spread(face, below);
        UNROLL
        for (int r = 0; r < rows; r++)
            to_modes(face[r], dim - 1, dim);
        advance(forces, near, scale);
        for (int x = first; x < end; x++) {
            const int next = min(x + 1, end - 1);
            const nodes load = read_load(x, near), beyond = read_nodes(next + 1);
            UNROLL
            for (int r = 0; r < rows; r++)
                scale[r] = next_scale[r];
            read_scale(next_scale, next);
            if (plan::ahead > 0)
                ask_early(min(x + plan::ahead, end - 1));
            advance(forces, far, scale);
            collect(product, forces, x);
            finish(x, product, near, load);
            near = far;
            far = beyond;
        }
    }
};

/* `strained` marks the general residual, with a strain, optional terms and a choice of precision for its output. */
template <typename real, int dim, bool p1, sweep_mode mode, bool strained, typename plan>
static __global__ void LAUNCH_BOUNDS(plan::threads, plan::resident)
    sweep_kernel(GRID_CONSTANT const sweep_parameters<real> p)
{
    if (is_closed(p.gate))
        return;
    sweep_thread<real, dim, p1, mode, strained, plan> thread(p);
    const int first = p.first + blockIdx.y * p.chunk;
    thread.run(first, min(first + p.chunk, p.end));
    if (mode != SWEEP_PRESMOOTH)
        store_block_sum<plan::threads>(p.sums, thread.sum);
}

template <typename real>
static sweep_parameters<real> sweep_parameters_of(const kernel_call *call)
{
    const auto &arguments = *static_cast<const sweep_arguments *>(call->arguments);
    const shape out = call->operands[SWEEP_OUT].shape;
    const int first = call->first, end = first + call->count, halo = arguments.mode == SWEEP_PRESMOOTH;
    sweep_parameters<real> p = {};
    p.x = runs_of<const real>(call->operands[SWEEP_X], first - 1, end + 1);
    p.scale = runs_of<const real>(call->operands[SWEEP_SCALE], first - 1, end);
    p.diagonal = runs_of<const real>(call->operands[SWEEP_DIAGONAL], first - halo, end + halo);
    p.load = own<const real>(call, SWEEP_LOAD);
    p.out = own_planes(call, SWEEP_OUT);
    p.gate = call->gate;
    p.first = first, p.end = end, p.rows = out.rows, p.columns = out.columns;
    p.single_out = out.precision == PRECISION_SINGLE;
    for (int k = 0; k < COUPLINGS; k++)
        p.coupling[k] = static_cast<real>(arguments.element->coupling[k]);
    for (int i = 0; i < MAX_COMPONENTS; i++) {
        p.first_weight[i] = static_cast<real>(arguments.first_weight[i]);
        p.weight[i] = static_cast<real>(arguments.weight[i]);
        for (int axis = 0; axis < 3; axis++)
            p.affine[axis][i] = static_cast<real>(arguments.strain.at[axis][i]);
    }
    return p;
}

template <typename real, int dim, bool p1, sweep_mode mode, bool strained, typename plan>
static void launch_sweep(const kernel_call *call)
{
    const auto kernel = sweep_kernel<real, dim, p1, mode, strained, plan>;
    static const int resident = resident_blocks(kernel, plan::threads);
    sweep_parameters<real> p = sweep_parameters_of<real>(call);
    const size_t places = static_cast<size_t>(p.columns + 2) * (dim == 3 ? divide_up(p.rows, plan::strip) : 1);
    const int across = divide_up(places, GROUP_COLUMNS * (dim == 3 ? 1 : plan::groups));
    /* A chunk spends the time of about three planes on the layer below it and on its first reads. */
    p.chunk = best_chunk(call->count, 3, across, resident);
    const dim3 blocks(across, divide_up(call->count, p.chunk));
    p.sums = block_sums_for(call, SWEEP_SUM, blocks.x * blocks.y);
    kernel<<<blocks, plan::threads, 0, stream_of(call)>>>(p);
    finish_block_sums(call, SWEEP_SUM, p.sums, blocks.x * blocks.y);
}

#endif
