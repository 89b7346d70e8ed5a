/* The optimize command: its files, restarts and signals. */
#include "tests/program/shell.h"

#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <string.h>

enum { MAX_FRAMES = 64 };

static void enter_with_control(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [24, 16], \"domain_lengths\": [1.5, 1]},"
                           " \"material\": {\"young_modulus\": 1.25, \"simp_exponent\": 3},"
                           " \"regularization\": {\"weight\": 0.1},"
                           " \"optimizer\": {\"max_iterations\": 6, \"method\": \"lbfgs\"}}");
}

struct stored_run {
    size_t frames, nx, history;
    int frame_iterations[MAX_FRAMES];
    double bulk_moduli[MAX_FRAMES], objective;
};

static struct stored_run read_result(const char *path)
{
    struct stored_run run = {0};
    int file = 0, id = 0;
    size_t listed = 0;
    REQUIRE(nc_open(path, NC_NOWRITE, &file) == NC_NOERR);
    REQUIRE(!nc_inq_dimid(file, "frame", &id) && !nc_inq_dimlen(file, id, &run.frames) && run.frames <= MAX_FRAMES);
    REQUIRE(!nc_inq_dimid(file, "nx", &id) && !nc_inq_dimlen(file, id, &run.nx));
    REQUIRE(!nc_inq_varid(file, "effective_K", &id) && !nc_get_var_double(file, id, run.bulk_moduli));
    REQUIRE(!nc_inq_attlen(file, NC_GLOBAL, "frame_iterations", &listed) && listed == run.frames && listed > 0);
    REQUIRE(!nc_get_att_int(file, NC_GLOBAL, "frame_iterations", run.frame_iterations));
    REQUIRE(!nc_get_att_double(file, NC_GLOBAL, "final_objective", &run.objective));
    REQUIRE(!nc_inq_attlen(file, NC_GLOBAL, "lbfgs_objective_history", &run.history));
    nc_close(file);
    return run;
}

/* The file's last frame, solved afresh, has the numbers that the run printed. */
static void assert_saved_as_printed(struct outcome run)
{
    const struct stored_run stored = read_result(word(run, "file"));
    ASSERT_CLOSE(stored.objective, number(run, "objective"), 0);
    ASSERT_CLOSE(stored.bulk_moduli[stored.frames - 1], number(run, "moduli.K"), 0);
    ASSERT_CLOSE(stored.frame_iterations[stored.frames - 1], number(run, "accepted_steps"), 0);
    const struct outcome again = succeed("starcell evaluate restart.json --set inner_solver.tolerance=1e-10 --json");
    ASSERT_CLOSE(number(again, "objective"), number(run, "objective"), 1e-6);
    ASSERT_CLOSE(number(again, "volume_fraction"), number(run, "volume_fraction"), 1e-14);
    assert_same_stiffness(again, run, 1e-6);
}

static void the_saved_design_has_the_printed_numbers(void)
{
    const char *const methods[] = {"lbfgs", "trust_region", "null"};
    for (size_t i = 0; i < sizeof methods / sizeof methods[0]; i++) {
        enter_with_control();
        const struct outcome run = succeed("starcell run.json --set optimizer.method=%s --json", methods[i]);
        CU_ASSERT_STRING_EQUAL(word(run, "status"), "iteration_limit");
        CU_ASSERT(json_is_false(member(run, "converged")) && number(run, "iterations") == 6);
        CU_ASSERT(number(run, "evaluations") > number(run, "accepted_steps") && number(run, "target_error") > 0);
        CU_ASSERT(number(run, "objective") < number(succeed("starcell evaluate run.json --json"), "objective"));
        CU_ASSERT_EQUAL(read_result("design.nc").frames, 1);
        ASSERT_CLOSE(read_result("design.nc").history, number(run, "accepted_steps"), 0);
        assert_saved_as_printed(run);
    }
}

