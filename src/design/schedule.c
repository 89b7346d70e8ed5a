#include "design/schedule.h"

#include "base/error.h"
#include "runtime/task/task.h"

#include <math.h>

static const double SHARPNESS[SHAPING_STAGES] = {2, 3, 4, 8, 16};
static const double THINNESS_WEIGHT[SHAPING_STAGES] = {0, 0.05, 0.5, 2.5, 10};
/* A price on material makes even struts and walls. Without it a cell becomes soft through lumps on grey necks. */
static const double MATERIAL_WEIGHT[SHAPING_STAGES] = {0.5, 0.3, 0.1, 0.02, 0};
static const double ITERATIONS[SOLID_STAGES] = {60, 60, 60, 60, 60, 200};
/* How far a stage lies on the way from the finest grid to the coarsest. */
static const double COARSENESS[SOLID_STAGES] = {1, 1, 1, 0.5, 0, 0};

/* By attempt. From the weld on, walls can neither break nor be pierced. A late one leaves a design free to shed walls,
 * and an early one leaves it time to become soft by bending them. */
static const double WELDING_STAGE[] = {4, 3, 2};
/* On the price, each time that all of those have been tried: a light design may ignore a small part of the target. */
static const double PRICE_FALL = 0.15;
static const double BARRIER_WEIGHT = 2500;
/* A run too short for these has not yet shaped its design, and a weld would fill the cell. */
enum { FEWEST_STEPS_AFTER_WELD = 8 };

/* A coarse grid keeps this many points along each axis, and this many voxels across the minimum feature. */
static const double FEWEST_POINTS = 24;
static const double FEWEST_FEATURE_VOXELS = 1.5;
enum { FEWEST_POINTS_IF_ASKED = 8 };

static struct grid halved(struct grid grid, int times)
{
    for (int time = 0; time < times; time++)
        for (int axis = 0; axis < grid.dim; axis++)
            grid.n[axis] = (grid.n[axis] + 1) / 2;
    return grid;
}

static int fewest_points(struct grid grid)
{
    return (int)fmin(fmin(grid.n[0], grid.n[1]), grid.n[grid.dim - 1]);
}

static int automatic_levels(const struct settings *settings, const struct grid *grid)
{
    const double voxels = isnan(settings->constraints.minimum_feature) ? INFINITY : feature_on(settings, grid).voxels;
    int levels = 0;
    while (fewest_points(halved(*grid, levels + 1)) >= FEWEST_POINTS &&
           ldexp(voxels, -(levels + 1)) >= FEWEST_FEATURE_VOXELS)
        levels++;
    return levels;
}

static int asked_levels(int asked, const struct grid *grid)
{
    int levels = 0;
    while (levels < asked && fewest_points(halved(*grid, levels + 1)) >= FEWEST_POINTS_IF_ASKED)
        levels++;
    if (levels < asked)
        notice("optimizer.coarse_grids is %d, but only %d coarser grids keep %d points along an axis", asked, levels,
               FEWEST_POINTS_IF_ASKED);
    return levels;
}

int schedule_plan(struct schedule *schedule, const struct settings *settings, bool automatic)
{
    struct grid finest;
    TRY(settings_grid(settings, &finest));
    const int asked = settings->optimizer.coarse_grids;
    const int levels = asked != SETTINGS_AUTOMATIC ? asked_levels(asked, &finest)
                       : automatic                 ? automatic_levels(settings, &finest)
                                                   : 0;
    for (int stage = 0; stage < SOLID_STAGES; stage++)
        schedule->grid[stage] = halved(finest, (int)(COARSENESS[stage] * levels));
    schedule->max_iterations = settings->optimizer.max_iterations;
    return STARCELL_OK;
}

static double iterations_from(int first_stage)
{
    double sum = 0;
    for (int stage = first_stage; stage < SOLID_STAGES; stage++)
        sum += ITERATIONS[stage];
    return sum;
}

int schedule_last_iteration(const struct schedule *schedule, int stage, int iteration)
{
    const double share = fmin(1, (schedule->max_iterations - iteration) / iterations_from(stage));
    return iteration + (int)fmin(ceil(share * ITERATIONS[stage]), schedule->max_iterations - iteration);
}

struct shaping schedule_shaping(const struct schedule *schedule, int attempt, int stage, int iteration)
{
    const int welding_stage = (int)WELDING_STAGE[attempt % COUNT_OF(WELDING_STAGE)];
    const double barrier = stage < welding_stage ? 0 : BARRIER_WEIGHT / THINNESS_WEIGHT[stage];
    const int round = attempt / COUNT_OF(WELDING_STAGE);
    const double price = MATERIAL_WEIGHT[stage] * pow(PRICE_FALL, round);
    const int last = schedule_last_iteration(schedule, stage, iteration);
    return (struct shaping){.terms = {(int)SHARPNESS[stage], THINNESS_WEIGHT[stage], barrier, price},
                            .last_iteration = last,
                            .welds = stage == welding_stage && last - iteration >= FEWEST_STEPS_AFTER_WELD};
}

bool schedule_allows_attempt(const struct schedule *schedule, int iteration)
{
    return schedule->max_iterations - iteration >= iterations_from(0) / 3;
}
