#include "base/error.h"
#include "objective/misfit.h"
#include "physics/constants.h"
#include "tests/host_fields.h"

#include <math.h>

static const struct grid SQUARE = {2, {4, 4, 1}, {1, 1, 1}, false}, CUBE = {3, {4, 4, 4}, {1, 1, 1}, false};

static struct misfit *misfit_of(const struct settings *settings)
{
    struct misfit *misfit = NULL;
    REQUIRE_OK(misfit_create(&misfit, &plan_of(settings)->target, ELASTICITY));
    return misfit;
}

static struct voigt_matrix solid_of(int dim, double young)
{
    return isotropic_stiffness(dim, moduli_from_young_poisson(dim, young, 0.3));
}

static struct settings *two_load_cases(void)
{
    struct settings *settings = settings_on(&SQUARE);
    settings->target.bulk_modulus = settings->target.shear_modulus = NAN;
    settings->target.load_cases.count = settings->target.load_cases.dim = 2;
    settings->target.load_cases.at[0] = (struct load_case){{{1, 0.5}, {0.5, 0}}, {{3, 0}, {0, 4}}, 2};
    settings->target.load_cases.at[1] = (struct load_case){{{0, 0}, {0, 1}}, {{0}}, 1};
    return settings;
}

static void the_uniform_cell_has_mutopopts_misfit(void)
{
    const double expected[] = {4.39359134615, 5.97287560096};
    for (int dim = 2; dim <= 3; dim++) {
        const struct settings *settings = settings_on(dim == 2 ? &SQUARE : &CUBE);
        struct misfit *misfit = misfit_of(settings);
        const struct target *target = &plan_of(settings)->target;
        struct voigt_matrix stiffness = solid_of(dim, 1e-3 + 0.999 * 0.25);
        ASSERT_CLOSE(misfit_value(misfit, &stiffness, NULL), expected[dim - 2], 1e-11);
        REQUIRE(target_has_tensor(target, ELASTICITY));
        stiffness = target->tensor[ELASTICITY];
        ASSERT_CLOSE(moduli_from_stiffness(dim, &stiffness).bulk, 0.1, 1e-15);
        ASSERT_NEAR(misfit_value(misfit, &stiffness, NULL), 0, 1e-30);
        ASSERT_CLOSE(target_tensor_error(target, ELASTICITY, &(struct voigt_matrix){0}), 1, 1e-15);
        misfit_destroy(misfit);
    }
}

static void shear_cases_run_xy_xz_yz(void)
{
    struct misfit *misfit = misfit_of(settings_on(&CUBE));
    const struct voigt_matrix stiffness = {.at = {[3][3] = 23, [4][4] = 13, [5][5] = 12}};
    CU_ASSERT(misfit_case_count(misfit) == 6);
    ASSERT_CLOSE(misfit_case_strain(misfit, 3).at[1][0], 0.005, 1e-15);
    ASSERT_CLOSE(misfit_case_stress(misfit, 3, &stiffness).at[0][1], 0.12, 1e-15);
    ASSERT_CLOSE(misfit_case_stress(misfit, 4, &stiffness).at[0][2], 0.13, 1e-15);
    ASSERT_CLOSE(misfit_case_stress(misfit, 5, &stiffness).at[2][1], 0.23, 1e-15);
    misfit_destroy(misfit);
}

static void a_zero_stress_is_relative_to_the_largest(void)
{
    struct settings *settings = two_load_cases();
    struct misfit *misfit = misfit_of(settings);
    const struct voigt_matrix stiffness = {.at = {[0][0] = 3, [1][1] = 2, [2][2] = 1}};
    ASSERT_CLOSE(misfit_value(misfit, &stiffness, NULL), 2 * (16 + 2) / 25.0 + 4 / 25.0, 1e-15);
    CU_ASSERT(isnan(target_tensor_error(&plan_of(settings)->target, ELASTICITY, &stiffness)));
    misfit_destroy(misfit);

    settings->target.load_cases.at[0] = settings->target.load_cases.at[1];
    CU_ASSERT(misfit_create(&misfit, &plan_of(settings)->target, ELASTICITY) == STARCELL_ERR_ARGUMENT);
    ASSERT_CONTAINS(error_message(), "target stress");
}

static void check_taylor_series(const struct settings *settings)
{
    struct misfit *misfit = misfit_of(settings);
    struct voigt_matrix from, change, to, slope, slope_change;
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++) {
            from.at[a][b] = sin(a * b + a + b);
            change.at[a][b] = cos(3 * a * b + a + b);
            to.at[a][b] = from.at[a][b] + change.at[a][b];
        }
    double series = misfit_value(misfit, &from, &slope);
    misfit_curvature(misfit, &from, &change, &slope_change);
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++) {
            CU_ASSERT(slope.at[a][b] == slope.at[b][a]);
            series += (slope.at[a][b] + slope_change.at[a][b] / 2) * change.at[a][b];
        }
    ASSERT_CLOSE(series, misfit_value(misfit, &to, NULL), 1e-13);
    misfit_destroy(misfit);
}

static void slope_and_curvature_give_the_whole_change(void)
{
    check_taylor_series(settings_on(&CUBE));
    check_taylor_series(two_load_cases());
}

static void constants_invert_the_stiffness(void)
{
    struct voigt_matrix stiffness = solid_of(3, 210e9);
    stiffness.at[3][3] = 23e9;
    struct engineering_constants constants = engineering_constants(3, &stiffness);
    ASSERT_CLOSE(constants.young[2], 210e9, 1e-13);
    ASSERT_CLOSE(constants.poisson[2][0], 0.3, 1e-13);
    ASSERT_CLOSE(constants.shear[2][1], 23e9, 1e-13);
    ASSERT_CLOSE(constants.shear[0][1], 210e9 / 2.6, 1e-13);

    stiffness = (struct voigt_matrix){{{4, 1, 1}, {1, 2, 0}, {1, 0, 3}}}; /* determinant 19 */
    constants = engineering_constants(2, &stiffness);
    ASSERT_CLOSE(constants.young[0], 19.0 / 6, 1e-13);
    ASSERT_CLOSE(constants.poisson[0][1], 3.0 / 6, 1e-13);
    ASSERT_CLOSE(constants.poisson[1][0], 3.0 / 11, 1e-13);
    ASSERT_CLOSE(constants.shear[0][1], 19.0 / 7, 1e-13);
    CU_ASSERT(isnan(constants.young[2]));
}

static void a_cut_cell_keeps_the_constants_along_the_cut(void)
{
    struct engineering_constants constants = engineering_constants(2, &(struct voigt_matrix){.at = {[1][1] = 0.5}});
    ASSERT_CLOSE(constants.young[1], 0.5, 1e-15);
    CU_ASSERT(isnan(constants.young[0]) && isnan(constants.shear[0][1]) && isnan(constants.poisson[1][0]));
    constants = engineering_constants(3, &(struct voigt_matrix){0});
    CU_ASSERT(isnan(constants.young[0]) && isnan(moduli_from_bulk_shear(3, 0, 0).poisson));
}

int main(void)
{
    const struct test tests[] = {
        TEST(the_uniform_cell_has_mutopopts_misfit),    TEST(shear_cases_run_xy_xz_yz),
        TEST(a_zero_stress_is_relative_to_the_largest), TEST(slope_and_curvature_give_the_whole_change),
        TEST(constants_invert_the_stiffness),           TEST(a_cut_cell_keeps_the_constants_along_the_cut)};
    return RUN_TESTS("misfit", tests);
}
