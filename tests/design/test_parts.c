/* The model of a printable design, and the way from a function to a 0/1 cell, on any number of ranks. */
#include "tests/geometry/support.h"

#include "design/repair.h"
#include "design/thicken.h"

#include <math.h>

static const struct grid PLANE = {2, {18, 15, 1}, {1.2, 0.8, 1}, false}, SQUARE = {2, {24, 24, 1}, {1, 1, 1}, false};
static const struct grid BOX = {3, {9, 8, 7}, {1, 1, 1}, false}, CUBE = {3, {8, 8, 8}, {1, 1, 1}, false};
static struct costs costs;

static struct settings *settings_with_feature(const struct grid *grid, double feature)
{
    struct settings *settings = settings_on(grid);
    settings->constraints.minimum_feature = feature;
    REQUIRE_OK(settings_choose_printable(settings, grid, NULL));
    return settings;
}

/* With every term. */
static struct model *model_of(const struct settings *settings, const struct grid *grid, const double *masks)
{
    const struct plan *plan = plan_of(settings);
    struct model *model = NULL;
    struct field *marks = masks ? field_of(grid, masks) : NULL;
    struct model_options options = plan_model(plan, USE_GRADIENT, &costs);
    options.terms.sharpness = 5;
    options.terms.thinness_weight = 2;
    options.terms.barrier = 10;
    options.terms.shift_weight = 3;
    options.terms.material_weight = 0.3;
    options.masks = marks;
    options.constrained = options.projects = true;
    options.feature = feature_on(&plan->feature, grid);
    REQUIRE_OK(model_create(&model, test_context(), &options));
    field_destroy(marks);
    return model;
}

/* At x + length y. */
static struct evaluation evaluate_along(struct model *model, struct field *design, const double *x, const double *y,
                                        double length)
{
    double moved[MOST_POINTS];
    struct evaluation value;
    for (size_t i = 0; i < grid_points(&model->options.problem.grid); i++)
        moved[i] = x[i] + length * y[i];
    REQUIRE_OK(write_field(design, moved));
    REQUIRE_OK(model_evaluate(model, design, 1e-11, &value));
    return value;
}

/* Returns the evaluation at the design. */
static struct evaluation check_gradient(const struct settings *settings, const struct grid *grid, const double *masks)
{
    const double step = 1e-6;
    const size_t points = grid_points(grid);
    double x[MOST_POINTS] = {0}, y[MOST_POINTS] = {0}, gradient[MOST_POINTS], slope = 0;
    for (size_t i = 0; i < points; i++) {
        x[i] = 0.02 + 0.96 * next_random();
        y[i] = next_random() - 0.3;
    }
    struct model *model = model_of(settings, grid, masks);
    struct field *design = field_of(grid, x), *vector = field_of(grid, y);
    REQUIRE_OK(constraints_enforce(model->constraints, design));
    REQUIRE_OK(constraints_confine(model->constraints, vector));
    gather_field(design, x);
    gather_field(vector, y);

    const struct evaluation value = evaluate_along(model, design, x, y, 0);
    REQUIRE_OK(model_gradient(model, vector));
    gather_field(vector, gradient);
    for (size_t i = 0; i < points; i++)
        slope += gradient[i] * y[i];
    const double ahead = evaluate_along(model, design, x, y, step).objective;
    const double behind = evaluate_along(model, design, x, y, -step).objective;
    ASSERT_CLOSE(slope, (ahead - behind) / (2 * step), 1e-5); /* the volume is solved to 1e-12 */
    CU_ASSERT(value.misfit > 1e-2 && value.regularization > 1e-2);

    field_destroy(design);
    field_destroy(vector);
    model_destroy(model);
    return value;
}

static void the_gradient_matches_differences(void)
{
    check_gradient(settings_with_feature(&PLANE, 0.15), &PLANE, NULL);
    check_gradient(settings_with_feature(&BOX, 0.3), &BOX, NULL);
}

static void the_gradient_holds_a_regularization(void)
{
    struct settings *settings = settings_with_feature(&PLANE, 0.15);
    settings->regularization.weight = 0.4;
    check_gradient(settings, &PLANE, NULL);
}

