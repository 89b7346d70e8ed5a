/* Many designs at once. */
#include "tests/program/shell.h"

#include <starcell.h>
#include <stdio.h>
#include <string.h>

#define SWEEP "starcell sweep run.toml --json "
#define FOUR SWEEP "--vary 'target.young_modulus=[0.1,0.2]' --vary 'initial_density.seed=[1,2]' "
#define SEEDS SWEEP "--set optimizer.max_iterations=12 --vary 'initial_density.seed=[1,2]' "

static void enter_with_control(void)
{
    enter_new_folder();
    write_text("run.toml", "grid.nb_grid_pts = [32, 32]\nconstraints.minimum_feature = 0.08\ncompute.device = 'cpu'\n"
                           "optimizer.attempts = 1\ntarget.young_modulus = 0.15\ntarget.poisson_ratio = 0.3\n");
}

static const json_t *of_design(struct outcome sweep, int index, const char *key)
{
    char path[64];
    snprintf(path, sizeof path, "designs.%d.%s", index, key);
    return member(sweep, path);
}

static void assert_same_designs(struct outcome found, struct outcome expected)
{
    REQUIRE(number(found, "finished") == number(expected, "count"));
    for (int d = 0; d < number(expected, "count"); d++)
        CU_ASSERT(json_equal(of_design(found, d, "stiffness"), of_design(expected, d, "stiffness")) &&
                  json_equal(of_design(found, d, "values"), of_design(expected, d, "values")));
}

static void every_design_has_the_bits_of_a_lone_run(void)
{
    enter_with_control();
    const struct outcome sweep = succeed(FOUR);
    for (int d = 0; d < 4; d++) {
        const struct outcome lone =
            succeed("starcell run.toml --json --set target.young_modulus=0.%d --set initial_density.seed=%d", 1 + d / 2,
                    1 + d % 2);
        CU_ASSERT(json_equal(of_design(sweep, d, "stiffness"), member(lone, "stiffness")));
        succeed("starcell export design.nc a.svg && starcell export %s b.svg && cmp a.svg b.svg",
                json_string_value(of_design(sweep, d, "file")));
    }
    CU_ASSERT_STRING_EQUAL(word(sweep, "designs.1.file"), "sweep/young_modulus=0.1,seed=2.nc");
    CU_ASSERT_EQUAL(occurrences(succeed("cat sweep/sweep.csv").output, "\n"), 5);
    CU_ASSERT_EQUAL(occurrences(succeed("cat sweep/sweep.html").output, "data:image/png"), 4);
    assert_same_designs(succeed("STARPU_SCHED=dmda " FOUR "--into dmda --jobs 3"), sweep);
    assert_same_designs(succeed("STARPU_SCHED=eager STARPU_NCPU=3 " FOUR "--into eager --jobs 1"), sweep);
}

static void ranks_take_whole_designs(void)
{
    need_launcher();
    enter_with_control();
    const struct outcome spread = succeed("ranks 3 " FOUR "--into spread");
    assert_same_designs(spread, succeed(FOUR));
    CU_ASSERT(number(spread, "ranks") == 3 && number(spread, "designs.3.compute.ranks") == 1);
    CU_ASSERT_EQUAL(number(succeed("ranks 2 " FOUR), "reused"), 4);
}

static void designs_share_the_gpu(void)
{
    need_gpu();
    enter_with_control();
    const struct outcome sweep = succeed(FOUR "--set compute.device=gpu");
    assert_same_designs(sweep, succeed(FOUR "--set compute.device=gpu --jobs 1 --into single"));
    const struct outcome both = succeed(SEEDS "--vary 'compute.device=[cpu,gpu]'");
    CU_ASSERT_STRING_EQUAL(word(both, "designs.0.compute.device"), "cpu");
    CU_ASSERT_STRING_EQUAL(word(both, "designs.1.compute.device"), "gpu");
}

static void a_failure_or_a_miss_leaves_the_others_alone(void)
{
    enter_with_control();
    const struct outcome sweep = succeed(
        SWEEP "--vary 'target.young_modulus=[-1, 5, 0.15]' --vary 'initial_density.source=[=A1<b>.npy,random]'");
    CU_ASSERT(number(sweep, "failed") == 4 && number(sweep, "met") == 1 && number(sweep, "finished") == 6);
    ASSERT_CONTAINS(word(sweep, "designs.1.error"), "target.young_modulus is -1");
    ASSERT_CONTAINS(word(sweep, "designs.4.error"), "=A1<b>.npy");
    CU_ASSERT(json_is_false(member(sweep, "designs.3.target_met")) &&
              json_is_true(member(sweep, "designs.5.target_met")));
    ASSERT_CONTAINS(succeed("cat sweep/sweep.csv").output, ",'=A1<b>.npy,");
    CU_ASSERT(!strstr(succeed("cat sweep/sweep.html").output, "A1<b>"));
}

