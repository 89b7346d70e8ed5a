/* The stages of a grey design: one per grid from coarse to fine, and one before them that explores. */
#include "design/stages.h"

#include <limits.h>
#include <math.h>

/* A cell smaller than a square or cube of this many of its largest spacings holds no useful design. */
static const double COARSEST_EDGE = 31.5;
/* The factors on the weight and the gradient tolerance while exploring. With less surface tension a cell keeps more of
 * its struts while it takes shape, and so ends with a smaller misfit. */
static const double EXPLORING_WEIGHT = 0.65, EXPLORING_TOLERANCE = 0.1;
/* Of the steps, for the first of several stages, which finds the shape. The others share the rest evenly. In 3D they
 * need few steps once the shape is found, and many if it is not. */
static const double FIRST_SHARE_2D = 0.45, FIRST_SHARE_3D = 0.6;
/* The diameter of a channel that drains a cavity: a share of the shortest axis, and its least number of voxels. */
static const double CHANNEL_SHARE = 0.05, NARROWEST_CHANNEL = 2;

static struct grid halve(struct grid grid)
{
    for (int a = 0; a < grid.dim; a++)
        if ((grid.n[a] + 1) / 2 >= FEWEST_GREY_POINTS)
            grid.n[a] = (grid.n[a] + 1) / 2;
    return grid;
}

static bool resolves_a_design(const struct grid *grid)
{
    return grid_volume(grid) >= pow(COARSEST_EDGE * grid_largest_spacing(grid), grid->dim);
}

/* Writes the grids from fine to coarse, and returns their number. */
static int list_grids(struct grid grids[MAX_STAGES], const struct grid *finest, struct coarse_grids wish)
{
    int count = 1;
    for (grids[0] = *finest; count < MAX_STAGES - 1; count++) {
        grids[count] = halve(grids[count - 1]);
        const bool wanted = wish.asked == AUTOMATIC_COARSE_GRIDS ? wish.automatic && resolves_a_design(&grids[count])
                                                                 : count <= wish.asked;
        if (!wanted || grid_points(&grids[count]) == grid_points(&grids[count - 1]))
            break;
    }
    return count;
}

/* An interface spans as many spacings as on the finest grid, but no more than one unless it is that wide there. */
static struct stage coarse_stage(const struct stage *finest, const struct grid *grid)
{
    struct stage stage = *finest;
    double *width = &stage.terms.regularization.interface_width;
    *width = fmax(*width, fmin(*width / grid_largest_spacing(&finest->grid), 1) * grid_largest_spacing(grid));
    stage.search.smoothing_length = *width;
    stage.grid = *grid;
    return stage;
}

static struct stage exploring_stage(struct stage stage)
{
    struct search_options *search = &stage.search;
    stage.terms.regularization.weight *= EXPLORING_WEIGHT;
    search->gradient_tolerance *= EXPLORING_TOLERANCE;
    if (search->solves.least_may_fall)
        search->solves.least = search_least_tolerance(search, search->solves.least);
    return stage;
}

static struct stage final_stage(struct stage stage)
{
    stage.search.final = true;
    stage.draining = DRAIN_BETWEEN_STEPS;
    stage.channel_diameter = fmax(NARROWEST_CHANNEL, CHANNEL_SHARE * grid_fewest_points(&stage.grid));
    return stage;
}

int grey_stages(struct stages *stages, const struct stage *finest, struct coarse_grids grids)
{
    struct grid listed[MAX_STAGES];
    const int coarse = list_grids(listed, &finest->grid, grids) - 1;
    stages->count = 0;
    if (grids.automatic && coarse > 0 && finest->terms.regularization.weight > 0)
        stages->at[stages->count++] = exploring_stage(coarse_stage(finest, &listed[coarse]));
    for (int level = coarse; level > 0; level--)
        stages->at[stages->count++] = coarse_stage(finest, &listed[level]);
    stages->at[stages->count++] = final_stage(*finest);

    for (int s = 0; s < stages->count; s++) {
        stages->at[s].share = 1.0 / (stages->count - s);
        stages->at[s].most_steps = INT_MAX;
        stages->at[s].starts_cold = true;
    }
    if (stages->count > 1)
        stages->at[0].share = finest->grid.dim == 3 ? FIRST_SHARE_3D : FIRST_SHARE_2D;
    return coarse;
}
