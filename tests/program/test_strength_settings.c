/* What each command makes of the keys of the strength analysis. */
#include "tests/program/shell.h"

#include <string.h>

#define SMALL "--set 'grid.nb_grid_pts=[24,24]' --set compute.device=cpu "
#define STRESS "--set 'strength.stress=[[0,0],[0,-0.01]]' "
#define YIELD "--set material.yield_strength=0.25 "
#define FACTOR "--set strength.safety_factor=1.5 "
#define BUCKLING "--set strength.buckling=true "
#define STRONGEST "--set target.maximize=strength --set constraints.volume_fraction=0.8 "

static void a_goal_needs_the_keys_that_define_it(void)
{
    enter_new_folder();
    write_pattern("a.npy", 8, 8, 0, 0.5);
    assert_fails(2, "strength.safety_factor needs strength.stress", "starcell optimize " SMALL YIELD FACTOR);
    assert_fails(2, "needs material.yield_strength", "starcell optimize " SMALL STRESS FACTOR);
    assert_fails(2, "\"strength\" needs strength.stress", "starcell optimize " SMALL STRONGEST);
    assert_fails(2, "strength.buckling needs strength.stress", "starcell optimize " SMALL BUCKLING);
    assert_fails(2, "strength.buckling needs strength.stress", "starcell homogenize a.npy " BUCKLING);
    assert_fails(2, "which only optimize can seek", "starcell evaluate " SMALL STRESS STRONGEST);
    assert_fails(2, "which only optimize can seek", "starcell bench " SMALL STRESS STRONGEST);
}

static void keys_without_effect_get_a_note(void)
{
    enter_new_folder();
    write_pattern("a.npy", 8, 8, 0, 0.5);
    ASSERT_CONTAINS(succeed("starcell homogenize a.npy " STRESS YIELD FACTOR).log,
                    "homogenize does not use strength.safety_factor\n");
    ASSERT_CONTAINS(succeed("starcell homogenize a.npy " YIELD).log,
                    "without strength.stress does not use material.yield_strength\n");
    /* Under this norm the objective of a printable run has more terms. */
    const char *evaluate = "starcell evaluate --json --set target.norm=energy " SMALL;
    const struct outcome loaded = succeed("%s" STRESS YIELD FACTOR BUCKLING, evaluate);
    ASSERT_CONTAINS(loaded.log, "evaluate does not use material.yield_strength, strength.stress, strength.buckling, "
                                "strength.safety_factor\n");
    ASSERT_CLOSE(number(loaded, "objective"), number(succeed("%s", evaluate), "objective"), 1e-12);
}

/* A page lists the settings that it was made with. */
static const char *page_settings(const char *options)
{
    return succeed("starcell export design.nc a.html --set compute.device=cpu %s >/dev/null && "
                   "sed -n '/<pre/,$ { s/&#34;//g; p; }' a.html",
                   options)
        .output;
}

static void a_result_passes_its_keys_on(void)
{
    enter_new_folder();
    succeed("starcell optimize " SMALL STRESS YIELD FACTOR BUCKLING "--set optimizer.attempts=1");
    CU_ASSERT_PTR_NULL(strstr(succeed("starcell homogenize design.nc").log, "does not use"));
    CU_ASSERT_PTR_NULL(strstr(succeed("starcell homogenize design.nc " YIELD BUCKLING).log, "does not use"));
    CU_ASSERT_PTR_NULL(strstr(succeed("starcell homogenize design.nc --set strength.stress=null").log, "does not use"));
    assert_fails(2, "strength.buckling needs", "starcell homogenize design.nc --set strength.stress=null " BUCKLING);

    const char *listed = page_settings("");
    ASSERT_CONTAINS(listed, "yield_strength: 0.25");
    ASSERT_CONTAINS(listed, "stress: [[0.0, 0.0], [0.0, -0.01]],\n    buckling: true,\n    safety_factor: 1.5");
    CU_ASSERT_PTR_NULL(strstr(page_settings("--set strength.stress=null"), "buckling: true"));
}

int main(void)
{
    const struct test tests[] = {TEST(a_goal_needs_the_keys_that_define_it), TEST(keys_without_effect_get_a_note),
                                 TEST(a_result_passes_its_keys_on)};
    return RUN_TESTS("strength settings", tests);
}
