#include "settings/keys.h"
#include "settings/plan_target.h"
#include "tests/host_fields.h"

#include <math.h>

static void has_the_defaults_of_mutopopt(void)
{
    struct settings settings;
    settings_defaults(&settings);
    struct grid grid;
    REQUIRE_OK(settings_grid(&settings, &grid));
    CU_ASSERT(grid.dim == 3 && grid_points(&grid) == 262144 && grid_volume(&grid) == 1);
    CU_ASSERT(settings.material.poisson_ratio == 0.3 && isnan(settings.material.void_ratio));
    CU_ASSERT(settings.target.bulk_modulus == 0.1 && isnan(settings.target.young_modulus));
    CU_ASSERT(settings.optimizer.method == METHOD_AUTOMATIC && settings.optimizer.max_iterations == 200);
    CU_ASSERT(settings.compute.tiles == SETTINGS_AUTOMATIC && settings.inner_solver.adaptive.enabled);
    CU_ASSERT(settings_target_kind(&settings) == TARGET_BULK_SHEAR);
    CU_ASSERT(settings_start_kind(&settings) == START_FILTERED_RANDOM);
    CU_ASSERT(settings_at_default(&settings, "") && !settings_given(&settings, ""));
}

static void tells_which_sections_changed(void)
{
    struct settings settings;
    settings_defaults(&settings);
    settings.optimizer.trust_region.hessian_tolerance = 1e-3;
    CU_ASSERT_FALSE(settings_at_default(&settings, "optimizer.trust_region"));
    CU_ASSERT_FALSE(settings_at_default(&settings, "optimizer"));
    CU_ASSERT(settings_at_default(&settings, "optimizer.trust_region.max_radius"));
    CU_ASSERT(settings_at_default(&settings, "inner_solver"));
}

static const struct search_options *search_by(struct settings *settings, enum optimizer_method method)
{
    settings->optimizer.method = method;
    return &last_stage(plan_of_run(settings))->search;
}

static void resolves_automatic_values(void)
{
    struct settings *settings = settings_on(&(struct grid){2, {8, 10, 1}, {2, 1, 1}, false});
    ASSERT_CLOSE(plan_of(settings)->regularization.interface_width, 0.25, 0);
    ASSERT_CLOSE(plan_of(settings)->start.correlation_length, 0.75, 0);
    ASSERT_CLOSE(search_by(settings, METHOD_AUTOMATIC)->gradient_tolerance, 2.5, 0);
    ASSERT_CLOSE(search_by(settings, METHOD_TRUST_REGION)->solves.least, 1e-10, 0);
    ASSERT_CLOSE(search_by(settings, METHOD_LBFGS)->solves.least, 1e-4, 0);
    CU_ASSERT_FALSE(plan_of(settings)->regularization.lumped);

    settings->compute.precision = PRECISION_SINGLE;
    settings->discretization.density = DESIGN_ELEMENT;
    settings->regularization.interface_width = 0.5;
    ASSERT_CLOSE(plan_of(settings)->start.correlation_length, 1.5, 0);
    ASSERT_CLOSE(search_by(settings, METHOD_AUTOMATIC)->gradient_tolerance, 25, 0);
    ASSERT_CLOSE(search_by(settings, METHOD_TRUST_REGION)->solves.least, 1e-6, 0);
    CU_ASSERT(plan_of(settings)->regularization.lumped);
    settings->optimizer.gradient_tolerance = 0.1;
    ASSERT_CLOSE(search_by(settings, METHOD_LBFGS)->solves.least, 1e-5, 1e-15);
}

static void a_trust_region_key_selects_the_trust_region(void)
{
    struct settings *settings = settings_on(&(struct grid){2, {24, 24, 1}, {1, 1, 1}, false});
    ASSERT_CONTAINS(search_by(settings, METHOD_AUTOMATIC)->method->name, "L-BFGS");
    settings->optimizer.trust_region.max_radius = 0.2;
    ASSERT_CONTAINS(search_by(settings, METHOD_AUTOMATIC)->method->name, "trust-region");
}

static void adopts_a_grid(void)
{
    struct settings settings;
    settings_defaults(&settings);
    settings_set_grid(&settings, &(struct grid){2, {8, 6, 1}, {1, 1, 1}, false});
    CU_ASSERT(settings_given(&settings, "grid.nb_grid_pts") && settings.grid.domain_lengths.count == 0);
    settings_set_grid(&settings, &(struct grid){3, {8, 6, 4}, {2, 1, 3}, false});
    struct grid grid;
    REQUIRE_OK(settings_grid(&settings, &grid));
    CU_ASSERT(grid.dim == 3 && grid.n[2] == 4 && grid.length[0] == 2 && grid.length[2] == 3);
}

static void parses_devices(void)
{
    enum device_choice device = DEVICE_AUTO;
    int index = 0;
    CU_ASSERT(parse_device("ROCm:3", &device, &index) && device == DEVICE_GPU && index == 3);
    CU_ASSERT(parse_device("cpu", &device, &index) && device == DEVICE_CPU && index == SETTINGS_AUTOMATIC);
    const char *const bad[] = {"", "gp", "gpu:", "gpu:-1", "gpu:1x", "cpu:0", "gpu:99999999999"};
    for (size_t b = 0; b < sizeof bad / sizeof bad[0]; b++)
        CU_ASSERT_FALSE(parse_device(bad[b], &device, &index));
}

static void expect_refusal(const struct settings *settings, const char *cause)
{
    CU_ASSERT_EQUAL(check_target_tensors(settings, &plan_of(settings)->target), STARCELL_ERR_ARGUMENT);
    ASSERT_CONTAINS(error_message(), cause);
}

static void tensors_of_no_material_are_refused(void)
{
    expect_refusal(SETTINGS(2, "target.stiffness", "[[1,2,null],[null,1,null],[null,null,null]]"), "eigenvalue -1");
    expect_refusal(SETTINGS(2, "target.stiffness", "[[0,null,null],[null,null,null],[null,null,null]]"), "null or 0");
    expect_refusal(SETTINGS(2, "target.conductivity", "[[1,0],[0,-1]]"), "target.conductivity");
    expect_refusal(SETTINGS(2, "target.constants", "{\"E1\": 1, \"E2\": 4, \"G12\": 1, \"nu12\": 0.6}"),
                   "target.constants");
}

int main(void)
{
    const struct test tests[] = {TEST(has_the_defaults_of_mutopopt),
                                 TEST(tells_which_sections_changed),
                                 TEST(resolves_automatic_values),
                                 TEST(adopts_a_grid),
                                 TEST(parses_devices),
                                 TEST(a_trust_region_key_selects_the_trust_region),
                                 TEST(tensors_of_no_material_are_refused)};
    return RUN_TESTS("settings", tests);
}
