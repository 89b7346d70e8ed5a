#include "base/error.h"
#include "design/start.h"
#include "tests/host_fields.h"

#include <math.h>
#include <stdio.h>

enum { MOST_POINTS = 256 * 256 };
static double first[MOST_POINTS], second[MOST_POINTS];

static struct settings *start_settings(const struct grid *grid, const char *source)
{
    struct settings *settings = settings_on(grid);
    snprintf(settings->initial_density.source, sizeof settings->initial_density.source, "%s", source);
    return settings;
}

static struct design_spread generate(double *values, const struct grid *grid, const struct settings *settings,
                                     int slabs)
{
    struct design_spread spread;
    struct field *design = host_field(grid, slabs, NULL);
    REQUIRE_OK(start_generate(design, grid, settings));
    REQUIRE_OK(read_field(design, values));
    REQUIRE_OK(design_spread(design, &spread));
    field_destroy(design);
    return spread;
}

static void uniform_is_the_volume_fraction(void)
{
    const struct grid grid = {3, {5, 3, 2}, {1, 1, 1}};
    struct settings *settings = start_settings(&grid, "uniform");
    settings->initial_density.volume_fraction = 0.3;
    generate(first, &grid, settings, 2);
    for (size_t i = 0; i < grid_points(&grid); i++)
        CU_ASSERT(first[i] == 0.3);
}

static void only_the_seed_changes_a_start(void)
{
    const struct grid grids[] = {{3, {30, 7, 5}, {1, 1, 1}}, {2, {9, 2, 1}, {1, 1, 1}}};
    const char *const sources[] = {"random", "filtered_random"};
    for (int k = 0; k < 4; k++) {
        const struct grid *grid = &grids[k / 2];
        struct settings *settings = start_settings(grid, sources[k % 2]);
        generate(first, grid, settings, 1);
        generate(second, grid, settings, 4);
        CU_ASSERT(same_values(first, second, grid_points(grid)));
        settings->initial_density.seed = 1;
        generate(second, grid, settings, 1);
        CU_ASSERT(!same_values(first, second, grid_points(grid)));
    }
}

/* A normal field whose correlation at distance r is c = exp(-r^2 / (4 l^2)) changes sign there with the probability
 * acos(c) / pi. Clipped at one deviation of 0.5, its deviation is 0.359. */
static void filtered_noise_has_its_correlation_length(void)
{
    const struct grid grid = {2, {256, 256, 1}, {1, 2, 1}};
    struct settings *settings = start_settings(&grid, "filtered_random");
    settings->initial_density.correlation_length = 4.0 / 256;
    const struct design_spread spread = generate(first, &grid, settings, 3);
    ASSERT_NEAR(spread.mean, 0.5, 0.01);
    ASSERT_NEAR(spread.deviation, 0.359, 0.01);

    double changes[2] = {0};
    for (int i = 0; i < MOST_POINTS; i++) {
        changes[0] += (first[i] > 0.5) != (first[(i + 4 * 256) % MOST_POINTS] > 0.5);
        changes[1] += (first[i] > 0.5) != (first[i - i % 256 + (i + 2) % 256] > 0.5);
    }
    for (int axis = 0; axis < 2; axis++)
        ASSERT_CLOSE(changes[axis] / MOST_POINTS, acos(exp(-0.25)) / M_PI, 0.06);
}

static void extreme_lengths_give_a_design(void)
{
    const struct grid grid = {2, {12, 10, 1}, {1, 1, 1}}, point = {2, {1, 1, 1}, {1, 1, 1}};
    struct settings *settings = start_settings(&grid, "filtered_random");
    for (int exponent = -200; exponent <= 200; exponent += 200) {
        settings->initial_density.correlation_length = pow(10, exponent);
        ASSERT_NEAR(generate(first, &grid, settings, 2).deviation, 0.37, 0.05);
    }
    CU_ASSERT(generate(first, &point, start_settings(&point, "filtered_random"), 1).mean == 0.5);
}

static void wave(double *values, const struct grid *grid, enum design_space space)
{
    const double offset = space == DESIGN_ELEMENT ? 0.5 : 0;
    for (int i = 0; i < (int)grid_points(grid); i++) {
        const int at[3] = {i / (grid->n[1] * grid->n[2]), i / grid->n[2] % grid->n[1], i % grid->n[2]};
        values[i] = 0.5;
        for (int a = 0; a < grid->dim; a++)
            values[i] += 0.15 * sin(a + 2 * M_PI * (at[a] + offset) / grid->n[a]);
    }
}

static double resampling_error(const struct grid *to_grid, enum design_space to_space, const struct grid *from_grid,
                               enum design_space from_space)
{
    wave(first, from_grid, from_space);
    struct field *from = host_field(from_grid, 2, first), *to = host_field(to_grid, 3, NULL);
    REQUIRE_OK(submit_resample(to, to_grid, to_space, from, from_grid, from_space));
    REQUIRE_OK(read_field(to, second));
    field_destroy(from);
    field_destroy(to);
    wave(first, to_grid, to_space);
    double error = 0;
    for (size_t i = 0; i < grid_points(to_grid); i++)
        error = fmax(error, fabs(first[i] - second[i]));
    return error;
}

/* A shift by half a voxel would give an error above 0.03. */
static void resampling_keeps_a_wave_in_place(void)
{
    const struct grid a = {3, {24, 40, 25}, {1, 1, 1}}, b = {3, {53, 27, 32}, {1, 1, 1}};
    for (int k = 0; k < 4; k++) {
        ASSERT_NEAR(resampling_error(&a, k / 2, &b, k % 2), 0, 0.005);
        ASSERT_NEAR(resampling_error(&b, k / 2, &a, k % 2), 0, 0.005);
    }
    CU_ASSERT(resampling_error(&a, DESIGN_ELEMENT, &a, DESIGN_ELEMENT) == 0);
}

static void coarsening_averages(void)
{
    const struct grid fine = {2, {8, 4, 1}, {1, 1, 1}}, coarse = {2, {2, 1, 1}, {1, 1, 1}};
    const struct grid solid = {3, {2, 1, 1}, {1, 1, 1}};
    for (int i = 0; i < 32; i++)
        first[i] = (i / 4 + i) % 2;
    struct field *from = host_field(&fine, 4, first), *to = host_field(&coarse, 1, NULL);
    REQUIRE_OK(submit_resample(to, &coarse, DESIGN_NODAL, from, &fine, DESIGN_NODAL));
    REQUIRE_OK(read_field(to, second));
    ASSERT_NEAR(second[0], 0.5, 1e-15);
    ASSERT_NEAR(second[1], 0.5, 1e-15);
    CU_ASSERT(submit_resample(to, &solid, DESIGN_NODAL, from, &fine, DESIGN_NODAL) == STARCELL_ERR_ARGUMENT);
    ASSERT_CONTAINS(error_message(), "2 axes");
    field_destroy(from);
    field_destroy(to);
}

int main(void)
{
    const struct test tests[] = {TEST(uniform_is_the_volume_fraction),
                                 TEST(only_the_seed_changes_a_start),
                                 TEST(filtered_noise_has_its_correlation_length),
                                 TEST(extreme_lengths_give_a_design),
                                 TEST(resampling_keeps_a_wave_in_place),
                                 TEST(coarsening_averages)};
    return RUN_HOST_TESTS("start", tests);
}
