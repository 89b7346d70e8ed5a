/* No state of StarPU's folder stops a run. */
#include "tests/program/shell.h"

#include <stdlib.h>

/* Each line has a home and a temporary folder of the case's own. */
#define AT_HOME "export STARPU_HOME=$PWD/home TMPDIR=$PWD/tmp; models=$STARPU_HOME/.starpu/sampling; "
#define EVALUATE "starcell evaluate run.json --json"

static struct outcome enter_with_baseline(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [8, 6]}, \"compute\": {\"device\": \"cpu\"}}");
    return succeed("mkdir home tmp; " EVALUATE);
}

static void a_first_start_is_silent_and_keeps_its_measurements(void)
{
    enter_with_baseline();
    CU_ASSERT_STRING_EQUAL(succeed(AT_HOME EVALUATE).log, "");
    const char *files = succeed(AT_HOME "test -s $models/bus/*.config && ls -Ai $models/bus").output;
    /* StarPU would tell of a further measurement. */
    CU_ASSERT_STRING_EQUAL(succeed(AT_HOME "STARPU_SILENT=0 " EVALUATE " 2>&1 | sed -n /calibrating/p").output, "");
    CU_ASSERT_STRING_EQUAL(succeed(AT_HOME "ls -Ai $models/bus").output, files);
    ASSERT_CONTAINS(succeed(AT_HOME "rm -r $models; STARPU_SILENT=0 " EVALUATE).log, "calibrating");
    CU_ASSERT_STRING_EQUAL(succeed("ls -A tmp").output, "");
}

static void a_missing_folder_of_samples_is_no_cause_for_a_warning(void)
{
    enter_with_baseline();
    CU_ASSERT_STRING_EQUAL(succeed(AT_HOME "STARPU_PERF_MODEL_PATH=$PWD/missing " EVALUATE).log, "");
}

static void first_runs_may_start_together(void)
{
    enter_with_baseline();
    for (int round = 0; round < 4; round++)
        CU_ASSERT_STRING_EQUAL(succeed(AT_HOME "rm -rf $models; seq 8 | STARPU_SCHED=%s xargs -P 8 -I {} " EVALUATE
                                               " >/dev/null && ls -A tmp",
                                       round % 2 ? "dmda" : "lws")
                                   .output,
                               "");
}

static void damaged_files_are_replaced(void)
{
    const struct outcome baseline = enter_with_baseline();
    const char *const damages[] = {": >$f",
                                   "sed -i 1q $f",
                                   "sed -i 4q $f",
                                   "sed -i 7q $f",
                                   "sed -i 20q $f",
                                   "sed -i '$d' $f",
                                   "truncate -s 30 $f",
                                   "echo rubbish >$f",
                                   "truncate -s 0 $f; truncate -s 99 $f"};
    const char *run = "STARPU_SCHED=dmda STARPU_CALIBRATE=1 " EVALUATE;
    succeed(AT_HOME "%s", run);
    for (size_t i = 0; i < sizeof damages / sizeof damages[0]; i++) {
        const struct outcome found =
            succeed(AT_HOME "for f in $models/bus/* $models/codelets/*/*; do %s; done; %s", damages[i], run);
        assert_same_stiffness(found, baseline, 0);
        CU_ASSERT_STRING_EQUAL(found.log, "");
        succeed(AT_HOME "grep CPUs $models/bus/*.config && grep -c hash $models/codelets/*/starcell_simp.*");
    }
    succeed(AT_HOME "for f in $models/bus/*; do : >$f; " EVALUATE " || exit; done");
}

static void calibrations_add_up(void)
{
    enter_with_baseline();
    const char *samples = AT_HOME "STARPU_SCHED=dmda STARPU_CALIBRATE=1 STARPU_HISTORY_MAX_ERROR=100000000 " EVALUATE
                                  " >/dev/null && awk 'NF == 8 { n += $8 } END { print n + 0 }' $models/codelets/*/*";
    const long first = strtol(succeed("%s", samples).output, NULL, 10);
    CU_ASSERT(strtol(succeed("%s", samples).output, NULL, 10) > first);
}

static void a_file_system_without_locks_stops_no_run(void)
{
    enter_with_baseline();
    const char *run = AT_HOME "STARPU_SCHED=dmda \"$builddir/tests/runtime/without_locks\" \"$(pwd -P)\"";
    /* The one lock that it tries there is in TMPDIR. */
    CU_ASSERT_STRING_EQUAL(succeed("%s", run).output, "refused a lock\n");
    CU_ASSERT_STRING_EQUAL(succeed("%s", run).output, "refused a lock\n");
    succeed(AT_HOME "test -s $models/bus/*.config");
}

