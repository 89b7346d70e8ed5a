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

static void maxima_have_their_values_and_derivatives(void)
{
    const char *const names[] = {"bulk_modulus", "shear_modulus", "young_modulus", "auxeticity", "conductivity"};
    const double values[] = {2, 3, (19.0 / 6 + 19.0 / 11) / 2, -1.0 / 3, 3}, step = 1e-5;
    const struct voigt_matrix change = {{{1, -2, 0.5}, {-2, 0.3, 1}, {0.5, 1, -1}}};
    const struct voigt_matrix above = matrix_blend(1, &SKEW, step, &change),
                              below = matrix_blend(1, &SKEW, -step, &change);
    for (int k = 0; k < 5; k++) {
        /* So stiff a solid puts the tensor below the floor of auxeticity. */
        const struct maximum maximum = plan_of(SETTINGS(2, "target.maximize", names[k], "constraints.volume_fraction",
                                                        "0.5", "material.young_modulus", "1e4"))
                                           ->target.maximum;
        struct voigt_matrix slope, slope_above, slope_below;
        ASSERT_CLOSE(maximum_quantity(&maximum, &SKEW), values[k], 1e-13);
        const double rise =
            maximum_objective(&maximum, &above, &slope_above) - maximum_objective(&maximum, &below, &slope_below);
        CU_ASSERT(isfinite(maximum_objective(&maximum, &(struct voigt_matrix){0}, NULL)));
        maximum_objective(&maximum, &SKEW, &slope);
        ASSERT_CLOSE(matrix_contract(3, &slope, &change), rise / (2 * step), 1e-7);
        const struct voigt_matrix curvature = maximum_curvature(&maximum, &SKEW, &change);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                ASSERT_NEAR(curvature.at[a][b], (slope_above.at[a][b] - slope_below.at[a][b]) / (2 * step), 1e-8);
    }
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
    const struct test tests[] = {
        TEST(a_matrix_has_the_misfit_of_its_moduli),     TEST(free_entries_do_not_count),
        TEST(the_energy_norm_is_relative_to_each_entry), TEST(conduction_has_one_case_per_axis),
        TEST(constants_come_back_from_their_tensor),     TEST(plane_stress_takes_the_constants_of_the_sheet),
        TEST(maxima_have_their_values_and_derivatives),  TEST(bounds_have_their_closed_forms)};
    return RUN_TESTS("targets", tests);
}
