/* Every command but optimize. */
#include "tests/program/shell.h"

#include <math.h>
#include <starcell.h>
#include <string.h>

#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

static void prints_help_version_and_defaults(void)
{
    enter_new_folder();
    const struct outcome help = succeed("starcell --help");
    ASSERT_CONTAINS(help.output, "homogenize DESIGN");
    ASSERT_CONTAINS(help.output, "hessian_warm_start");
    ASSERT_CONTAINS(succeed("starcell --version").output, starcell_version());
    CU_ASSERT_STRING_EQUAL(word(succeed("starcell --version --json"), "version"), starcell_version());

    CU_ASSERT_STRING_EQUAL(word(succeed("starcell --write-defaults all.json --json"), "file"), "all.json");
    const struct outcome uniform = succeed("starcell evaluate all.json --set grid.nb_grid_pts=[4,4,4] --json "
                                           "--set initial_density.source=uniform");
    ASSERT_CLOSE(number(uniform, "misfit"), 5.97287560096, 1e-10);
}

static void a_command_has_its_own_help(void)
{
    enter_new_folder();
    const char *export = succeed("starcell export --help").output, *optimize = succeed("starcell -h optimize").output;
    CU_ASSERT(strstr(export, "--repeat") && strstr(export, "--mirror") && strstr(export, "--set"));
    CU_ASSERT(!strstr(export, "homogenize") && !strstr(export, "--trace") && !strstr(export, "hessian_warm_start"));
    CU_ASSERT(strstr(optimize, "--quiet") && !strstr(optimize, "--mirror") && occurrences(optimize, "\n") < 30);
    CU_ASSERT_STRING_EQUAL(succeed("starcell run.json --help").output, succeed("starcell --help").output);
}

static void the_last_assignment_wins_over_the_file(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [6, 4]}, \"material\": {\"young_modulus\": 2}}");
    const struct outcome outcome =
        succeed("starcell --set material.young_modulus=3 evaluate --json "
                "--set=material.young_modulus=5 --control run.json --set discretization.element=p1");
    ASSERT_CLOSE(number(outcome, "material.young_modulus"), 5, 0);
    ASSERT_CLOSE(number(outcome, "grid.0"), 6, 0);
    CU_ASSERT_STRING_EQUAL(word(outcome, "element"), "p1");
}

static void evaluate_writes_the_derivatives(void)
{
    enum { SIZE = 10 * 6 };
    enter_new_folder();
    double direction[SIZE] = {[SIZE - 1] = 1}, gradient[SIZE], product[SIZE], ahead[SIZE], behind[SIZE];
    write_array("y.npy", 10, 6, 0, direction);
    const double step = 1e-4;
    write_pattern("x.npy", 10, 6, 0, 0.5 + step);
    const struct outcome after = succeed("starcell evaluate --set initial_density.source=x.npy --gradient G.NPY" TIGHT);
    REQUIRE(read_array("G.NPY", ahead, SIZE) == SIZE);
    write_pattern("x.npy", 10, 6, 0, 0.5 - step);
    const struct outcome before =
        succeed("starcell evaluate --set initial_density.source=x.npy --gradient G.NPY" TIGHT);
    REQUIRE(read_array("G.NPY", behind, SIZE) == SIZE);

    write_pattern("x.npy", 10, 6, 0, 0.5);
    const struct outcome outcome = succeed("starcell evaluate --set initial_density.source=x.npy --gradient g.npy "
                                           "--direction y.npy --hessian-product hy.npy" TIGHT);
    REQUIRE(read_array("g.npy", gradient, SIZE) == SIZE && read_array("hy.npy", product, SIZE) == SIZE);
    ASSERT_CLOSE(gradient[SIZE - 1], (number(after, "objective") - number(before, "objective")) / (2 * step), 1e-6);
    for (int i = 0; i < SIZE; i++)
        ASSERT_NEAR(product[i], (ahead[i] - behind[i]) / (2 * step), 1e-5 * fabs(product[SIZE - 1]));

    ASSERT_CLOSE(number(outcome, "objective"), number(outcome, "misfit") + number(outcome, "regularization"), 1e-14);
    ASSERT_CLOSE(number(outcome, "mean_stress.0.1.1"), 0.01 * number(outcome, "stiffness.1.0"), 1e-14);
    CU_ASSERT(number(outcome, "cg_iterations") > number(after, "cg_iterations") && number(outcome, "seconds") > 0);
    CU_ASSERT_EQUAL(number(outcome, "transfers.to_device_bytes") > 0,
                    strcmp(word(outcome, "compute.device"), "gpu") == 0);
}

