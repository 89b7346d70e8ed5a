/* The operator on the GPU. A block marches along x. Its threads form groups of 32 lanes along z, which exchange values
 * by shuffles whatever the wave size; each group takes a few rows, and hands the forces on its last to the next group
 * through shared memory. The outer lanes and the first row only serve their neighbours. */
#ifndef STARCELL_CODELETS_OPERATOR_OPERATOR_BLOCKS_H
#define STARCELL_CODELETS_OPERATOR_OPERATOR_BLOCKS_H

#include "codelets/operator/operator_formulas.h"
#include "runtime/task/launch.h"

enum { GROUP_LANES = 32, GROUP_COLUMNS = GROUP_LANES - 2 };

template <int groups_, int rows_, int resident_, int ahead_, int unroll_>
struct block_plan {
    static constexpr int groups = groups_, threads = groups_ * GROUP_LANES;
    static constexpr int rows = rows_;         /* of voxels per thread */
    static constexpr int resident = resident_; /* blocks that must fit on a multiprocessor */
    static constexpr int ahead = ahead_;       /* planes by which the cache is asked for values early */
    static constexpr int unroll = unroll_;
    static constexpr int strip = groups_ * rows_ - 1;
};

/* A slab of an operand, and the planes on either side. */
template <typename real>
struct haloed {
    const real *below, *own, *above;
};

template <typename real, int terms>
struct operator_parameters {
    haloed<real> x, scale, diagonal;
    const real *load;
    void *out;
    double *sums;
    const int *gate;
    march_layout layout;
    int planes, rows, columns, points; /* `points` in one plane */
    bool single_out;
    real coupling[terms][COUPLINGS];
    real affine[3][MAX_COMPONENTS], first_weight[MAX_COMPONENTS], weight[MAX_COMPONENTS];
};

/* Planes are counted from the slab's first. */
template <typename real, int dim, bool p1, int terms, operator_mode mode, bool strained, typename plan>
struct operator_thread {
    static constexpr int rows = dim == 3 ? plan::rows : 1, node_rows = dim == 3 ? rows + 1 : 1;
    /* The rows that a group reads in each plane, and how many of them its lanes cover with one request each. */
    static constexpr int row_streams = dim + terms + (mode == OPERATOR_RESIDUAL || mode == OPERATOR_SMOOTH ? dim : 0) +
                                       (mode == OPERATOR_PRESMOOTH || mode == OPERATOR_SMOOTH);
    static constexpr int streams_at_once = 32 / sizeof(real), requests = (rows * row_streams - 1) / streams_at_once + 1;

    struct nodes {
        real x[node_rows][dim], diagonal[node_rows];
    };

    const operator_parameters<real, terms> &p;
    int offset[node_rows];
    bool owns[rows];
    const real *early[requests];
    int early_stride[requests];
    real face[rows][MAX_FACE_CORNERS][MAX_COMPONENTS] = {}, carried[rows][MAX_FACE_CORNERS][MAX_COMPONENTS] = {};
    real sum = 0;