static void need_small_file_system(void)
{
    if (shell("unshare -rm mount -t tmpfs none home").status != 0)
        skip_test("this user cannot mount a small file system");
}

static void a_disk_that_fills_during_a_calibration_stops_no_run(void)
{
    enter_with_baseline();
    need_small_file_system();
    write_text("run.sh", "mount -t tmpfs -o nr_inodes=150 none tmp\n"
                         "STARPU_SCHED=dmda starcell run.json --json --set grid.nb_grid_pts=[96,64] "
                         "--set regularization.weight=0.1 --set output.dump_every=1000000 "
                         "--set optimizer.max_iterations=20000 --set optimizer.gradient_tolerance=1e-30 &\n"
                         "while kill -0 $! && ! test -e restart.json; do sleep 0.02; done\n"
                         "ls -d tmp/starcell-models-* >&2 && seq -f tmp/%g 150 | xargs touch\n"
                         "kill $!; wait $!\n");
    const struct outcome run = succeed(AT_HOME "unshare -rm sh run.sh && ls $models/codelets/*/*simp* >&2");
    ASSERT_CONTAINS(run.log, "No space left");
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "interrupted");
}

static void a_full_disk_stops_no_run(void)
{
    const struct outcome baseline = enter_with_baseline();
    need_small_file_system();
    const struct outcome found = succeed(
        AT_HOME "TMPDIR=$PWD/home unshare -rm sh -c 'mount -t tmpfs -o size=4k none home && echo >home/ballast && "
                "%s && rm home/ballast && find home -type f >&2'",
        EVALUATE);
    assert_same_stiffness(found, baseline, 0);
    ASSERT_CONTAINS(found.log, "No space left");
    CU_ASSERT_EQUAL(occurrences(found.log, "\n"), 1);
}

static void with_no_room_anywhere_only_a_first_run_is_refused(void)
{
    enter_with_baseline();
    const char *run = AT_HOME "(ulimit -f 0; " EVALUATE " 2>&1; echo status $?) | cat";
    const struct outcome first = succeed("%s", run);
    ASSERT_CONTAINS(first.output, "free some space");
    ASSERT_CONTAINS(first.output, "status 2");
    succeed(AT_HOME EVALUATE);
    ASSERT_CONTAINS(succeed("%s", run).output, "status 0");
}

static void a_home_that_cannot_be_written_gets_a_note(void)
{
    enter_with_baseline();
    const char *homeless = "unset STARPU_HOME XDG_CACHE_HOME STARPU_PERF_MODEL_DIR; export HOME=$PWD/run.json";
    CU_ASSERT_EQUAL(occurrences(succeed("%s TMPDIR=$PWD/run.json; " EVALUATE, homeless).log, "performance models"), 1);
    const char *run = "TMPDIR=$PWD/tmp; STARPU_SILENT=0 " EVALUATE;
    CU_ASSERT_EQUAL(occurrences(succeed("%s %s", homeless, run).log, "calibrating"), 1);
    CU_ASSERT_EQUAL(occurrences(succeed("%s %s", homeless, run).log, "calibrating"), 0);
    assert_fails(2, "STARPU_PERF_MODEL_DIR", "STARPU_PERF_MODEL_DIR=run.json/models " EVALUATE);
}

int main(void)
{
    unsetenv("XDG_CACHE_HOME");
    unsetenv("STARPU_PERF_MODEL_DIR");
    const struct test tests[] = {TEST(a_first_start_is_silent_and_keeps_its_measurements),
                                 TEST(a_missing_folder_of_samples_is_no_cause_for_a_warning),
                                 TEST(first_runs_may_start_together),
                                 TEST(damaged_files_are_replaced),
                                 TEST(calibrations_add_up),
                                 TEST(a_file_system_without_locks_stops_no_run),
                                 TEST(a_full_disk_stops_no_run),
                                 TEST(a_disk_that_fills_during_a_calibration_stops_no_run),
                                 TEST(with_no_room_anywhere_only_a_first_run_is_refused),
                                 TEST(a_home_that_cannot_be_written_gets_a_note)};
    return RUN_TESTS("model_files", tests);
}
