#include "geometry/channel.h"

#include "base/error.h"
#include "runtime/machine/ranks.h"

#include <math.h>
#include <stdlib.h>

/* For each line along an axis, how many of its values are positive. */
struct shadow {
    const struct grid *grid;
    int axis;
    double *counts;
};

static int across(int axis, int which)
{
    return (axis + 1 + which) % 3;
}

static size_t line_count(const struct grid *grid, int axis)
{
    return grid_points(grid) / (size_t)grid->n[axis];
}

static double *line_at(const struct shadow *shadow, int u, int v)
{
    const int nu = shadow->grid->n[across(shadow->axis, 0)], nv = shadow->grid->n[across(shadow->axis, 1)];
    return &shadow->counts[(size_t)wrap_index(u, nu) * (size_t)nv + (size_t)wrap_index(v, nv)];
}

static int add_to_shadow(void *values, int first, int count, void *closure)
{
    const struct shadow *shadow = closure;
    const int *n = shadow->grid->n;
    size_t stride[3] = {0};
    stride[across(shadow->axis, 0)] = (size_t)n[across(shadow->axis, 1)];
    stride[across(shadow->axis, 1)] = 1;
    const double *value = values;
    for (int x = first; x < first + count; x++)
        for (int y = 0; y < n[1]; y++)
            for (int z = 0; z < n[2]; z++)
                shadow->counts[x * stride[0] + y * stride[1] + z * stride[2]] += *value++ > 0;
    return STARCELL_OK;
}

/* The counts are zero before, and `field` may be NULL. */
static int cast_shadow(struct shadow *shadow, const struct field *field)
{
    if (!field)
        return STARCELL_OK;
    TRY(field_visit(field, ACCESS_READ, add_to_shadow, shadow));
    ranks_add(field_ranks(field), shadow->counts, (int)line_count(shadow->grid, shadow->axis));
    return STARCELL_OK;
}

static bool within(double radius, int du, int dv)
{
    return (double)du * du + (double)dv * dv <= radius * radius;
}

static double sum_over_disc(const struct shadow *shadow, int u, int v, double radius)
{
    double sum = 0;
    for (int du = -(int)radius; du <= (int)radius; du++)
        for (int dv = -(int)radius; dv <= (int)radius; dv++)
            if (within(radius, du, dv))
                sum += *line_at(shadow, u + du, v + dv);
    return sum;
}

/* A line beside a mirror shares its channel with its image. */
static int count_images(const struct constraints *constraints, struct channel channel)
{
    int images = 1, depth[2];
    for (int i = 0; i < 2 && constraints->options.symmetry != SYMMETRY_NONE; i++) {
        const int last = constraints->grid.n[across(channel.axis, i)] - 1;
        depth[i] = channel.at[i] < last - channel.at[i] ? channel.at[i] : last - channel.at[i];
        images *= depth[i] == 0 || depth[i] == last / 2 ? 1 : 2;
    }
    return constraints->options.symmetry == SYMMETRY_CUBIC && depth[0] != depth[1] ? 2 * images : images;
}

enum { SOLID, CAVITY, PINNED, SHADOWS };

static void try_lines(struct channel *best, double *least_cost, const struct constraints *constraints,
                      const struct shadow *shadows)
{
    const int axis = shadows->axis, *n = constraints->grid.n;
    /* A voxel of a nodal design also depends on the pins beyond its own index. */
    const double clearance = best->radius + (constraints->options.space == DESIGN_NODAL ? M_SQRT2 : 0);
    for (int u = 0; u < n[across(axis, 0)]; u++) {
        for (int v = 0; v < n[across(axis, 1)]; v++) {
            const double in_cavity = *line_at(&shadows[CAVITY], u, v);
            if (in_cavity == 0)
                continue;
            const struct channel channel = {axis, {u, v}, best->radius};
            /* Of equal ones, that with the longest way in the cavity. */
            const double cost =
                count_images(constraints, channel) * sum_over_disc(&shadows[SOLID], u, v, channel.radius) -
                in_cavity / n[axis];
            if (cost < *least_cost && sum_over_disc(&shadows[PINNED], u, v, clearance) == 0) {
                *best = channel;
                *least_cost = cost;
            }
        }
    }
}

int channel_find(struct channel *channel, const struct constraints *constraints, const struct field *voxels,
                 const struct field *cavity, double radius)
{
    const struct field *fields[SHADOWS] = {[SOLID] = voxels, [CAVITY] = cavity, [PINNED] = constraints->host.pins};
    *channel = (struct channel){.axis = -1, .radius = radius};
    double least_cost = INFINITY;
    int status = STARCELL_OK;
    for (int axis = 0; axis < 3 && status == STARCELL_OK; axis++) {
        const size_t lines = line_count(&constraints->grid, axis);
        double *counts = calloc(SHADOWS * lines, sizeof *counts);
        if (!counts)
            return fail(STARCELL_ERR_RUNTIME, "out of memory for the %zu lines through a cell", lines);
        struct shadow shadows[SHADOWS];
        for (int s = 0; s < SHADOWS && status == STARCELL_OK; s++) {
            shadows[s] = (struct shadow){&constraints->grid, axis, counts + s * lines};
            status = cast_shadow(&shadows[s], fields[s]);
        }
        if (status == STARCELL_OK)
            try_lines(channel, &least_cost, constraints, shadows);
        free(counts);
    }
    return status;
}

struct drill {
    const struct grid *grid;
    struct channel channel;
};

static bool in_channel(const struct drill *drill, const int *position)
{
    int distance[2];
    for (int i = 0; i < 2; i++) {
        const int axis = across(drill->channel.axis, i), apart = abs(position[axis] - drill->channel.at[i]);
        distance[i] = 2 * apart < drill->grid->n[axis] ? apart : drill->grid->n[axis] - apart;
    }
    return within(drill->channel.radius, distance[0], distance[1]);
}

static int mark_slab(void *values, int first, int count, void *closure)
{
    const struct drill *drill = closure;
    double *mark = values;
    for (int x = first; x < first + count; x++)
        for (int y = 0; y < drill->grid->n[1]; y++)
            for (int z = 0; z < drill->grid->n[2]; z++)
                *mark++ = in_channel(drill, (const int[]){x, y, z}) ? -1 : 0;
    return STARCELL_OK;
}

int channel_mark(struct field *marks, const struct grid *grid, struct channel channel)
{
    return field_visit(marks, ACCESS_WRITE, mark_slab, &(struct drill){grid, channel});
}
