/* The surface stage's objective: its gradient against central differences, and its penalty on shapes with known widths.
 * On any number of ranks, and on the GPU if there is one. */
#include "tests/geometry/support.h"

#include "design/model.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>

static const struct grid GRIDS[] = {{2, {26, 21, 1}, {1.2, 0.8, 1}, false}, {3, {10, 9, 8}, {1, 1.1, 0.9}, false}};

static double coordinate(const struct grid *grid, int index, int axis)
{
    int at[3];
    position_of(grid, index, at);
    return (at[axis] + 0.5) / grid->n[axis];
}

/* Wavy walls, thin in places, whose slope falls low enough for shoals. */
static struct field *wavy_level_set(const struct grid *grid)
{
    static double values[MOST_POINTS];
    for (int i = 0; i < (int)grid_points(grid); i++) {
        const double x = 2 * M_PI * coordinate(grid, i, 0), y = 2 * M_PI * coordinate(grid, i, 1),
                     z = 2 * M_PI * coordinate(grid, i, 2);
        values[i] = 0.1 * (cos(x + 0.3) + cos(y) + 0.4 * sin(x + 2 * y + z) + 0.5 * cos(z) + 0.33);
    }
    return field_of(grid, values);
}

/* A solid patch and a void one, both across the surface. */
static struct field *patches(const struct grid *grid)
{
    static double masks[MOST_POINTS];
    for (int i = 0; i < (int)grid_points(grid); i++) {
        const double x = coordinate(grid, i, 0), y = coordinate(grid, i, 1);
        masks[i] = (x > 0.2 && x < 0.45 && y < 0.3) - (x > 0.6 && x < 0.85 && y > 0.7);
    }
    return field_of(grid, masks);
}

static double objective_along(struct model *model, const double *x, const double *v, double length)
{
    static double moved[MOST_POINTS];
    const struct grid *grid = &model->options.problem.grid;
    struct evaluation value;
    for (size_t i = 0; i < grid_points(grid); i++)
        moved[i] = x[i] + length * v[i];
    struct field *design = field_of(grid, moved);
    REQUIRE_OK(model_evaluate(model, design, 1e-11, &value));
    field_destroy(design);
    return value.objective;
}

static double slope_along(struct model *model, const double *x, const double *v)
{
    static double values[MOST_POINTS];
    const struct grid *grid = &model->options.problem.grid;
    struct field *gradient = field_of(grid, x);
    double slope = 0;
    objective_along(model, x, v, 0);
    REQUIRE_OK(model_gradient(model, gradient));
    gather_field(gradient, values);
    field_destroy(gradient);
    for (size_t i = 0; i < grid_points(grid); i++)
        slope += values[i] * v[i];
    return slope;
}

static void check_slope(struct model *model)
{
    static double x[MOST_POINTS], v[MOST_POINTS];
    const double step = 1e-7;
    for (size_t i = 0; i < grid_points(&model->options.problem.grid); i++) {
        x[i] = 0.49 + 0.02 * next_random();
        v[i] = 2 * next_random() - 0.7;
    }
    const double difference = (objective_along(model, x, v, step) - objective_along(model, x, v, -step)) / (2 * step);
    CU_ASSERT(fabs(difference) > 1e-3);
    ASSERT_CLOSE(slope_along(model, x, v), difference, 2e-5);
}

struct terms {
    double barrier, bending, flatness, volume_weight;
    bool masked;
};

static void check_gradient(struct settings *settings, const struct grid *grid, struct terms terms)
{
    settings->constraints.minimum_feature = 0.3;
    settings->constraints.minimum_gap = 0.38;
    settings->material.void_ratio = 1e-2;
    const struct plan *plan = plan_of_run(settings);
    struct costs costs = {0};
    struct model *model = NULL;
    struct surface_maps maps;
    struct field *masks = terms.masked ? patches(grid) : NULL, *start = wavy_level_set(grid);
    struct model_options options = plan_model(plan, USE_GRADIENT, &costs);
    options.projects = true;
    options.feature = feature_on(&plan->feature, grid);
    options.terms = plan->run.stages.at[plan->run.stages.count - 1].terms;
    REQUIRE_OK(model_create(&model, test_context(), &options));
    REQUIRE_OK(surface_maps_create(&maps, &model->site, &plan->feature, masks));
    REQUIRE_OK(submit_copy(maps.origin, start));
    maps.penalty.barrier = terms.barrier;
    maps.penalty.bending = terms.bending;
    maps.penalty.flatness = terms.flatness;
    maps.volume = (struct interval){0.2, 0.3};
    maps.volume_weight = terms.volume_weight;
    model_set_surface(model, &maps);
    check_slope(model);
    surface_maps_destroy(&maps);
    model_destroy(model);
    field_destroy(start);
    field_destroy(masks);
}

