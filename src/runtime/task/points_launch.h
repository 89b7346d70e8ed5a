/* The HIP side of points.h. C++, for .hip files only. */
#ifndef STARCELL_RUNTIME_TASK_POINTS_LAUNCH_H
#define STARCELL_RUNTIME_TASK_POINTS_LAUNCH_H

#include "runtime/task/launch.h"
#include "runtime/task/points.h"

template <int operands, typename Arguments>
struct point_parameters {
    plane_table fields[operands];
    Arguments arguments;
    int first, count, points;
    const int *gate;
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
        formula(p.fields, &p.arguments, {p.first + x, offset, static_cast<int>(blockIdx.z)});
}

/* Planes of the first operand's grid, and the threads for each point in them. */
struct point_range {
    int first, count, layers;
};

template <int operands, typename Arguments, point_formula<Arguments> formula>
static void launch_points(const kernel_call *call, const Arguments &arguments, point_range range)
{
    const int threads = 128, plenty = 16384;
    point_parameters<operands, Arguments> p = {};
    if (!tables_of(p.fields, call, operands))
        return;
    p.arguments = arguments;
    p.first = range.first, p.count = range.count, p.points = plane_points(call->operands[0].shape);
    p.gate = call->gate;
    const int across = divide_up(p.points, threads);
    launch(call, points_kernel<operands, Arguments, formula>,
           dim3(across, std::min(p.count, divide_up(plenty, across)), range.layers), threads, p);
}

/* With the task's own arguments and planes. */
template <int operands, typename Arguments, point_formula<Arguments> formula>
static void launch_points(const kernel_call *call)
{
    launch_points<operands, Arguments, formula>(call, *static_cast<const Arguments *>(call->arguments),
                                                {call->first, call->count, 1});
}

#endif
