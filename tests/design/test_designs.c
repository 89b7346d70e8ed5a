/* What a user gets from a printable run. */
#include "design/score.h"
#include "tests/program/shell.h"

#include <math.h>
#include <starcell.h>
#include <stdlib.h>

enum { MOST_VOXELS = 100 * 100 };

struct cell {
    int n, dim, count;
    double at[MOST_VOXELS];
};

/* On 48 x 48 points, the feature's ball is a square of 3 x 3 voxels. */
static const double RADIUS = 0.06 * 48 / 2;

static void enter_with_control(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [48, 48]}, \"constraints\": {\"minimum_feature\": 0.06}}");
}

/* It must hold only 0 and 1. The next call reuses the memory. */
static const struct cell *read_cell(const char *result, int n, int dim)
{
    static struct cell cell;
    succeed("starcell export %s cell.npy", result);
    cell.n = n;
    cell.dim = dim;
    cell.count = (int)read_array("cell.npy", cell.at, MOST_VOXELS);
    REQUIRE(cell.count == (int)pow(n, dim));
    int grey = 0;
    for (int i = 0; i < cell.count; i++)
        grey += cell.at[i] != 0 && cell.at[i] != 1;
    CU_ASSERT_EQUAL(grey, 0);
    return &cell;
}

/* The voxels of the ball around `centre`, for a radius below 2. Returns their number. */
static int ball_around(const struct cell *cell, int centre, double radius, int voxels[27])
{
    int count = 0;
    for (int k = 0; k < (int)pow(3, cell->dim); k++) {
        int index = 0, squares = 0;
        for (int axis = 0, stride = 1, digits = k; axis < cell->dim; axis++, stride *= cell->n, digits /= 3) {
            index += stride * ((centre / stride + digits % 3 - 1 + cell->n) % cell->n);
            squares += digits % 3 != 1;
        }
        if (squares <= radius * radius)
            voxels[count++] = index;
    }
    return count;
}

static double share_lost_by_opening(const struct cell *cell, double phase, double radius)
{
    bool covered[MOST_VOXELS] = {false};
    for (int i = 0; i < cell->count; i++) {
        int ball[27], inside = 0;
        const int size = ball_around(cell, i, radius, ball);
        for (int k = 0; k < size; k++)
            inside += cell->at[ball[k]] == phase;
        for (int k = 0; k < size && inside == size; k++)
            covered[ball[k]] = true;
    }
    double all = 0, lost = 0;
    for (int i = 0; i < cell->count; i++) {
        all += cell->at[i] == phase;
        lost += cell->at[i] == phase && !covered[i];
    }
    return lost / all;
}

static const struct cell *assert_printable(struct outcome run, int n, int dim, double radius)
{
    CU_ASSERT(number(run, "thresholded.pieces") == 1);
    for (int axis = 0; axis < dim; axis++)
        CU_ASSERT(json_is_true(json_array_get(member(run, "thresholded.percolates"), (size_t)axis)));
    const struct cell *cell = read_cell(word(run, "file"), n, dim);
    ASSERT_NEAR(share_lost_by_opening(cell, 1, radius), 0, 0.02);
    ASSERT_NEAR(share_lost_by_opening(cell, 0, radius), 0, 0.02);
    return cell;
}

static void assert_met(struct outcome run)
{
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
    ASSERT_NEAR(number(run, "target_error"), 0, 0.005);
}

static void an_auxetic_cell_has_its_stiffness_by_itself(void)
{
    enter_with_control();
    const struct outcome run =
        succeed("starcell run.json --set target.young_modulus=0.1 --set target.poisson_ratio=-0.2 --json");
    assert_met(run);
    assert_printable(run, 48, 2, RADIUS);
    const struct outcome alone = succeed("starcell homogenize cell.npy --threshold 0.5 --json");
    assert_same_stiffness(
        alone, (struct outcome){.output = run.output, .json = json_object_get(run.json, "thresholded")}, 1e-6);
    ASSERT_CLOSE(number(run, "stiffness.0.1"), -0.02 / (0.8 * 1.4), 0.03);
}

static void ranks_make_the_same_cell(void)
{
    need_launcher();
    enter_with_control();
    const char *keys = "--set optimizer.max_iterations=40 --set constraints.volume_fraction=0.45 --json";
    const struct outcome one = succeed("starcell run.json --set output.file=one.nc %s", keys);
    const struct outcome two = succeed("ranks 2 starcell run.json %s", keys);
    assert_printable(two, 48, 2, RADIUS);
    assert_same_stiffness(two, one, 1e-9);
    succeed("starcell export one.nc one.npy && cmp one.npy cell.npy");
}