static void evaluate_prints_target_and_result(void)
{
    enter_new_folder();
    const char *start = "starcell evaluate --set grid.nb_grid_pts=[6,6] --set initial_density.source=uniform";
    const struct outcome moduli = succeed("%s --set timing.detailed=true", start);
    ASSERT_CONTAINS(moduli.output, "misfit 4.39359135");
    ASSERT_CONTAINS(moduli.output, "error of the whole tensor");
    ASSERT_CONTAINS(moduli.output, "codelets of rank 0");
    const char *cases = "--set 'target.load_cases=[{\"strain\": [[1,0],[0,0]], \"stress\": [[0.125,0],[0,0]]}]'";
    ASSERT_CONTAINS(succeed("%s %s", start, cases).output, "0.125");
    CU_ASSERT(json_is_null(member(succeed("%s %s --json", start, cases), "target_error")));
}

static void a_start_is_resampled_to_a_given_grid(void)
{
    enter_new_folder();
    write_pattern("x.npy", 12, 8, 0, 0.5);
    const struct outcome own = succeed("starcell evaluate --set initial_density.source=x.npy --json");
    ASSERT_CLOSE(number(own, "grid.0"), 12, 0);
    ASSERT_CLOSE(number(own, "lengths.1"), 1, 0);
    CU_ASSERT_STRING_EQUAL(own.log, "");
    const struct outcome finer =
        succeed("starcell evaluate --set initial_density.source=x.npy --set grid.nb_grid_pts=[24,17] --json");
    ASSERT_CLOSE(number(finer, "grid.1"), 17, 0);
    ASSERT_CONTAINS(finer.log, "resampled from 12 x 8");
    assert_same_stiffness(finer, own, 0.05);
}

static void homogenize_takes_an_array_as_cubic_voxels(void)
{
    enter_new_folder();
    double layers[8 * 4];
    for (int i = 0; i < 8 * 4; i++)
        layers[i] = i < 2 * 4;
    write_array("layers.npy", 8, 4, 0, layers);
    const struct outcome outcome = succeed("starcell homogenize layers.npy --set material.void_ratio=0.1" TIGHT);
    const double in_series = 1 / (0.25 / 1 + 0.75 / 0.1);
    ASSERT_CLOSE(number(outcome, "stiffness.0.0"), in_series * 0.7 / (1.3 * 0.4), 1e-9);
    ASSERT_CLOSE(number(outcome, "constants.G12"), in_series / 2.6, 1e-9);
    ASSERT_CLOSE(number(outcome, "volume_fraction"), 0.25, 1e-14);
    ASSERT_CLOSE(number(outcome, "lengths.0"), 1, 0);
    ASSERT_CLOSE(number(outcome, "lengths.1"), 0.5, 0);
    CU_ASSERT_STRING_EQUAL(word(outcome, "density"), "element");

    const struct outcome given = succeed("starcell homogenize layers.npy --set discretization.density=nodal "
                                         "--set grid.domain_lengths=[2,3] --json");
    CU_ASSERT_STRING_EQUAL(word(given, "density"), "nodal");
    ASSERT_CLOSE(number(given, "lengths.1"), 3, 0);
    ASSERT_CONTAINS(succeed("starcell homogenize layers.npy").output, "volume fraction  0.25");
}