static void the_gradient_keeps_the_volume(void)
{
    struct settings *settings = settings_with_feature(&PLANE, 0.15);
    settings->constraints.volume_fraction = interval_at(0.35);
    ASSERT_NEAR(check_gradient(settings, &PLANE, NULL).volume_fraction, 0.35, 1e-11);
    settings->target.bulk_modulus = settings->target.shear_modulus = NAN;
    settings->target.maximize = MAXIMIZE_AUXETICITY;
    ASSERT_NEAR(check_gradient(settings, &PLANE, NULL).volume_fraction, 0.35, 1e-11);
}

static void a_range_of_volume_acts_only_at_its_ends(void)
{
    struct settings *settings = settings_with_feature(&PLANE, 0.15);
    settings->constraints.volume_fraction = (struct interval){0.2, 0.35};
    ASSERT_NEAR(check_gradient(settings, &PLANE, NULL).volume_fraction, 0.35, 1e-11);
    settings->constraints.volume_fraction = (struct interval){0.65, 0.8};
    ASSERT_NEAR(check_gradient(settings, &PLANE, NULL).volume_fraction, 0.65, 1e-11);
    settings->constraints.volume_fraction = (struct interval){0.2, 0.8};
    ASSERT_NEAR(check_gradient(settings, &PLANE, NULL).volume_fraction, 0.5, 0.1);
}

static void the_gradient_holds_for_a_gap_unlike_the_wall(void)
{
    struct settings *settings = settings_with_feature(&PLANE, 0.15);
    settings->constraints.minimum_gap = 0.25;
    check_gradient(settings, &PLANE, NULL);
    settings->constraints.minimum_feature = 0.3;
    settings->constraints.minimum_gap = 0.15;
    check_gradient(settings, &PLANE, NULL);
}

static void the_gradient_respects_symmetry_and_masks(void)
{
    double masks[MOST_POINTS] = {0};
    for (int i = 0; i < (int)grid_points(&CUBE); i++) {
        int at[3];
        position_of(&CUBE, i, at);
        const double distance = fabs(at[0] - 3.5) + fabs(at[1] - 3.5) + fabs(at[2] - 3.5);
        masks[i] = (distance < 2) - (distance > 10);
    }
    struct settings *settings = settings_with_feature(&CUBE, 0.25);
    settings->constraints.symmetry = SYMMETRY_CUBIC;
    settings->constraints.volume_fraction = interval_at(0.6);
    check_gradient(settings, &CUBE, masks);
}

static double solid_near(const struct grid *grid, const double *values, int index, const double radius[3], bool all)
{
    enum { REACH = 4, SIDE = 2 * REACH + 1 };
    int centre[3];
    position_of(grid, index, centre);
    for (int k = 0; k < SIDE * SIDE * SIDE; k++) {
        const int offset[3] = {k / SIDE / SIDE - REACH, k / SIDE % SIDE - REACH, k % SIDE - REACH};
        const int at[3] = {centre[0] + offset[0], centre[1] + offset[1], centre[2] + offset[2]};
        const double distance = hypot(hypot(offset[0] / radius[0], offset[1] / radius[1]), offset[2] / radius[2]);
        if (distance < 1 + 1e-12 && (values[index_of(grid, at)] > 0.5) != all)
            return !all;
    }
    return all;
}

static void check_morphology(const struct grid *grid, struct ball ball, bool erodes)
{
    const double *r = ball.radius, by_axis[3] = {r[0], r[grid->dim == 2 ? 2 : 1], grid->dim == 2 ? 0.5 : r[2]};
    const int points = (int)grid_points(grid);
    double values[MOST_POINTS] = {0}, found[MOST_POINTS];
    for (int i = 0; i < points; i++)
        values[i] = (next_random() < 0.04) != erodes ? 0.6 : 0.4;
    struct field *from = field_of(grid, values), *to = field_of(grid, values);
    REQUIRE_OK((erodes ? submit_erosion : submit_dilation)(to, from, 0.5, ball));
    gather_field(to, found);
    int wrong = 0, solid = 0;
    for (int i = 0; i < points; i++) {
        wrong += found[i] != solid_near(grid, values, i, by_axis, erodes);
        solid += found[i] == 1;
    }
    CU_ASSERT(wrong == 0 && solid > 0 && solid < points);
    field_destroy(from);
    field_destroy(to);
}

static void erosion_and_dilation_follow_their_definition(void)
{
    const struct ball balls[] = {{{1, 1, 1}}, {{1.92, 1.92, 1.92}}, {{3, 1.2, 2}}};
    for (size_t b = 0; b < sizeof balls / sizeof balls[0]; b++)
        for (int erodes = 0; erodes < 2; erodes++) {
            check_morphology(&PLANE, balls[b], erodes);
            check_morphology(&BOX, balls[b], erodes);
        }
}

