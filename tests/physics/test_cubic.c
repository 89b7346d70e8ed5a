/* Under cubic symmetry two solves give all states, and a design without it still gets the right ones. */
#include "runtime/task/task.h"
#include "tests/objective/cases.h"

static double cubic_foam(const double at[3], const struct grid *grid)
{
    double sum = 0, product = 1;
    for (int axis = 0; axis < grid->dim; axis++) {
        sum += cos(2 * M_PI * at[axis]);
        product *= cos(4 * M_PI * at[axis]);
    }
    return 0.5 + 0.45 * tanh(2 * sum + product);
}

struct outcome {
    struct evaluation evaluation;
    struct solve_report product_solves;
    double gradient, product; /* each weighted by a pattern without symmetry */
};

static double weighted_sum(const struct test_case *c)
{
    double sum = 0;
    for (size_t p = 0; p < c->points; p++)
        sum += (2 + sin((double)p)) * c->out[p];
    return sum;
}

static struct outcome run(int variant, density_function *density, enum symmetry symmetry)
{
    const int dim = 2 + variant % 2, n = dim == 2 ? 37 : 10;
    const bool single = variant / 2 % 2;
    struct test_case c;
    struct outcome outcome;
    case_begin(&c, (struct grid){dim, {n, n, dim == 2 ? 1 : n}, {1, 1, 1}, false}, density);
    c.settings->constraints.symmetry = symmetry;
    c.settings->compute.precision = single ? PRECISION_SINGLE : PRECISION_DOUBLE;
    c.settings->compute.tiles = variant / 4 ? 4 : 1;
    memcpy(c.y, c.x, c.points * sizeof(double));
    outcome.evaluation = case_evaluate(&c, single ? 1e-4 : 1e-8);
    case_gradient(&c);
    outcome.gradient = weighted_sum(&c);
    outcome.product_solves = case_product(&c, single ? 1e-4 : 1e-8);
    outcome.product = weighted_sum(&c);
    case_end(&c);
    return outcome;
}

static void expect_same_results(int variant, const struct outcome *found, const struct outcome *expected)
{
    const double tolerance = variant / 2 % 2 ? 1e-3 : 1e-6;
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            ASSERT_NEAR(found->evaluation.stiffness.at[a][b], expected->evaluation.stiffness.at[a][b],
                        1e-4 * tolerance);
    ASSERT_CLOSE(found->gradient, expected->gradient, tolerance);
    ASSERT_CLOSE(found->product, expected->product, tolerance);
}

static void two_solves_suffice(void)
{
    for (int variant = 0; variant < 8; variant++) {
        const struct outcome all = run(variant, cubic_foam, SYMMETRY_NONE),
                             two = run(variant, cubic_foam, SYMMETRY_CUBIC);
        const double share = variant % 2 ? 2.0 / 6 : 2.0 / 3;
        expect_same_results(variant, &two, &all);
        ASSERT_NEAR(two.evaluation.solves.cg_iterations, share * all.evaluation.solves.cg_iterations, 2);
        ASSERT_NEAR(two.product_solves.cg_iterations, share * all.product_solves.cg_iterations, 2);
    }
}

static void a_design_without_the_symmetry_is_solved_in_full(void)
{
    for (int variant = 0; variant < 2; variant++) {
        const struct outcome all = run(variant, rough, SYMMETRY_NONE), two = run(variant, rough, SYMMETRY_CUBIC);
        expect_same_results(variant, &two, &all);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(two_solves_suffice), TEST(a_design_without_the_symmetry_is_solved_in_full)};
    return run_problem_tests("cubic", tests, COUNT_OF(tests));
}
