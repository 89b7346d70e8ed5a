/* The gradient and the Hessian product against finite differences, and what they move across the bus. */
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "settings/control.h"
#include "tests/objective/cases.h"

static const struct grid grids[] = {{2, {7, 10, 1}, {1.3, 0.9, 1}, false},
                                    {2, {2, 3, 1}, {1, 1, 1}, false},
                                    {3, {5, 4, 6}, {1, 0.7, 1.4}, false},
                                    {3, {3, 2, 4}, {2, 1, 1}, false}};
enum { VARIANTS = 4 * COUNT_OF(grids) };

static void begin_variant(struct test_case *c, int variant)
{
    case_begin(c, grids[variant / 4], rough);
    c->settings->discretization.element = variant % 2 ? ELEMENT_P1 : ELEMENT_Q1;
    c->settings->discretization.density = variant / 2 % 2 ? DESIGN_NODAL : DESIGN_ELEMENT;
    c->settings->material.simp_exponent = ((double[]){2, 3, 1, 1.5, 2.5})[variant % 5];
    c->settings->material.young_modulus = 1.7;
    c->settings->regularization.weight = variant % 3 ? 0.05 : 0;
    c->settings->compute.tiles = 1 + variant % 3;
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void move(struct test_case *c, double length)
{
    for (size_t p = 0; p < c->points; p++)
        c->x[p] += length * c->y[p];
}

static const double step = 1e-5, tight = 1e-12;

/* Keys and values, for 2D and for 3D. */
static const char *const targets[][2][7] = {
    {{"target.stiffness", "[[0.2,0.03,0.01],[null,0.1,null],[0.01,null,null]]", "material.plane", "stress"},
     {"target.stiffness", "[[0.2,0.03,0,0,0,0.01],[0.03,0.1,null,0,0,0],[0,null,null,0,0,0],[0,0,0,0.04,0,0],"
                          "[0,0,0,0,0.05,0],[0.01,0,0,0,0,null]]"}},
    {{"target.norm", "energy"}, {"target.norm", "energy"}},
    {{"target.maximize", "bulk_modulus"}, {"target.maximize", "shear_modulus"}},
    {{"target.maximize", "young_modulus"}, {"target.maximize", "young_modulus"}},
    {{"target.maximize", "young_modulus", "constraints.poisson_ratio", "-0.5"},
     {"target.maximize", "young_modulus", "constraints.isotropic", "true"}},
    {{"target.maximize", "auxeticity"}, {"target.maximize", "auxeticity"}},
    {{"target.maximize", "conductivity", "material.conductivity", "400"}, {"target.maximize", "conductivity"}},
    {{"target.conductivity", "[[0.2,0.05],[0.05,0.1]]"},
     {"target.conductivity", "[[1,0.2,0],[0.2,2,0.1],[0,0.1,1]]", "material.conductivity", "7"}},
    {{"target.conductivity", "0.2", "target.bulk_modulus", "0.1"},
     {"target.conductivity", "0.2", "target.bulk_modulus", "0.1"}},
    {{"target.conductivity", "0.2", "target.maximize", "shear_modulus"},
     {"target.conductivity", "0.2", "target.maximize", "bulk_modulus"}}};
enum { TARGET_VARIANTS = 4 * COUNT_OF(targets) };

/* The variants above, and then every target in 2D and 3D, with both elements. */
static void begin_any_target(struct test_case *c, int variant)
{
    const int extra = variant - VARIANTS;
    begin_variant(c, extra < 0 ? variant : (extra / 2 % 2 * 8 + extra / 4 % 2 * 2 + extra % 2));
    if (extra < 0)
        return;
    c->settings->constraints.volume_fraction = interval_at(0.4);
    for (const char *const *pair = targets[extra / 4][c->grid.dim - 2]; *pair; pair += 2)
        REQUIRE_OK(control_set(c->settings, pair[0], pair[1]));
}

static void gradient_is_the_slope_of_the_objective(void)
{
    for (int variant = 0; variant < VARIANTS + TARGET_VARIANTS; variant++) {
        struct test_case c;
        begin_any_target(&c, variant);
        case_evaluate(&c, tight);
        case_gradient(&c);
        move(&c, step);
        const double above = case_evaluate(&c, tight).objective;
        move(&c, -2 * step);
        const double below = case_evaluate(&c, tight).objective;
        ASSERT_CLOSE(dot(c.out, c.y, c.points), (above - below) / (2 * step), 1e-6);
        case_end(&c);
    }
}

static void product_is_the_slope_of_the_gradient(void)
{
    for (int variant = 0; variant < VARIANTS + TARGET_VARIANTS; variant++) {
        struct test_case c;
        double difference[128] = {0};
        begin_any_target(&c, variant);
        for (int side = 1; side >= -1; side -= 2) {
            move(&c, side * step);
            case_evaluate(&c, tight);
            case_gradient(&c);
            for (size_t p = 0; p < c.points; p++)
                difference[p] += side * c.out[p] / (2 * step);
            move(&c, -side * step);
        }
        case_evaluate(&c, tight);
        case_product(&c, tight);
        const double size = sqrt(dot(difference, difference, c.points) / (double)c.points);
        for (size_t p = 0; p < c.points; p++)
            ASSERT_NEAR(c.out[p], difference[p], 1e-6 * size);
        case_end(&c);
    }
}

static void compare_bare_problem(int variant)
{
    struct test_case c;
    struct problem *problem = NULL;
    struct field *gradient = NULL;
    struct evaluation evaluation;
    double found[128];
    begin_any_target(&c, variant);
    c.settings->discretization.density = DESIGN_ELEMENT;
    c.settings->regularization.weight = 0;
    c.settings->material.simp_exponent = 2.5;
    const double misfit = case_evaluate(&c, tight).misfit;
    case_gradient(&c);
    struct problem_options options = c.model->options.problem;
    options.use = USE_GRADIENT;
    REQUIRE_OK(problem_create(&problem, test_context(), &options));
    REQUIRE_OK(submit_copy(problem_input(problem), c.design));
    REQUIRE_OK(problem_evaluate(problem, tight, &evaluation));
    ASSERT_CLOSE(evaluation.objective, misfit, 1e-12);
    REQUIRE_OK(problem_gradient(problem, &gradient));
    REQUIRE_OK(submit_copy(c.result, gradient));
    REQUIRE_OK(read_field(c.result, found));
    for (size_t p = 0; p < c.points; p++)
        ASSERT_CLOSE(found[p], c.out[p], 1e-9);
    problem_destroy(problem);
    case_end(&c);
}

static void a_problem_without_products_has_the_same_misfit_and_gradient(void)
{
    compare_bare_problem(9);
    for (int variant = VARIANTS; variant < VARIANTS + TARGET_VARIANTS; variant += 3)
        compare_bare_problem(variant);
}

static void product_is_symmetric(void)
{
    for (int variant = 0; variant < VARIANTS; variant++) {
        struct test_case c;
        double first[128], first_product[128];
        begin_variant(&c, variant);
        c.settings->optimizer.trust_region.hessian_warm_start = variant % 2;
        case_evaluate(&c, tight);
        case_product(&c, tight);
        for (size_t p = 0; p < c.points; p++) {
            first[p] = c.y[p];
            first_product[p] = c.out[p];
            c.y[p] = cos(3.0 * (double)p);
        }
        case_product(&c, tight);
        ASSERT_CLOSE(dot(first, c.out, c.points), dot(c.y, first_product, c.points), 1e-9);
        case_end(&c);
    }
}

static void product_is_linear_far_beyond_float32_s_range(void)
{
    struct test_case c;
    begin_variant(&c, 9);
    case_evaluate(&c, tight);
    case_product(&c, 1e-10);
    const double unit = c.out[5];
    for (size_t p = 0; p < c.points; p++)
        c.y[p] *= 1e-60;
    CU_ASSERT_EQUAL(case_product(&c, 1e-10).outcome, SOLVE_CONVERGED);
    ASSERT_CLOSE(c.out[5], 1e-60 * unit, 1e-8);
    memset(c.y, 0, c.points * sizeof(double));
    CU_ASSERT_EQUAL(case_product(&c, 1e-10).cg_iterations, 0);
    ASSERT_NEAR(c.out[5], 0, 0);
    case_end(&c);
}

static void a_warm_product_repeats_without_iterating(void)
{
    for (int warm = 0; warm < 2; warm++) {
        struct test_case c;
        begin_variant(&c, 8);
        c.settings->optimizer.trust_region.hessian_warm_start = warm;
        case_evaluate(&c, tight);
        const int first = case_product(&c, 1e-6).cg_iterations;
        CU_ASSERT(first > 0);
        CU_ASSERT_EQUAL(case_product(&c, 1e-6).cg_iterations, warm ? 0 : first);
        case_end(&c);
    }
}

/* Besides the field, only scalars may cross: a few hundred bytes per CG iteration. */
static void expect_one_field_each_way(struct traffic before, size_t points)
{
    const struct traffic after = context_traffic(test_context());
    const double field = (double)points * sizeof(double);
    ASSERT_NEAR(after.to_device_bytes - before.to_device_bytes, 1.05 * field, 0.05 * field + 1);
    ASSERT_NEAR(after.to_host_bytes - before.to_host_bytes, 1.05 * field, 0.05 * field + 1);
}

static void one_field_crosses_the_bus_each_way(void)
{
    if (!context_has_gpu(test_context()))
        skip_test("no GPU");
    for (int variant = 0; variant < 4; variant++) {
        struct test_case c;
        case_begin(&c, (struct grid){3, {48, 48, 48}, {1, 1, 1}, false}, gyroid);
        c.settings->discretization.density = variant % 2 ? DESIGN_NODAL : DESIGN_ELEMENT;
        c.settings->compute.precision = variant / 2 ? PRECISION_SINGLE : PRECISION_DOUBLE;
        c.settings->compute.tiles = 1 + variant;
        for (int round = 0; round < 2; round++) {
            struct traffic before = context_traffic(test_context());
            case_evaluate(&c, 1e-4);
            case_gradient(&c);
            expect_one_field_each_way(before, c.points);
            before = context_traffic(test_context());
            case_product(&c, 1e-3);
            expect_one_field_each_way(before, c.points);
        }
        case_end(&c);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(gradient_is_the_slope_of_the_objective),
                                 TEST(product_is_the_slope_of_the_gradient),
                                 TEST(a_problem_without_products_has_the_same_misfit_and_gradient),
                                 TEST(product_is_symmetric),
                                 TEST(product_is_linear_far_beyond_float32_s_range),
                                 TEST(a_warm_product_repeats_without_iterating),
                                 TEST(one_field_crosses_the_bus_each_way)};
    return run_problem_tests("derivatives", tests, COUNT_OF(tests));
}
