#include "codelets/simd/isa.h"
#include "objective/regularization.h"
#include "tests/host_fields.h"

#include <math.h>

enum { MOST_POINTS = 1024 };

static const struct grid GRIDS[] = {
    {2, {7, 19, 1}, {0.9, 1.6, 1}, false}, {2, {1, 8, 1}, {1, 1, 1}, false}, {2, {6, 1, 1}, {1, 2, 1}, false},
    {3, {7, 4, 9}, {1, 0.7, 1.3}, false},  {3, {2, 1, 3}, {1, 1, 1}, false}, {3, {1, 1, 1}, {1, 2, 3}, false},
};

static const struct variant {
    enum design_space space;
    enum element_type element;
    enum double_well well;
} VARIANTS[] = {
    {DESIGN_ELEMENT, ELEMENT_Q1, DOUBLE_WELL_AUTOMATIC}, {DESIGN_NODAL, ELEMENT_Q1, DOUBLE_WELL_LUMPED},
    {DESIGN_NODAL, ELEMENT_P1, DOUBLE_WELL_LUMPED},      {DESIGN_NODAL, ELEMENT_Q1, DOUBLE_WELL_AUTOMATIC},
    {DESIGN_NODAL, ELEMENT_P1, DOUBLE_WELL_AUTOMATIC},
};

struct outcome {
    double value, gradient[MOST_POINTS], product[MOST_POINTS];
};

typedef void check(const struct settings *settings, const struct grid *grid);

static void for_all_cases(check *run)
{
    for (size_t g = 0; g < sizeof GRIDS / sizeof *GRIDS; g++)
        for (size_t v = 0; v < sizeof VARIANTS / sizeof *VARIANTS; v++) {
            struct settings *settings = settings_on(&GRIDS[g]);
            settings->discretization.density = VARIANTS[v].space;
            settings->discretization.element = VARIANTS[v].element;
            settings->regularization.double_well = VARIANTS[v].well;
            settings->regularization.interface_width = 0.15;
            settings->regularization.weight = 0.7;
            run(settings, &GRIDS[g]);
        }
}

static double energy_of(const struct reduction *sums, struct field *gradient, const struct field *design,
                        const struct phase_field *energy)
{
    double total;
    REQUIRE_OK(submit_phase_field(sums, gradient, design, energy));
    REQUIRE_OK(reduction_read(sums, &total));
    return total;
}

static struct outcome regularize(const struct settings *settings, const struct grid *grid, int slabs, const double *x,
                                 const double *y)
{
    struct outcome outcome = {0};
    const struct phase_field energy = regularization_energy(&plan_of(settings)->regularization, grid);
    struct reduction sums;
    struct field *design = host_field(grid, slabs, x), *direction = host_field(grid, slabs, y);
    struct field *result = host_field(grid, slabs, y);
    REQUIRE_OK(reduction_create(&sums, design, 1, 0));
    outcome.value = energy_of(&sums, result, design, &energy);
    REQUIRE_OK(read_field(result, outcome.gradient));
    REQUIRE_OK(submit_phase_field_product(result, design, direction, &energy));
    REQUIRE_OK(read_field(result, outcome.product));
    CU_ASSERT(energy_of(&sums, NULL, design, &energy) == outcome.value);
    reduction_destroy(&sums);
    field_destroy(design);
    field_destroy(direction);
    field_destroy(result);
    return outcome;
}

/* An irregular design, moved by `step` along an irregular direction. */
static struct outcome regularize_at(const struct settings *settings, const struct grid *grid, int slabs, double step)
{
    double x[MOST_POINTS], y[MOST_POINTS];
    for (int i = 0; i < MOST_POINTS; i++) {
        y[i] = cos(i * i);
        x[i] = 0.5 + 0.5 * sin(1 + 3.0 * i * i) + step * y[i];
    }
    return regularize(settings, grid, slabs, x, y);
}

