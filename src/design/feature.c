#include "design/feature.h"

#include "base/error.h"

#include <math.h>

/* In voxels: the thinnest wall without a minimum feature or on a coarse grid. */
static const double THINNEST = 2;
/* A slanted wall holds the ball's voxels if it is this much thicker than their centres lie apart. */
static const double STAIRCASE = 1.1;
/* Walls this many times the thinnest have room to spare. */
static const double ROOM = 4;
/* The thickness of a wall over the filter's half base. */
static const double THICKNESS_PER_RADIUS = 0.85;

int feature_check(const struct settings *settings, const struct grid *grid)
{
    const double diameter = settings->constraints.minimum_feature, slack = 1 + 1e-9;
    for (int axis = 0; axis < grid->dim; axis++) {
        const double length = grid->length[axis], spacing = grid_spacing(grid, axis);
        if (diameter > slack * length / 2)
            return fail(STARCELL_ERR_ARGUMENT,
                        "constraints.minimum_feature is %g, but a wall and a gap must fit into the cell, whose edge "
                        "along %c is %g; it must be at most %g",
                        diameter, "xyz"[axis], length, length / 2);
        if (slack * diameter < THINNEST * spacing)
            return fail(STARCELL_ERR_ARGUMENT,
                        "constraints.minimum_feature is %g, which is %.3g voxels along %c and must be at least %g; "
                        "raise it to %g, or grid.nb_grid_pts to %.0f along that axis",
                        diameter, diameter / spacing, "xyz"[axis], THINNEST, THINNEST * spacing,
                        ceil(THINNEST * length / diameter / slack));
    }
    return STARCELL_OK;
}

/* Where a field keeps a grid's axis: along its planes, rows or columns. */
static int storage_axis(const struct grid *grid, int axis)
{
    return axis == grid->dim - 1 ? 2 : axis;
}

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

static double largest_spacing(const struct settings *settings, const struct grid *grid)
{
    double largest = 0;
    for (int axis = 0; axis < grid->dim; axis++)
        largest = fmax(largest, grid->length[axis] / settings->grid.nb_grid_pts.at[axis]);
    return largest;
}

/* Without a minimum feature, a cell whose volume allows much thicker walls still gets no pinholes or point hinges. */
static double diameter_of(const struct settings *settings, const struct grid *grid)
{
    if (!isnan(settings->constraints.minimum_feature))
        return settings->constraints.minimum_feature;
    const double thinnest = THINNEST * largest_spacing(settings, grid), edge = pow(grid_volume(grid), 1.0 / grid->dim);
    const double fraction = settings->constraints.volume_fraction;
    return fmin(fraction, 1 - fraction) * edge / grid->dim >= ROOM * thinnest ? thinnest : NAN;
}

struct feature feature_on(const struct settings *settings, const struct grid *grid)
{
    const double diameter = diameter_of(settings, grid);
    struct feature feature = {.ball = {{0.5, 0.5, 0.5}}, .filter = {.profile = FILTER_TENT, .width = {1, 1, 1}}};
    double largest = 0, finest = 0;
    for (int axis = 0; axis < grid->dim; axis++) {
        const double own = grid->length[axis] / settings->grid.nb_grid_pts.at[axis];
        largest = fmax(largest, grid_spacing(grid, axis));
        finest = fmax(finest, own);
        if (!isnan(diameter))
            feature.ball.radius[storage_axis(grid, axis)] = diameter / 2 / own;
    }
    double thickness = THINNEST * largest;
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