static void the_result_holds_the_conductivity(void)
{
    enter_with_control();
    const struct outcome run = succeed("starcell run.json --set material.conductivity=2 --json");
    double stored[4] = {0};
    int file = 0, id = 0;
    REQUIRE(nc_open("design.nc", NC_NOWRITE, &file) == NC_NOERR);
    REQUIRE(!nc_inq_varid(file, "effective_conductivity", &id) && !nc_get_var_double(file, id, stored));
    nc_close(file);
    ASSERT_CLOSE(stored[1], number(run, "conductivity.0.1"), 0);
    ASSERT_CLOSE(stored[3], number(run, "conductivity.1.1"), 0);
}

static void the_log_has_a_line_per_step(void)
{
    enter_with_control();
    const struct outcome run = succeed("starcell optimize run.json");
    CU_ASSERT_EQUAL(occurrences(run.log, "%"), 7);
    CU_ASSERT_PTR_NULL(strpbrk(run.log, "\r\033"));
    ASSERT_CONTAINS(run.output, "error of the whole tensor");
    ASSERT_CONTAINS(run.output, "optimizer.max_iterations");
    ASSERT_CONTAINS(run.output, "design.nc");
}

static void the_quickstart_meets_its_target(void)
{
    enter_new_folder();
    const struct outcome run = succeed("starcell '%s' --json", source_path("examples/quickstart.json"));
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
    CU_ASSERT(json_is_true(member(run, "converged")) && number(run, "target_error") < 0.1);
    succeed("starcell '%s' --set optimizer.max_iterations=1", source_path("examples/cell_3d.json"));
}

static void frames_start_with_the_start_and_end_once(void)
{
    for (int interval = 3; interval <= 4; interval++) {
        enter_with_control();
        const struct outcome run = succeed("starcell run.json --set output.dump_every=%d --json", interval);
        const struct stored_run stored = read_result("design.nc");
        REQUIRE(number(run, "accepted_steps") == 6 && stored.frames == 3);
        CU_ASSERT(stored.frame_iterations[0] == 0 && stored.frame_iterations[1] == interval);
        CU_ASSERT(isnan(stored.bulk_moduli[0]) && stored.bulk_moduli[1] > 0);
        assert_saved_as_printed(run);
    }
    const struct outcome idle =
        succeed("starcell run.json --set output.dump_every=1 --set optimizer.gradient_tolerance=1e9 --json");
    CU_ASSERT(number(idle, "iterations") == 0 && read_result("design.nc").frames == 1);
    assert_saved_as_printed(idle);
}

static void frames_of_coarse_grids_are_on_the_final_one(void)
{
    enter_with_control();
    const struct outcome run =
        succeed("starcell run.json --set grid.nb_grid_pts=[48,32] --set optimizer.coarse_grids=1 "
                "--set output.dump_every=1 --set optimizer.max_iterations=12 --json");
    ASSERT_CONTAINS(run.log, "grid 1 of 2: 24 x 16");
    CU_ASSERT_EQUAL(read_result("design.nc").nx, 48);
    ASSERT_CLOSE(read_result("design.nc").frames, 1 + number(run, "accepted_steps"), 0);
    assert_saved_as_printed(run);
}

static void restarts_form_a_chain(void)
{
    enter_with_control();
    struct outcome last = succeed("starcell run.json --json && cp design.nc first.nc");
    for (int link = 1; link <= 2; link++) {
        const struct outcome next = succeed("starcell restart.json --json");
        char name[64];
        snprintf(name, sizeof name, "design.restart%d.nc", link);
        CU_ASSERT_STRING_EQUAL(word(next, "file"), name);
        CU_ASSERT(number(next, "objective") < number(last, "objective"));
        assert_saved_as_printed(next);
        last = next;
    }
    succeed("cmp design.nc first.nc");

    const struct outcome finer =
        succeed("starcell restart.json --set grid.nb_grid_pts=[37,25] --set optimizer.max_iterations=1 --json");
    ASSERT_CONTAINS(finer.log, "resampled from 24 x 16");
    CU_ASSERT_EQUAL(read_result("design.restart3.nc").nx, 37);
    ASSERT_NEAR(number(finer, "volume_fraction"), number(last, "volume_fraction"), 0.05);
    ASSERT_CONTAINS(succeed("starcell evaluate restart.json --set grid.domain_lengths=null").log, "stretched");
}

