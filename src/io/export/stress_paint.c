#include "io/export/stress_paint.h"

#include <math.h>

struct colour stress_colour(double share)
{
    /* Van der Walt and Smith's viridis, whose lightness rises evenly. */
    static const struct colour stops[STRESS_COLOURS] = {{{68, 1, 84}},    {{71, 45, 123}},  {{59, 82, 139}},
                                                        {{44, 114, 142}}, {{33, 145, 140}}, {{40, 174, 128}},
                                                        {{94, 201, 98}},  {{173, 220, 48}}, {{253, 231, 37}}};
    const double place = fmin(fmax(share, 0), 1) * (STRESS_COLOURS - 1);
    const int low = (int)fmin(place, STRESS_COLOURS - 2);
    return colour_mix(stops[low], stops[low + 1], place - low);
}

/* The mean of the positive values, weighted by a tent of that radius; 0 if there are none. For the radius 1 that is
 * linear interpolation which leaves out the void. */
static double mean_of_solid(const struct stress_map *map, const double index[3], int radius)
{
    const int *n = map->grid.n, depth = map->grid.dim == 3 ? radius : 0;
    const int low[3] = {(int)floor(index[0]), (int)floor(index[1]), (int)floor(index[2])};
    double sum = 0, weights = 0;
    for (int i = low[0] + 1 - radius; i <= low[0] + radius; i++)
        for (int j = low[1] + 1 - radius; j <= low[1] + radius; j++) {
            const float *row = map->values + ((size_t)wrap_index(i, n[0]) * n[1] + wrap_index(j, n[1])) * n[2];
            const double row_weight = (radius - fabs(i - index[0])) * (radius - fabs(j - index[1]));
            for (int k = low[2] + (depth ? 1 - depth : 0); k <= low[2] + depth; k++) {
                const double value = row[wrap_index(k, n[2])], weight = row_weight * (radius - fabs(k - index[2]));
                if (value > 0) {
                    sum += weight * value;
                    weights += weight;
                }
            }
        }
    return weights > 0 ? sum / weights : 0;
}

struct colour paint_at(const struct stress_paint *paint, const struct block *block, const double point[3])
{
    double index[3] = {0}, refinement = 1, stress = 0;
    for (int axis = 0; axis < block->cell.dim; axis++) {
        const double ratio = (double)paint->map->grid.n[axis] / block->cell.n[axis];
        index[axis] = point[axis] * ratio - 0.5;
        refinement = fmax(refinement, ratio);
    }
    /* The drawn surface may lie a voxel of the coarser grid beside the map's. */
    for (int radius = 1; stress == 0 && radius <= 4 * refinement; radius *= 2)
        stress = mean_of_solid(paint->map, index, radius);
    return stress_colour(stress / paint->top);
}

static void tint(struct canvas canvas, int x, int y, struct colour colour, double cover)
{
    unsigned char *pixel = canvas.pixels[(size_t)y * canvas.width + x];
    const struct colour mixed =
        colour_mix((struct colour){{pixel[0], pixel[1], pixel[2]}}, colour, fmin(fmax(cover, 0), 1));
    for (int channel = 0; channel < 3; channel++)
        pixel[channel] = mixed.at[channel];
}

void paint_ring(struct canvas canvas, struct mark mark)
{
    enum { DASHES = 6 };
    static const struct colour red = {{230, 0, 40}}, white = {{255, 255, 255}};
    const double radius = fmax(canvas.width, canvas.height) / 40.0, stroke = radius / 8;
    for (int y = (int)fmax(0, mark.y - 2 * radius); y < fmin(canvas.height, mark.y + 2 * radius); y++)
        for (int x = (int)fmax(0, mark.x - 2 * radius); x < fmin(canvas.width, mark.x + 2 * radius); x++) {
            const double right = x + 0.5 - mark.x, down = y + 0.5 - mark.y;
            const double beside = fabs(hypot(right, down) - radius);
            if (mark.is_hidden && cos(DASHES * atan2(down, right)) < -0.2)
                continue;
            /* The white edge sets it off from every colour of the scale. */
            tint(canvas, x, y, white, 1.7 * stroke - beside + 0.5);
            tint(canvas, x, y, red, stroke - beside + 0.5);
        }
}

void paint_bar(struct canvas canvas)
{
    enum { QUARTERS = 4 };
    const int left = canvas.width / 8, length = canvas.width - 2 * left - 1, unit = canvas.height / 8;
    for (int y = 2 * unit; y < 5 * unit; y++)
        for (int x = 0; x <= length; x++)
            tint(canvas, left + x, y, stress_colour((double)x / length), 1);
    for (int y = 5 * unit; y < 6 * unit; y++)
        for (int tick = 0; tick <= QUARTERS; tick++)
            for (int x = 0; x < 2; x++)
                tint(canvas, left + (length - 1) * tick / QUARTERS + x, y, (struct colour){{0}}, 1);
}