static void only_a_result_of_the_same_sources_is_reused(void)
{
    enter_with_control();
    const struct outcome first = succeed(SEEDS), again = succeed(SEEDS);
    CU_ASSERT(number(first, "reused") == 0 && number(again, "reused") == 2);
    assert_same_designs(again, first);
    const struct outcome moved = succeed("mv sweep moved && " SWEEP "--set optimizer.max_iterations=12 --into moved "
                                         "--vary 'initial_density.seed=[3,2,1]'");
    CU_ASSERT(number(moved, "reused") == 2 && number(moved, "designs.1.number") == 2);
    CU_ASSERT_STRING_EQUAL(word(moved, "designs.2.file"), "moved/seed=1.nc");
    CU_ASSERT_EQUAL(number(succeed("mv moved sweep && cp sweep/seed=3.nc sweep/seed=1.nc && " SEEDS), "reused"), 1);
    CU_ASSERT_EQUAL(number(succeed("truncate -s 100 sweep/seed=1.json && rm sweep/seed=2.nc && " SEEDS), "reused"), 0);
    const struct outcome other = succeed("echo 'material.poisson_ratio = 0.2' >>run.toml && " SEEDS);
    CU_ASSERT_EQUAL(number(other, "reused"), 0);
    CU_ASSERT_EQUAL(occurrences(other.log, "made with other settings"), 1);

    write_pattern("start.npy", 32, 32, 0, 0.5);
    succeed(SEEDS "--set initial_density.source=start.npy");
    CU_ASSERT_EQUAL(number(succeed(SEEDS "--set initial_density.source=start.npy"), "reused"), 2);
    CU_ASSERT_EQUAL(number(succeed(SEEDS "--set initial_density.source=start.npy --invert"), "reused"), 0);
    write_pattern("start.npy", 32, 32, 0, 0.6);
    CU_ASSERT_EQUAL(number(succeed(SEEDS "--set initial_density.source=start.npy --invert"), "reused"), 0);
}

static void a_key_at_its_default_counts_and_close_values_differ(void)
{
    enter_new_folder();
    write_pattern("start.npy", 8, 8, 8, 0.5);
    write_text("run.toml", "initial_density.source = 'start.npy'\noptimizer.max_iterations = 1\n");
    const char *values = "--vary 'target.bulk_modulus=[0.1,0.10000000000000003]'";
    CU_ASSERT_EQUAL(number(succeed(SWEEP "%s", values), "failed"), 0);
    CU_ASSERT_EQUAL(number(succeed(SWEEP "%s", values), "reused"), 2);
    CU_ASSERT_EQUAL(number(succeed("echo 'target.shear_modulus = 0.05' >>run.toml && " SWEEP "%s", values), "reused"),
                    0);
}

static void the_table_calls_a_flawed_part_a_miss(void)
{
    enter_with_control();
    const struct outcome weak =
        succeed(SWEEP "--vary 'strength.safety_factor=[30]' --set 'strength.stress=[[0.01,0],[0,0]]' "
                      "--set material.yield_strength=0.1 --set target.tolerance=100 "
                      "--set optimizer.max_iterations=30");
    CU_ASSERT(json_is_true(member(weak, "designs.0.target_met")) && number(weak, "met") == 0);
    ASSERT_CONTAINS(succeed("cut -d, -f4 sweep/sweep.csv").output, "target_met\nfalse\n");
}

static void tight_memory_means_fewer_at_a_time(void)
{
    need_memory_cap();
    enter_new_folder();
    write_text("run.toml", "grid.nb_grid_pts = [24, 24, 24]\noptimizer.max_iterations = 2\ncompute.device = 'cpu'\n");
    const char *values = "--vary 'initial_density.seed=[1,2,3,4,5,6,7,8]' --jobs 8";
    const struct outcome tight = succeed("ulimit -v 800000 && STARPU_NCPU=2 " SWEEP "%s --into tight", values);
    CU_ASSERT(number(tight, "jobs") < 8 && number(tight, "failed") == 0);
    assert_same_designs(tight, succeed(SWEEP "%s", values));
}

