/* The HIP side of points.h. C++, for .hip files only. */
#ifndef STARCELL_RUNTIME_TASK_POINTS_LAUNCH_H
#define STARCELL_RUNTIME_TASK_POINTS_LAUNCH_H

#include "runtime/task/values_launch.h"

template <int operands, typename Arguments>
struct point_parameters {
    plane_table fields[operands];
    Arguments arguments;
    int first, count, points;
    const int *gate;
};

/* Planes of a grid, the points of each, and the most layers of a point. */
struct point_range {
    int first, count, points, layers;
};

template <typename Arguments>
using point_formula = void (*)(const plane_table *, const Arguments *, grid_point);

template <int operands, typename Arguments, point_formula<Arguments> formula>
static __global__ void points_kernel(GRID_CONSTANT const point_parameters<operands, Arguments> p)
{
    const int offset = blockIdx.x * blockDim.x + threadIdx.x;
    if (offset >= p.points || is_closed(p.gate))
        return;
    for (int x = blockIdx.y; x < p.count; x += gridDim.y)
        formula(p.fields, &p.arguments, {p.first + x, offset, 0});
}

template <int operands, typename Arguments>
static bool fill_parameters(point_parameters<operands, Arguments> *p, const kernel_call *call,
                            const Arguments &arguments, point_range range)
{
    p->arguments = arguments;
    p->first = range.first, p->count = range.count, p->points = range.points;
    p->gate = call->gate;
    return tables_of(p->fields, call, operands);
}

/* On the task's own planes of the first operand, with the task's arguments. */
template <int operands, typename Arguments, point_formula<Arguments> formula>
static void launch_points(const kernel_call *call)
{
    const int threads = 128, plenty = 16384;
    point_parameters<operands, Arguments> p = {};
    const point_range range = {call->first, call->count, plane_points(call->operands[0].shape), 1};
    if (!fill_parameters(&p, call, *static_cast<const Arguments *>(call->arguments), range))
        return;
    const int across = divide_up(p.points, threads);
    launch(call, points_kernel<operands, Arguments, formula>,
           dim3(across, std::min(p.count, divide_up(plenty, across))), threads, p);
}

template <typename Arguments>
using summing_formula = void (*)(const plane_table *, const Arguments *, grid_point, double *);

template <int operands, typename Arguments, summing_formula<Arguments> formula>
struct summed_points {
    plane_table fields[operands];
    Arguments arguments;

    __device__ void operator()(place at, double *sums) const
    {
        formula(fields, &arguments, {at.plane, at.offset, 0}, sums);
    }
};

/* As launch_points, for a formula that also adds to the sums of a reduction, which follows its other operands. */
template <int operands, int width, int maxima, typename Arguments, summing_formula<Arguments> formula>
static void launch_point_sums(const kernel_call *call)
{
    summed_points<operands, Arguments, formula> work = {};
    work.arguments = arguments_of<Arguments>(call);
    if (tables_of(work.fields, call, operands))
        launch_summing<width, maxima>(call, operands, work);
}

/* A bit for each layer of a point that has work. */
template <typename Arguments>
using point_layers = unsigned (*)(const plane_table *, const Arguments *, grid_point);

enum { SPARSE_THREADS = 128, SPARSE_ITEMS = 4096, LAYER_BITS = 5, MOST_SPARSE_POINTS = 1 << (16 - LAYER_BITS) };

/* A block lists the work of `span` points first, and then deals it out, so that few threads idle. */
template <int operands, typename Arguments, point_layers<Arguments> layers, point_formula<Arguments> formula>
static __global__ void LAUNCH_BOUNDS(SPARSE_THREADS, 4)
    sparse_kernel(GRID_CONSTANT const point_parameters<operands, Arguments> p, int span)
{
    __shared__ unsigned short items[SPARSE_ITEMS];
    __shared__ int listed;
    if (is_closed(p.gate))
        return;
    const int spans = (p.points - 1) / span + 1, plane = p.first + blockIdx.x / spans,
              start = blockIdx.x % spans * span;
    if (threadIdx.x == 0)
        listed = 0;
    __syncthreads();
    for (int k = threadIdx.x; k < span && start + k < p.points; k += SPARSE_THREADS) {
        unsigned wanted = layers(p.fields, &p.arguments, {plane, start + k, 0});
        for (int place = wanted ? atomicAdd(&listed, __popc(wanted)) : 0; wanted; wanted &= wanted - 1)
            items[place++] = k << LAYER_BITS | (__ffs(wanted) - 1);
    }
    __syncthreads();
    for (int item = threadIdx.x; item < listed; item += SPARSE_THREADS)
        formula(p.fields, &p.arguments, {plane, start + (items[item] >> LAYER_BITS), items[item] % (1 << LAYER_BITS)});
}

/* For a formula that has work at few points, and whose layers may run in any order. */
template <int operands, typename Arguments, point_layers<Arguments> layers, point_formula<Arguments> formula>
static void launch_sparse(const kernel_call *call, const Arguments &arguments, point_range range)
{
    const int plenty = 2048;
    point_parameters<operands, Arguments> p = {};
    if (!fill_parameters(&p, call, arguments, range))
        return;
    const int fitting = std::min<int>(MOST_SPARSE_POINTS, SPARSE_ITEMS / range.layers);
    const int span = std::min(
        fitting, std::max(SPARSE_THREADS / range.layers, divide_up(static_cast<size_t>(p.points) * p.count, plenty)));
    launch(call, sparse_kernel<operands, Arguments, layers, formula>, divide_up(p.points, span) * p.count,
           SPARSE_THREADS, p, span);
}

#endif