static void every_constraint_holds_at_once(void)
{
    enum { N = 96 };
    enter_with_control();
    double solid[N * N], empty[N * N];
    for (int i = 0; i < N * N; i++) {
        const int row = i / N;
        const double x = fabs(row - 47.5), y = fabs(i % N - 47.5);
        solid[i] = x < 6 && y < 6;
        empty[i] = x > 42 && y > 42;
    }
    write_array("solid.npy", N, N, 0, solid);
    write_array("void.npy", N, N, 0, empty);
    const struct outcome run =
        succeed("starcell run.json --set 'grid.nb_grid_pts=[96,96]' --set constraints.minimum_feature=0.03 --set "
                "constraints.solid=solid.npy --set constraints.void=void.npy "
                "--set constraints.symmetry=cubic --set constraints.volume_fraction=0.4 --json");
    assert_met(run);
    const struct cell *cell = assert_printable(run, N, 2, RADIUS);
    double volume = 0;
    int wrong = 0;
    for (int i = 0; i < N * N; i++) {
        const double value = cell->at[i];
        volume += value / (N * N);
        wrong += value < solid[i] || value > 1 - empty[i];
        wrong += value != cell->at[i % N * N + i / N] || value != cell->at[(N - 1 - i / N) * N + i % N];
    }
    CU_ASSERT_EQUAL(wrong, 0);
    ASSERT_NEAR(volume, 0.4, 0.005);
}

static void a_cell_percolates_where_the_target_is_free(void)
{
    enter_with_control();
    const struct outcome run = succeed(
        "starcell run.json --set 'target.stiffness=[[0.3,null,null],[null,null,null],[null,null,null]]' --json");
    assert_met(run);
    assert_printable(run, 48, 2, RADIUS);
}

/* Straight bars meet all of this load case but its small cross stress, and are much lighter. */
static void a_small_part_of_a_target_is_worth_its_material(void)
{
    enter_new_folder();
    write_text("run.json",
               "{\"grid\": {\"nb_grid_pts\": [64, 64]}, \"constraints\": {\"minimum_feature\": 0.04}, \"target\": "
               "{\"load_cases\": [{\"strain\": [[1, 0], [0, 0]], \"stress\": [[0.2, 0], [0, -0.05]]}]}}");
    ASSERT_NEAR(number(succeed("starcell run.json --json"), "stiffness.0.1"), -0.05, 0.01);
}

static void fixed_islands_are_joined(void)
{
    enter_with_control();
    double solid[48 * 48];
    for (int i = 0; i < 48 * 48; i++)
        solid[i] = i / 48 % 16 < 3 && i % 16 < 3;
    write_array("solid.npy", 48, 48, 0, solid);
    assert_printable(
        succeed("starcell run.json --set constraints.solid=solid.npy --set optimizer.max_iterations=250 --json"), 48, 2,
        RADIUS);
}

static void the_greatest_bulk_modulus_is_near_its_bound(void)
{
    enter_new_folder();
    const struct outcome run = succeed("starcell '%s' --json", source_path("examples/max_bulk_2d.json"));
    const double shear = 1 / 2.6, bulk = shear / 0.4, fraction = number(run, "volume_fraction");
    const double share = number(run, "moduli.K") / (fraction * bulk * shear / ((1 - fraction) * bulk + shear));
    CU_ASSERT(share > 0.97 && share < 1);
    ASSERT_NEAR(fraction, 0.4, 0.005);
    assert_printable(run, 96, 2, 1);
}

static void the_greatest_auxeticity_is_near_minus_one(void)
{
    enter_new_folder();
    const struct outcome run = succeed("starcell '%s' --set optimizer.max_iterations=500 --json",
                                       source_path("examples/max_auxeticity_2d.json"));
    CU_ASSERT(number(run, "constants.nu12") < -0.85 && number(run, "constants.nu21") < -0.85);
    CU_ASSERT(number(run, "constants.E1") > 0.002 && number(run, "constants.G12") > 0.001);
    assert_printable(run, 100, 2, 1);
}

