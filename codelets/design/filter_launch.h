/* A separable filter on the GPU, with the same taps everywhere. It takes a few planes at a time through three
 * passes, so that its scratch memory stays small. C++, for .hip files only. */
#ifndef STARCELL_CODELETS_DESIGN_FILTER_LAUNCH_H
#define STARCELL_CODELETS_DESIGN_FILTER_LAUNCH_H

#include "codelets/design/filter_formulas.h"
#include "runtime/task/values_launch.h"

/* Across planes and rows a thread forms so many neighbouring outputs, from one reading of their inputs. */
enum { RUN = 8, CHUNK_VALUES = 1 << 23 };

struct line_filter {
    filter_profile profile;
    double width;
    int first, taps; /* the offset of the first input, and the number of inputs */
};

struct line_taps {
    const double *weights; /* followed by RUN zeros */
    int first, taps;
    bool reflects;
};

STARCELL_INLINE double line_weight(line_filter line, int tap)
{
    return tap < line.taps ? tap_weight(line.profile, abs(line.first + tap) / line.width) : 0;
}

static __global__ void weights_kernel(double *weights, line_filter line, double total)
{
    FOR_EACH_VALUE (tap, line.taps + RUN)
        weights[tap] = line_weight(line, static_cast<int>(tap)) / total;
}

static inline line_taps launch_weights(const kernel_call *call, double *weights, line_filter line)
{
    double total = 0;
    for (int tap = 0; tap < line.taps; tap++)
        total += line_weight(line, tap);
    launch(call, weights_kernel, 1, BLOCK_THREADS, weights, line, total);
    return {weights, line.first, line.taps, call->operands[0].shape.reflects != 0};
}

/* Outputs [start, start + count) of a line go to out[0], out[stride] and so on. */
template <int run, typename Read>
static __device__ void filter_run(double *out, size_t stride, line_taps line, int start, int count, Read read)
{
    double sums[run] = {}, weights[run] = {};
#pragma unroll 8
    for (int tap = 0; tap < line.taps + count - 1; tap++) {
        const double value = read(start + line.first + tap);
        UNROLL
        for (int o = run - 1; o >= 0; o--) {
            weights[o] = o > 0 ? weights[o - 1] : line.weights[tap];
            sums[o] += weights[o] * value;
        }
    }
    UNROLL
    for (int o = 0; o < run; o++)
        if (o < count)
            out[o * stride] = sums[o];
}

template <typename Input>
static __global__ void across_planes_kernel(double *__restrict__ out, GRID_CONSTANT const Input input, line_taps line,
                                            int first, int planes, int points)
{
    FOR_EACH_VALUE (i, static_cast<size_t>((planes + RUN - 1) / RUN) * points) {
        const int x = static_cast<int>(i / points) * RUN, offset = static_cast<int>(i % points);
        filter_run<RUN>(out + static_cast<size_t>(x) * points + offset, points, line, first + x, min(RUN, planes - x),
                        [&](int plane) { return input(plane, offset); });
    }
}

static __global__ void across_rows_kernel(double *__restrict__ out, const double *__restrict__ in, line_taps line,
                                          int planes, int rows, int columns)
{
    const int runs = (rows + RUN - 1) / RUN;
    FOR_EACH_VALUE (i, static_cast<size_t>(planes) * runs * columns) {
        const size_t top = i / columns / runs * rows * columns + i % columns;
        const int y = static_cast<int>(i / columns % runs) * RUN;
        filter_run<RUN>(out + top + y * columns, columns, line, y, min(RUN, rows - y),
                        [&](int row) { return in[top + index_within(row, rows, line.reflects) * columns]; });
    }
}

template <typename Output>
static __global__ void along_rows_kernel(Output output, size_t done, const double *__restrict__ in, line_taps line,
                                         size_t count, int columns, double *sums)
{
    double sum = 0;
    FOR_EACH_VALUE (i, count) {
        const int z = static_cast<int>(i % columns);
        double filtered;
        filter_run<1>(&filtered, 0, line, z, 1,
                      [&](int column) { return in[i - z + index_within(column, columns, line.reflects)]; });
        sum += output(done + i, filtered);
    }
    store_block_sum(sums, sum);
}

/* Filters input(plane, offset), and calls output(index, filtered) for each value of the task's own planes. What that
 * returns is added up into the partial sums of operand `sum`, unless that is negative. */
template <typename Input, typename Output>
static void launch_filter(const kernel_call *call, const line_filter lines[3], const Input &input, const Output &output,
                          int sum = -1)
{
    const shape extent = call->operands[0].shape;
    const int points = plane_points(extent), chunk = std::min(call->count, std::max<int>(RUN, CHUNK_VALUES / points));
    const size_t values = static_cast<size_t>(chunk) * points;
    const int blocks = striding_blocks(values), all_blocks = blocks * divide_up(call->count, chunk);
    const int weights = lines[0].taps + lines[1].taps + lines[2].taps + 3 * RUN;
    double *first = static_cast<double *>(kernel_scratch((2 * values + all_blocks + weights) * sizeof(double)));
    if (!first)
        return;
    double *second = first + values, *sums = second + values, *free = sums + all_blocks;
    line_taps taps[3];
    for (int axis = 0; axis < 3; free += lines[axis++].taps + RUN)
        taps[axis] = launch_weights(call, free, lines[axis]);
    for (int done = 0; done < call->count; done += chunk) {
        const int planes = std::min(chunk, call->count - done);
        launch(call, across_planes_kernel<Input>, blocks, BLOCK_THREADS, first, input, taps[0], call->first + done,
               planes, points);
        launch(call, across_rows_kernel, blocks, BLOCK_THREADS, second, first, taps[1], planes, extent.rows,
               extent.columns);
        launch(call, along_rows_kernel<Output>, blocks, BLOCK_THREADS, output, static_cast<size_t>(done) * points,
               second, taps[2], static_cast<size_t>(planes) * points, extent.columns,
               sum < 0 ? nullptr : sums + done / chunk * blocks);
    }
    if (sum >= 0)
        finish_block_sums(call, sum, sums, all_blocks);
}

#endif
