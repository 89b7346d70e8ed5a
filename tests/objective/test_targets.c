/* Targets as functions of the effective tensors: their values, derivatives, errors and bounds. */
#include "objective/maximum.h"
#include "objective/misfit.h"
#include "physics/bounds.h"
#include "physics/constants.h"
#include "tests/host_fields.h"

#include <math.h>

static double value_of(const struct settings *settings, enum physics physics, struct voigt_matrix tensor)
{
    struct misfit *misfit = NULL;
    REQUIRE_OK(misfit_create(&misfit, &plan_of(settings)->target, physics));
    const double value = misfit_value(misfit, &tensor, NULL);
    misfit_destroy(misfit);
    return value;
}

static const struct voigt_matrix SKEW = {{{4, 1, 1}, {1, 2, 0}, {1, 0, 3}}};

static void a_matrix_has_the_misfit_of_its_moduli(void)
{
    ASSERT_CLOSE(
        value_of(SETTINGS(2, "target.stiffness", "[[0.15,0.05,0],[0.05,0.15,0],[0,0,0.05]]"), ELASTICITY, SKEW),
        value_of(SETTINGS(2, "target.bulk_modulus", "0.1"), ELASTICITY, SKEW), 1e-14);
}

static void free_entries_do_not_count(void)
{
    const struct settings *settings = SETTINGS(2, "target.stiffness", "[[3,2,null],[null,null,null],[null,null,null]]");
    ASSERT_CLOSE(value_of(settings, ELASTICITY, SKEW), 3.0 / 13, 1e-14);
    ASSERT_CLOSE(target_tensor_error(&plan_of(settings)->target, ELASTICITY, &SKEW), sqrt(2.0 / 13), 1e-14);
    struct compared_constant rows[MAX_COMPARED];
    REQUIRE(target_compare(&plan_of(settings)->target, (struct voigt_matrix[]){SKEW, SKEW}, rows) == 2);
    CU_ASSERT_STRING_EQUAL(rows[1].name, "C12");
    ASSERT_CLOSE(rows[0].error, 1.0 / 3, 1e-14);
}

static void the_energy_norm_is_relative_to_each_entry(void)
{
    const struct settings *settings =
        SETTINGS(2, "target.norm", "energy", "target.bulk_modulus", "2", "target.shear_modulus", "1.5");
    ASSERT_CLOSE(value_of(settings, ELASTICITY, SKEW), pow(0.5 / 3.5, 2) + pow(1.5 / 3.5, 2) + 1 + 1, 1e-14);
    settings = SETTINGS(2, "target.norm", "energy", "target.stiffness", "[[4,0,0],[0,2,0],[0,0,3]]");
    ASSERT_CLOSE(value_of(settings, ELASTICITY, SKEW), 1.0 / 8 + 1.0 / 12, 1e-14);
    settings = SETTINGS(2, "target.norm", "energy", "target.load_cases",
                        "[{\"strain\": [[1,0],[0,1]], \"stress\": [[1,9],[9,3]]}]");
    ASSERT_CLOSE(value_of(settings, ELASTICITY, SKEW), 1, 1e-14);
}

static void conduction_has_one_case_per_axis(void)
{
    const struct settings *settings = SETTINGS(2, "target.conductivity", "2");
    ASSERT_CLOSE(value_of(settings, CONDUCTION, SKEW), 5.0 / 4 + 1.0 / 4, 1e-14);
    ASSERT_NEAR(value_of(settings, ELASTICITY, SKEW), 0, 0);
    ASSERT_CLOSE(target_error(&plan_of(settings)->target, (struct voigt_matrix[]){SKEW, SKEW}), sqrt(6.0 / 8), 1e-14);
}