/* On SQUARE, walls along both axes. */
static void draw_cross(double *values, int thickness_along_x, int thickness_along_y)
{
    for (int i = 0; i < 24 * 24; i++)
        values[i] = i % 24 < thickness_along_x || i / 24 < thickness_along_y;
}

static void repair_values(struct model *model, double *values)
{
    struct field *function = field_of(&SQUARE, values), *cell = field_of(&SQUARE, values);
    struct field *spare = field_of(&SQUARE, values);
    REQUIRE_OK(repair_cell(model, cell, function, spare));
    gather_field(cell, values);
    field_destroy(function);
    field_destroy(cell);
    field_destroy(spare);
}

static void a_repair_removes_islands_pinholes_and_thin_walls(void)
{
    struct model *model = model_of(settings_with_feature(&SQUARE, 3.0 / 24), &SQUARE, NULL);
    double values[MOST_POINTS] = {0}, expected[MOST_POINTS] = {0};
    draw_cross(expected, 5, 5);
    draw_cross(values, 5, 5);
    values[2 * 24 + 12] = 0;
    for (int i = 0; i < 16; i++)
        values[(12 + i / 4) * 24 + 12 + i % 4] = 1;
    repair_values(model, values);
    CU_ASSERT(same_values(values, expected, grid_points(&SQUARE)));

    draw_cross(values, 5, 2);
    repair_values(model, values);
    CU_ASSERT(values[12 * 24 + 2] == 1 && values[12] == 0);
    model_destroy(model);
}

static void only_thin_walls_are_thickened(void)
{
    struct model *model = model_of(settings_with_feature(&SQUARE, 3.0 / 24), &SQUARE, NULL);
    double values[MOST_POINTS] = {0};
    draw_cross(values, 8, 3);
    struct field *design = field_of(&SQUARE, values);
    REQUIRE_OK(thicken(model, design));
    gather_field(design, values);
    CU_ASSERT(values[3 * 24 + 16] == 1 && values[23 * 24 + 16] == 1);
    CU_ASSERT(values[13 * 24 + 8] == 0 && values[13 * 24 + 23] == 0);
    field_destroy(design);
    model_destroy(model);
}

static void check_volume_fraction(const struct settings *settings, const struct grid *grid)
{
    const size_t points = grid_points(grid);
    double x[MOST_POINTS] = {0};
    long double sum = 0;
    for (size_t i = 0; i < points; i++) {
        x[i] = next_random();
        sum += x[i];
    }
    struct field *design = field_of(grid, x);
    struct evaluation value;
    const struct model_options options = plan_model(plan_of(settings), USE_GRADIENT, &costs);
    REQUIRE_OK(model_evaluate_once(test_context(), &options, design, 1e-2, &value));
    ASSERT_CLOSE(value.volume_fraction, (double)(sum / points), 1e-15);
    CU_ASSERT((value.regularization == 0) == (settings->regularization.weight == 0));
    field_destroy(design);
}

static void the_volume_fraction_is_the_mean_of_a_grey_design(void)
{
    for (int k = 0; k < 12; k++) {
        const struct grid *grid = k / 6 ? &BOX : &PLANE;
        struct settings *settings = settings_on(grid);
        settings->discretization.density = k % 3 == 0 ? DESIGN_ELEMENT : DESIGN_NODAL;
        settings->discretization.element = k % 3 == 2 ? ELEMENT_P1 : ELEMENT_Q1;
        settings->regularization.weight = k / 3 % 2;
        check_volume_fraction(settings, grid);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(the_gradient_matches_differences),
                                 TEST(the_gradient_holds_a_regularization),
                                 TEST(the_gradient_keeps_the_volume),
                                 TEST(a_range_of_volume_acts_only_at_its_ends),
                                 TEST(the_gradient_holds_for_a_gap_unlike_the_wall),
                                 TEST(the_gradient_respects_symmetry_and_masks),
                                 TEST(erosion_and_dilation_follow_their_definition),
                                 TEST(a_repair_removes_islands_pinholes_and_thin_walls),
                                 TEST(only_thin_walls_are_thickened),
                                 TEST(the_volume_fraction_is_the_mean_of_a_grey_design)};
    return run_on_ranks("printable parts", tests, sizeof tests / sizeof tests[0]);
}
