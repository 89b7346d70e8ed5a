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

/* Where a ray first meets the solid. */
struct hit {
    bool is_found, is_cut;
    struct vector point, normal;
    double entry, depth; /* lengths along the ray: from its origin to the block, and on to the point */
};

/* `depth` is how far inside the block the point lies, in cells; it stands in for the light that does not get there. */
static double light_at(struct vector normal, double depth)
{
    const double length = sqrt(dot(normal, normal));
    const double direct = fmax(0, dot(normal, TO_LIGHT) / length), facing = fmax(0, -dot(normal, AHEAD) / length);
    return fmin((0.3 + 0.5 * direct + 0.28 * facing) * (0.4 + 0.6 * exp(-1.5 * depth)), 1);
}

static struct vector as_vector(struct colour colour)
{
    return (struct vector){{colour.at[0], colour.at[1], colour.at[2]}};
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
            usual = as_vector(phase_colour(block->phases[index]));
            nearest = distance;
        }
    }
    return usual;
}

/* `origin` is in voxels, and distances along the ray are lengths. */
static struct hit cast(const struct block *block, struct vector origin)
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
        return (struct hit){.entry = enter};
    const struct vector start = advance(origin, enter, direction);
    double before = margin_at(block, start);
    if (before > 0)
        return (struct hit){true, true, start, face, enter, 0};

    const int steps = 1 + (int)((leave - enter) * sqrt(dot(direction, direction)) / 0.7);
    const double step = (leave - enter) / steps;
    for (int s = 1; s <= steps; s++) {
        const double margin = margin_at(block, advance(start, s * step, direction));
        if (margin > 0) {
            const double depth = (s - margin / (margin - before)) * step;
            const struct vector point = advance(start, depth, direction);
            return (struct hit){true, false, point, outward_normal(block, point), enter, depth};
        }
        before = margin;
    }
    return (struct hit){.entry = enter};
}

static struct vector shade(const struct block *block, const struct stress_paint *paint, struct hit hit)
{
    if (!hit.is_found)
        return BACKGROUND;
    const double light = light_at(hit.normal, hit.depth / grid_longest_edge(&block->cell));
    /* Lightness carries the stress, so its shadows are weaker. */
    if (paint)
        return advance((struct vector){{0}}, 0.4 + 0.6 * light, as_vector(paint_at(paint, block, hit.point.at)));
    return advance((struct vector){{0}}, light, colour_at(block, hit.point, hit.is_cut ? CUT : SURFACE));
}

static struct vector centre_of(const struct block *block)
{
    return (struct vector){{block_length(block, 0) / 2, block_length(block, 1) / 2, block_length(block, 2) / 2}};
}

static double pixel_size(const struct block *block, int edge)
{
    double width = 0, height = 0;
    for (int axis = 0; axis < 3; axis++) {
        width += block_length(block, axis) * fabs(RIGHT.at[axis]);
        height += block_length(block, axis) * fabs(UP.at[axis]);
    }
    return 1.04 * fmax(width, height) / edge;
}

void render_block(const struct block *block, const struct stress_paint *paint, unsigned char *pixels, int edge)
{
    const struct vector centre = centre_of(block);
    const double pixel = pixel_size(block, edge);
    for (int y = 0; y < edge; y++)
        for (int x = 0; x < edge; x++) {
            struct vector colour = {{0}};
            /* Two rays soften the outlines. */
            for (int ray = 0; ray < 2; ray++) {
                const double offset = 0.25 + 0.5 * ray - edge / 2.0;
                const struct vector origin =
                    advance(advance(centre, (x + offset) * pixel, RIGHT), -(y + offset) * pixel, UP);
                colour = advance(colour, 0.5, shade(block, paint, cast(block, in_voxels(block, origin))));
            }
            for (int channel = 0; channel < 3; channel++)
                *pixels++ = (unsigned char)lround(colour.at[channel]);
        }
}

/* The copy that lies `cells` behind the block's near corner. False if it is outside the block; a point on a face of the
 * cell has copies on both of the block's. */
static bool find_copy(const struct block *block, const double point[3], const int cells[3], struct vector *copy)
{
    for (int axis = 0; axis < 3; axis++) {
        const int cell = AHEAD.at[axis] > 0 ? cells[axis] - 1 : block->repeat[axis] - cells[axis];
        copy->at[axis] = point[axis] + cell * block->cell.length[axis];
        if (fabs(2 * copy->at[axis] - block_length(block, axis)) >
            block_length(block, axis) + 1.01 * grid_spacing(&block->cell, axis))
            return false;
    }
    return true;
}

struct mark render_mark(const struct block *block, const double point[3], int edge)
{
    enum { CELLS = 5 };
    /* A peak lies up to a voxel below the drawn surface, which the ray meets at a slant. */
    const double slack = 1.5 * grid_largest_spacing(&block->cell), pixel = pixel_size(block, edge);
    struct mark mark = {0, 0, true};
    double least_depth = INFINITY;
    for (int c = 0; c < CELLS * CELLS * CELLS; c++) {
        struct vector copy;
        if (!find_copy(block, point, (const int[]){c % CELLS, c / CELLS % CELLS, c / CELLS / CELLS}, &copy))
            continue;
        const struct hit hit = cast(block, in_voxels(block, copy));
        const bool is_hidden = hit.is_found && hit.entry + hit.depth < -slack;
        if (is_hidden == mark.is_hidden ? -hit.entry < least_depth : mark.is_hidden) {
            const struct vector offset = advance(copy, -1, centre_of(block));
            mark =
                (struct mark){edge / 2.0 + dot(offset, RIGHT) / pixel, edge / 2.0 - dot(offset, UP) / pixel, is_hidden};
            least_depth = -hit.entry;
        }
    }
    return mark;
}
