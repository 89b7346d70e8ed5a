/* A staged run goes on in the stage that it was in. The library's step handler stops it at a known step. */
#include "tests/program/shell.h"

#include <starcell.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS_IN_STAGE = 5, NEVER = -1 };

struct place {
    int stage, stages;
    double objective;
};

struct leg {
    int stop_stage;
    bool is_killed; /* its files are put back as they were at that step */
    int steps, steps_in_stage;
    struct place first, last;
};

static int follow(const starcell_report *step, void *closure)
{
    struct leg *leg = closure;
    leg->last = (struct place){(int)starcell_report_number(step, "stage"), (int)starcell_report_number(step, "stages"),
                               starcell_report_number(step, "objective")};
    if (leg->steps++ == 0)
        leg->first = leg->last;
    if (leg->last.stage != leg->stop_stage || ++leg->steps_in_stage < STEPS_IN_STAGE)
        return 0;
    if (leg->is_killed)
        (void)shell("mkdir -p kept && cp *.nc restart.json kept");
    return 1;
}

/* `key` may be NULL. */
static struct leg run_leg(const char *control, const char *key, const char *value, struct leg leg)
{
    starcell_settings *settings = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, control));
    if (key)
        REQUIRE_OK(starcell_settings_set(settings, key, value));
    REQUIRE_OK(starcell_optimize(settings, follow, &leg, NULL));
    starcell_settings_destroy(settings);
    if (leg.is_killed)
        succeed("mv kept/* .");
    return leg;
}

static void enter_with_run(const char *more)
{
    char text[512];
    snprintf(text, sizeof text,
             "grid.nb_grid_pts = [64, 64]\nregularization.weight = 0.1\noptimizer.max_iterations = 48\n"
             "optimizer.gradient_tolerance = 1e-3\n%s\n",
             more);
    enter_new_folder();
    write_text("run.toml", text);
}

static void assert_goes_on_twice(int stage, int stages, bool is_killed)
{
    const struct leg plan = {.stop_stage = stage, .is_killed = is_killed};
    struct leg before = run_leg("run.toml", NULL, NULL, plan);
    for (int link = 0; link < 2; link++) {
        const struct leg next = run_leg("restart.json", NULL, NULL, plan);
        CU_ASSERT(next.first.stage == stage && next.first.stages == stages);
        ASSERT_CLOSE(next.first.objective, before.last.objective, 0.02);
        before = next;
    }
    const struct leg rest = run_leg("restart.json", "optimizer.max_iterations", "6", (struct leg){.stop_stage = NEVER});
    CU_ASSERT(rest.first.stage == stage && rest.last.stage == stages - 1);
    CU_ASSERT_EQUAL(run_leg("restart.json", NULL, NULL, (struct leg){.stop_stage = 0}).first.stages, 1);
}

static void automatic_stages_go_on(void)
{
    for (int stage = 0; stage < 2; stage++) {
        enter_with_run("");
        assert_goes_on_twice(stage, 3, false);
    }
}

static void coarse_grids_that_were_asked_for_go_on(void)
{
    enter_with_run("optimizer.coarse_grids = 2\noptimizer.method = 'lbfgs'\nconstraints.volume_fraction = 0.5\n"
                   "constraints.symmetry = 'orthotropic'\ndiscretization.density = 'element'");
    assert_goes_on_twice(1, 3, false);
}

static void checkpoints_know_their_stage(void)
{
    enter_with_run("output.checkpoint_seconds = 1e-9");
    assert_goes_on_twice(0, 3, true);
    enter_with_run("output.dump_every = 1");
    assert_goes_on_twice(1, 3, true);
}

static void a_printable_run_goes_on_and_then_rests(void)
{
    enter_new_folder();
    write_text("run.toml", "grid.nb_grid_pts = [48, 48]\nconstraints.minimum_feature = 0.06\n");
    const struct leg stopped = run_leg("run.toml", NULL, NULL, (struct leg){.stop_stage = 2});
    REQUIRE(stopped.last.stage == 2 && stopped.last.stages > 3);
    const struct leg rest = run_leg("restart.json", NULL, NULL, (struct leg){.stop_stage = NEVER});
    CU_ASSERT(rest.first.stage == 2 && rest.last.stage == stopped.last.stages - 1);
    const struct outcome again = succeed("starcell restart.json --json");
    CU_ASSERT(json_is_true(member(again, "target_met")) && json_is_true(member(again, "thresholded.is_design")));
    ASSERT_CLOSE(number(again, "iterations"), 0, 0);
    succeed("starcell export design.restart1.nc a.npy && starcell export design.restart2.nc b.npy && cmp a.npy b.npy");
}

static void another_problem_takes_only_the_design(void)
{
    enter_with_run("");
    run_leg("run.toml", NULL, NULL, (struct leg){.stop_stage = 0});
    CU_ASSERT_EQUAL(run_leg("restart.json", "target.bulk_modulus", "0.15", (struct leg){.stop_stage = 0}).first.stages,
                    1);
    enter_with_run("strength.stress = [[1, 0], [0, 0]]");
    run_leg("run.toml", NULL, NULL, (struct leg){.stop_stage = 0});
    CU_ASSERT_EQUAL(run_leg("restart.json", NULL, NULL, (struct leg){.stop_stage = 0}).first.stages, 3);
    const struct leg loaded =
        run_leg("restart.json", "strength.stress", "[[2,0],[0,0]]", (struct leg){.stop_stage = 0});
    CU_ASSERT_EQUAL(loaded.first.stages, 1);
}

int main(void)
{
    const struct test tests[] = {TEST(automatic_stages_go_on), TEST(coarse_grids_that_were_asked_for_go_on),
                                 TEST(checkpoints_know_their_stage), TEST(a_printable_run_goes_on_and_then_rests),
                                 TEST(another_problem_takes_only_the_design)};
    const int status = starcell_initialize() == STARCELL_OK ? RUN_TESTS("resumption", tests) : EXIT_FAILURE;
    starcell_finalize();
    return status;
}
