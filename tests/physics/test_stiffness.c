/* The effective stiffness against closed forms and known values, and the solver on awkward cells. */
#include "runtime/task/task.h"
#include "tests/objective/cases.h"

static const double lambda = 0.3 / (1.3 * 0.4), mu = 1 / 2.6;

static double solid(const double at[3], const struct grid *grid)
{
    (void)at, (void)grid;
    return 1;
}

static double half(const double at[3], const struct grid *grid)
{
    return solid(at, grid) / 2;
}

static double empty(const double at[3], const struct grid *grid)
{
    return solid(at, grid) - 1;
}

static double layer(const double at[3], const struct grid *grid)
{
    (void)grid;
    return at[0] < 0.25;
}

/* A layer, and a block that touches nothing. */
static double layer_and_island(const double at[3], const struct grid *grid)
{
    return layer(at, grid) + (fabs(at[0] - 0.6) < 0.15 && fabs(at[1] - 0.4) < 0.2 && fabs(at[2] - 0.5) < 0.3);
}

static double speckles(const double at[3], const struct grid *grid)
{
    return rough(at, grid) > 0.55;
}

static struct grid cube(int dim, int n)
{
    return (struct grid){dim, {n, n, dim == 3 ? n : 1}, {1, 1, 1}, false};
}

static void a_solid_cell_has_its_own_tensor(void)
{
    for (int variant = 0; variant < 4; variant++) {
        struct test_case c;
        const int dim = 2 + variant / 2;
        case_begin(&c, (struct grid){dim, {5, 6, dim == 3 ? 3 : 1}, {1, 2, dim == 3 ? 0.7 : 1}, false}, solid);
        c.settings->discretization.element = (enum element_type)(variant % 2);
        const struct evaluation result = case_evaluate(&c, 1e-10);
        for (int a = 0; a < strain_count(dim); a++)
            for (int b = 0; b < strain_count(dim); b++)
                ASSERT_NEAR(result.stiffness.at[a][b],
                            (a < dim && b < dim ? lambda : 0) + (a != b    ? 0
                                                                 : a < dim ? 2 * mu
                                                                           : mu),
                            1e-14);
        ASSERT_CLOSE(result.stiffness.at[0][0], (1 - 0.3) / ((1 + 0.3) * (1 - 2 * 0.3)), 1e-14);
        CU_ASSERT_EQUAL(result.solves.cg_iterations, 0);
        case_end(&c);
    }
}

/* Layers normal to x, a quarter of them solid. An island in empty space adds nothing. */
static void expect_laminate(int dim, density_function *density, double void_ratio, enum element_type element)
{
    struct test_case c;
    case_begin(&c, (struct grid){dim, {20, 11, dim == 3 ? 6 : 1}, {1, 0.6, dim == 3 ? 0.4 : 1}, false}, density);
    c.settings->material.void_ratio = void_ratio;
    c.settings->discretization.element = element;
    const struct evaluation result = case_evaluate(&c, 1e-10);
    const double mean = 0.25 + 0.75 * void_ratio, harmonic = void_ratio / (0.25 * void_ratio + 0.75);
    const double normal = lambda + 2 * mu, squeezed = lambda * lambda / normal;
    CU_ASSERT_EQUAL(result.solves.outcome, SOLVE_CONVERGED);
    ASSERT_NEAR(result.stiffness.at[0][0], harmonic * normal, 1e-13);
    ASSERT_NEAR(result.stiffness.at[0][1], harmonic * lambda, 1e-13);
    ASSERT_NEAR(result.stiffness.at[1][1], mean * (normal - squeezed) + harmonic * squeezed, 1e-13);
    ASSERT_NEAR(result.stiffness.at[strain_count(dim) - 1][strain_count(dim) - 1], harmonic * mu, 1e-13);
    if (dim == 3)
        ASSERT_NEAR(result.stiffness.at[3][3], mean * mu, 1e-13);
    case_end(&c);
}

