/* The program under launchers, batch systems and scripts. */
#include "tests/program/shell.h"

#include <string.h>

/* As srun leaves it without --mpi. Open MPI aborts if it is started there. */
#define IN_A_STEP "SLURM_JOBID=1 SLURM_STEP_ID=0 SLURM_NODELIST=here SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 "
#define ENDLESS                                                                                                        \
    "starcell run.json --json --set output.dump_every=1000000 --set optimizer.max_iterations=20000 "                   \
    "--set optimizer.gradient_tolerance=1e-30"
#define ONCE_IT_RUNS " & while kill -0 $! && ! test -e restart.json; do sleep 0.02; done; "

static void enter_with_control(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [96, 64]}, \"regularization\": {\"weight\": 0.1}, "
                           "\"compute\": {\"device\": \"cpu\"}}");
}

static void help_and_version_start_no_mpi(void)
{
    enter_new_folder();
    /* No MPI would start with this transport. */
    const char *broken = "OMPI_COMM_WORLD_SIZE=2 OMPI_MCA_pml=missing";
    ASSERT_CONTAINS(succeed("%s starcell --version", broken).output, "starcell ");
    ASSERT_CONTAINS(succeed("%s starcell export --help", broken).output, "STARCELL_MPI");
    ASSERT_CONTAINS(succeed(IN_A_STEP "starcell --version").output, "starcell ");
    need_launcher();
    CU_ASSERT_EQUAL(occurrences(succeed("ranks 3 starcell --version").output, "starcell "), 1);
}

static void copies_that_cannot_meet_are_refused(void)
{
    enter_with_control();
    assert_fails(2, "STARCELL_MPI=0", IN_A_STEP "starcell run.json");
    /* This one starts Open MPI, which frees little of what it takes. */
    assert_fails(2, "PALS_RANKID", "LSAN_OPTIONS=detect_leaks=0 PALS_LOCAL_SIZE=1 PALS_RANKID=1 starcell run.json");
    assert_fails(2, "STARCELL_MPI is \"no\"", "STARCELL_MPI=no starcell run.json");
    ASSERT_NEAR(number(succeed(IN_A_STEP "STARCELL_MPI=0 starcell evaluate run.json --json"), "compute.ranks"), 1, 0);
}

static void one_rank_per_node_is_not_a_world_of_one(void)
{
    need_launcher();
    enter_with_control();
    const struct outcome run = succeed("ranks 2 env -u OMPI_COMM_WORLD_SIZE -u MPI_LOCALNRANKS PALS_LOCAL_SIZE=1 "
                                       "starcell evaluate run.json --json");
    ASSERT_NEAR(number(run, "compute.ranks"), 2, 0);
}

static void a_task_farm_runs_each_copy_alone(void)
{
    need_launcher();
    enter_with_control();
    succeed("ranks 2 env STARCELL_MPI=0 sh -c 'i=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; "
            "exec starcell evaluate run.json --set grid.nb_grid_pts=[1$i,8] --json >$i.json'");
    for (int copy = 0; copy < 2; copy++) {
        const struct outcome run = succeed("cat %d.json", copy);
        ASSERT_NEAR(number(run, "compute.ranks"), 1, 0);
        ASSERT_NEAR(number(run, "grid.0"), 10 + copy, 0);
    }
}

static void ranks_on_one_core_get_a_note(void)
{
    need_launcher();
    enter_new_folder();
    const char *first_core = "taskset -c $(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status)";
    CU_ASSERT_EQUAL(occurrences(succeed("ranks 2 %s starcell info", first_core).log, "share a core"), 1);
    CU_ASSERT_EQUAL(occurrences(succeed("ranks 1 %s starcell info", first_core).log, "share a core"), 0);
}

static void every_warning_signal_saves_the_run(void)
{
    const char *const signals[] = {"HUP", "USR2", "XCPU"};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++) {
        enter_with_control();
        const struct outcome run =
            succeed("env --default-signal " ENDLESS ONCE_IT_RUNS "kill -%s $!; wait $!", signals[i]);
        CU_ASSERT_STRING_EQUAL(word(run, "status"), "interrupted");
        assert_same_stiffness(succeed("starcell homogenize design.nc --set inner_solver.tolerance=1e-8 --json"), run,
                              1e-5);
    }
}

static void nohup_is_honoured(void)
{
    enter_with_control();
    const struct outcome run =
        succeed("nohup " ENDLESS " >/dev/null" ONCE_IT_RUNS "grep SigIgn /proc/$!/status; kill $!; wait $!");
    const char *mask = run.output + strcspn(run.output, "\n");
    CU_ASSERT(mask > run.output && strchr("13579bdf", mask[-1]));
}

static void closed_streams_spoil_no_file(void)
{
    enter_with_control();
    const char *run = "starcell run.json --set optimizer.max_iterations=3 --set output.dump_every=1";
    succeed("%s && starcell export design.nc open.npy", run);
    const char *const closings[] = {"<&- 2>&-", "2>&-", "<&- >&- 2>&-"};
    for (size_t i = 0; i < sizeof closings / sizeof closings[0]; i++) {
        /* A result that cannot be printed is a failure. */
        CU_ASSERT_EQUAL(shell("rm design.nc; %s %s", run, closings[i]).status, strstr(closings[i], " >&-") ? 1 : 0);
        succeed("! grep -a 'Hy CG' design.nc restart.json && starcell export design.nc x.npy && cmp x.npy open.npy");
    }
}

int main(void)
{
    const struct test tests[] = {TEST(help_and_version_start_no_mpi),
                                 TEST(copies_that_cannot_meet_are_refused),
                                 TEST(one_rank_per_node_is_not_a_world_of_one),
                                 TEST(a_task_farm_runs_each_copy_alone),
                                 TEST(ranks_on_one_core_get_a_note),
                                 TEST(every_warning_signal_saves_the_run),
                                 TEST(nohup_is_honoured),
                                 TEST(closed_streams_spoil_no_file)};
    return RUN_TESTS("launch", tests);
}
