#include "io/export/render.h"

#include "io/export/colours.h"

#include <math.h>

struct vector {
    double at[3];
};

/* Orthonormal, for a view from 30 degrees beside the -y axis and 25 degrees above the x-y plane. */
static const struct vector RIGHT = {{0.8660254, 0.5, 0}}, UP = {{-0.2113091, 0.3659982, 0.9063078}},
                           AHEAD = {{-0.4531539, 0.7848856, -0.4226183}};
static const struct vector TO_LIGHT = {{0.15, -0.39, 0.91}};
static const struct vector CUT = {{240, 165, 80}}, SURFACE = {{120, 175, 235}}, BACKGROUND = {{255, 255, 255}};
/* In voxels. Where the surface lies in a face of the block, rounding must not choose the side. */
static const double INSET = 1e-3;

static double dot(struct vector a, struct vector b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static struct vector advance(struct vector from, double distance, struct vector direction)
{
    for (int axis = 0; axis < 3; axis++)
        from.at[axis] += distance * direction.at[axis];
    return from;
}

static double margin_at(const struct block *block, struct vector point)
{
    return block_interpolate(block, point.at);
}

static struct vector in_voxels(const struct block *block, struct vector vector)
{
    for (int axis = 0; axis < 3; axis++)
        vector.at[axis] /= grid_spacing(&block->cell, axis);
    return vector;
}

/* Not of unit length. */
static struct vector outward_normal(const struct block *block, struct vector point)
{
    struct vector normal;
    for (int axis = 0; axis < 3; axis++) {
        struct vector unit = {{0}};
        unit.at[axis] = 1;
        normal.at[axis] = margin_at(block, advance(point, -1, unit)) - margin_at(block, advance(point, 1, unit));
    }
    return in_voxels(block, normal);
}

/* `depth` is how far inside the block the point lies, in cells; it stands in for the light that does not get there. */
static struct vector shade(struct vector colour, struct vector normal, double depth)
{
    const double length = sqrt(dot(normal, normal));
    const double direct = fmax(0, dot(normal, TO_LIGHT) / length), facing = fmax(0, -dot(normal, AHEAD) / length);
    const double light = (0.3 + 0.5 * direct + 0.28 * facing) * (0.4 + 0.6 * exp(-1.5 * depth));
    return advance((struct vector){{0}}, fmin(light, 1), colour);
}

/* With phases, that of the nearest solid voxel among the eight round the point. */
static struct vector colour_at(const struct block *block, struct vector point, struct vector usual)
{
    double nearest = INFINITY;
    for (int corner = 0; corner < 8 && block->phases; corner++) {
        int voxel[3];
        double distance = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int index = (int)floor(point.at[axis] - 0.5) + (corner >> axis & 1);
            distance += pow(index + 0.5 - point.at[axis], 2);
            voxel[axis] = wrap_index(index, block->cell.n[axis]);
        }
        const size_t index = block_index(block, voxel[0], voxel[1], voxel[2]);
        if (block->values[index] > 0 && distance < nearest) {
            const struct colour own = phase_colour(block->phases[index]);
            usual = (struct vector){{own.at[0], own.at[1], own.at[2]}};
            nearest = distance;
        }
    }
    return usual;
}

/* `origin` is in voxels, and distances along the ray are lengths. */
static struct vector cast(const struct block *block, struct vector origin, double cell_size)
{
    const struct vector direction = in_voxels(block, AHEAD);
    double enter = -INFINITY, leave = INFINITY;
    struct vector face = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        const double low = (INSET - origin.at[axis]) / direction.at[axis];
        const double high = low + (block_voxels(block, axis) - 2 * INSET) / direction.at[axis];
        leave = fmin(leave, fmax(low, high));
        if (fmin(low, high) > enter) {
            enter = fmin(low, high);
            face = (struct vector){{0}};
            face.at[axis] = low < high ? -1 : 1;
        }
    }
    if (!(enter < leave))
        return BACKGROUND;
    const struct vector start = advance(origin, enter, direction);
    double before = margin_at(block, start);
    if (before > 0)
        return shade(colour_at(block, start, CUT), face, 0);

    const int steps = 1 + (int)((leave - enter) * sqrt(dot(direction, direction)) / 0.7);
    const double step = (leave - enter) / steps;
    for (int s = 1; s <= steps; s++) {
        const double margin = margin_at(block, advance(start, s * step, direction));
        if (margin > 0) {
            const double depth = (s - margin / (margin - before)) * step;
            const struct vector hit = advance(start, depth, direction);
            return shade(colour_at(block, hit, SURFACE), outward_normal(block, hit), depth / cell_size);
        }
        before = margin;
    }
    return BACKGROUND;
}

void render_block(const struct block *block, unsigned char *pixels, int edge)
{
    struct vector centre;
    const double cell_size = grid_longest_edge(&block->cell);
    double width = 0, height = 0;
    for (int axis = 0; axis < 3; axis++) {
        centre.at[axis] = block_length(block, axis) / 2;
        width += block_length(block, axis) * fabs(RIGHT.at[axis]);
        height += block_length(block, axis) * fabs(UP.at[axis]);
    }
    const double pixel = 1.04 * fmax(width, height) / edge;
    for (int y = 0; y < edge; y++)
        for (int x = 0; x < edge; x++) {
            struct vector colour = {{0}};
            /* Two rays soften the outlines. */
            for (int ray = 0; ray < 2; ray++) {
                const double offset = 0.25 + 0.5 * ray - edge / 2.0;
                const struct vector origin =
                    advance(advance(centre, (x + offset) * pixel, RIGHT), -(y + offset) * pixel, UP);
                colour = advance(colour, 0.5, cast(block, in_voxels(block, origin), cell_size));
            }
            for (int channel = 0; channel < 3; channel++)
                *pixels++ = (unsigned char)lround(colour.at[channel]);
        }
}