    /* The strips of rows, each with a column to spare at either end, are laid end to end: no lanes idle at the end of a
     * row, whatever its length. */
    __device__ operator_thread(const operator_parameters<real, terms> &parameters, int block) : p(parameters)
    {
        const int lane = threadIdx.x % GROUP_LANES, group = threadIdx.x / GROUP_LANES;
        const int place = (dim == 3 ? block : block * plan::groups + group) * GROUP_COLUMNS + lane;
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

    __device__ bool has_x() const
    {
        return !strained || p.x.own;
    }

    __device__ bool has_load() const
    {
        return mode == OPERATOR_SMOOTH || (mode == OPERATOR_RESIDUAL && (!strained || p.load));
    }

    /* The cache fetches 32 bytes per request, so neighbouring lanes ask for different rows. */
    __device__ void plan_requests(long long plane_start)
    {
        UNROLL
        for (int k = 0; k < requests; k++) {
            const int stream = (k * streams_at_once + threadIdx.x % streams_at_once) % (rows * row_streams);
            const int kind = stream % row_streams;
            int at = offset[0];
            UNROLL
            for (int r = 1; r < rows; r++)
                at = stream / row_streams == r ? offset[r] : at;
            const bool is_x = kind < dim && has_x(), is_scale = kind >= dim && kind < dim + terms;
            const bool is_load = kind >= dim + terms && kind < 2 * dim + terms && has_load();
            const bool is_diagonal = kind == row_streams - 1 && (mode == OPERATOR_PRESMOOTH || mode == OPERATOR_SMOOTH);
            const real *field = is_x          ? p.x.own + (dim + kind) * p.points
                                : is_load     ? p.load + (kind - dim - terms) * p.points
                                : is_diagonal ? p.diagonal.own + (mode == OPERATOR_PRESMOOTH) * p.points
                                              : p.scale.own + (terms > 1 && is_scale ? kind - dim : 0) * p.points;
            const int components = is_x || is_load ? dim : is_diagonal ? 1 : terms;
            early[k] = field + components * plane_start + at;
            early_stride[k] = components * p.points;
        }
    }

    __device__ void ask_early()
    {
        UNROLL
        for (int k = 0; k < requests; k++) {
            prefetch(early[k]);
            early[k] += early_stride[k];
        }
    }

    template <int count, int components>
    __device__ void read_vectors(real values[][components], const real *plane) const
    {
        UNROLL
        for (int r = 0; r < count; r++) {
            const real *value = step(plane, offset[r]);
            UNROLL
            for (int i = 0; i < components; i++, value = step(value, p.points))
                values[r][i] = __ldg(value);
        }
    }

    template <int count>
    __device__ void read_scalars(real values[], const real *plane) const
    {
        UNROLL
        for (int r = 0; r < count; r++)
            values[r] = __ldg(step(plane, offset[r]));
    }

    /* `start` is x times the points of a plane. Any plane beyond the slab stands for the one next to it. */
    __device__ const real *plane_of(const haloed<real> &field, int x, long long start) const
    {
        return x < 0 ? field.below : x < p.planes ? field.own + start : field.above;
    }

    __device__ nodes read_nodes(int x, long long start) const
    {
        nodes read = {};
        if (has_x())
            read_vectors<node_rows>(read.x, plane_of(p.x, x, dim * start));
        if (mode == OPERATOR_PRESMOOTH)
            read_scalars<node_rows>(read.diagonal, plane_of(p.diagonal, x, start));
        return read;
    }

    /* The load and the inverse diagonal at this thread's own nodes. */
    __device__ nodes read_load(long long start, const nodes &near) const
    {
        nodes read = {};
        if (has_load())
            read_vectors<rows>(read.x, p.load + dim * start);
        if (mode == OPERATOR_SMOOTH)
            read_scalars<rows>(read.diagonal, p.diagonal.own + start);
        return mode == OPERATOR_PRESMOOTH ? near : read;
    }

    __device__ real iterate(const nodes &read, int r, int i) const
    {
        return mode == OPERATOR_PRESMOOTH ? first_iterate(read.x[r][i], read.diagonal[r], p.first_weight[i])
                                          : read.x[r][i];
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

    __device__ void advance(real forces[rows][MAX_FACE_CORNERS][MAX_COMPONENTS], const nodes &far,
                            const real scale[rows][terms])
    {
        const real *const coupling[] = {p.coupling[TERM_SOLID], p.coupling[terms - 1]};
        spread(forces, far);
        UNROLL
        for (int r = 0; r < rows; r++)
            march<real, real>(face[r], carried[r], forces[r], scale[r], coupling, terms, strained ? p.affine : nullptr,
                              dim, p1, 0);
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

    template <typename T>
    __device__ void write_vector(T *value, const real *results) const
    {
        UNROLL
        for (int i = 0; i < dim; i++, value = step(value, p.points))
            *value = static_cast<T>(results[i]);
    }

    __device__ void finish(long long start, real product[node_rows][dim], const nodes &near, const nodes &load)
    {
        UNROLL
        for (int r = 0; r < rows; r++) {
            real results[dim], total = sum;
            UNROLL
            for (int i = 0; i < dim; i++) {
                const real value = iterate(near, r, i);
                results[i] = operator_result(mode, product[r][i], value, load.x[r][i], load.diagonal[r], p.weight[i]);
                total += operator_summand(mode, results[i], value, load.x[r][i]);
            }
            sum = owns[r] ? total : sum;
            if (owns[r] && strained && p.single_out)
                write_vector(step(static_cast<float *>(p.out) + dim * start, offset[r]), results);
            else if (owns[r])
                write_vector(step(static_cast<real *>(p.out) + dim * start, offset[r]), results);
        }
    }

    /* Nodes and scales are read one plane before they are needed. */
    __device__ void run(int first, int end)
    {
        real forces[rows][MAX_FACE_CORNERS][MAX_COMPONENTS], product[node_rows][dim];
        real scale[rows][terms], next_scale[rows][terms];
        long long start = static_cast<long long>(first) * p.points;
        __builtin_assume(first >= 0);
        const nodes below = read_nodes(first - 1, start - p.points);
        nodes near = read_nodes(first, start), far = read_nodes(first + 1, start + p.points);
        read_vectors<rows>(scale, plane_of(p.scale, first - 1, terms * (start - p.points)));
        read_vectors<rows>(next_scale, p.scale.own + terms * start);
        plan_requests(start + plan::ahead * p.points);
        spread(face, below);
        UNROLL
        for (int r = 0; r < rows; r++)
            to_modes(face[r], dim - 1, dim);
        advance(forces, near, scale);
#ifdef __CUDA_ARCH__ /* Clang does not unroll an open-ended loop in which lanes exchange values. */
#pragma unroll plan::unroll
#endif
        for (int x = first; x < end; x++, start += p.points) {
            const nodes load = read_load(start, near), beyond = read_nodes(x + 2, start + 2 * p.points);
            UNROLL
            for (int k = 0; k < rows * terms; k++)
                scale[k / terms][k % terms] = next_scale[k / terms][k % terms];
            read_vectors<rows>(next_scale, plane_of(p.scale, x + 1, terms * (start + p.points)));
            if (plan::ahead > 0 && x + plan::ahead + 1 < end)
                ask_early();
            advance(forces, far, scale);
            collect(product, forces, x);
            finish(start, product, near, load);
            near = far;
            far = beyond;
        }
    }
};

/* `strained` marks the general residual, with a strain, optional terms and a choice of precision for its output. */
template <typename real, int dim, bool p1, int terms, operator_mode mode, bool strained, typename plan>
static __global__ void LAUNCH_BOUNDS(plan::threads, plan::resident)
    operator_kernel(GRID_CONSTANT const operator_parameters<real, terms> p)
{
    if (is_closed(p.gate))
        return;
    const march_layout::share share = p.layout.mine();
    operator_thread<real, dim, p1, terms, mode, strained, plan> thread(p, share.place);
    thread.run(share.first, share.end);
    if (mode != OPERATOR_PRESMOOTH)
        store_block_sum<plan::threads>(p.sums, thread.sum);
}

/* Where the task has no halo, a plane of its own stands in: it may be read early, but is not used. */
template <typename real>
static haloed<real> haloed_of(const kernel_call *call, int operand, bool below, bool above)
{
    const auto plane = [&](int x) { return static_cast<const real *>(plane_at(&call->operands[operand], x)); };
    return {plane(call->first - below), plane(call->first), plane(call->first + call->count - !above)};
}

template <typename real, int terms>
static operator_parameters<real, terms> operator_parameters_of(const kernel_call *call)
{
    const auto &arguments = *static_cast<const operator_arguments *>(call->arguments);
    const shape out = call->operands[OPERATOR_OUT].shape;
    const bool presmooth = arguments.mode == OPERATOR_PRESMOOTH;
    operator_parameters<real, terms> p = {};
    p.x = haloed_of<real>(call, OPERATOR_X, true, true);
    p.scale = haloed_of<real>(call, OPERATOR_SCALE, true, false);
    p.diagonal = haloed_of<real>(call, OPERATOR_DIAGONAL, presmooth, presmooth);
    p.load = own<const real>(call, OPERATOR_LOAD);
    p.out = own_planes(call, OPERATOR_OUT);
    p.gate = call->gate;
    p.planes = call->count, p.rows = out.rows, p.columns = out.columns, p.points = out.rows * out.columns;
    p.single_out = out.precision == PRECISION_SINGLE;
    for (int term = 0; term < terms; term++)
        for (int k = 0; k < COUPLINGS; k++)
            p.coupling[term][k] = static_cast<real>(arguments.element[term].coupling[k]);
    for (int i = 0; i < MAX_COMPONENTS; i++) {
        p.first_weight[i] = static_cast<real>(arguments.first_weight[i]);
        p.weight[i] = static_cast<real>(arguments.weight[i]);
        for (int axis = 0; axis < 3; axis++)
            p.affine[axis][i] = static_cast<real>(arguments.strain.at[axis][i]);
    }
    return p;
}

template <typename real, int dim, bool p1, int terms, operator_mode mode, bool strained, typename plan>
static void launch_operator(const kernel_call *call)
{
    const auto kernel = operator_kernel<real, dim, p1, terms, mode, strained, plan>;
    static const int resident = resident_blocks(kernel, plan::threads);
    operator_parameters<real, terms> p = operator_parameters_of<real, terms>(call);
    const size_t places = static_cast<size_t>(p.columns + 2) * (dim == 3 ? divide_up(p.rows, plan::strip) : 1);
    const int across = divide_up(places, GROUP_COLUMNS * (dim == 3 ? 1 : plan::groups));
    /* A chunk spends the time of about three planes on the layer below it and on its first reads. */
    p.layout = march_layout::choose(call->count, 3, across, resident);
    const int blocks = p.layout.blocks();
    p.sums = block_sums_for(call, OPERATOR_SUM, blocks);
    launch(call, kernel, blocks, plan::threads, p);
    finish_block_sums(call, OPERATOR_SUM, p.sums, blocks);
}

#endif
