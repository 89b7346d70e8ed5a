/* A cell whose states wait on the host has the same tensors, and needs less of the device. */
#include "commands/bench_cell.h"
#include "tests/objective/cases.h"

struct trial {
    struct grid grid;
    density_function *density;
    enum precision precision;
    bool cubic;
    double tolerance;
    double porous_share;         /* if positive, the benchmark's porous scan replaces the density */
    const struct phases *phases; /* NULL, or those whose codes the density gives */
};

struct finding {
    struct evaluation first, second;
    struct memory_amount need;
    struct field_usage used;
};

static struct finding homogenize(struct trial trial, bool parks)
{
    struct test_case c;
    struct finding found;
    stop_test_context(); /* for a new peak */
    REQUIRE_OK(start_test_context((struct context_request){.gpu_index = -1}));
    case_begin(&c, trial.grid, trial.density);
    struct model_options options = plan_model(plan_of(c.settings), USE_TENSORS, &c.costs);
    options.problem.solver.precision = trial.precision;
    options.problem.solver.cubic = trial.cubic;
    options.terms.void_ratio = options.problem.material.void_ratio = 1e-9;
    if (trial.phases)
        options.problem.material = material_with_phases(options.problem.material, trial.phases);
    options.problem.solver.thorough = false; /* as on a large grid */
    options.problem.most_solves = 1;
    options.problem.parks_states = parks;
    REQUIRE_OK(context_dry_run(test_context(), allocate_lone_model, &(struct lone_model){test_context(), options},
                               &found.need));
    REQUIRE_OK(model_create(&c.model, test_context(), &options));
    REQUIRE_OK(model_field(c.model, &c.design));
    if (trial.porous_share > 0) {
        REQUIRE_OK(bench_write_porous(c.design, &trial.grid, trial.porous_share, 1));
        REQUIRE_OK(read_field(c.design, c.x));
    }
    found.first = case_evaluate(&c, trial.tolerance);
    found.second = case_evaluate(&c, trial.tolerance / 10);
    found.used = context_usage(test_context());
    case_end(&c);
    ASSERT_NEAR(context_usage(test_context()).host_bytes + context_usage(test_context()).device_bytes, 0, 0);
    return found;
}

static void assert_same(const struct evaluation *found, const struct evaluation *expected)
{
    CU_ASSERT(expected->solves.cg_iterations > 0);
    CU_ASSERT_EQUAL(found->solves.cg_iterations, expected->solves.cg_iterations);
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++) {
            ASSERT_NEAR(found->stiffness.at[a][b], expected->stiffness.at[a][b], 0);
            ASSERT_NEAR(found->expansion.at[a][b], expected->expansion.at[a][b], 0);
        }
}

static struct finding assert_parking_changes_nothing(struct trial trial)
{
    const struct finding kept = homogenize(trial, false), parked = homogenize(trial, true);
    assert_same(&parked.first, &kept.first);
    assert_same(&parked.second, &kept.second);
    return parked;
}

static struct grid cube(int n)
{
    return (struct grid){3, {n, n, n}, {1, 1, 1}, false};
}

static void parked_states_give_the_same_bits(void)
{
    const struct grid square = {2, {30, 30, 1}, {1, 1, 1}, false};
    for (enum precision precision = 0; precision < 2; precision++)
        for (int cubic = 0; cubic < 2; cubic++) {
            assert_parking_changes_nothing((struct trial){square, rough, precision, cubic, 1e-3, 0, NULL});
            assert_parking_changes_nothing((struct trial){cube(10), rough, precision, cubic, 1e-3, 0, NULL});
        }
}

static void so_do_solves_that_split_the_levels(void)
{
    const struct trial trial = {cube(24), rough, PRECISION_DOUBLE, false, SOLVE_FOR_MODULI, 0.25, NULL};
    CU_ASSERT(assert_parking_changes_nothing(trial).first.solves.split);
}

/* A lattice that folds like scissors has moduli far below its tensor's entries, so its solves get a second pass. */
static double diagonal_struts(const double at[3], const struct grid *grid)
{
    const double width = 1.5 / grid->n[0];
    return fabs(at[0] - at[1]) < width || fabs(at[0] + at[1] - 1) < width;
}

static void so_do_solves_that_go_on_after_the_tensor(void)
{
    const struct grid square = {2, {96, 96, 1}, {1, 1, 1}, false};
    for (enum precision precision = 0; precision < 2; precision++)
        assert_parking_changes_nothing(
            (struct trial){square, diagonal_struts, precision, false, SOLVE_FOR_MODULI, 0, NULL});
}

static double three_codes(const double at[3], const struct grid *grid)
{
    return phase_code((int)(3 * rough(at, grid)), false);
}

static void so_does_the_expansion_of_a_composite(void)
{
    static const struct phases phases = {
        3, {{1, 1, 0.3, 1, 2e-5, NAN}, {2, 9, 0.1, 2, 1e-5, NAN}, {3, 4, 0.4, 3, 7e-5, NAN}}};
    for (enum precision precision = 0; precision < 2; precision++) {
        const struct trial trial = {cube(10), three_codes, precision, false, 1e-3, 0, &phases};
        CU_ASSERT(assert_parking_changes_nothing(trial).second.expansion.at[0][0] > 1e-5);
    }
}

/* Without a GPU, all but the parked states and the design would have been on it. */
static void single_precision_needs_at_most_125_bytes_of_the_device_per_voxel(void)
{
    const struct finding found =
        homogenize((struct trial){cube(48), gyroid, PRECISION_SINGLE, false, 1e-2, 0, NULL}, true);
    const double voxels = 48 * 48 * 48, design = 8, states = 72, staging = 8;
    const bool gpu = context_has_gpu(test_context());
    const double peak =
        gpu ? found.used.peak_device_bytes / voxels : found.used.peak_host_bytes / voxels - design - states + staging;
    CU_ASSERT(peak > 100 && peak <= 125);
    /* The room for the next solve is not given away. */
    ASSERT_CLOSE(gpu ? found.used.device_bytes : found.used.host_bytes,
                 gpu ? found.used.peak_device_bytes : found.used.peak_host_bytes, 1e-12);
    ASSERT_CLOSE(found.need.device_bytes, found.used.peak_device_bytes, 1e-12);
    ASSERT_CLOSE(found.need.host_bytes + design * voxels, found.used.peak_host_bytes, 1e-12);
}

int main(void)
{
    const struct test tests[] = {TEST(parked_states_give_the_same_bits), TEST(so_do_solves_that_split_the_levels),
                                 TEST(so_do_solves_that_go_on_after_the_tensor),
                                 TEST(so_does_the_expansion_of_a_composite),
                                 TEST(single_precision_needs_at_most_125_bytes_of_the_device_per_voxel)};
    return run_problem_tests("parking", tests, sizeof tests / sizeof tests[0]);
}
