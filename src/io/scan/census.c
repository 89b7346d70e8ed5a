#include "io/scan/census.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_PER_EDGE = 31, MAX_LINES = LINES_PER_EDGE * LINES_PER_EDGE, MAX_SAMPLES = 1 << 22 };
enum { RUN = 256 };

int census_start(struct census *census, const struct grid *grid, struct item_type type)
{
    *census = (struct census){
        .grid = *grid, .low = INFINITY, .high = -INFINITY, .type = type, .seen = calloc(MAX_PATTERNS, 1)};
    for (int axis = 0; axis < grid->dim; axis++) {
        struct lines *lines = &census->lines[axis];
        const double most = fmin(MAX_LINES, (double)MAX_SAMPLES / grid->n[axis]);
        for (int other = 0; other < 3; other++)
            lines->counts[other] =
                other == axis ? grid->n[axis] : (int)fmin(grid->n[other], grid->dim == 3 ? sqrt(most) : most);
        lines->values = calloc(lines_size(lines), sizeof(double));
        if (!lines->values)
            return fail_memory();
    }
    return census->seen ? STARCELL_OK : fail_memory();
}

/* Sample s of `count` lies at voxel (2 s + 1) n / (2 count). This is the first at or after a voxel. */
static int64_t first_sample(int64_t voxel, int64_t n, int64_t count)
{
    return (2 * voxel * count + n - 1) / (2 * n);
}

static void take_lines(struct census *census, const struct patch *patch, int axis)
{
    const struct lines *lines = &census->lines[axis];
    const int *n = census->grid.n, *counts = lines->counts, a = axis_across(axis, 0), b = axis_across(axis, 1);
    const int64_t *first = patch->box.first;
    const int64_t end_a = first_sample(box_end(&patch->box, a), n[a], counts[a]);
    const int64_t end_b = first_sample(box_end(&patch->box, b), n[b], counts[b]);
    for (int64_t t = first_sample(first[b], n[b], counts[b]); t < end_b; t++)
        for (int64_t s = first_sample(first[a], n[a], counts[a]); s < end_a; s++)
            items_convert(lines->values + (s * counts[b] + t) * n[axis] + first[axis],
                          patch->bytes + ((2 * s + 1) * n[a] / (2 * counts[a]) - first[a]) * patch->strides[a] +
                              ((2 * t + 1) * n[b] / (2 * counts[b]) - first[b]) * patch->strides[b],
                          patch->strides[axis], (size_t)patch->box.count[axis], patch->type);
}

static void list_value(struct census *census, double value)
{
    int low = 0, high = census->count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (census->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < census->count && census->values[low] == value)
        return;
    memmove(census->values + low + 1, census->values + low, (size_t)(census->count++ - low) * sizeof(double));
    census->values[low] = value + 0.0; /* not -0 */
}

static void take_value(struct census *census, double value)
{
    census->has_nan = census->has_nan || isnan(value);
    census->low = value < census->low ? value : census->low;
    census->high = value > census->high ? value : census->high;
    if (census->count <= MAX_DISTINCT_VALUES && !isnan(value))
        list_value(census, value);
}

/* Nearly every run of a mask, and of a scan with many values, has none. The loops have no branch. */
static bool may_have_news(const struct census *census, const double values[RUN])
{
    const double low = census->low, high = census->high;
    int known = 0;
    if (census->count > MAX_DISTINCT_VALUES)
        for (int v = 0; v < RUN; v++)
            known += (values[v] >= low) & (values[v] <= high);
    else
        for (int v = 0; v < RUN; v++)
            known += (values[v] == low) | (values[v] == high);
    return known < RUN || census->count == 0;
}

static void take_run(struct census *census, const unsigned char *bytes, ptrdiff_t stride, size_t count,
                     struct item_type type)
{
    unsigned char *const seen = census->seen;
    if (census->type.size == 1) {
        for (size_t i = 0; i < count; i++)
            seen[bytes[(ptrdiff_t)i * stride]] = 1;
        return;
    }
    if (census->type.size == sizeof(uint16_t)) {
        for (size_t i = 0; i < count; i++)
            seen[item_pattern(bytes + (ptrdiff_t)i * stride, sizeof(uint16_t))] = 1;
        return;
    }
    double values[RUN];
    for (size_t done = 0; done < count; done += RUN) {
        const size_t part = count - done < RUN ? count - done : RUN;
        items_convert(values, bytes + (ptrdiff_t)done * stride, stride, part, type);
        for (size_t v = part; v < RUN; v++)
            values[v] = values[0];
        if (may_have_news(census, values))
            for (size_t v = 0; v < part; v++)
                if (v == 0 || values[v] != values[v - 1])
                    take_value(census, values[v]);
    }
}

void census_take(struct census *census, const struct patch *patch)
{
    const int64_t *count = patch->box.count;
    int run = 0;
    for (int axis = 1; axis < 3; axis++)
        if (count[run] == 1 || (count[axis] > 1 && labs(patch->strides[axis]) < labs(patch->strides[run])))
            run = axis;
    const int a = axis_across(run, 0), b = axis_across(run, 1);
    for (int64_t s = 0; s < count[a]; s++)
        for (int64_t t = 0; t < count[b]; t++)
            take_run(census, patch->bytes + s * patch->strides[a] + t * patch->strides[b], patch->strides[run],
                     (size_t)count[run], patch->type);
    for (int axis = 0; axis < census->grid.dim; axis++)
        take_lines(census, patch, axis);
}

void census_end(struct census *census, double offset, double slope)
{
    for (unsigned pattern = 0; pattern < item_patterns(census->type); pattern++)
        if (census->seen[pattern])
            take_value(census, pattern_value(pattern, census->type));
    const double ends[] = {calibrated(census->low, offset, slope), calibrated(census->high, offset, slope)};
    census->low = fmin(ends[0], ends[1]);
    census->high = fmax(ends[0], ends[1]);
    double items[MAX_DISTINCT_VALUES + 1];
    memcpy(items, census->values, sizeof items);
    for (int v = 0; v < census->count; v++)
        census->values[v] = calibrated(items[slope < 0 ? census->count - 1 - v : v], offset, slope);
    for (int axis = 0; axis < census->grid.dim; axis++)
        for (size_t s = 0; s < lines_size(&census->lines[axis]); s++)
            census->lines[axis].values[s] = calibrated(census->lines[axis].values[s], offset, slope);
}

void census_release(struct census *census)
{
    free(census->seen);
    for (int axis = 0; axis < 3; axis++)
        free(census->lines[axis].values);
}