/* The five-point difference is exact for the quartic energy. */
static void check_derivatives(const struct settings *settings, const struct grid *grid)
{
    const double step = 0.1, offsets[] = {-2, -1, 1, 2}, weights[] = {1, -8, 8, -1};
    struct outcome error = regularize_at(settings, grid, 2, 0);
    double slope = 0, difference = 0, worst = 0;
    for (int k = 0; k < 4; k++) {
        const struct outcome moved = regularize_at(settings, grid, 2, offsets[k] * step);
        difference += weights[k] * moved.value / (12 * step);
        for (size_t i = 0; i < grid_points(grid); i++)
            error.product[i] -= weights[k] * moved.gradient[i] / (12 * step);
    }
    for (int i = 0; i < (int)grid_points(grid); i++) {
        slope += error.gradient[i] * cos(i * i);
        worst = hypot(worst, error.product[i]);
    }
    ASSERT_NEAR(slope, difference, 1e-11);
    ASSERT_NEAR(worst, 0, 1e-11);
}

static void derivatives_match_differences(void)
{
    for_all_cases(check_derivatives);
}

static void check_tilings(const struct settings *settings, const struct grid *grid)
{
    const struct outcome whole = regularize_at(settings, grid, 1, 0), split = regularize_at(settings, grid, 3, 0);
    CU_ASSERT(whole.value == split.value);
    CU_ASSERT(same_values(whole.gradient, split.gradient, MOST_POINTS));
    CU_ASSERT(same_values(whole.product, split.product, MOST_POINTS));
}

static void tiling_changes_no_bit(void)
{
    for_all_cases(check_tilings);
}

static void check_instruction_sets(const struct settings *settings, const struct grid *grid)
{
    isa_limit(ISA_BASELINE);
    const struct outcome plain = regularize_at(settings, grid, 1, 0);
    for (int isa = ISA_BASELINE + 1; isa < ISA_COUNT; isa++) {
        isa_limit((enum isa)isa);
        const struct outcome wide = regularize_at(settings, grid, 1, 0);
        double error = 0;
        for (int i = 0; i < MOST_POINTS; i++)
            error += fabs(wide.gradient[i] - plain.gradient[i]) + fabs(wide.product[i] - plain.product[i]);
        ASSERT_CLOSE(wide.value, plain.value, 1e-13);
        ASSERT_NEAR(error, 0, 1e-11);
    }
}

static void instruction_sets_agree(void)
{
    for_all_cases(check_instruction_sets);
}

/* One solid layer in void, across each axis in turn. The exact well of a ramp from 0 to 1 is 1/30. */
static void check_layers(const struct settings *settings, const struct grid *grid)
{
    const double eta = settings->regularization.interface_width, volume = grid_volume(grid);
    const double factor = 3 * settings->regularization.weight / pow(volume, (grid->dim - 1.0) / grid->dim);
    const bool exact =
        settings->discretization.density == DESIGN_NODAL && settings->regularization.double_well != DOUBLE_WELL_LUMPED;
    for (int axis = 0, stride = (int)grid_points(grid); axis < grid->dim; axis++) {
        double x[MOST_POINTS];
        stride /= grid->n[axis];
        for (int i = 0; i < MOST_POINTS; i++)
            x[i] = i / stride % grid->n[axis] == 0;
        const double h = grid_spacing(grid, axis), ramps = grid->n[axis] > 1 ? 2 * volume / grid->n[axis] : 0;
        const struct outcome layer = regularize(settings, grid, 2, x, x);
        ASSERT_NEAR(layer.value, factor * ramps * (eta / (h * h) + (exact ? 1 / (30 * eta) : 0)), 1e-12);
    }
}

static void layers_have_their_closed_form(void)
{
    for_all_cases(check_layers);
}

static void weight_zero_gives_zeros(void)
{
    const double zeros[MOST_POINTS] = {0};
    struct settings *settings = settings_on(&GRIDS[3]);
    settings->regularization.weight = 0;
    const struct outcome outcome = regularize_at(settings, &GRIDS[3], 2, 0);
    CU_ASSERT(outcome.value == 0);
    CU_ASSERT(same_values(outcome.gradient, zeros, MOST_POINTS) && same_values(outcome.product, zeros, MOST_POINTS));
}

int main(void)
{
    const struct test tests[] = {TEST(derivatives_match_differences), TEST(tiling_changes_no_bit),
                                 TEST(instruction_sets_agree), TEST(layers_have_their_closed_form),
                                 TEST(weight_zero_gives_zeros)};
    return RUN_HOST_TESTS("regularization", tests);
}