static void laminates_follow_the_rank_one_formulas(void)
{
    for (int dim = 2; dim <= 3; dim++) {
        expect_laminate(dim, layer, 0.1, ELEMENT_Q1);
        expect_laminate(dim, layer, 1e-6, ELEMENT_P1);
        expect_laminate(dim, layer, 0, ELEMENT_Q1);
        expect_laminate(dim, layer_and_island, 0, ELEMENT_Q1);
    }
}

/* The misfit F(s) of s times the solid against the default target, K = 0.1 and G = 0.05: the sum over the basis strains
 * of |s solid - target|^2 / |target|^2. Also gives dF/ds. */
static double uniform_misfit(int dim, double s, double *slope)
{
    const double shear = 0.05, cross = 0.1 - 2 * shear / dim, normal = cross + 2 * shear;
    const double column = normal * normal + (dim - 1) * cross * cross;
    const struct {
        double solid, target, weight;
    } entries[] = {{lambda + 2 * mu, normal, dim / column},
                   {lambda, cross, dim * (dim - 1) / column},
                   {mu, shear, (strain_count(dim) - dim) / (shear * shear)}};
    double misfit = *slope = 0;
    for (int e = 0; e < COUNT_OF(entries); e++) {
        const double error = s * entries[e].solid - entries[e].target;
        misfit += entries[e].weight * error * error;
        *slope += 2 * entries[e].weight * error * entries[e].solid;
    }
    return misfit;
}

static void the_uniform_design_has_its_known_objective(void)
{
    /* The default SIMP law at x = 1/2, where the double well has no slope. */
    const double x = 0.5, void_ratio = 1e-3;
    const double scale = void_ratio + (1 - void_ratio) * x * x, scale_slope = (1 - void_ratio) * 2 * x;
    for (int dim = 2; dim <= 3; dim++) {
        struct test_case c;
        case_begin(&c, cube(dim, 8), half);
        c.settings->discretization.density = DESIGN_NODAL;
        const struct evaluation result = case_evaluate(&c, 1e-10);
        case_gradient(&c);
        double slope = 0;
        ASSERT_CLOSE(result.misfit, uniform_misfit(dim, scale, &slope), 1e-13);
        ASSERT_CLOSE(result.regularization, 3.0 * 8 / 16, 1e-13);
        for (size_t p = 0; p < c.points; p += 7)
            ASSERT_CLOSE((double)c.points * c.out[p], slope * scale_slope, 1e-13);
        case_end(&c);
    }
}

static void the_gyroids_have_their_known_tensors(void)
{
    struct test_case c;
    case_begin(&c, cube(3, 64), gyroid);
    struct evaluation result = case_evaluate(&c, 1e-6);
    ASSERT_NEAR(result.stiffness.at[0][0], 0.18226623, 1e-8);
    ASSERT_NEAR(result.stiffness.at[0][1], 0.077172, 1e-6);
    ASSERT_NEAR(result.stiffness.at[3][3], 0.06012160, 1e-8);
    CU_ASSERT(result.solves.cg_iterations <= 6 * 18);
    CU_ASSERT(result.solves.relative_residual <= 1e-6);
    case_end(&c);

    case_begin(&c, cube(2, 256), gyroid);
    result = case_evaluate(&c, 1e-6);
    const double expected[3][3] = {
        {0.080616, 0.057243, -0.026060}, {0.057243, 0.061877, -0.019154}, {-0.026060, -0.019154, 0.057466}};
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            ASSERT_NEAR(result.stiffness.at[a][b], expected[a][b], 1e-6);
    case_end(&c);
}

static void bulk_moduli_keep_below_hashin_shtrikman(void)
{
    struct test_case c;
    case_begin(&c, cube(3, 16), gyroid);
    for (size_t p = 0; p < c.points; p++)
        c.x[p] = c.x[p] > 0.5;
    c.settings->material.void_ratio = 0;
    const struct evaluation result = case_evaluate(&c, 1e-8);
    const double f = result.volume_fraction, bulk = lambda + 2 * mu / 3, shear = 4 * mu / 3;
    const double bound = f * bulk * shear / ((1 - f) * bulk + shear);
    ASSERT_NEAR((result.stiffness.at[0][0] + 2 * result.stiffness.at[0][1]) / 3, 0.8 * bound, 0.2 * bound);
    case_end(&c);
}

