#include "geometry/density.h"
#include "tests/host_fields.h"

#include <math.h>

enum { MOST_POINTS = 256 * 256 };
static double first[MOST_POINTS], second[MOST_POINTS];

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

static double resampling_error(const struct grid *to_grid, const struct grid *from_grid, enum design_space space)
{
    wave(first, from_grid, space);
    struct field *from = host_field(from_grid, 2, first), *to = host_field(to_grid, 3, NULL);
    REQUIRE_OK(submit_resample(to, from, to_grid->dim, space));
    REQUIRE_OK(read_field(to, second));
    field_destroy(from);
    field_destroy(to);
    wave(first, to_grid, space);
    double error = 0;
    for (size_t i = 0; i < grid_points(to_grid); i++)
        error = fmax(error, fabs(first[i] - second[i]));
    return error;
}

/* A shift by half a voxel would give an error above 0.03. */
static void resampling_keeps_a_wave_in_place(void)
{
    const struct grid a = {3, {24, 40, 25}, {1, 1, 1}, false}, b = {3, {53, 27, 32}, {1, 1, 1}, false};
    for (enum design_space space = DESIGN_NODAL; space <= DESIGN_ELEMENT; space++) {
        ASSERT_NEAR(resampling_error(&a, &b, space), 0, 0.005);
        ASSERT_NEAR(resampling_error(&b, &a, space), 0, 0.005);
    }
    CU_ASSERT(resampling_error(&a, &a, DESIGN_ELEMENT) == 0);
}

static void coarsening_averages(void)
{
    const struct grid fine = {2, {8, 4, 1}, {1, 1, 1}, false}, coarse = {2, {2, 1, 1}, {1, 1, 1}, false};
    for (int i = 0; i < 32; i++)
        first[i] = (i / 4 + i) % 2;
    struct field *from = host_field(&fine, 4, first), *to = host_field(&coarse, 1, NULL);
    REQUIRE_OK(submit_resample(to, from, 2, DESIGN_NODAL));
    REQUIRE_OK(read_field(to, second));
    ASSERT_NEAR(second[0], 0.5, 1e-15);
    ASSERT_NEAR(second[1], 0.5, 1e-15);
    field_destroy(from);
    field_destroy(to);
}

int main(void)
{
    const struct test tests[] = {TEST(resampling_keeps_a_wave_in_place), TEST(coarsening_averages)};
    return RUN_HOST_TESTS("density", tests);
}