static void an_empty_cell_has_undefined_constants(void)
{
    enter_new_folder();
    write_array("empty.npy", 4, 4, 4, (const double[64]){0});
    const struct outcome outcome = succeed("starcell homogenize empty.npy --set material.void_ratio=0 --json");
    ASSERT_NEAR(number(outcome, "stiffness.5.5"), 0, 0);
    CU_ASSERT(json_is_null(member(outcome, "constants.nu23")));
    ASSERT_CONTAINS(succeed("starcell homogenize empty.npy --set material.void_ratio=0").output, "nu23 = undefined");

    double island[16 * 16];
    for (int i = 0; i < 16 * 16; i++)
        island[i] = i / 16 > 3 && i / 16 < 11 && i % 16 > 2 && i % 16 < i / 16 + 3;
    write_array("island.npy", 16, 16, 0, island);
    const struct outcome loose = succeed("starcell homogenize island.npy --set material.void_ratio=0 --json");
    CU_ASSERT(json_is_null(member(loose, "constants.nu12")) && json_is_null(member(loose, "moduli.nu")));
}

static void an_unfinished_solve_is_a_failure(void)
{
    enter_new_folder();
    write_pattern("x.npy", 24, 24, 0, 0.5);
    write_text("g.npy", "earlier");
    assert_fails(1, "inner_solver.max_iterations",
                 "starcell homogenize x.npy --set inner_solver.max_iterations=1" TIGHT);
    assert_fails(1, "inner_solver.max_iterations",
                 "starcell evaluate --set initial_density.source=x.npy --gradient g.npy --set "
                 "inner_solver.max_iterations=1" TIGHT);
    ASSERT_CONTAINS(succeed("starcell homogenize x.npy --set compute.precision=single" TIGHT).log, "rounding");
    assert_fails(1, "standard output", "starcell homogenize x.npy >/dev/full");
}

static void export_writes_arrays_and_pictures(void)
{
    enter_new_folder();
    write_pattern("a cell.npy", 5, 4, 3, 0.25);
    /* An unknown scheduler would be refused if the runtime started. */
    CU_ASSERT_STRING_EQUAL(word(succeed("STARPU_SCHED=none starcell export 'a cell.npy' copy.npy --json"), "file"),
                           "copy.npy");
    succeed("cmp 'a cell.npy' copy.npy");
    ASSERT_CONTAINS(succeed("starcell export copy.npy cell.PNG").output, "5 x 4 x 3");
    CU_ASSERT_STRING_EQUAL(succeed("head -c 4 cell.PNG").output, "\x89PNG");
    CU_ASSERT_STRING_EQUAL(word(succeed("starcell export copy.npy 'caf\xe9.npy' --json"), "file"), "caf?.npy");
}

static void bench_solves_the_known_cells(void)
{
    enter_new_folder();
    const struct outcome flat =
        succeed("starcell bench --set grid.nb_grid_pts=[256,256] --parts homogenize --runs 0 --json");
    ASSERT_NEAR(number(flat, "C11"), 0.080616, 1e-6);
    ASSERT_NEAR(number(flat, "C12"), 0.057243, 1e-6);
    ASSERT_NEAR(number(flat, "C33"), 0.057466, 1e-6);
    CU_ASSERT(!json_object_get(flat.json, "hessian") && !json_object_get(flat.json, "kernel"));

    succeed("starcell bench --write-cell gyroid.npy");
    const struct outcome gyroid = succeed("starcell homogenize gyroid.npy --json");
    ASSERT_NEAR(number(gyroid, "stiffness.0.0"), 0.18226623, 1e-6);
    ASSERT_NEAR(number(gyroid, "stiffness.3.3"), 0.06012160, 1e-6);
}