static void units_change_nothing(void)
{
    for (enum precision precision = PRECISION_DOUBLE; precision <= PRECISION_SINGLE; precision++) {
        const double moduli[] = {1, 210e9, 1e-9}, edges[] = {1, 1e-9, 1e3};
        struct evaluation results[3];
        for (int i = 0; i < 3; i++) {
            struct test_case c;
            case_begin(&c, (struct grid){3, {9, 8, 10}, {edges[i], edges[i], edges[i]}, false}, speckles);
            c.settings->material.young_modulus = moduli[i];
            c.settings->compute.precision = precision;
            results[i] = case_evaluate(&c, 1e-4);
            ASSERT_CLOSE(results[i].stiffness.at[0][1] / moduli[i], results[0].stiffness.at[0][1], 1e-9);
            CU_ASSERT_EQUAL(results[i].solves.cg_iterations, results[0].solves.cg_iterations);
            case_end(&c);
        }
    }
}

static double swapped_rough(const double at[3], const struct grid *grid)
{
    return rough((double[]){at[2], at[1], at[0]}, grid);
}

static void exchanging_axes_permutes_the_tensor(void)
{
    struct test_case c;
    case_begin(&c, (struct grid){3, {6, 7, 9}, {10 * 6, 7, 2 * 9}, false}, rough);
    const struct evaluation original = case_evaluate(&c, 1e-10);
    case_end(&c);
    case_begin(&c, (struct grid){3, {9, 7, 6}, {2 * 9, 7, 10 * 6}, false}, swapped_rough);
    const struct evaluation swapped = case_evaluate(&c, 1e-10);
    case_end(&c);
    const int image[] = {2, 1, 0, 5, 4, 3};
    CU_ASSERT_EQUAL(original.solves.outcome, SOLVE_CONVERGED);
    for (int a = 0; a < 6; a++)
        for (int b = 0; b < 6; b++)
            ASSERT_NEAR(swapped.stiffness.at[image[a]][image[b]], original.stiffness.at[a][b], 1e-13);
}

static void loose_parts_in_a_soft_void_converge(void)
{
    const double ratios[] = {1e-3, 1e-6, 1e-9, 0};
    for (int variant = 0; variant < 4 * COUNT_OF(ratios); variant++) {
        struct test_case c;
        case_begin(&c, variant % 2 ? cube(2, 23) : cube(3, 9), variant / 2 % 2 ? speckles : layer_and_island);
        c.settings->material.void_ratio = ratios[variant / 4];
        const struct evaluation result = case_evaluate(&c, 1e-10);
        ASSERT_NEAR(result.solves.relative_residual, 0, 1e-10);
        CU_ASSERT_NOT_EQUAL(case_product(&c, 1e-10).outcome, SOLVE_FAILED);
        case_end(&c);
    }
}

static double faint_speckles(const double at[3], const struct grid *grid)
{
    return fmax(speckles(at, grid), 1e-4);
}

/* Their changes of state are thousands of times the cell's size, and so is the floor of their residuals. */
static void products_for_loose_parts_end_at_the_floor(void)
{
    int floors = 0;
    for (int points = 19; points < 31; points++) {
        struct test_case c;
        case_begin(&c, (struct grid){2, {points, 3, 1}, {1, 1, 1}, false}, faint_speckles);
        c.settings->material.void_ratio = 1e-6;
        case_evaluate(&c, 1e-12);
        const struct solve_report report = case_product(&c, 1e-14);
        CU_ASSERT_NOT_EQUAL(report.outcome, SOLVE_FAILED);
        ASSERT_NEAR(report.relative_residual, 0, 1e-8);
        floors += report.outcome == SOLVE_AT_FLOOR;
        case_end(&c);
    }
    CU_ASSERT(floors > 0);
}

