#include "codelets/geometry/raster.h"

#include <math.h>
#include <string.h>

enum { PLANES, ROWS, COLUMNS };

/* What the sums along a column leave of an empty or a full voxel. */
static const double ROUNDING = 1e-9;

struct raster raster_of(const struct kernel_call *call)
{
    const struct shape shape = call->operands[0].shape;
    memset(own_planes(call, 0), 0, (size_t)call->count * shape_plane_bytes(shape));
    return (struct raster){own_planes(call, 0), call->first, call->count, shape.rows, shape.columns};
}

/* The part of a facet that lies above `level` for the side 1, and below it for -1. */
static void cut(struct facet *part, const struct facet *facet, int axis, double level, double side)
{
    part->count = 0;
    for (int p = 0, last = facet->count - 1; p < facet->count && part->count < MAX_FACET_POINTS - 1; last = p++) {
        const double *from = facet->at[last], *to = facet->at[p];
        const double before = side * (from[axis] - level), after = side * (to[axis] - level);
        if ((before < 0) != (after < 0)) {
            double *crossing = part->at[part->count++];
            for (int a = 0; a < 3; a++)
                crossing[a] = from[a] + before / (before - after) * (to[a] - from[a]);
        }
        if (after >= 0)
            memcpy(part->at[part->count++], to, sizeof part->at[0]);
    }
}

struct extent {
    double low, high;
};

static struct extent extent_of(const struct facet *facet, int axis)
{
    struct extent extent = {INFINITY, -INFINITY};
    for (int p = 0; p < facet->count; p++) {
        extent.low = facet->at[p][axis] < extent.low ? facet->at[p][axis] : extent.low;
        extent.high = facet->at[p][axis] > extent.high ? facet->at[p][axis] : extent.high;
    }
    return extent;
}

/* The part within one layer of voxels: the facet itself, or one of `parts`. */
static const struct facet *in_layer(struct facet parts[2], const struct facet *facet, struct extent extent, int axis,
                                    int layer)
{
    if (extent.low < layer) {
        cut(&parts[0], facet, axis, layer, 1);
        facet = &parts[0];
    }
    if (extent.high <= layer + 1)
        return facet;
    cut(&parts[1], facet, axis, layer + 1, -1);
    return &parts[1];
}

/* Of the facet's shadow along the columns, which is positive where they enter the solid. */
struct moments {
    double area, height; /* the second is the integral of the column coordinate */
};

static struct moments moments_of(const struct facet *facet)
{
    struct moments moments = {0};
    for (int p = 2; p < facet->count; p++) {
        const double *a = facet->at[0], *b = facet->at[p - 1], *c = facet->at[p];
        const double area = ((c[0] - a[0]) * (b[1] - a[1]) - (b[0] - a[0]) * (c[1] - a[1])) / 2;
        moments.area += area;
        moments.height += area * (a[2] + b[2] + c[2]) / 3;
    }
    return moments;
}

/* The volume between a facet and the level above it. */
static double volume_below(const struct facet *facet, struct extent extent, struct moments whole, int level)
{
    struct facet part;
    if (level <= extent.low)
        return 0;
    if (level < extent.high) {
        cut(&part, facet, COLUMNS, level, -1);
        whole = moments_of(&part);
    }
    return level * whole.area - whole.height;
}

static int within(double index, int low, int high)
{
    return index < low ? low : index > high ? high : (int)index;
}

static void add_to_column(double *column, int count, const struct facet *facet)
{
    const struct moments whole = moments_of(facet);
    if (whole.area == 0)
        return;
    const struct extent extent = extent_of(facet, COLUMNS);
    const int first = within(extent.low, 0, count), end = within(extent.high + 2, 1, count);
    double volume = volume_below(facet, extent, whole, first), share = 0;
    for (int z = first; z < end; z++) {
        const double next = volume_below(facet, extent, whole, z + 1);
        column[z] += next - volume - share;
        share = next - volume;
        volume = next;
    }
}

void raster_add(const struct raster *raster, const struct facet *facet)
{
    struct facet strips[2], pieces[2];
    if (moments_of(facet).area == 0)
        return;
    const struct extent along = extent_of(facet, PLANES);
    const int end = raster->first + raster->count;
    for (int x = within(along.low, raster->first, end); x < end && x < along.high; x++) {
        const struct facet *strip = in_layer(strips, facet, along, PLANES, x);
        const struct extent across = extent_of(strip, ROWS);
        for (int y = within(across.low, 0, raster->rows); y < raster->rows && y < across.high; y++)
            add_to_column(raster->values + ((size_t)(x - raster->first) * raster->rows + y) * raster->columns,
                          raster->columns, in_layer(pieces, strip, across, ROWS, y));
    }
}

void raster_finish(const struct raster *raster)
{
    double *value = raster->values;
    for (size_t row = 0; row < (size_t)raster->count * raster->rows; row++) {
        double sum = 0;
        for (int z = 0; z < raster->columns; z++, value++) {
            sum += *value;
            *value = sum < ROUNDING ? 0 : sum > 1 - ROUNDING ? 1 : sum;
        }
    }
}