static void constants_come_back_from_their_tensor(void)
{
    const struct settings *settings = SETTINGS(3, "target.constants",
                                               "{\"E1\": 1, \"E2\": 2, \"E3\": 3, \"G12\": 4, \"G13\": 5, \"G23\": 6, "
                                               "\"nu12\": 0.1, \"nu13\": -0.2, \"nu23\": 0.3}");
    const double given[] = {1, 2, 3, 4, 5, 6, 0.1, -0.2, 0.3};
    struct compared_constant rows[MAX_COMPARED];
    REQUIRE(target_has_tensor(&plan_of(settings)->target, ELASTICITY));
    const struct voigt_matrix target = plan_of(settings)->target.tensor[ELASTICITY];
    ASSERT_CLOSE(target.at[3][3], 6, 1e-14);
    const struct voigt_matrix stiffer = matrix_blend(1.1, &target, 0, &target);
    REQUIRE(target_compare(&plan_of(settings)->target, (struct voigt_matrix[]){stiffer, stiffer}, rows) == 9);
    for (int k = 0; k < 9; k++) {
        ASSERT_CLOSE(rows[k].target, given[k], 1e-13);
        ASSERT_NEAR(rows[k].error, k < 6 ? 0.1 : 0, 1e-13);
    }
}

static void plane_stress_takes_the_constants_of_the_sheet(void)
{
    const struct settings *settings =
        SETTINGS(2, "material.plane", "stress", "target.young_modulus", "0.2", "target.poisson_ratio", "0.8");
    REQUIRE(target_has_tensor(&plan_of(settings)->target, ELASTICITY));
    const struct voigt_matrix target = plan_of(settings)->target.tensor[ELASTICITY];
    ASSERT_CLOSE(engineering_constants(2, &target).young[0], 0.2, 1e-13);
    ASSERT_CLOSE(material_from_stiffness(&plan_of(settings)->material, &target).poisson, 0.8, 1e-13);
    ASSERT_CLOSE(isotropic_stiffness(2, solid_moduli(&plan_of(settings)->material)).at[0][0], 1.098901, 1e-6);
}

static struct maximum maximum_for(struct settings *settings, const char *quantity)
{
    REQUIRE_OK(control_set(settings, "target.maximize", quantity));
    settings->constraints.volume_fraction = interval_at(0.5);
    return plan_of(settings)->target.maximum;
}

static void check_derivatives(const struct maximum *maximum, enum physics physics)
{
    const int size = tensor_size(maximum->material.dim, physics);
    const double step = 1e-5;
    struct voigt_matrix tensor = {0}, change = {0}, slope, slope_above, slope_below;
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++) {
            tensor.at[a][b] = (a == b) * (3 + a % 3) + 0.4 * sin(1 + a * b + a + b);
            change.at[a][b] = cos(2 * (a + b) + a * b);
        }
    const struct voigt_matrix above = matrix_blend(1, &tensor, step, &change),
                              below = matrix_blend(1, &tensor, -step, &change);
    const double rise = maximum_objective(maximum, physics, &above, &slope_above) -
                        maximum_objective(maximum, physics, &below, &slope_below);
    CU_ASSERT(isfinite(maximum_objective(maximum, physics, &(struct voigt_matrix){0}, NULL)));
    maximum_objective(maximum, physics, &tensor, &slope);
    ASSERT_CLOSE(matrix_contract(size, &slope, &change), rise / (2 * step), 1e-6);
    const struct voigt_matrix curvature = maximum_curvature(maximum, physics, &tensor, &change);
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            ASSERT_NEAR(curvature.at[a][b], (slope_above.at[a][b] - slope_below.at[a][b]) / (2 * step), 1e-7);
}

static const char *const MAXIMA[] = {"bulk_modulus", "shear_modulus", "young_modulus", "auxeticity", "conductivity"};

static void maxima_have_their_values(void)
{
    /* The compliance of SKEW is such that S11, S12 and S22 are 6, -3 and 11 over 19. */
    const double values[] = {2, 3, (19.0 / 6 + 19.0 / 11) / 2, -0.5, 3};
    for (int k = 0; k < 5; k++) {
        const struct maximum maximum = maximum_for(SETTINGS(2, "material.plane", "stress"), MAXIMA[k]);
        ASSERT_CLOSE(maximum_quantity(&maximum, &(struct evaluation){.tensors = {SKEW, SKEW}}), values[k], 1e-13);
    }
}

