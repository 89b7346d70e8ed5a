#include "design/feature.h"

#include <math.h>

/* A slanted wall holds the ball's voxels if it is this much thicker than their centres lie apart. */
static const double STAIRCASE = 1.1;
/* Walls this many times the thinnest have room to spare. */
static const double ROOM = 4;
/* The thickness of a wall over the filter's half base. */
static const double THICKNESS_PER_RADIUS = 0.85;

/* The distance between the centres of the ball's farthest voxels. */
static double ball_span(const struct ball *ball, double diameter)
{
    double farthest = 0;
    for (int x = 0; ball_reach(ball, x, 0) >= 0; x++)
        for (int y = 0; ball_reach(ball, x, y) >= 0; y++)
            farthest = fmax(farthest, hypot(hypot(x / ball->radius[0], y / ball->radius[1]),
                                            ball_reach(ball, x, y) / ball->radius[2]));
    return diameter * farthest;
}

double feature_default_diameter(const struct grid *finest, struct interval volume_fraction)
{
    const double thinnest = THINNEST_WALL * grid_largest_spacing(finest);
    const double edge = pow(grid_volume(finest), 1.0 / finest->dim);
    const double fraction = interval_clamp(volume_fraction, 0.5);
    return fmin(fraction, 1 - fraction) * edge / finest->dim >= ROOM * thinnest ? thinnest : NAN;
}

struct feature feature_on(const struct feature_options *options, const struct grid *grid)
{
    const double diameter = options->diameter;
    const double largest = grid_largest_spacing(grid), finest = grid_largest_spacing(&options->finest);
    struct feature feature = {.ball = {{0.5, 0.5, 0.5}}, .filter = {.profile = FILTER_TENT, .width = {1, 1, 1}}};
    for (int axis = 0; !isnan(diameter) && axis < grid->dim; axis++)
        feature.ball.radius[storage_axis(grid, axis)] = diameter / 2 / grid_spacing(&options->finest, axis);
    double thickness = THINNEST_WALL * largest;
    if (!isnan(diameter))
        thickness = fmax(thickness, fmax(diameter, ball_span(&feature.ball, diameter) + STAIRCASE * finest));
    for (int axis = 0; axis < grid->dim; axis++)
        feature.filter.width[axis] = feature.thinness.radius[storage_axis(grid, axis)] =
            thickness / THICKNESS_PER_RADIUS / grid_spacing(grid, axis);
    feature.thinness.depth = THICKNESS_PER_RADIUS * THICKNESS_PER_RADIUS / 4;
    feature.thickness = thickness;
    feature.voxels = thickness / largest;
    return feature;
}
