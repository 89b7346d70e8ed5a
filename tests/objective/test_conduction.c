/* The effective conductivity against closed forms, and the solid in plane stress. */
#include "runtime/task/task.h"
#include "settings/control.h"
#include "tests/objective/cases.h"

static struct evaluation homogenize(struct test_case *c, double tolerance)
{
    struct evaluation result;
    const struct model_options options = plan_model(plan_of(c->settings), USE_TENSORS, &c->costs);
    struct field *design = host_field(&c->grid, 1, c->x);
    REQUIRE_OK(model_evaluate_once(test_context(), &options, design, tolerance, &result));
    field_destroy(design);
    CU_ASSERT(result.solves.outcome != SOLVE_FAILED);
    case_end(c);
    return result;
}

static double square_inclusion(const double at[3], const struct grid *grid)
{
    (void)grid;
    return at[0] < 0.5 && at[1] < 0.5;
}

static void square_inclusion_has_obnosovs_value(void)
{
    for (int dim = 2; dim <= 3; dim++) {
        struct test_case c;
        case_begin(&c, (struct grid){dim, {64, 64, dim == 2 ? 1 : 2}, {1, 1, dim == 2 ? 1 : 0.05}, false},
                   square_inclusion);
        c.settings->material.conductivity = 10;
        c.settings->material.void_ratio = 0.1;
        const struct voigt_matrix found = homogenize(&c, 1e-7).conductivity;
        ASSERT_NEAR(found.at[0][0], 1.54495796, 1e-8); /* q1 on this grid; the limit is sqrt(31 / 13) */
        ASSERT_NEAR(found.at[1][1], sqrt(31.0 / 13), 1e-3);
        ASSERT_NEAR(found.at[0][1], 0, 1e-10);
        ASSERT_NEAR(found.at[2][2], dim == 2 ? 0 : 3.25, 1e-10);
    }
}

static double layers(const double at[3], const struct grid *grid)
{
    return at[grid->dim - 1] < 0.25;
}

static void laminate_has_the_two_means(void)
{
    for (int variant = 0; variant < 8; variant++) {
        const int dim = 2 + variant % 2;
        struct test_case c;
        case_begin(&c,
                   dim == 2 ? (struct grid){2, {5, 20, 1}, {2, 3, 1}, false}
                            : (struct grid){3, {7, 3, 12}, {2, 1, 3}, false},
                   layers);
        c.settings->discretization.element = variant / 2 % 2 ? ELEMENT_P1 : ELEMENT_Q1;
        c.settings->compute.precision = variant / 4 ? PRECISION_SINGLE : PRECISION_DOUBLE;
        c.settings->compute.tiles = 1 + variant % 3;
        c.settings->material.conductivity = 400;
        c.settings->material.void_ratio = 0.02;
        const struct voigt_matrix found = homogenize(&c, 1e-6).conductivity;
        ASSERT_CLOSE(found.at[0][0], 400 * (0.25 + 0.75 * 0.02), 1e-9);
        ASSERT_CLOSE(found.at[dim - 1][dim - 1], 400 / (0.25 + 0.75 / 0.02), 1e-8);
    }
}

static double diagonal_layers(const double at[3], const struct grid *grid)
{
    (void)grid;
    return 0.5 + 0.4 * sin(2 * M_PI * (at[0] + at[1]));
}

/* Along the layers the mean is 0.5, and across them the harmonic mean is 0.3. */
static void diagonal_layers_couple_the_axes(void)
{
    struct test_case c;
    case_begin(&c, (struct grid){2, {64, 64, 1}, {1, 1, 1}, false}, diagonal_layers);
    c.settings->material.conductivity = c.settings->material.simp_exponent = 1;
    c.settings->material.void_ratio = 0;
    const struct voigt_matrix found = homogenize(&c, 1e-6).conductivity;
    ASSERT_NEAR(found.at[0][0], 0.4, 1e-3);
    ASSERT_NEAR(found.at[0][1], -0.1, 1e-3);
}

static void an_evaluation_solves_only_what_the_target_needs(void)
{
    struct test_case c;
    case_begin(&c, (struct grid){2, {8, 8, 1}, {1, 1, 1}, false}, rough);
    REQUIRE_OK(control_set(c.settings, "target.conductivity", "0.2"));
    const struct evaluation part = case_evaluate(&c, 1e-8);
    CU_ASSERT(isnan(part.stiffness.at[0][0]));
    struct evaluation rest;
    struct model_options options = plan_model(plan_of(c.settings), USE_TENSORS, &c.costs);
    options.problem.reports[CONDUCTION] = false;
    REQUIRE_OK(model_evaluate_once(test_context(), &options, c.design, 1e-8, &rest));
    CU_ASSERT(isnan(rest.conductivity.at[0][0]));
    const struct evaluation whole = homogenize(&c, 1e-8);
    ASSERT_CLOSE(rest.stiffness.at[0][1], whole.stiffness.at[0][1], 1e-12);
    ASSERT_CLOSE(part.conductivity.at[1][1], whole.conductivity.at[1][1], 1e-12);
}

/* A sheet is a prism of another solid. */
static void plane_stress_is_plane_strain_with_other_constants(void)
{
    struct evaluation results[2];
    for (enum plane plane = PLANE_STRAIN; plane <= PLANE_STRESS; plane++) {
        struct test_case c;
        case_begin(&c, (struct grid){2, {9, 8, 1}, {1, 1, 1}, false}, rough);
        c.settings->material.plane = plane;
        c.settings->material.young_modulus = plane == PLANE_STRESS ? 1 : 1.6 / (1.3 * 1.3);
        c.settings->material.poisson_ratio = plane == PLANE_STRESS ? 0.3 : 0.3 / 1.3;
        results[plane] = homogenize(&c, 1e-8);
    }
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            ASSERT_NEAR(results[PLANE_STRESS].stiffness.at[a][b], results[PLANE_STRAIN].stiffness.at[a][b], 1e-12);
}

int main(void)
{
    const struct test tests[] = {TEST(square_inclusion_has_obnosovs_value), TEST(laminate_has_the_two_means),
                                 TEST(diagonal_layers_couple_the_axes),
                                 TEST(an_evaluation_solves_only_what_the_target_needs),
                                 TEST(plane_stress_is_plane_strain_with_other_constants)};
    return run_problem_tests("conduction", tests, COUNT_OF(tests));
}