static void maxima_have_their_derivatives(void)
{
    for (int k = 0; k < 5 * 3 * 2; k++) {
        /* So stiff a solid puts the tensor below the floor of auxeticity. */
        struct settings *settings = SETTINGS(2 + k % 2, "material.young_modulus", "1e4");
        settings->constraints.isotropic = k / 2 % 3 == 1;
        settings->constraints.poisson_ratio = k / 2 % 3 == 2 ? -0.4 : NAN;
        struct maximum maximum = maximum_for(settings, MAXIMA[k / 6]);
        maximum.slack = 2;
        for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
            if (target_maximizes(&plan_of(settings)->target, physics))
                check_derivatives(&maximum, physics);
    }
}

static bool is_met(const struct maximum *maximum, struct voigt_matrix tensor)
{
    return maximum_conditions(maximum, (struct voigt_matrix[]){tensor, tensor}).met;
}

static void an_isotropic_cell_of_the_ratio_has_no_penalty(void)
{
    for (int dim = 2; dim <= 3; dim++) {
        const struct maximum maximum = maximum_for(SETTINGS(dim, "constraints.poisson_ratio", "-0.5"), "young_modulus");
        /* In plane strain, a tensile test measures E / (1 - nu^2). */
        const double young = dim == 2 ? 0.1 / 0.75 : 0.1;
        struct voigt_matrix cell = isotropic_stiffness(dim, moduli_from_young_poisson(dim, 0.1, -0.5));
        ASSERT_CLOSE(maximum_objective(&maximum, ELASTICITY, &cell, NULL), log(maximum.ceiling / young), 1e-7);
        ASSERT_CLOSE(maximum_conditions(&maximum, (struct voigt_matrix[]){cell, cell}).poisson_ratio, -0.5, 1e-12);
        CU_ASSERT(is_met(&maximum, cell));
        CU_ASSERT(!is_met(&maximum, isotropic_stiffness(dim, moduli_from_young_poisson(dim, 0.1, -0.48))));
        cell.at[dim][dim] *= 1.2;
        CU_ASSERT(!is_met(&maximum, cell));
    }
}

static void the_spread_is_that_of_the_extreme_directions(void)
{
    /* Without coupling E is 1 along the axes, and along a diagonal 1 / E is (1 + 1 / (2 G)) / 2, or (1 + 1 / G) / 3. */
    const struct voigt_matrix square = {{{1}, {0, 1}, {0, 0, 1}}};
    const struct voigt_matrix cube = {{{1}, {0, 1}, {0, 0, 1}, {[3] = 1}, {[4] = 1}, {[5] = 1}}};
    ASSERT_CLOSE(directional_spread(2, ELASTICITY, &square), 1.0 / 3, 1e-12);
    ASSERT_CLOSE(directional_spread(3, ELASTICITY, &cube), 0.5, 1e-2);
    ASSERT_CLOSE(directional_spread(2, CONDUCTION, &(struct voigt_matrix){{{2, 1}, {1, 2}}}), 2, 1e-12);
    CU_ASSERT(isnan(directional_spread(2, CONDUCTION, &(struct voigt_matrix){{{2}}})));
}

static void a_cell_that_shears_is_not_auxetic(void)
{
    const struct maximum maximum = maximum_for(SETTINGS(2, "material.plane", "stress"), "auxeticity");
    const struct voigt_matrix sound = {{{0.1, -0.09}, {-0.09, 0.1}, {0, 0, 0.05}}};
    const struct voigt_matrix shears = {{{0.1, -0.09, 0.0675}, {-0.09, 0.1, -0.0675}, {0.0675, -0.0675, 0.05}}};
    ASSERT_CLOSE(maximum_objective(&maximum, ELASTICITY, &sound, NULL), 0.1, 1e-6);
    CU_ASSERT(maximum_objective(&maximum, ELASTICITY, &shears, NULL) > 1);
    CU_ASSERT(is_met(&maximum, sound) && !is_met(&maximum, shears) && !is_met(&maximum, matrix_scaled(0.01, &sound)));
}

