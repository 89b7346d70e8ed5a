/* What is left of a run that is killed, warned or short of disk, and what a restart makes of it. */
#include "tests/program/shell.h"

#include <netcdf.h>
#include <string.h>

/* It saves after every step, and nothing but a signal ends it soon. */
static void enter_with_endless_run(void)
{
    enter_new_folder();
    write_text("run.toml", "grid.nb_grid_pts = [96, 64]\n"
                           "regularization.weight = 0.01\n"
                           "optimizer = {max_iterations = 20000, gradient_tolerance = 1e-30, coarse_grids = 0}\n"
                           "output.checkpoint_seconds = 1e-9\n");
}

static const char until_saved[] = "while kill -0 $! && ! test -e restart.json; do sleep 0.01; done";

struct last_frame {
    size_t frames;
    double bulk_modulus;
};

static struct last_frame read_last_frame(void)
{
    struct last_frame last = {0};
    int file = 0, id = 0;
    REQUIRE(nc_open("design.nc", NC_NOWRITE, &file) == NC_NOERR);
    REQUIRE(!nc_inq_dimid(file, "frame", &id) && !nc_inq_dimlen(file, id, &last.frames) && last.frames > 0);
    REQUIRE(!nc_inq_varid(file, "effective_K", &id) &&
            !nc_get_var1_double(file, id, (size_t[]){last.frames - 1}, &last.bulk_modulus));
    nc_close(file);
    return last;
}

/* A torn frame would not have the stiffness that is stored beside it. */
static void assert_restart_goes_on(void)
{
    const struct outcome saved = succeed("starcell evaluate restart.json --set inner_solver.tolerance=1e-8 --json");
    ASSERT_CLOSE(number(saved, "moduli.K"), read_last_frame().bulk_modulus, 1e-5);
    const struct outcome next = succeed("starcell restart.json --set optimizer.max_iterations=3 --json");
    CU_ASSERT(number(next, "objective") < number(saved, "objective"));
}

static void a_killed_run_goes_on_from_its_checkpoint(void)
{
    for (int attempt = 0; attempt < 6; attempt++) {
        enter_with_endless_run();
        const int interval = attempt % 2 ? 1000 : 0; /* checkpoints are appended, or replace each other */
        succeed("starcell run.toml --set inner_solver.adaptive.enabled=false --set output.dump_every=%d 2>log & "
                "while kill -0 $! && test $(cat log | grep -c %%) -lt 3; do sleep 0.01; done; "
                "sleep 0.0%d; kill -KILL $!; wait $!; test $? = 137",
                interval, attempt);
        CU_ASSERT(interval ? read_last_frame().frames >= 3 : read_last_frame().frames == 1);
        assert_restart_goes_on();
    }
}

static void a_full_disk_keeps_the_last_checkpoint(void)
{
    enter_with_endless_run();
    const struct outcome run = shell("ulimit -f 500; starcell run.toml --set inner_solver.adaptive.enabled=false "
                                     "--set output.dump_every=1000");
    CU_ASSERT_EQUAL(run.status, 1);
    ASSERT_CONTAINS(run.log, "cannot write design.nc");
    CU_ASSERT(read_last_frame().frames >= 2);
    assert_restart_goes_on();
}

static void checkpoints_do_not_change_the_result(void)
{
    enter_with_endless_run();
    const char *run = "starcell run.toml --set optimizer.max_iterations=12 --set optimizer.coarse_grids=1";
    succeed("%s --set output.checkpoint_seconds=null && starcell export design.nc plain.npy", run);
    succeed("%s && starcell export design.nc saved.npy && cmp plain.npy saved.npy", run);
    CU_ASSERT_EQUAL(read_last_frame().frames, 1);
    succeed("test ! -e design.nc.starcell-part");
}

/* Slurm signals every rank; a user signals the launcher, which passes SIGUSR1 on. */
static void warnings_to_several_ranks_save_the_design(void)
{
    need_launcher();
    const char *const warnings[] = {"-TERM $(cat rank.*)", "-INT $(cat rank.*)", "-USR1 $(cat launcher)"};
    for (size_t i = 0; i < sizeof warnings / sizeof warnings[0]; i++) {
        enter_with_endless_run();
        write_text("rank.sh", "echo $$ >rank.$$; echo $PPID >launcher; exec starcell run.toml --json");
        const struct outcome run = succeed("ranks 2 sh rank.sh & %s; kill %s; wait $!", until_saved, warnings[i]);
        CU_ASSERT_STRING_EQUAL(word(run, "status"), "interrupted");
        assert_same_stiffness(succeed("starcell homogenize design.nc --set inner_solver.tolerance=1e-8 --json"), run,
                              1e-5);
    }
}

static void a_converged_run_stays_as_it_is(void)
{
    const char *const choices[] = {"optimizer.method=null", "optimizer.method=lbfgs", "optimizer.method=trust_region",
                                   "compute.precision=single"};
    for (size_t i = 0; i < sizeof choices / sizeof choices[0]; i++) {
        enter_new_folder();
        const struct outcome first =
            succeed("starcell optimize --set grid.nb_grid_pts=[64,64] --set regularization.weight=0.1 "
                    "--set optimizer.max_iterations=2000 --set %s --json",
                    choices[i]);
        CU_ASSERT_STRING_EQUAL(word(first, "status"), "converged");
        const struct outcome second = succeed("starcell restart.json --json");
        CU_ASSERT_STRING_EQUAL(word(second, "status"), "converged");
        ASSERT_CLOSE(number(second, "iterations"), 0, 0);
        succeed("starcell export design.nc a.npy && starcell export design.restart1.nc b.npy && cmp a.npy b.npy");
    }
}

static void each_run_of_a_job_array_can_be_resumed(void)
{
    enter_with_endless_run();
    const struct outcome array = succeed("for name in a b c; do starcell run.toml --set optimizer.max_iterations=3 "
                                         "--set output.file=$name.nc || touch failed & done; wait; test ! -e failed");
    CU_ASSERT_EQUAL(occurrences(array.log, "it is kept as"), 2);
    succeed("set -- restart.json restart.?.json; test $# = 3 && for control; do starcell $control || exit; done");
    succeed("ls a.restart1.nc b.restart1.nc c.restart1.nc");
}

/* The design alone would fit. Its start would be refused for the density of 2, were it read first. */
static void a_huge_grid_is_refused_before_its_start_is_made(void)
{
    need_memory_cap();
    enter_new_folder();
    write_pattern("start.npy", 8, 8, 8, 0.5);
    const char *command = "ulimit -v 6000000; starcell optimize --set initial_density.source=start.npy "
                          "--set grid.nb_grid_pts=[512,512,512] --set compute.device=cpu";
    assert_fails(2, "too little", "%s", command);
    CU_ASSERT(!strstr(shell("%s", command).log, "resampled"));
}

int main(void)
{
    const struct test tests[] = {TEST(a_killed_run_goes_on_from_its_checkpoint),
                                 TEST(a_full_disk_keeps_the_last_checkpoint),
                                 TEST(checkpoints_do_not_change_the_result),
                                 TEST(warnings_to_several_ranks_save_the_design),
                                 TEST(a_converged_run_stays_as_it_is),
                                 TEST(each_run_of_a_job_array_can_be_resumed),
                                 TEST(a_huge_grid_is_refused_before_its_start_is_made)};
    return RUN_TESTS("lost work", tests);
}