/* Each weight makes its term outweigh the misfit. */
static void every_term_has_its_gradient(void)
{
    const struct terms cases[] = {{.barrier = 0},    {.barrier = 1e4},       {.bending = 1e4},
                                  {.flatness = 1e3}, {.volume_weight = 1e4}, {20, 0.03, 0.3, 50, true}};
    for (const struct grid *grid = GRIDS; grid < GRIDS + COUNT_OF(GRIDS); grid++)
        for (int k = 0; k < COUNT_OF(cases); k++)
            check_gradient(settings_on(grid), grid, cases[k]);
}

static void maxima_have_their_gradients(void)
{
    const enum maximize quantities[] = {MAXIMIZE_BULK, MAXIMIZE_YOUNG, MAXIMIZE_AUXETICITY, MAXIMIZE_CONDUCTIVITY};
    for (int k = 0; k < COUNT_OF(quantities); k++) {
        struct settings *settings = settings_on(&GRIDS[0]);
        settings->target.maximize = quantities[k];
        settings->material.conductivity = 1;
        settings->constraints.volume_fraction = interval_at(0.5);
        settings->constraints.poisson_ratio = quantities[k] == MAXIMIZE_YOUNG ? -0.3 : NAN;
        check_gradient(settings, &GRIDS[0], (struct terms){.barrier = 0});
    }
}

static const struct grid SQUARE = {2, {40, 40, 1}, {1, 1, 1}, false};

static double penalty_of(double (*shape)(double x, double y, double size), double size, struct surface_penalty penalty)
{
    static double values[MOST_POINTS];
    for (int i = 0; i < (int)grid_points(&SQUARE); i++)
        values[i] = shape(coordinate(&SQUARE, i, 0), coordinate(&SQUARE, i, 1), size);
    struct field *level_set = field_of(&SQUARE, values), *gradient = field_of(&SQUARE, values);
    struct reduction sum;
    double value = NAN;
    penalty.sampling = 0.025;
    REQUIRE_OK(reduction_create(&sum, level_set, 1, 0));
    REQUIRE_OK(submit_surface_penalty(&sum, gradient, level_set, &SQUARE, &penalty));
    REQUIRE_OK(reduction_read(&sum, &value));
    reduction_destroy(&sum);
    field_destroy(gradient);
    field_destroy(level_set);
    return value;
}

/* Across the cell's face, where ranks meet too. */
static double wall(double x, double y, double width)
{
    (void)y;
    return width / 2 - fabs(remainder(x - 0.01, 1));
}

static double gap(double x, double y, double width)
{
    return -wall(y, x, width);
}

static void walls_and_gaps_have_their_own_limits(void)
{
    const struct surface_penalty narrow_gaps = {.wall = 0.2, .gap = 0.1, .barrier = 1};
    const struct surface_penalty thin_walls = {.wall = 0.1, .gap = 0.2, .barrier = 1};
    const double thin = penalty_of(wall, 0.15, narrow_gaps);
    CU_ASSERT(thin > 0.01 && penalty_of(wall, 0.12, narrow_gaps) > 2 * thin);
    ASSERT_CLOSE(penalty_of(gap, 0.15, thin_walls), thin, 1e-9);
    ASSERT_NEAR(penalty_of(wall, 0.201, narrow_gaps), 0, 0);
    ASSERT_NEAR(penalty_of(wall, 0.15, thin_walls), 0, 0);
    ASSERT_NEAR(penalty_of(gap, 0.15, narrow_gaps), 0, 0);
}

/* Solid everywhere, with a dip towards 0 at one voxel's centre. */
static double dip(double x, double y, double height)
{
    return height + 4 * (pow(x - 0.5125, 2) + pow(y - 0.5125, 2));
}

static void a_pinhole_costs_before_it_opens(void)
{
    const struct surface_penalty penalty = {.wall = 0.1, .gap = 0.1, .barrier = 1};
    ASSERT_NEAR(penalty_of(dip, 0.026, penalty), 0, 0);
    CU_ASSERT(penalty_of(dip, 0.02, penalty) > 0);
    CU_ASSERT(penalty_of(dip, 0.005, penalty) > 5 * penalty_of(dip, 0.02, penalty));
}

int main(void)
{
    const struct test tests[] = {TEST(every_term_has_its_gradient), TEST(maxima_have_their_gradients),
                                 TEST(walls_and_gaps_have_their_own_limits), TEST(a_pinhole_costs_before_it_opens)};
    return run_on_any_device("surface", tests, COUNT_OF(tests));
}