static void a_foam_gets_open_pores(void)
{
    enter_new_folder();
    const char *foam = "starcell optimize --set 'grid.nb_grid_pts=[16,16,16]' --set target.maximize=bulk_modulus --set "
                       "constraints.volume_fraction=0.55 "
                       "--set constraints.minimum_feature=0.125 --set optimizer.attempts=1 --json";
    CU_ASSERT(number(succeed("%s", foam), "thresholded.cavities") > 0);
    /* A round channel needs 3 voxels. */
    const struct outcome run =
        succeed("%s --set constraints.open_pores=true --set 'grid.nb_grid_pts=[24,24,24]'", foam);
    CU_ASSERT(number(run, "thresholded.cavities") == 0 && number(run, "maximized.share_of_bound") > 0.85);
    CU_ASSERT(number(run, "geometry.pore_throat") >= 0.95 * 0.125);
    ASSERT_NEAR(number(run, "volume_fraction"), 0.55, 0.005);
    CU_ASSERT(number(run, "geometry.thinnest_wall") >= 0.95 * 0.125);
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
}

static void a_thin_part_is_preferred_to_a_full_block(void)
{
    const struct part_score block = {.flaw = FLAW_VOLUME, .value.volume_fraction = 1};
    const struct part_score thin = {.flaw = FLAW_THIN, .value.volume_fraction = 0.55};
    const struct part_score heavy = {.flaw = FLAW_VOLUME, .value.volume_fraction = 0.56};
    CU_ASSERT(score_is_better(&thin, &block) && !score_is_better(&block, &thin) && score_is_better(&heavy, &thin));
}

static void few_iterations_still_give_a_printable_cell(void)
{
    enter_with_control();
    for (int limit = 1; limit < 30; limit *= 4) {
        const struct outcome run = succeed("starcell run.json --set optimizer.max_iterations=%d --json", limit);
        CU_ASSERT_STRING_EQUAL(word(run, "status"), "iteration_limit");
        CU_ASSERT(number(run, "iterations") <= limit);
        assert_printable(run, 48, 2, RADIUS);
    }
}

static void run_until(const char *control, starcell_step_handler *handler, void *closure)
{
    starcell_settings *settings = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, control));
    REQUIRE_OK(starcell_optimize(settings, handler, closure, NULL));
    starcell_settings_destroy(settings);
}

/* Copies the result as a kill during the second attempt would leave it. */
static int stop_in_second_attempt(const starcell_report *step, void *steps_since_surface)
{
    int *steps = steps_since_surface;
    if (starcell_report_number(step, "stage") + 1 == starcell_report_number(step, "stages"))
        *steps = 0;
    if (*steps < 0 || ++*steps < 5)
        return 0;
    (void)shell("cp design.nc killed.nc");
    return 1;
}

/* The bulk modulus lies far above the Hashin-Shtrikman bound at this volume, so every attempt misses. */
static void enter_with_unreachable_target(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [32, 32]}, \"output\": {\"checkpoint_seconds\": 1e-9},"
                           " \"target\": {\"bulk_modulus\": 0.15, \"shear_modulus\": 0.05},"
                           " \"constraints\": {\"minimum_feature\": 0.09, \"volume_fraction\": 0.3}}");
}

static void a_miss_is_followed_by_another_attempt(void)
{
    enter_with_unreachable_target();
    const struct outcome run =
        succeed("starcell run.json --set optimizer.max_iterations=700 --set output.checkpoint_seconds=null --json");
    CU_ASSERT(json_is_false(member(run, "target_met")));
    ASSERT_CONTAINS(run.log, "attempt 2");
}

static void a_later_attempt_never_loses_the_best_cell(void)
{
    enter_with_unreachable_target();
    int steps = -1;
    run_until("run.json", stop_in_second_attempt, &steps);
    REQUIRE(steps == 5);
    read_cell("killed.nc", 32, 2);
    succeed("starcell export design.nc stopped.npy && cmp stopped.npy cell.npy");
}

static void a_restart_never_ends_with_a_worse_cell(void)
{
    enter_with_control();
    const char *hard =
        "--set target.young_modulus=0.2 --set target.poisson_ratio=-0.6 --set constraints.symmetry=cubic";
    double misfit = number(succeed("starcell run.json %s --set optimizer.max_iterations=150 --json", hard), "misfit");
    for (int leg = 0; leg < 3; leg++) {
        const double next = number(succeed("starcell restart.json --set optimizer.max_iterations=3 --json"), "misfit");
        CU_ASSERT(next <= misfit * (1 + 1e-6));
        misfit = next;
    }
}

static void a_written_default_limit_does_not_cut_the_run_short(void)
{
    enter_new_folder();
    succeed("starcell optimize --set 'grid.nb_grid_pts=[48,48]' --set regularization.weight=0.1");
    const char *solid = "starcell restart.json --set constraints.minimum_feature=0.06 --set output.file=solid.nc "
                        "--set output.restart_control=solid.json --json";
    ASSERT_NEAR(number(succeed("%s", solid), "max_iterations"), 5000, 0);
    ASSERT_NEAR(number(succeed("%s --set optimizer.max_iterations=200", solid), "max_iterations"), 200, 0);
}

