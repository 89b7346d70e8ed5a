/* A design with mirror planes is solved on its octant, and has the derivatives of the whole cell. */
#include "tests/objective/cases.h"

enum { MOST_POINTS = 1024 };

struct derivatives {
    struct evaluation value;
    double gradient[MOST_POINTS], product[MOST_POINTS];
};

static void differentiate(struct test_case *c, bool folded, struct derivatives *found)
{
    struct constraints *mirrors = NULL;
    const struct plan *plan = plan_of(c->settings);
    struct model_options options = plan_model(plan, USE_HESSIAN, &c->costs);
    options.constrained = folded;
    case_create(c);
    model_destroy(c->model);
    REQUIRE_OK(model_create(&c->model, test_context(), &options));
    CU_ASSERT_EQUAL(field_shape(problem_input(c->model->problem)).planes, folded ? c->grid.n[0] / 2 + 1 : c->grid.n[0]);
    REQUIRE_OK(constraints_create(&mirrors, test_context(), &plan->constraints, &c->grid, NULL));
    for (double *values = c->x; values <= c->y; values += c->points) {
        REQUIRE_OK(write_field(c->result, values));
        REQUIRE_OK(constraints_symmetrize(mirrors, c->result));
        REQUIRE_OK(read_field(c->result, values));
    }
    found->value = case_evaluate(c, 1e-10);
    case_gradient(c);
    REQUIRE_OK(constraints_symmetrize(mirrors, c->result));
    REQUIRE_OK(read_field(c->result, found->gradient));
    case_product(c, 1e-10);
    REQUIRE_OK(constraints_symmetrize(mirrors, c->result));
    REQUIRE_OK(read_field(c->result, found->product));
    constraints_destroy(mirrors);
}

/* `target` is a key and its value. */
static void compare(struct grid grid, enum symmetry symmetry, enum design_space space, const char *const target[2])
{
    static struct derivatives found[2];
    for (int folded = 0; folded < 2; folded++) {
        struct test_case c;
        case_begin(&c, grid, rough);
        c.settings->discretization.density = space;
        c.settings->constraints.symmetry = symmetry;
        REQUIRE_OK(control_set(c.settings, target[0], target[1]));
        differentiate(&c, folded, &found[folded]);
        case_end(&c);
    }
    ASSERT_CLOSE(found[1].value.objective, found[0].value.objective, 1e-10);
    ASSERT_CLOSE(found[1].value.volume_fraction, found[0].value.volume_fraction, 1e-13);
    ASSERT_NEAR(relative_difference(found[1].gradient, found[0].gradient, grid_points(&grid)), 0, 1e-8);
    ASSERT_NEAR(relative_difference(found[1].product, found[0].product, grid_points(&grid)), 0, 1e-7);
}

static void the_octant_has_the_derivatives_of_the_whole_cell(void)
{
    const char *const bulk[] = {"target.bulk_modulus", "0.1"}, *const conduction[] = {"target.conductivity", "0.3"};
    for (enum design_space space = 0; space < 2; space++) {
        compare((struct grid){2, {18, 12, 1}, {1, 1.3, 1}, false}, SYMMETRY_ORTHOTROPIC, space, bulk);
        compare((struct grid){3, {8, 10, 6}, {1, 1.3, 0.8}, false}, SYMMETRY_ORTHOTROPIC, space, bulk);
        compare((struct grid){3, {10, 10, 10}, {1, 1, 1}, false}, SYMMETRY_CUBIC, space, bulk);
        compare((struct grid){3, {8, 6, 10}, {1, 1, 1}, false}, SYMMETRY_ORTHOTROPIC, space, conduction);
    }
}

static void a_coupling_that_the_mirrors_forbid_does_not_pull(void)
{
    const char *const skew[] = {"target.stiffness", "[[0.2, 0.05, 0.03], [0.05, 0.2, -0.02], [0.03, -0.02, 0.06]]"};
    compare((struct grid){2, {18, 12, 1}, {1, 1, 1}, false}, SYMMETRY_ORTHOTROPIC, DESIGN_ELEMENT, skew);
}

int main(void)
{
    const struct test tests[] = {TEST(the_octant_has_the_derivatives_of_the_whole_cell),
                                 TEST(a_coupling_that_the_mirrors_forbid_does_not_pull)};
    return run_problem_tests("octant", tests, sizeof tests / sizeof tests[0]);
}
