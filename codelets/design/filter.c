#include "codelets/design/filter.h"

#include "runtime/task/task.h"

#include <math.h>
#include <string.h>

static const double GAUSSIAN_REACH = 4.5; /* standard deviations */

enum { PLANES, ROWS, COLUMNS };

/* The taps of consecutive outputs: input indices and their weights. */
struct taps {
    double *weight;
    int *index;
};

static struct axis_filter axis_filter(const struct filter *filter, int axis, int from_count, int to_count,
                                      bool reflects)
{
    const double width = filter->width[axis];
    const double reach = filter->profile == FILTER_TENT    ? width
                         : filter->profile == FILTER_CUBIC ? 2 * width
                                                           : GAUSSIAN_REACH * width;
    return (struct axis_filter){.profile = filter->profile,
                                .from_count = from_count,
                                .to_count = to_count,
                                .taps = from_count == 1 ? 1 : 2 * (int)ceil(reach),
                                .width = width,
                                .from_offset = filter->from_offset,
                                .to_offset = filter->to_offset,
                                .ceiling = filter->unbounded ? INFINITY : 1,
                                .reflects = reflects || filter->reflects};
}

static void find_taps(const struct axis_filter *axis, int output, double *weight, int *index)
{
    const double position = (output + axis->to_offset) * axis->from_count / axis->to_count - axis->from_offset;
    const int first = (int)floor(position) + 1 - axis->taps / 2;
    double sum = 0;
    for (int t = 0; t < axis->taps; t++) {
        const double distance = axis->taps == 1 ? 0 : fabs(first + t - position) / axis->width;
        weight[t] = tap_weight(axis->profile, distance);
        index[t] = index_within(first + t, axis->from_count, axis->reflects);
        sum += weight[t];
    }
    for (int t = 0; t < axis->taps; t++)
        weight[t] /= sum;
}

static size_t table_length(const struct axis_filter *axis)
{
    return (size_t)axis->to_count * (size_t)axis->taps;
}

static void add_scaled(double *restrict to, double weight, const double *restrict from, size_t count)
{
    if (weight == 0)
        return;
    size_t i = 0;
    for (; i + 2 <= count; i += 2) { /* in this form the loop is vectorised at -O2 */
        to[i] += weight * from[i];
        to[i + 1] += weight * from[i + 1];
    }
    if (i < count)
        to[i] += weight * from[i];
}

static void filter_row(double *to, const double *from, const struct axis_filter *axis, struct taps taps)
{
    for (int z = 0; z < axis->to_count; z++) {
        double sum = 0;
        for (int t = 0; t < axis->taps; t++)
            sum += *taps.weight++ * from[*taps.index++];
        to[z] = sum > axis->ceiling ? axis->ceiling : sum;
    }
}

static void filter_plane(double *to, const double *from, const struct axis_filter *axes, const struct taps *taps,
                         double *row)
{
    const size_t columns = (size_t)axes[COLUMNS].from_count;
    for (int y = 0; y < axes[ROWS].to_count; y++) {
        memset(row, 0, columns * sizeof *row);
        for (int t = y * axes[ROWS].taps; t < (y + 1) * axes[ROWS].taps; t++)
            add_scaled(row, taps[ROWS].weight[t], from + (size_t)taps[ROWS].index[t] * columns, columns);
        filter_row(to + (size_t)y * (size_t)axes[COLUMNS].to_count, row, &axes[COLUMNS], taps[COLUMNS]);
    }
}

static void filter_cpu(const struct kernel_call *call)
{
    const struct axis_filter *axes = call->arguments;
    const size_t plane_length = shape_plane_values(call->operands[FILTER_FROM].shape);
    const size_t buffers = plane_length + (size_t)axes[COLUMNS].from_count;
    const size_t tables = table_length(&axes[PLANES]) + table_length(&axes[ROWS]) + table_length(&axes[COLUMNS]);
    double *plane = kernel_scratch((buffers + tables) * sizeof(double) + tables * sizeof(int));
    if (!plane)
        return;

    struct taps taps[3] = {{plane + buffers, (int *)(plane + buffers + tables)}};
    for (int a = PLANES; a <= COLUMNS; a++) {
        if (a > PLANES)
            taps[a] = (struct taps){taps[a - 1].weight + table_length(&axes[a - 1]),
                                    taps[a - 1].index + table_length(&axes[a - 1])};
        for (size_t i = 0; i < (size_t)axes[a].to_count; i++)
            find_taps(&axes[a], (int)i, taps[a].weight + i * axes[a].taps, taps[a].index + i * axes[a].taps);
    }

    for (int x = call->first; x < call->first + call->count; x++) {
        memset(plane, 0, plane_length * sizeof *plane);
        for (int t = x * axes[PLANES].taps; t < (x + 1) * axes[PLANES].taps; t++)
            add_scaled(plane, taps[PLANES].weight[t], plane_at(&call->operands[FILTER_FROM], taps[PLANES].index[t]),
                       plane_length);
        filter_plane(plane_at(&call->operands[FILTER_TO], x), plane, axes, taps, plane + plane_length);
    }
}

static struct codelet filter_codelet = {
    .name = "design_filter", .cpu = filter_cpu, .hip = IF_HIP(filter_hip), .tabled = true};
REGISTER_CODELET(filter_codelet)
static struct codelet resample_codelet = {.name = "design_resample", .cpu = filter_cpu};
REGISTER_CODELET(resample_codelet)

int submit_filter(struct field *to, const struct field *from, int dim, const struct filter *filter)
{
    const struct shape in = field_shape(from), out = field_shape(to);
    const struct axis_filter axes[3] = {axis_filter(filter, 0, in.planes, out.planes, in.reflects),
                                        axis_filter(filter, 1, in.rows, out.rows, in.reflects),
                                        axis_filter(filter, dim - 1, in.columns, out.columns, in.reflects)};
    const int reach = axes[PLANES].taps / 2 + 1, halo = reach < in.planes ? reach : in.planes;
    const struct operand operands[FILTER_OPERANDS] = {
        [FILTER_TO] = {.field = to, .access = ACCESS_WRITE}, [FILTER_FROM] = {from, ACCESS_READ, halo, halo}};
    const bool same_places = in.planes == out.planes && in.rows == out.rows && in.columns == out.columns &&
                             filter->from_offset == filter->to_offset && !filter->reflects;
    return submit_tasks(same_places ? &filter_codelet : &resample_codelet, operands, FILTER_OPERANDS, axes,
                        sizeof axes);
}
