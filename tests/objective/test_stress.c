/* The response to the peak stress, whose gradient takes one adjoint solve per load. */
#include "tests/objective/cases.h"

enum { MOST_POINTS = 1024 };

static const char FLAT_LOADS[] = "[[[1, 0.3], [0.3, -0.5]], [[0, 0], [0, 1.2]]]";
static const char SOLID_LOADS[] =
    "[[[1, 0.3, -0.2], [0.3, -0.5, 0.4], [-0.2, 0.4, 0.1]], [[0, 0, 0], [0, 0, 0], [0, 0, -1]]]";

/* Under a safety factor that the design breaks, or else for the strongest cell. */
static void begin(struct test_case *c, struct grid grid, const char *stress, bool maximizes)
{
    case_begin(c, grid, rough);
    c->settings->material.young_modulus = 3;
    c->settings->regularization.weight = 0;
    c->settings->target.bulk_modulus = 2; /* stiffer than the design, so that the misfit does not drown the penalty */
    c->settings->target.shear_modulus = 1;
    REQUIRE_OK(control_set(c->settings, "strength.stress", stress));
    REQUIRE_OK(control_set(c->settings, "material.yield_strength", "0.01"));
    REQUIRE_OK(maximizes ? control_set(c->settings, "target.maximize", "strength")
                         : control_set(c->settings, "strength.safety_factor", "1.5"));
}

static void create(struct test_case *c, bool folded)
{
    struct model_options options = plan_model(plan_of(c->settings), USE_GRADIENT, &c->costs);
    options.constrained = folded;
    options.terms.stress.power = 8;
    REQUIRE_OK(model_create(&c->model, test_context(), &options));
    REQUIRE_OK(field_create_host(&c->design, test_context(), &c->grid));
    REQUIRE_OK(field_create_host(&c->result, test_context(), &c->grid));
}

static double objective_beside(struct test_case *c, double step)
{
    for (size_t p = 0; p < c->points; p++)
        c->x[p] += step * c->y[p];
    const double objective = case_evaluate(c, 1e-11).objective;
    for (size_t p = 0; p < c->points; p++)
        c->x[p] -= step * c->y[p];
    return objective;
}

static void the_gradient_is_that_of_finite_differences(void)
{
    const double step = 1e-5;
    for (int variant = 0; variant < 12; variant++) {
        const bool flat = variant / 4 < 2, maximizes = variant % 2;
        struct test_case c;
        begin(&c,
              flat ? (struct grid){2, {14, 11, 1}, {1, 1.3, 1}, false}
                   : (struct grid){3, {7, 6, 5}, {1, 1.3, 0.8}, false},
              flat ? FLAT_LOADS : SOLID_LOADS, maximizes);
        c.settings->material.plane = variant / 4 == 1 ? PLANE_STRESS : PLANE_STRAIN;
        c.settings->material.simp_exponent = variant / 2 % 2 ? 3 : 1;
        c.settings->discretization.element = variant % 3 ? ELEMENT_Q1 : ELEMENT_P1;
        create(&c, false);
        const struct evaluation value = case_evaluate(&c, 1e-11);
        CU_ASSERT(maximizes || value.stress_penalty > 0.05 * value.objective);
        case_gradient(&c);
        double slope = 0;
        for (size_t p = 0; p < c.points; p++)
            slope += c.out[p] * c.y[p];
        ASSERT_CLOSE(slope, (objective_beside(&c, step) - objective_beside(&c, -step)) / (2 * step), 1e-5);
        case_end(&c);
    }
}

static void a_design_that_is_strong_enough_takes_no_adjoint_solve(void)
{
    for (int weak = 0; weak < 2; weak++) {
        struct test_case c;
        begin(&c, (struct grid){2, {14, 11, 1}, {1, 1, 1}, false}, FLAT_LOADS, false);
        c.settings->material.yield_strength = weak ? 0.01 : 200;
        create(&c, false);
        CU_ASSERT_EQUAL(case_evaluate(&c, 1e-8).stress_penalty > 0, weak);
        const long iterations = c.costs.cg_iterations;
        case_gradient(&c);
        CU_ASSERT_EQUAL(c.costs.cg_iterations > iterations, weak);
        case_end(&c);
    }
}

static void symmetrize(const struct test_case *c, double *values)
{
    struct constraints *mirrors = NULL;
    REQUIRE_OK(constraints_create(&mirrors, test_context(), &plan_of(c->settings)->constraints, &c->grid, NULL));
    REQUIRE_OK(write_field(c->result, values));
    REQUIRE_OK(constraints_symmetrize(mirrors, c->result));
    REQUIRE_OK(read_field(c->result, values));
    constraints_destroy(mirrors);
}

static void only_loads_without_shear_take_the_octant(void)
{
    static double gradients[2][MOST_POINTS];
    const struct grid grid = {3, {8, 10, 6}, {1, 1.3, 0.8}, false};
    for (int sheared = 0; sheared < 2; sheared++) {
        double objectives[2];
        for (int folded = 0; folded < 2; folded++) {
            struct test_case c;
            begin(&c, grid, sheared ? SOLID_LOADS : "[[1, 0, 0], [0, -0.4, 0], [0, 0, 0.2]]", true);
            c.settings->constraints.symmetry = SYMMETRY_ORTHOTROPIC;
            create(&c, folded);
            CU_ASSERT_EQUAL(field_shape(problem_input(c.model->problem)).octant, folded && !sheared);
            symmetrize(&c, c.x);
            objectives[folded] = case_evaluate(&c, 1e-11).objective;
            case_gradient(&c);
            symmetrize(&c, c.out);
            memcpy(gradients[folded], c.out, c.points * sizeof *c.out);
            case_end(&c);
        }
        ASSERT_CLOSE(objectives[1], objectives[0], 1e-9);
        ASSERT_NEAR(relative_difference(gradients[1], gradients[0], grid_points(&grid)), 0, 1e-7);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(the_gradient_is_that_of_finite_differences),
                                 TEST(a_design_that_is_strong_enough_takes_no_adjoint_solve),
                                 TEST(only_loads_without_shear_take_the_octant)};
    return run_problem_tests("stress", tests, sizeof tests / sizeof tests[0]);
}
