/* Constraints as a user sets them, and the closing report on the 0/1 cell. */
#include "tests/program/shell.h"

#include <math.h>
#include <string.h>

enum { N = 24, MOST_VALUES = N * N * N };

static const char *const METHODS[] = {"null", "lbfgs", "trust_region"};

/* The largest distance of a voxel from the centre along an axis. */
static double depth(int index, int dim, int n)
{
    double largest = 0;
    for (int axis = 0; axis < dim; axis++, index /= n)
        largest = fmax(largest, fabs(index % n - (n - 1) / 2.0));
    return largest;
}

/* 1 between two depths. */
static void write_shell(const char *path, int dim, int n, double from, double to)
{
    static double values[MOST_VALUES];
    for (int i = 0; i < (dim == 2 ? n * n : n * n * n); i++)
        values[i] = depth(i, dim, n) >= from && depth(i, dim, n) < to;
    write_array(path, n, n, dim == 3 ? n : 0, values);
}

static void enter_with_masks(void)
{
    enter_new_folder();
    write_shell("frame.npy", 2, N, 11, 12);
    write_shell("hole.npy", 2, N, 0, 3);
    write_text("plain.toml", "grid.nb_grid_pts = [24, 24]\nregularization.weight = 0.05\n");
    write_text("run.toml", "grid.nb_grid_pts = [24, 24]\nregularization.weight = 0.05\n[constraints]\n"
                           "volume_fraction = 0.5\nsymmetry = 'cubic'\nsolid = 'frame.npy'\nvoid = 'hole.npy'\n");
}