static void isotropic_cells_have_a_bound_on_young_modulus(void)
{
    /* Hashin and Shtrikman's, with empty pores: f / (3 - 2 f) for a sheet, and in 3D f / (2 - f) if nu is 0.2. */
    struct maximum maximum = maximum_for(
        SETTINGS(2, "material.plane", "stress", "material.void_ratio", "0", "constraints.isotropic", "true"),
        "young_modulus");
    ASSERT_CLOSE(maximum_bound(&maximum, 0.4), 0.4 / 2.2, 1e-13);
    maximum = maximum_for(
        SETTINGS(3, "material.poisson_ratio", "0.2", "material.void_ratio", "0", "constraints.isotropic", "true"),
        "young_modulus");
    ASSERT_CLOSE(maximum_bound(&maximum, 0.3), 0.3 / 1.7, 1e-13);
}

static void bounds_have_their_closed_forms(void)
{
    const double f = 0.3, shear = 1 / 2.6, bulk = 1 / 1.2, area = bulk + shear / 3;
    const struct settings *settings = SETTINGS(3, "material.void_ratio", "0", "material.conductivity", "5");
    ASSERT_NEAR(hashin_shtrikman(&plan_of(settings)->material, MEAN_BULK, f).upper, 0.11696, 5e-6);
    ASSERT_CLOSE(hashin_shtrikman(&plan_of(settings)->material, MEAN_SHEAR, f).upper,
                 f * shear / (1 + (1 - f) * 6 * (bulk + 2 * shear) / (9 * bulk + 8 * shear)), 1e-13);
    ASSERT_CLOSE(hashin_shtrikman(&plan_of(settings)->material, MEAN_CONDUCTIVITY, f).upper, 5 * 2 * f / (3 - f),
                 1e-13);
    ASSERT_NEAR(hashin_shtrikman(&plan_of(settings)->material, MEAN_BULK, f).lower, 0, 0);
    settings = SETTINGS(2, "material.void_ratio", "0");
    ASSERT_CLOSE(hashin_shtrikman(&plan_of(settings)->material, MEAN_BULK, f).upper,
                 f * area * shear / ((1 - f) * area + shear), 1e-13);
    ASSERT_CLOSE(hashin_shtrikman(&plan_of(settings)->material, MEAN_AXIAL_SHEAR, f).upper,
                 f * area * shear / (area + (1 - f) * shear), 1e-13);
    settings = SETTINGS(2, "material.void_ratio", "0.1", "material.conductivity", "10");
    ASSERT_CLOSE(hashin_shtrikman(&plan_of(settings)->material, MEAN_CONDUCTIVITY, 0.25).lower,
                 (11 + 2.25) / (11 - 2.25), 1e-13);
}

int main(void)
{
    const struct test tests[] = {TEST(a_matrix_has_the_misfit_of_its_moduli),
                                 TEST(free_entries_do_not_count),
                                 TEST(the_energy_norm_is_relative_to_each_entry),
                                 TEST(conduction_has_one_case_per_axis),
                                 TEST(constants_come_back_from_their_tensor),
                                 TEST(plane_stress_takes_the_constants_of_the_sheet),
                                 TEST(maxima_have_their_values),
                                 TEST(maxima_have_their_derivatives),
                                 TEST(an_isotropic_cell_of_the_ratio_has_no_penalty),
                                 TEST(the_spread_is_that_of_the_extreme_directions),
                                 TEST(a_cell_that_shears_is_not_auxetic),
                                 TEST(isotropic_cells_have_a_bound_on_young_modulus),
                                 TEST(bounds_have_their_closed_forms)};
    return RUN_TESTS("targets", tests);
}
