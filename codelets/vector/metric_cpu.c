/* Each plane is filtered along its columns and rows into a ring of planes, across which the filter along x runs. */
#include "codelets/simd/lanes.h"
#include "codelets/vector/metric.h"

kernel_function ISA_NAME(metric_cpu);

enum { PLANES, ROWS, COLUMNS };
enum { MAX_TAPS = 2 * MAX_METRIC_REACH + 1 };

struct smoother {
    const struct kernel_call *call;
    const int *reach;
    int rows, columns, count; /* of a plane */
    bool reflects;
    double *row, *plane, *ring;
};

STARCELL_INLINE real interface_weight(real x)
{
    return INTERFACE_WEIGHT(x);
}

/* The tent's weighted sum over `2 reach + 1` lines, without its normalisation. */
STARCELL_INLINE real tent_sum(const double *const *lines, int reach, int index, int count)
{
    real window = load_some(lines[reach] + index, count), sum = window;
    for (int t = 1; t <= reach; t++) {
        window += load_some(lines[reach - t] + index, count) + load_some(lines[reach + t] + index, count);
        sum += window;
    }
    return sum;
}

static void filter_lines(double *to, const double *const *lines, int reach, int count)
{
    for (int i = 0; i < count; i += LANES)
        store_some(to + i, tent_sum(lines, reach, i, count - i), count - i);
}

static void filter_columns(const struct smoother *smoother, const double *u, const double *design)
{
    const int reach = smoother->reach[COLUMNS], columns = smoother->columns;
    double *middle = smoother->row + MAX_METRIC_REACH;
    const double *lines[MAX_TAPS];
    for (int t = 0; t <= 2 * reach; t++)
        lines[t] = middle - reach + t;
    for (int start = 0; start < smoother->count; start += columns) {
        for (int z = 0; z < columns; z += LANES)
            store_some(middle + z,
                       load_some(u + start + z, columns - z) *
                           interface_weight(load_some(design + start + z, columns - z)),
                       columns - z);
        for (int t = 0; t < reach; t++) {
            middle[columns + t] = middle[index_within(columns + t, columns, smoother->reflects)];
            middle[-1 - t] = middle[index_within(-1 - t, columns, smoother->reflects)];
        }
        filter_lines(smoother->plane + start, lines, reach, columns);
    }
}

static double *ring_plane(const struct smoother *smoother, int x)
{
    const int reach = smoother->reach[PLANES];
    return smoother->ring + (size_t)((x + reach) % (2 * reach + 1)) * (size_t)smoother->count;
}

static void fill_ring_plane(const struct smoother *smoother, int x)
{
    const struct planes *operands = smoother->call->operands;
    const int reach = smoother->reach[ROWS];
    filter_columns(smoother, plane_at(&operands[METRIC_U], x), plane_at(&operands[METRIC_DESIGN], x));
    for (int y = 0; y < smoother->rows; y++) {
        const double *lines[MAX_TAPS];
        for (int t = 0; t <= 2 * reach; t++)
            lines[t] =
                smoother->plane + index_within(y - reach + t, smoother->rows, smoother->reflects) * smoother->columns;
        filter_lines(ring_plane(smoother, x) + y * smoother->columns, lines, reach, smoother->columns);
    }
}

static void finish_plane(const struct smoother *smoother, int x, double gain)
{
    const struct planes *operands = smoother->call->operands;
    const double *u = plane_at(&operands[METRIC_U], x), *design = plane_at(&operands[METRIC_DESIGN], x);
    double *to = plane_at(&operands[METRIC_TO], x), *partial = plane_at(&operands[METRIC_PARTIAL], x);
    const int reach = smoother->reach[PLANES];
    const double *lines[MAX_TAPS];
    for (int t = 0; t <= 2 * reach; t++)
        lines[t] = ring_plane(smoother, x - reach + t);

    real norm = {0};
    for (int i = 0; i < smoother->count; i += LANES) {
        const int rest = smoother->count - i;
        const real value = load_some(u + i, rest);
        const real result =
            value + gain * interface_weight(load_some(design + i, rest)) * tent_sum(lines, reach, i, rest);
        norm += value * result;
        if (to)
            store_some(to + i, result, rest);
    }
    if (partial)
        *partial = sum_lanes(norm);
}

void ISA_NAME(metric_cpu)(const struct kernel_call *call)
{
    const struct metric *metric = call->arguments;
    const struct shape shape = call->operands[METRIC_DESIGN].shape;
    const int reach = metric->reach[PLANES], count = shape.rows * shape.columns;
    const size_t planes = 2 * (size_t)reach + 2;
    double *scratch = kernel_scratch((planes * count + shape.columns + MAX_TAPS) * sizeof *scratch);
    if (!scratch)
        return;
    const struct smoother smoother = {.call = call,
                                      .reach = metric->reach,
                                      .rows = shape.rows,
                                      .columns = shape.columns,
                                      .count = count,
                                      .reflects = shape.reflects,
                                      .row = scratch + planes * count,
                                      .plane = scratch,
                                      .ring = scratch + count};
    double gain = metric->gain;
    for (int axis = PLANES; axis <= COLUMNS; axis++)
        gain /= (metric->reach[axis] + 1) * (metric->reach[axis] + 1);

    for (int x = call->first - reach; x < call->first + reach; x++)
        fill_ring_plane(&smoother, x);
    for (int x = call->first; x < call->first + call->count; x++) {
        fill_ring_plane(&smoother, x + reach);
        finish_plane(&smoother, x, gain);
    }
}