static void assert_all_constraints_hold(struct outcome run, bool nodal)
{
    static double x[N * N];
    succeed("starcell export %s x.npy", word(run, "file"));
    REQUIRE(read_array("x.npy", x, sizeof x / sizeof x[0]) == sizeof x / sizeof x[0]);
    double sum = 0;
    int wrong = 0;
    for (int i = 0; i < N * N; i++) {
        const int row = i / N, column = i % N, mirrored = (2 * N - row - !nodal) % N;
        sum += x[i];
        wrong += x[i] != x[column * N + row] || x[i] != x[mirrored * N + column];
        wrong += (depth(i, 2, N) > 11 && x[i] != 1) || (depth(i, 2, N) < 3 && x[i] != 0);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    ASSERT_NEAR(sum / (N * N), 0.5, 1e-6);
    ASSERT_NEAR(number(run, "volume_fraction"), 0.5, 1e-6);
    ASSERT_CLOSE(number(run, "stiffness.1.1"), number(run, "stiffness.0.0"), 1e-5);
}

static void every_method_converges_among_the_allowed_designs(void)
{
    for (int k = 0; k < 12; k++) {
        enter_with_masks();
        const struct outcome run =
            succeed("starcell run.toml --set optimizer.method=%s --set discretization.density=%s --json "
                    "--set optimizer.coarse_grids=%d --set optimizer.gradient_tolerance=0.5",
                    METHODS[k / 4], k & 1 ? "nodal" : "element", k >> 1 & 1);
        CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
        CU_ASSERT(number(run, "accepted_steps") > 2);
        assert_all_constraints_hold(run, k & 1);
    }
}

static void a_converged_run_keeps_its_bits(void)
{
    const char *const choices[] = {"compute.precision=double", "compute.precision=single",
                                   "optimizer.step_tolerance=0.05 --set optimizer.gradient_tolerance=1e-9"};
    for (size_t i = 0; i < sizeof choices / sizeof choices[0]; i++) {
        enter_with_masks();
        CU_ASSERT_STRING_EQUAL(word(succeed("starcell run.toml --set %s --json", choices[i]), "status"), "converged");
        const struct outcome again = succeed("starcell restart.json --json");
        CU_ASSERT(json_is_true(member(again, "converged")) && number(again, "iterations") == 0);
        succeed("starcell export design.nc a.npy && starcell export design.restart1.nc b.npy && cmp a.npy b.npy");
        const struct outcome other = succeed("starcell restart.json --set constraints.volume_fraction=0.7 --json");
        ASSERT_NEAR(number(other, "volume_fraction"), 0.7, 1e-6);
    }
}

static void ranks_and_tiles_give_the_same_design(void)
{
    need_launcher();
    enter_with_masks();
    const char *run = "starcell run.toml --set optimizer.max_iterations=8 --set optimizer.coarse_grids=1 "
                      "--set compute.device=cpu --json";
    const struct outcome one = succeed("%s --set output.file=one.nc", run), three = succeed("ranks 3 %s", run);
    assert_all_constraints_hold(three, true);
    assert_same_stiffness(three, one, 1e-6);
    ASSERT_CLOSE(number(three, "thresholded.stiffness.0.0"), number(one, "thresholded.stiffness.0.0"), 1e-7);
    ASSERT_CLOSE(number(three, "thresholded.cavities"), number(one, "thresholded.cavities"), 0);
    const struct outcome refused = shell("ranks 3 starcell run.toml --set constraints.solid=hole.npy");
    CU_ASSERT_EQUAL(refused.status, 2);
    ASSERT_CONTAINS(refused.log, "overlap, first at [9, 9]");
}

static void contradictions_name_both_sides(void)
{
    enter_with_masks();
    write_shell("small.npy", 2, 12, 0, 3);
    write_pattern("grey.npy", N, N, 0, 0.5);
    static double corner[N * N] = {[N + 2] = 1}, rest[N * N];
    for (int i = 0; i < N * N; i++)
        rest[i] = !corner[i];
    write_array("corner.npy", N, N, 0, corner);
    write_array("rest.npy", N, N, 0, rest);
    const char *const cases[][3] = {
        {"discretization.element=p1", "constraints.symmetry", "discretization.element"},
        {"grid.nb_grid_pts=[24,20]", "constraints.symmetry", "grid.nb_grid_pts"},
        {"grid.domain_lengths=[1,2]", "constraints.symmetry", "grid.domain_lengths"},
        {"target.stiffness=[[0.2,0,0],[0,0.1,0],[0,0,null]]", "constraints.symmetry", "target.stiffness[0][0]"},
        {"target.stiffness=[[0.2,0,0.01],[0,0.1,0],[0.01,0,0.05]] --set constraints.symmetry=orthotropic",
         "constraints.symmetry", "target.stiffness[0][2]"},
        {"'target.constants={\"E1\":0.2,\"E2\":0.1,\"G12\":0.05,\"nu12\":0}'", "constraints.symmetry", "constants.E1"},
        {"target.conductivity=[[0.2,0],[0,0.3]]", "constraints.symmetry", "target.conductivity"},
        {"'target.load_cases=[{\"strain\":[[1,0],[0,1]],\"stress\":[[0.2,0],[0,0.1]]}]'", "constraints.symmetry",
         "target.load_cases"},
        {"constraints.void=corner.npy", "constraints.symmetry", "constraints.void (corner.npy)"},
        {"constraints.void=frame.npy", "constraints.solid (frame.npy)", "constraints.void (frame.npy) overlap"},
        {"constraints.solid=small.npy", "constraints.solid", "grid.nb_grid_pts"},
        {"constraints.solid=missing.npy", "constraints.solid", "missing.npy"},
        {"constraints.void=grey.npy", "constraints.void", "neither 0 nor 1 at [0, 0]"},
        {"constraints.volume_fraction=0.1", "constraints.volume_fraction", "constraints.solid"},
        {"constraints.volume_fraction=0.95", "constraints.volume_fraction", "constraints.void"},
        {"constraints.symmetry=none --set constraints.solid=corner.npy --set constraints.void=rest.npy", "voxel [1, 2]",
         "discretization.density"},
        {"output.file=hole.npy", "output.file", "constraints.void"},
        {"output.restart_control=hole.npy", "output.restart_control", "constraints.void"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        for (int side = 1; side <= 2; side++)
            assert_fails(2, cases[i][side], "starcell run.toml --set %s", cases[i][0]);
    succeed("starcell run.toml --set optimizer.max_iterations=1 "
            "--set 'target.load_cases=[{\"strain\":[[1,0],[0,0]],\"stress\":[[0.2,0],[0,0.1]]}]'");
}

static void pores_are_opened_with_every_method(void)
{
    enter_new_folder();
    write_shell("box.npy", 3, 12, 3, 6);
    write_shell("core.npy", 3, 12, 0, 2);
    write_text("run.toml", "grid.nb_grid_pts = [12, 12, 12]\nregularization.weight = 0.05\n"
                           "discretization.density = 'element'\ninitial_density.source = 'box.npy'\n"
                           "target = {bulk_modulus = 0.55, shear_modulus = 0.28}\nconstraints.void = 'core.npy'\n"
                           "optimizer.max_iterations = 12\n");
    CU_ASSERT_EQUAL(number(succeed("starcell run.toml --json"), "thresholded.cavities"), 1);
    for (size_t m = 0; m < sizeof METHODS / sizeof METHODS[0]; m++) {
        const struct outcome run =
            succeed("starcell run.toml --set constraints.open_pores=true --set optimizer.method=%s "
                    "--set output.dump_every=1 --json",
                    METHODS[m]);
        CU_ASSERT(number(run, "thresholded.cavities") == 0 && number(run, "thresholded.pieces") == 1);
        CU_ASSERT(number(run, "target_error") < 0.1);
        assert_same_stiffness(succeed("starcell homogenize design.nc --json"), run, 1e-5);
    }
    assert_fails(2, "constraints.solid encloses the constraints.void",
                 "starcell run.toml --set constraints.open_pores=true --set constraints.solid=box.npy");
}

static void the_thresholded_cell_is_that_of_homogenize(void)
{
    const char *const choices[] = {"material.void_ratio=1e-3", "material.void_ratio=0.01", "discretization.element=p1",
                                   "discretization.density=element", "grid.nb_grid_pts=[10,12,8]"};
    for (size_t i = 0; i < sizeof choices / sizeof choices[0]; i++) {
        enter_with_masks();
        const struct outcome run =
            succeed("starcell plain.toml --set optimizer.max_iterations=15 --set %s --json", choices[i]);
        const struct outcome cell = succeed("starcell homogenize design.nc --threshold 0.5 --json");
        const struct outcome closing = {.json = json_object_get(run.json, "thresholded")};
        assert_same_stiffness(closing, cell, 1e-5);
        ASSERT_CLOSE(number(closing, "volume_fraction"), number(cell, "volume_fraction"), 1e-14);
    }
}

/* The masks leave nothing free: a bar along x, and an island beside it. */
static void a_miss_is_said_plainly(void)
{
    enter_with_masks();
    static double solid[N * N], empty[N * N];
    for (int i = 0; i < N * N; i++) {
        solid[i] = i % N < 6 || depth(i, 2, N) < 2;
        empty[i] = !solid[i];
    }
    write_array("solid.npy", N, N, 0, solid);
    write_array("void.npy", N, N, 0, empty);
    const char *line = "starcell plain.toml --set discretization.density=element --set constraints.solid=solid.npy "
                       "--set constraints.void=void.npy";
    const struct outcome run = succeed("%s --json", line);
    CU_ASSERT(json_is_false(member(run, "target_met")) && number(run, "thresholded.pieces") == 2);
    CU_ASSERT(json_is_true(member(run, "thresholded.percolates.0")));
    CU_ASSERT(json_is_false(member(run, "thresholded.percolates.1")));
    ASSERT_CLOSE(number(run, "thresholded.stiffness.0.0"), 0.25 / (1 - 0.3 * 0.3), 1e-4);
    ASSERT_CONTAINS(word(run, "advice"), "constraints.solid, constraints.void");
    const struct outcome printed = succeed("%s", line);
    ASSERT_CONTAINS(printed.output, "The 0/1 cell misses the target");
    ASSERT_CONTAINS(printed.output, "NOT along y");
    ASSERT_CONTAINS(printed.output, "2 pieces");
    ASSERT_CONTAINS(printed.output, "constraints.minimum_feature");
    const double error = number(run, "thresholded.target_error");
    for (int above = 0; above < 2; above++) {
        const struct outcome judged =
            succeed("%s --json --set target.tolerance=%g", line, error * (above ? 1.01 : 0.99));
        CU_ASSERT_EQUAL(json_is_true(member(judged, "target_met")), above);
    }
}

static void each_kind_of_target_is_judged(void)
{
    enter_new_folder();
    write_shell("all.npy", 2, 8, 0, 8);
    write_text("run.toml", "grid.nb_grid_pts = [8, 8]\nconstraints.solid = 'all.npy'\nmaterial.poisson_ratio = 0\n");
    const struct outcome elastic =
        succeed("starcell run.toml --set target.young_modulus=0.8 --set target.poisson_ratio=0 --json");
    ASSERT_CLOSE(number(elastic, "thresholded.constant_errors.E2.error"), 0.25, 1e-9);
    ASSERT_CLOSE(number(elastic, "thresholded.target_error"), 0.25, 1e-9);
    const char *both = "starcell run.toml --set target.young_modulus=1 --set target.poisson_ratio=0 --json";
    const struct outcome met = succeed("%s --set target.conductivity=1.01", both);
    CU_ASSERT(json_is_true(member(met, "target_met")) && json_is_null(member(met, "advice")));
    CU_ASSERT(json_is_false(member(succeed("%s --set target.conductivity=0.5", both), "target_met")));
    const char *loads =
        "starcell run.toml --set 'target.load_cases=[{\"strain\":[[1,0],[0,0]],\"stress\":[[0.5,0],[0,0]]}]'";
    CU_ASSERT(json_is_null(member(succeed("%s --json", loads), "target_met")));
    ASSERT_CONTAINS(succeed("%s", loads).output, "misses the target: its error is 100 %");
}

static void a_failed_closing_solve_keeps_the_result(void)
{
    enter_with_masks();
    const struct outcome run = succeed("starcell plain.toml --set optimizer.max_iterations=1 --json "
                                       "--set initial_density.source=random --set inner_solver.max_iterations=2");
    CU_ASSERT(json_is_null(member(run, "thresholded.stiffness")) && json_is_false(member(run, "target_met")));
    CU_ASSERT(number(run, "thresholded.pieces") >= 1);
    ASSERT_CONTAINS(run.log, "the stiffness of the 0/1 cell is unknown");
    succeed("starcell export design.nc x.npy");
}

static void a_uniform_start_is_pointed_out(void)
{
    enter_with_masks();
    static double grey[N * N];
    for (int i = 0; i < N * N; i++)
        grey[i] = 0.3;
    write_array("grey.npy", N, N, 0, grey);
    const char *line = "--set optimizer.max_iterations=2 --set initial_density.source";
    ASSERT_CONTAINS(succeed("starcell plain.toml %s=uniform", line).log, "set initial_density.source");
    ASSERT_CONTAINS(succeed("starcell plain.toml %s=grey.npy", line).log, "uniform start");
    CU_ASSERT_PTR_NULL(strstr(succeed("starcell plain.toml %s=hole.npy", line).log, "uniform start"));
    CU_ASSERT_PTR_NULL(strstr(succeed("starcell run.toml %s=uniform", line).log, "uniform start"));
}

static void constraints_without_effect_are_pointed_out(void)
{
    enter_with_masks();
    ASSERT_CONTAINS(succeed("starcell evaluate run.toml").log, "does not use constraints.symmetry, constraints.solid");
    const struct outcome flat = succeed("starcell run.toml --set constraints.open_pores=true --json "
                                        "--set constraints.minimum_feature=0.1 --set optimizer.max_iterations=60");
    ASSERT_CONTAINS(flat.log, "does not use constraints.open_pores");
    CU_ASSERT(number(flat, "thresholded.cavities") > 0);
}

int main(void)
{
    const struct test tests[] = {TEST(every_method_converges_among_the_allowed_designs),
                                 TEST(a_converged_run_keeps_its_bits),
                                 TEST(ranks_and_tiles_give_the_same_design),
                                 TEST(contradictions_name_both_sides),
                                 TEST(pores_are_opened_with_every_method),
                                 TEST(the_thresholded_cell_is_that_of_homogenize),
                                 TEST(a_miss_is_said_plainly),
                                 TEST(each_kind_of_target_is_judged),
                                 TEST(a_failed_closing_solve_keeps_the_result),
                                 TEST(a_uniform_start_is_pointed_out),
                                 TEST(constraints_without_effect_are_pointed_out)};
    return RUN_TESTS("constraints", tests);
}