static void bench_has_a_porous_scan(void)
{
    enter_new_folder();
    const char *bench = "starcell bench --set grid.nb_grid_pts=[24,24,24] --porous 0.35 --json";
    const struct outcome timed = succeed("%s --runs 0", bench);
    ASSERT_NEAR(number(timed, "volume_fraction"), 0.35, 1e-3);
    succeed("%s --write-cell scan.npy", bench);
    const struct outcome read = succeed("starcell homogenize scan.npy --threshold 0.5 --json");
    assert_same_stiffness(timed, read, 0);
    ASSERT_CONTAINS(read.log, "--mirror");
    CU_ASSERT(number(succeed("%s --runs 0 --set initial_density.seed=1", bench), "C11") != number(timed, "C11"));
    assert_fails(2, "the solid's share", "starcell bench --porous 30");
}

static void bench_solves_from_zero_each_time(void)
{
    enter_new_folder();
    const char *bench = "starcell bench --set grid.nb_grid_pts=[12,12,12]";
    const struct outcome first = succeed("%s --runs 0 --parts gradient,hessian --json", bench);
    const struct outcome later =
        succeed("%s --set timing.detailed=true --set optimizer.trust_region.hessian_warm_start=true --json", bench);
    CU_ASSERT(number(first, "hessian.cg_iterations") > 0);
    ASSERT_CLOSE(number(later, "gradient.cg_iterations"), number(first, "gradient.cg_iterations"), 0);
    ASSERT_CLOSE(number(later, "hessian.cg_iterations"), number(first, "hessian.cg_iterations"), 0);
    CU_ASSERT(number(later, "gradient.residual") <= 1e-6 && number(later, "hessian.residual") <= 1e-3);
    CU_ASSERT(number(later, "kernel.float32.share_of_copy") > 0 &&
              number(later, "memory.0.host_bytes_per_voxel") >= 24);
    CU_ASSERT(number(later, "hessian.codelet_times.hessian_accumulate.tasks") >= 6);
    ASSERT_CONTAINS(succeed("%s", bench).output, "K u, float64");
}

static void info_lists_workers_and_codelets(void)
{
    enter_new_folder();
    const struct outcome info = succeed("STARPU_SCHED=prio starcell info --json");
    CU_ASSERT_STRING_EQUAL(word(info, "ranks.0.scheduler"), "prio");
    CU_ASSERT(number(info, "ranks.0.workers.cpu") >= 1);
    const size_t implementations = json_is_null(member(info, "build.hip")) ? 1 : 2;
    CU_ASSERT_STRING_EQUAL(word(info, "codelets.sensitivity.0"), "cpu");
    CU_ASSERT_EQUAL(json_array_size(member(info, "codelets.sensitivity")), implementations);
    CU_ASSERT_EQUAL(json_array_size(member(info, "codelets.simp_derivative")), implementations);
    CU_ASSERT_EQUAL(json_array_size(member(info, "codelets.hessian_accumulate")), implementations);
    ASSERT_CONTAINS(succeed("starcell info").output, "simp_derivative");
}

static void a_trace_goes_to_its_folder(void)
{
    enter_new_folder();
    if (json_is_false(member(succeed("starcell info --json"), "build.fxt")))
        skip_test("StarPU lacks FxT");
    succeed("starcell evaluate --set grid.nb_grid_pts=[8,8] --trace traces && test -s traces/prof_file_*");
}

int main(void)
{
    const struct test tests[] = {TEST(prints_help_version_and_defaults),
                                 TEST(a_command_has_its_own_help),
                                 TEST(the_last_assignment_wins_over_the_file),
                                 TEST(evaluate_writes_the_derivatives),
                                 TEST(evaluate_prints_target_and_result),
                                 TEST(a_start_is_resampled_to_a_given_grid),
                                 TEST(homogenize_takes_an_array_as_cubic_voxels),
                                 TEST(an_empty_cell_has_undefined_constants),
                                 TEST(an_unfinished_solve_is_a_failure),
                                 TEST(export_writes_arrays_and_pictures),
                                 TEST(bench_solves_the_known_cells),
                                 TEST(bench_has_a_porous_scan),
                                 TEST(bench_solves_from_zero_each_time),
                                 TEST(info_lists_workers_and_codelets),
                                 TEST(a_trace_goes_to_its_folder)};
    return RUN_TESTS("commands", tests);
}
