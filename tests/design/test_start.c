#include "design/start.h"
#include "geometry/density.h"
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

static struct density_spread generate(double *values, const struct grid *grid, const struct settings *settings,
                                      int slabs)
{
    struct density_spread spread;
    struct field *design = host_field(grid, slabs, NULL);
    REQUIRE_OK(start_generate(design, grid, &plan_of(settings)->start));
    REQUIRE_OK(read_field(design, values));
    REQUIRE_OK(density_spread(design, &spread));
    field_destroy(design);
    return spread;
}

static void uniform_is_the_volume_fraction(void)
{
    const struct grid grid = {3, {5, 3, 2}, {1, 1, 1}, false};
    struct settings *settings = start_settings(&grid, "uniform");
    settings->initial_density.volume_fraction = 0.3;
    generate(first, &grid, settings, 2);
    for (size_t i = 0; i < grid_points(&grid); i++)
        CU_ASSERT(first[i] == 0.3);
}

static void only_the_seed_changes_a_start(void)
{
    const struct grid grids[] = {{3, {30, 7, 5}, {1, 1, 1}, false}, {2, {9, 2, 1}, {1, 1, 1}, false}};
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
    const struct grid grid = {2, {256, 256, 1}, {1, 2, 1}, false};
    struct settings *settings = start_settings(&grid, "filtered_random");
    settings->initial_density.correlation_length = 4.0 / 256;
    const struct density_spread spread = generate(first, &grid, settings, 3);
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
    const struct grid grid = {2, {12, 10, 1}, {1, 1, 1}, false}, point = {2, {1, 1, 1}, {1, 1, 1}, false};
    struct settings *settings = start_settings(&grid, "filtered_random");
    for (int exponent = -200; exponent <= 200; exponent += 200) {
        settings->initial_density.correlation_length = pow(10, exponent);
        ASSERT_NEAR(generate(first, &grid, settings, 2).deviation, 0.37, 0.05);
    }
    CU_ASSERT(generate(first, &point, start_settings(&point, "filtered_random"), 1).mean == 0.5);
}

int main(void)
{
    const struct test tests[] = {TEST(uniform_is_the_volume_fraction), TEST(only_the_seed_changes_a_start),
                                 TEST(filtered_noise_has_its_correlation_length), TEST(extreme_lengths_give_a_design)};
    return RUN_HOST_TESTS("start", tests);
}
