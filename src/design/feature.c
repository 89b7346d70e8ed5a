#include "design/feature.h"

#include <math.h>

/* A slanted wall holds the ball's voxels if it is this much thicker than their centres lie apart. */
static const double STAIRCASE = 1.1;
/* Walls this many times the thinnest have room to spare. */
static const double ROOM = 4;
/* In edges of the cell. With a finer feature, a search for strength pierces its design with small holes. */
static const double STRESS_FEATURE = 0.025;
/* The wider of wall and gap over the filter's half base. */
static const double THICKNESS_PER_RADIUS = 0.85;
/* The filter suits the wider of wall and gap. The other would stay grey if it were thinner by more than this factor. */
static const double LARGEST_CONTRAST = 2.5;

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

double feature_default_diameter(const struct grid *finest, struct interval volume_fraction, bool for_stress)
{
    const double thinnest = THINNEST_WALL * grid_largest_spacing(finest);
    const double edge = pow(grid_volume(finest), 1.0 / finest->dim);
    const double fraction = interval_clamp(volume_fraction, 0.5);
    const double widest = fmin(fraction, 1 - fraction) * edge / finest->dim / ROOM;
    return widest >= thinnest ? fmax(thinnest, for_stress ? fmin(widest, STRESS_FEATURE * edge) : 0) : NAN;
}

static struct ball ball_of(double diameter, const struct grid *finest)
{
    struct ball ball = {{0.5, 0.5, 0.5}};
    for (int axis = 0; !isnan(diameter) && axis < finest->dim; axis++)
        ball.radius[storage_axis(finest, axis)] = diameter / 2 / grid_spacing(finest, axis);
    return ball;
}

/* What the penalty must ask for on `grid`, so that the ball fits. */
static double width_for(double diameter, const struct grid *finest, const struct grid *grid)
{
    const struct ball ball = ball_of(diameter, finest);
    const double thinnest = THINNEST_WALL * grid_largest_spacing(grid);
    if (isnan(diameter))
        return thinnest;
    return fmax(thinnest, fmax(diameter, ball_span(&ball, diameter) + STAIRCASE * grid_largest_spacing(finest)));
}

struct feature feature_on(const struct feature_options *options, const struct grid *grid)
{
    const struct grid *finest = &options->finest;
    const double least_wall = width_for(options->diameter, finest, grid),
                 least_gap = width_for(options->gap, finest, grid);
    const double wider = fmax(least_wall, least_gap);
    const double wall = fmax(least_wall, wider / LARGEST_CONTRAST), gap = fmax(least_gap, wider / LARGEST_CONTRAST);
    const double thinner = fmin(wall, gap), radius = wider / THICKNESS_PER_RADIUS;
    struct feature feature = {.ball = ball_of(options->diameter, finest),
                              .gap_ball = ball_of(options->gap, finest),
                              .filter = {.profile = FILTER_TENT, .width = {1, 1, 1}},
                              .thinness = {.depth = pow(thinner / (2 * radius), 2),
                                           .solid_share = pow(thinner / wall, 2),
                                           .void_share = pow(thinner / gap, 2)},
                              .thickness = wall,
                              .voxels = wall / grid_largest_spacing(grid),
                              .gap_voxels = gap / grid_largest_spacing(grid)};
    for (int axis = 0; axis < grid->dim; axis++)
        feature.filter.width[axis] = feature.thinness.radius[storage_axis(grid, axis)] =
            radius / grid_spacing(grid, axis);
    return feature;
}