static void a_fresh_run_keeps_its_own_control_file(void)
{
    enter_with_control();
    ASSERT_CONTAINS(succeed("cp run.json restart.json && starcell restart.json").log, "restart.json");
    succeed("cmp run.json restart.json");
}

static void a_grid_from_an_array_reaches_the_restart(void)
{
    enter_new_folder();
    write_pattern("x.npy", 12, 10, 0, 0.5);
    assert_saved_as_printed(
        succeed("starcell optimize --set initial_density.source=x.npy --set optimizer.max_iterations=2 --json"));
}

static void a_result_brings_its_settings(void)
{
    enter_with_control();
    const struct outcome run = succeed("starcell run.json --set discretization.element=p1 --json");
    const struct outcome recorded = succeed("starcell homogenize design.nc --set inner_solver.tolerance=1e-9 --json");
    assert_same_stiffness(recorded, run, 1e-6);
    CU_ASSERT_EQUAL(occurrences(recorded.log, "note:"), occurrences(recorded.log, "values are grey"));

    write_text("stiffer.json", "{\"material\": {\"young_modulus\": 2.5}}");
    const char *homogenize =
        "starcell homogenize design.nc --control stiffer.json --set inner_solver.tolerance=1e-9 --json";
    ASSERT_CLOSE(number(succeed("%s", homogenize), "stiffness.0.0"), 2 * number(recorded, "stiffness.0.0"), 1e-9);
    ASSERT_CLOSE(number(succeed("%s --set material.young_modulus=5", homogenize), "stiffness.0.0"),
                 4 * number(recorded, "stiffness.0.0"), 1e-9);

    succeed("starcell export design.nc x.npy");
    assert_same_stiffness(succeed("starcell homogenize x.npy --control restart.json --json"), run, 1e-5);
}

/* The first frame shows that the run is under way, and nothing but a signal ends it soon. */
static const char start_endless_run[] =
    "rm -f restart.json; starcell run.json --json --set grid.nb_grid_pts=[192,128] --set output.dump_every=1000000 "
    "--set optimizer.max_iterations=20000 --set optimizer.gradient_tolerance=1e-30 --set optimizer.coarse_grids=0 & "
    "while kill -0 $! && ! test -e restart.json; do sleep 0.02; done";

static void signals_save_the_design(void)
{
    const char *const signals[] = {"TERM", "INT", "USR1"};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        enter_with_control();
        const struct outcome run = succeed("%s; kill -%s $!; wait $!", start_endless_run, signals[i]);
        CU_ASSERT_STRING_EQUAL(word(run, "status"), "interrupted");
        assert_saved_as_printed(run);
    }
}

static void a_live_result_is_not_shared(void)
{
    enter_with_control();
    const struct outcome runs =
        succeed("%s; starcell run.json; second=$?; kill $!; wait $! && test $second = 2", start_endless_run);
    ASSERT_CONTAINS(runs.log, "starcell: error");
    assert_saved_as_printed(runs);
}

static void a_failed_write_keeps_the_earlier_result(void)
{
    enter_with_control();
    succeed("starcell run.json");
    assert_fails(1, "design.nc",
                 "ulimit -f 100; starcell run.json --set grid.nb_grid_pts=[192,128] --set optimizer.max_iterations=1");
}

int main(void)
{
    const struct test tests[] = {TEST(the_saved_design_has_the_printed_numbers),
                                 TEST(the_result_holds_the_conductivity),
                                 TEST(the_log_has_a_line_per_step),
                                 TEST(the_quickstart_meets_its_target),
                                 TEST(frames_start_with_the_start_and_end_once),
                                 TEST(frames_of_coarse_grids_are_on_the_final_one),
                                 TEST(restarts_form_a_chain),
                                 TEST(a_fresh_run_keeps_its_own_control_file),
                                 TEST(a_grid_from_an_array_reaches_the_restart),
                                 TEST(a_result_brings_its_settings),
                                 TEST(signals_save_the_design),
                                 TEST(a_live_result_is_not_shared),
                                 TEST(a_failed_write_keeps_the_earlier_result)};
    return RUN_TESTS("optimize", tests);
}