static void a_killed_sweep_goes_on(void)
{
    enter_with_control();
    const struct outcome whole = succeed(FOUR "--into whole");
    succeed("sh -c \"echo \\$\\$ >pid; exec $STARCELL sweep run.toml --jobs 1 --vary 'target.young_modulus=[0.1,0.2]' "
            "--vary 'initial_density.seed=[1,2]'\" & "
            "until [ -e sweep/young_modulus=0.1,seed=1.json ]; do sleep 0.01; done; kill -9 $(cat pid); wait");
    const struct outcome rest = succeed(FOUR);
    CU_ASSERT(number(rest, "reused") >= 1);
    assert_same_designs(rest, whole);
}

static int stop_after_one(const starcell_report *step, void *context)
{
    (void)context;
    return starcell_report_number(step, "finished") > 0;
}

static void a_stopped_sweep_lists_what_is_left(void)
{
    enter_with_control();
    starcell_settings *settings = NULL;
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, "run.toml"));
    REQUIRE_OK(starcell_settings_set_option(settings, "vary", "initial_density.seed=[1,2,3,4]"));
    REQUIRE_OK(starcell_settings_set_option(settings, "jobs", "1"));
    REQUIRE_OK(starcell_sweep(settings, stop_after_one, NULL, &report));
    CU_ASSERT_STRING_EQUAL(starcell_report_text(report, "status"), "interrupted");
    CU_ASSERT_STRING_EQUAL(starcell_report_text(report, "designs.3.status"), "not_started");
    CU_ASSERT_EQUAL(number(succeed(SWEEP "--vary 'initial_density.seed=[1,2,3,4]'"), "reused"),
                    starcell_report_number(report, "finished"));
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
}

static void bad_requests_are_refused(void)
{
    enter_with_control();
    assert_fails(2, "at least one --vary", SWEEP);
    assert_fails(2, "target.young_modulus", SWEEP "--vary 'target.young_modulos=[1]'");
    assert_fails(2, "takes a list", SWEEP "--vary target.young_modulus=0.1,0.2");
    assert_fails(2, "section.key=[A,B", SWEEP "--vary target.young_modulus");
    assert_fails(2, "empty value", SWEEP "--vary 'target.young_modulus=[]'");
    assert_fails(2, "places 1 and 3", SWEEP "--vary 'target.young_modulus=[1,2,1.0]'");
    assert_fails(2, "twice", SEEDS "--vary 'initial_density.seed=[3]'");
    assert_fails(2, "cannot vary", SWEEP "--vary 'output.file=[a.nc,b.nc]'");
    assert_fails(2, "must be a number > 0", SWEEP "--vary 'target.young_modulus=[soft,hard]'");
    assert_fails(2, "replaces it", SWEEP "--vary 'target.young_modulus=[0.1]' --vary 'target.bulk_modulus=[0.1]'");
    assert_fails(2, "replaces it",
                 SWEEP "--vary 'target.young_modulus=[0.1]' --vary 'target=[{\"young_modulus\":0.2}]'");
    assert_fails(2, "10201 combinations",
                 SWEEP
                 "--vary \"initial_density.seed=[$(seq -s, 101)]\" --vary \"optimizer.attempts=[$(seq -s, 101)]\"");
    assert_fails(2, "cannot write into the folder", SEEDS "--into run.toml");
    assert_fails(2, "--jobs", SEEDS "--jobs 0");
    assert_fails(2, "does not take --vary", "starcell run.toml --vary 'initial_density.seed=[1]'");
}

int main(void)
{
    const struct test tests[] = {TEST(every_design_has_the_bits_of_a_lone_run),
                                 TEST(ranks_take_whole_designs),
                                 TEST(designs_share_the_gpu),
                                 TEST(a_failure_or_a_miss_leaves_the_others_alone),
                                 TEST(only_a_result_of_the_same_sources_is_reused),
                                 TEST(a_key_at_its_default_counts_and_close_values_differ),
                                 TEST(the_table_calls_a_flawed_part_a_miss),
                                 TEST(tight_memory_means_fewer_at_a_time),
                                 TEST(a_killed_sweep_goes_on),
                                 TEST(a_stopped_sweep_lists_what_is_left),
                                 TEST(bad_requests_are_refused)};
    return RUN_TESTS("sweep", tests);
}
