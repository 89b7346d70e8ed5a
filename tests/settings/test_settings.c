#include "settings/keys.h"
#include "tests/harness.h"

#include <math.h>

static struct settings settings;

static void has_the_defaults_of_mutopopt(void)
{
    settings_defaults(&settings);
    struct grid grid;
    REQUIRE_OK(settings_grid(&settings, &grid));
    CU_ASSERT(grid.dim == 3 && grid_points(&grid) == 262144 && grid_volume(&grid) == 1);
    CU_ASSERT(settings.material.poisson_ratio == 0.3 && settings.material.void_ratio == 1e-3);
    CU_ASSERT(settings.target.bulk_modulus == 0.1 && isnan(settings.target.young_modulus));
    CU_ASSERT(settings.optimizer.method == METHOD_AUTOMATIC && settings.optimizer.max_iterations == 200);
    CU_ASSERT(settings.compute.tiles == SETTINGS_AUTOMATIC && settings.inner_solver.adaptive.enabled);
    CU_ASSERT(settings_target_kind(&settings) == TARGET_BULK_SHEAR);
    CU_ASSERT(settings_start_kind(&settings) == START_FILTERED_RANDOM);
    CU_ASSERT(settings_at_default(&settings, "") && !settings_given(&settings, ""));
}

static void tells_which_sections_changed(void)
{
    settings_defaults(&settings);
    settings.optimizer.trust_region.hessian_tolerance = 1e-3;
    CU_ASSERT_FALSE(settings_at_default(&settings, "optimizer.trust_region"));
    CU_ASSERT_FALSE(settings_at_default(&settings, "optimizer"));
    CU_ASSERT(settings_at_default(&settings, "optimizer.trust_region.max_radius"));
    CU_ASSERT(settings_at_default(&settings, "inner_solver"));
}

static void resolves_automatic_values(void)
{
    const struct grid grid = {2, {8, 10, 1}, {2, 1, 1}};
    settings_defaults(&settings);
    ASSERT_CLOSE(settings_interface_width(&settings, &grid), 0.25, 0);
    ASSERT_CLOSE(settings_correlation_length(&settings, &grid), 0.75, 0);
    ASSERT_CLOSE(settings_gradient_tolerance(&settings), 2.5, 0);
    ASSERT_CLOSE(settings_minimum_tolerance(&settings, METHOD_TRUST_REGION), 1e-10, 0);
    ASSERT_CLOSE(settings_minimum_tolerance(&settings, METHOD_LBFGS), 1e-4, 0);
    CU_ASSERT(settings_double_well(&settings) == DOUBLE_WELL_CONSISTENT);

    settings.compute.precision = PRECISION_SINGLE;
    settings.discretization.density = DESIGN_ELEMENT;
    settings.regularization.interface_width = 0.5;
    ASSERT_CLOSE(settings_correlation_length(&settings, &grid), 1.5, 0);
    ASSERT_CLOSE(settings_gradient_tolerance(&settings), 25, 0);
    ASSERT_CLOSE(settings_minimum_tolerance(&settings, METHOD_TRUST_REGION), 1e-6, 0);
    CU_ASSERT(settings_double_well(&settings) == DOUBLE_WELL_LUMPED);
    settings.optimizer.gradient_tolerance = 0.1;
    ASSERT_CLOSE(settings_minimum_tolerance(&settings, METHOD_LBFGS), 1e-5, 1e-15);
}

static void adopts_a_grid(void)
{
    settings_defaults(&settings);
    settings_set_grid(&settings, &(struct grid){2, {8, 6, 1}, {1, 1, 1}});
    CU_ASSERT(settings_given(&settings, "grid.nb_grid_pts") && settings.grid.domain_lengths.count == 0);
    settings_set_grid(&settings, &(struct grid){3, {8, 6, 4}, {2, 1, 3}});
    struct grid grid;
    REQUIRE_OK(settings_grid(&settings, &grid));
    CU_ASSERT(grid.dim == 3 && grid.n[2] == 4 && grid.length[0] == 2 && grid.length[2] == 3);
}

static void parses_devices(void)
{
    enum compute_device device = COMPUTE_AUTO;
    int index = 0;
    CU_ASSERT(parse_device("ROCm:3", &device, &index) && device == COMPUTE_GPU && index == 3);
    CU_ASSERT(parse_device("cpu", &device, &index) && device == COMPUTE_CPU && index == SETTINGS_AUTOMATIC);
    const char *const bad[] = {"", "gp", "gpu:", "gpu:-1", "gpu:1x", "cpu:0", "gpu:99999999999"};
    for (size_t b = 0; b < sizeof bad / sizeof bad[0]; b++)
        CU_ASSERT_FALSE(parse_device(bad[b], &device, &index));
}

int main(void)
{
    const struct test tests[] = {TEST(has_the_defaults_of_mutopopt), TEST(tells_which_sections_changed),
                                 TEST(resolves_automatic_values), TEST(adopts_a_grid), TEST(parses_devices)};
    return RUN_TESTS("settings", tests);
}
