/* HIP kernels that visit each value of a slab of scalar fields, and may sum over them. C++, for .hip files only. */
#ifndef STARCELL_RUNTIME_TASK_VALUES_LAUNCH_H
#define STARCELL_RUNTIME_TASK_VALUES_LAUNCH_H

#include "runtime/task/launch.h"
#include "runtime/task/points.h"

struct place {
    size_t index;      /* within the task's own planes */
    int plane, offset; /* within the field, and within that plane */
};

struct value_range {
    int first, points;
    size_t count;

    /* The task's own planes of the first operand. */
    explicit value_range(const kernel_call *call)
        : first(call->first), points(plane_points(call->operands[0].shape)),
          count(static_cast<size_t>(points) * call->count)
    {
    }

    __device__ place at(size_t i) const
    {
        return {i, first + static_cast<int>(i / points), static_cast<int>(i % points)};
    }
};

template <typename Work>
static __global__ void values_kernel(GRID_CONSTANT const Work work, value_range range)
{
    FOR_EACH_VALUE (i, range.count)
        work(range.at(i));
}

template <typename Work>
static void launch_values(const kernel_call *call, const Work &work)
{
    const value_range range(call);
    launch(call, values_kernel<Work>, striding_blocks(range.count), BLOCK_THREADS, work, range);
}

template <int width, int maxima, typename Work>
static __global__ void summing_kernel(GRID_CONSTANT const Work work, value_range range, double *block_sums)
{
    double sums[width] = {};
    FOR_EACH_VALUE (i, range.count)
        work(range.at(i), sums);
    UNROLL
    for (int k = 0; k < width; k++)
        store_block_sum(block_sums, sums[k], k, k >= width - maxima);
}

/* `work` also gets its thread's running sums, which go into the reduction whose partial sums are that operand. */
template <int width, int maxima = 0, typename Work>
static void launch_summing(const kernel_call *call, int operand, const Work &work)
{
    const value_range range(call);
    const int blocks = striding_blocks(range.count);
    double *sums = block_sums_for(call, operand, blocks);
    launch(call, summing_kernel<width, maxima, Work>, blocks, BLOCK_THREADS, work, range, sums);
    finish_block_sums(call, operand, sums, blocks, maxima);
}

static __device__ __forceinline__ const double *table_values(const plane_table &table, int plane)
{
    return static_cast<const double *>(table_plane(&table, plane));
}

template <typename Arguments>
static const Arguments &arguments_of(const kernel_call *call)
{
    return *static_cast<const Arguments *>(call->arguments);
}

#endif
