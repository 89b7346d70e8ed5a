#include "design/stages.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/filter.h"
#include "design/start.h"

#include <math.h>

/* No axis is coarsened below this. */
enum { FEWEST_POINTS = 4 };
/* A cell smaller than a square or cube of this many of its largest spacings holds no useful design. */
static const double COARSEST_EDGE = 31.5;
/* The factors on the weight and the gradient tolerance while exploring. With less surface tension a cell keeps more of
 * its struts while it takes shape, and so ends with a smaller misfit. */
static const double EXPLORING_WEIGHT = 0.65, EXPLORING_TOLERANCE = 0.1;
/* Of the iterations, for the first of several stages, which finds the shape. The others share the rest evenly.
 * In 3D they need few steps once the shape is found, and many if it is not. */
static const double FIRST_SHARE_2D = 0.45, FIRST_SHARE_3D = 0.6;

static double largest_spacing(const struct grid *grid)
{
    double largest = 0;
    for (int a = 0; a < grid->dim; a++)
        largest = fmax(largest, grid_spacing(grid, a));
    return largest;
}

static struct grid halve(struct grid grid)
{
    for (int a = 0; a < grid.dim; a++)
        if ((grid.n[a] + 1) / 2 >= FEWEST_POINTS)
            grid.n[a] = (grid.n[a] + 1) / 2;
    return grid;
}

static bool resolves_a_design(const struct grid *grid)
{
    return grid_volume(grid) >= pow(COARSEST_EDGE * largest_spacing(grid), grid->dim);
}

int stages_plan(struct stages *stages, const struct settings *settings, bool automatic)
{
    const int asked = settings->optimizer.coarse_grids;
    struct grid grids[MAX_STAGES];
    TRY(settings_grid(settings, &grids[0]));
    int count = 1;
    for (; count < MAX_STAGES - 1; count++) {
        grids[count] = halve(grids[count - 1]);
        const bool wanted =
            asked == SETTINGS_AUTOMATIC ? automatic && resolves_a_design(&grids[count]) : count <= asked;
        if (!wanted || grid_points(&grids[count]) == grid_points(&grids[count - 1]))
            break;
    }
    if (count <= asked)
        notice("optimizer.coarse_grids is %d, but only %d coarser grids keep %d points along an axis", asked, count - 1,
               FEWEST_POINTS);
    stages->explores = automatic && count > 1 && settings->regularization.weight > 0;
    if (stages->explores) {
        grids[count] = grids[count - 1];
        count++;
    }
    stages->count = count;
    for (int s = 0; s < count; s++)
        stages->grid[s] = grids[count - 1 - s];
    return STARCELL_OK;
}

/* As many spacings as on the last grid, but no more than one of them unless the last width itself is larger. */
static double stage_width(const struct settings *settings, const struct stages *stages, int stage)
{
    const struct grid *last = &stages->grid[stages->count - 1];
    const double width = settings_interface_width(settings, last);
    return fmax(width, fmin(width / largest_spacing(last), 1) * largest_spacing(&stages->grid[stage]));
}

void stage_settings(struct settings *changed, const struct settings *settings, const struct stages *stages, int stage)
{
    *changed = *settings;
    if (stage < stages->count - 1)
        changed->regularization.interface_width = stage_width(settings, stages, stage);
    if (stage == 0 && stages->explores) {
        changed->regularization.weight *= EXPLORING_WEIGHT;
        changed->optimizer.gradient_tolerance = EXPLORING_TOLERANCE * settings_gradient_tolerance(settings);
    }
}

int stage_last_iteration(const struct settings *settings, const struct stages *stages, int stage, int iteration)
{
    const int left = settings->optimizer.max_iterations - iteration;
    const double first_share = stages->grid[0].dim == 3 ? FIRST_SHARE_3D : FIRST_SHARE_2D;
    return iteration + (stage == 0 && stages->count > 1 ? (int)(first_share * left) : left / (stages->count - stage));
}

int stages_coarsen_start(struct field *coarse, int stage, const struct field *start, const struct settings *settings,
                         const struct stages *stages)
{
    const enum design_space space = settings->discretization.density;
    struct design_spread spread;
    TRY(design_spread(start, &spread));
    TRY(submit_resample(coarse, &stages->grid[stage], space, start, &stages->grid[stages->count - 1], space));
    return design_set_spread(coarse, spread);
}

double stages_sharpening(const struct settings *settings, const struct stages *stages, int from, int to)
{
    const double gain = stage_width(settings, stages, from) / stage_width(settings, stages, to);
    return settings->regularization.weight > 0 ? gain : 1;
}

int stages_recover(struct field *coarse, int stage, const struct field *refined, const struct settings *settings,
                   const struct stages *stages)
{
    const double offset = settings->discretization.density == DESIGN_ELEMENT ? 0.5 : 0;
    const struct filter sampling = {
        .profile = FILTER_TENT, .width = {1, 1, 1}, .from_offset = offset, .to_offset = offset};
    const double gain = stages_sharpening(settings, stages, stage, stages->count - 1);
    TRY(submit_filter(coarse, refined, stages->grid[stage].dim, &sampling));
    return gain > 1 ? submit_sharpen(coarse, 1 / gain) : STARCELL_OK;
}

int stages_refine(struct field *fine, int to, const struct field *coarse, int from, const struct settings *settings,
                  const struct stages *stages)
{
    const enum design_space space = settings->discretization.density;
    const double gain = stages_sharpening(settings, stages, from, to);
    TRY(submit_resample(fine, &stages->grid[to], space, coarse, &stages->grid[from], space));
    return gain > 1 ? submit_sharpen(fine, gain) : STARCELL_OK;
}