static void an_empty_cell_has_no_stiffness(void)
{
    struct test_case c;
    case_begin(&c, cube(2, 8), empty);
    c.settings->material.void_ratio = 0;
    const struct evaluation result = case_evaluate(&c, 1e-10);
    case_gradient(&c);
    CU_ASSERT_EQUAL(result.solves.outcome, SOLVE_CONVERGED);
    ASSERT_NEAR(result.stiffness.at[0][0], 0, 0);
    ASSERT_NEAR(c.out[0], 0, 0);
    case_end(&c);
}

static void unreachable_tolerances_end_promptly(void)
{
    for (enum precision precision = PRECISION_DOUBLE; precision <= PRECISION_SINGLE; precision++) {
        struct test_case c;
        case_begin(&c, cube(2, 48), gyroid);
        c.settings->compute.precision = precision;
        const struct solve_report report = case_evaluate(&c, 1e-30).solves;
        CU_ASSERT_EQUAL(report.outcome, SOLVE_AT_FLOOR);
        CU_ASSERT(report.cg_iterations < 3 * 100);
        ASSERT_NEAR(report.relative_residual, 0, precision == PRECISION_DOUBLE ? 1e-13 : 1e-4);
        case_end(&c);
    }
}

static void the_iteration_limit_is_a_failure(void)
{
    struct test_case c;
    case_begin(&c, cube(2, 48), gyroid);
    c.settings->inner_solver.max_iterations = 2;
    const struct solve_report report = case_evaluate(&c, 1e-8).solves;
    CU_ASSERT_EQUAL(report.outcome, SOLVE_FAILED);
    CU_ASSERT(report.ran_out);
    CU_ASSERT_EQUAL(report.cg_iterations, 3 * 2);
    case_end(&c);
}

static void solves_start_from_the_last_states(void)
{
    struct test_case c;
    case_begin(&c, cube(2, 48), gyroid);
    const int cold = case_evaluate(&c, 1e-6).solves.cg_iterations;
    CU_ASSERT_EQUAL(case_evaluate(&c, 1e-6).solves.cg_iterations, 0);
    problem_forget_solutions(c.model->problem);
    CU_ASSERT_EQUAL(case_evaluate(&c, 1e-6).solves.cg_iterations, cold);
    for (size_t p = 0; p < c.points; p++)
        c.x[p] = 0.999 * c.x[p] + 0.0005;
    CU_ASSERT(case_evaluate(&c, 1e-6).solves.cg_iterations < 3 * cold / 4);
    /* On a uniform cell the old states are worse than none. */
    for (size_t p = 0; p < c.points; p++)
        c.x[p] = 1;
    const struct evaluation uniform = case_evaluate(&c, 1e-6);
    CU_ASSERT_EQUAL(uniform.solves.cg_iterations, 0);
    ASSERT_CLOSE(uniform.stiffness.at[2][2], mu, 1e-14);
    case_end(&c);
}

static void the_error_estimate_has_the_right_size(void)
{
    struct test_case c;
    case_begin(&c, cube(2, 64), gyroid);
    const struct evaluation loose = case_evaluate(&c, 1e-2), exact = case_evaluate(&c, 1e-10);
    const double error = fabs(loose.objective - exact.objective);
    CU_ASSERT(loose.objective_error > error / 5 && loose.objective_error < 50 * error);
    case_end(&c);
}

int main(void)
{
    const struct test tests[] = {TEST(a_solid_cell_has_its_own_tensor),
                                 TEST(laminates_follow_the_rank_one_formulas),
                                 TEST(the_uniform_design_has_its_known_objective),
                                 TEST(the_gyroids_have_their_known_tensors),
                                 TEST(bulk_moduli_keep_below_hashin_shtrikman),
                                 TEST(units_change_nothing),
                                 TEST(exchanging_axes_permutes_the_tensor),
                                 TEST(loose_parts_in_a_soft_void_converge),
                                 TEST(products_for_loose_parts_end_at_the_floor),
                                 TEST(an_empty_cell_has_no_stiffness),
                                 TEST(unreachable_tolerances_end_promptly),
                                 TEST(the_iteration_limit_is_a_failure),
                                 TEST(solves_start_from_the_last_states),
                                 TEST(the_error_estimate_has_the_right_size)};
    return run_problem_tests("stiffness", tests, COUNT_OF(tests));
}