static void unfinished_solves_never_count_as_converged(void)
{
    enter_with_control();
    const char *const runs[] = {"run.json --set inner_solver.max_iterations=3 --set optimizer.max_iterations=300",
                                "optimize --set 'grid.nb_grid_pts=[32,32]' --set inner_solver.max_iterations=1"};
    for (int i = 0; i < 2; i++) {
        const struct outcome run = succeed("starcell %s --json", runs[i]);
        CU_ASSERT(number(run, "residual") > 1e-6 && json_is_false(member(run, "converged")));
        CU_ASSERT_STRING_NOT_EQUAL(word(run, "status"), "converged");
        ASSERT_CONTAINS(run.log, "raise inner_solver.max_iterations");
    }
}

static void advice_names_the_cause_of_a_miss(void)
{
    enter_with_control();
    const char *run = "starcell run.json --set optimizer.max_iterations=20 --json";
    ASSERT_CONTAINS(word(succeed("%s --set target.young_modulus=2 --set target.poisson_ratio=0.3", run), "advice"),
                    "out of reach");
    const struct outcome linear = succeed(
        "%s --set material.simp_exponent=1 --set target.tolerance=1e-6 --set regularization.interface_width=0.2", run);
    ASSERT_CONTAINS(word(linear, "advice"), "material.simp_exponent");
    ASSERT_CONTAINS(linear.log, "does not use regularization.interface_width");
}

static void masks_that_forbid_one_piece_are_refused(void)
{
    enter_with_control();
    double cut[48 * 48], ring[48 * 48], dot[48 * 48];
    for (int i = 0; i < 48 * 48; i++) {
        const int distance = (int)fmax(abs(i / 48 - 24), abs(i % 48 - 24));
        cut[i] = i % 48 == 5;
        ring[i] = distance == 8;
        dot[i] = distance < 3;
    }
    write_array("cut.npy", 48, 48, 0, cut);
    write_array("ring.npy", 48, 48, 0, ring);
    write_array("dot.npy", 48, 48, 0, dot);
    assert_fails(2, "every path along y", "starcell run.json --set constraints.void=cut.npy");
    assert_fails(2, "[22, 22]", "starcell run.json --set constraints.void=ring.npy --set constraints.solid=dot.npy");
    succeed("starcell run.json --set constraints.void=ring.npy --set optimizer.max_iterations=5");
}

static void impossible_features_are_refused(void)
{
    enter_with_control();
    assert_fails(2, "raise it to 0.0416667, or grid.nb_grid_pts to 67",
                 "starcell run.json --set constraints.minimum_feature=0.03");
    assert_fails(2, "at most 0.5", "starcell run.json --set constraints.minimum_feature=0.6");
    assert_fails(2, "voxels along y", "starcell run.json --set 'grid.domain_lengths=[1,2]'");
}

int main(void)
{
    const struct test tests[] = {TEST(an_auxetic_cell_has_its_stiffness_by_itself),
                                 TEST(ranks_make_the_same_cell),
                                 TEST(every_constraint_holds_at_once),
                                 TEST(a_cell_percolates_where_the_target_is_free),
                                 TEST(a_small_part_of_a_target_is_worth_its_material),
                                 TEST(fixed_islands_are_joined),
                                 TEST(the_greatest_bulk_modulus_is_near_its_bound),
                                 TEST(the_greatest_auxeticity_is_near_minus_one),
                                 TEST(a_foam_gets_open_pores),
                                 TEST(a_thin_part_is_preferred_to_a_full_block),
                                 TEST(few_iterations_still_give_a_printable_cell),
                                 TEST(a_miss_is_followed_by_another_attempt),
                                 TEST(a_later_attempt_never_loses_the_best_cell),
                                 TEST(a_restart_never_ends_with_a_worse_cell),
                                 TEST(a_written_default_limit_does_not_cut_the_run_short),
                                 TEST(unfinished_solves_never_count_as_converged),
                                 TEST(advice_names_the_cause_of_a_miss),
                                 TEST(masks_that_forbid_one_piece_are_refused),
                                 TEST(impossible_features_are_refused)};
    const int status = starcell_initialize() == STARCELL_OK ? RUN_TESTS("printable", tests) : EXIT_FAILURE;
    starcell_finalize();
    return status;
}
