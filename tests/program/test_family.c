/* Designing a family of parts. test_graded.c reads families of known shapes. */
#include "tests/program/shell.h"

#include <starcell.h>
#include <stdio.h>

#define FAMILY "starcell family run.toml --json "

static const double FEATURE = 0.06, TOLERANCE = 0.015;

static void enter_with_control(void)
{
    enter_new_folder();
    write_text("run.toml",
               "grid.nb_grid_pts = [48, 48]\nmaterial.plane = 'stress'\ncompute.device = 'cpu'\n"
               "constraints.minimum_feature = 0.06\ntarget.young_modulus = 0.1\ntarget.poisson_ratio = 0.3\n");
}

static struct outcome assert_cell_holds(double value, double young, double poisson)
{
    const struct outcome cell = succeed("starcell homogenize design.nc --at %.17g --json", value);
    ASSERT_CLOSE(number(cell, "constants.E1"), young, TOLERANCE);
    ASSERT_CLOSE(number(cell, "constants.E2"), young, TOLERANCE);
    ASSERT_CLOSE(number(cell, "constants.G12"), young / (2 + 2 * poisson), TOLERANCE);
    CU_ASSERT(number(cell, "geometry.thinnest_wall") >= 0.95 * FEATURE);
    CU_ASSERT(number(cell, "geometry.narrowest_gap") >= 0.95 * FEATURE);
    CU_ASSERT_EQUAL(number(cell, "geometry.pieces"), 1);
    return cell;
}

static void any_cell_meets_its_target_and_a_strip_its_laminate(void)
{
    enter_with_control();
    const struct outcome family = succeed(FAMILY "--vary 'target.young_modulus=[0.24,0.08]'");
    CU_ASSERT_STRING_EQUAL(word(family, "status"), "complete");
    CU_ASSERT(number(family, "members.0.value") == 0.08 && number(family, "range.1") == 0.24);
    const double second = number(family, "members.1.value");
    assert_same_stiffness(assert_cell_holds(second, second, 0.3),
                          (struct outcome){.json = (json_t *)member(family, "members.1")}, 1e-9);
    double strip[] = {0.085, 0.12, 0.17, 0.231, 0.231, 0.17, 0.12, 0.085}, compliance = 0;
    for (int c = 0; c < 4; c++)
        compliance += 0.25 / number(assert_cell_holds(strip[c], strip[c], 0.3), "stiffness.0.0");
    write_array("strip.npy", 8, 1, 0, strip);
    const struct outcome whole =
        succeed("starcell export design.nc strip.stl --grade strip.npy --keep-fragments >/dev/null && starcell "
                "homogenize strip.stl --set 'grid.nb_grid_pts=[384,48]' --set material.plane=stress --json");
    CU_ASSERT_EQUAL(number(whole, "geometry.pieces"), 1);
    ASSERT_CLOSE(number(whole, "stiffness.0.0"), 1 / compliance, 0.05);
}

static void a_ratio_varies_under_a_symmetry_and_a_volume(void)
{
    enter_with_control();
    succeed(FAMILY "--vary 'target.poisson_ratio=[-0.1,0.1]' --set constraints.symmetry=orthotropic "
                   "--set 'constraints.volume_fraction=[0.3,0.6]'");
    const struct outcome cell = assert_cell_holds(0.013, 0.1, 0.013);
    ASSERT_NEAR(number(cell, "constants.nu12"), 0.013, 0.01);
    ASSERT_NEAR(number(cell, "stiffness.0.2"), 0, 1e-5);
    ASSERT_NEAR(number(cell, "volume_fraction"), 0.45, 0.155);
}

static void a_target_of_another_kind_is_not_dropped_in_silence(void)
{
    enter_with_control();
    const struct outcome family = succeed(FAMILY "--vary 'target.bulk_modulus=[0.1,0.11]'");
    ASSERT_CONTAINS(family.log, "target.poisson_ratio is not used");
    ASSERT_CLOSE(number(family, "members.0.moduli.K"), 0.1, TOLERANCE);
}

static void the_part_that_is_reached_is_kept(void)
{
    enter_with_control();
    const struct outcome family = succeed(FAMILY "--vary 'target.young_modulus=[0.3,4]' --set optimizer.attempts=1");
    const double end = number(family, "range.1");
    CU_ASSERT_STRING_EQUAL(word(family, "status"), "partial");
    CU_ASSERT(number(family, "range.0") == 0.3 && end > 0.35 && end < 1);
    ASSERT_CONTAINS(family.log, "reaches from target.young_modulus = 0.3 to");
    assert_cell_holds(end, end, 0.3);
    assert_fails(2, "target.young_modulus", "starcell homogenize design.nc --at 1");
    assert_fails(1, "no part of the family's range was reached",
                 FAMILY "--vary 'target.young_modulus=[2,3]' --set optimizer.attempts=1");
}

static void ranks_make_the_same_family(void)
{
    need_launcher();
    enter_with_control();
    /* From a finished part, since ranks that share a busy machine take long over each step. */
    succeed("starcell run.toml --set output.file=start.nc");
    const char *range = "--vary 'target.young_modulus=[0.0995,0.1005]' --set initial_density.source=start.nc "
                        "--set optimizer.max_iterations=2";
    const struct outcome alone = succeed(FAMILY "%s", range), spread = succeed("ranks 2 " FAMILY "%s", range);
    CU_ASSERT(json_equal(member(alone, "members"), member(spread, "members")));
    CU_ASSERT_STRING_EQUAL(word(spread, "status"), "complete");
    assert_cell_holds(0.1003, 0.1003, 0.3);
}

static void the_gpu_makes_a_family(void)
{
    need_gpu();
    enter_with_control();
    const struct outcome family = succeed(FAMILY "--vary 'target.young_modulus=[0.1,0.2]' --set compute.device=gpu");
    CU_ASSERT_STRING_EQUAL(word(family, "compute.device"), "gpu");
    assert_cell_holds(0.171, 0.171, 0.3);
}

static int stop_at_three(const starcell_report *step, void *context)
{
    (void)context;
    if (starcell_report_number(step, "member_count") < 3)
        return 0;
    (void)shell("cp -n design.nc checkpoint.nc");
    return 1;
}

static void a_stopped_or_killed_family_keeps_its_members(void)
{
    enter_with_control();
    starcell_settings *settings = NULL;
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, "run.toml"));
    REQUIRE_OK(starcell_settings_set(settings, "output.checkpoint_seconds", "1e-9"));
    REQUIRE_OK(starcell_settings_set_option(settings, "vary", "target.young_modulus=[0.1,0.3]"));
    REQUIRE_OK(starcell_family(settings, stop_at_three, NULL, &report));
    CU_ASSERT_STRING_EQUAL(starcell_report_text(report, "status"), "interrupted");
    const double third = starcell_report_number(report, "members.2.value");
    assert_cell_holds(third, third, 0.3);
    CU_ASSERT_EQUAL(number(succeed("starcell homogenize checkpoint.nc --at 0.15 --json"), "family.range.1"), third);
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
}

static void bad_requests_are_refused(void)
{
    enter_with_control();
    assert_fails(2, "exactly one key", FAMILY);
    assert_fails(2, "exactly one key",
                 FAMILY "--vary 'target.young_modulus=[1,2]' --vary 'target.poisson_ratio=[0,1]'");
    assert_fails(2, "use `starcell sweep`", FAMILY "--vary 'initial_density.seed=[1,2]'");
    assert_fails(2, "two numbers", FAMILY "--vary 'target.young_modulus=[0.1,0.2,0.3]'");
    assert_fails(2, "two numbers", FAMILY "--vary 'target.young_modulus=[0.1,null]'");
    assert_fails(2, "differ by more", FAMILY "--vary 'target.young_modulus=[0.1,0.10000000000000002]'");
    assert_fails(2, "must be a number > 0", FAMILY "--vary 'target.young_modulus=[0,0.2]'");
    assert_fails(2, "target.poisson_ratio", FAMILY "--vary 'target.poisson_ratio=[0,0.7]' --set material.plane=strain");
    assert_fails(2, "constraints.minimum_feature",
                 FAMILY "--vary 'target.young_modulus=[0.1,0.2]' --set constraints.minimum_feature=null");
    assert_fails(2, "output.file", FAMILY "--vary 'target.young_modulus=[0.1,0.2]' --set output.file=run.toml");
    assert_fails(2, "does not take --into", FAMILY "--vary 'target.young_modulus=[0.1,0.2]' --into here");
}

int main(void)
{
    const struct test tests[] = {TEST(any_cell_meets_its_target_and_a_strip_its_laminate),
                                 TEST(a_ratio_varies_under_a_symmetry_and_a_volume),
                                 TEST(a_target_of_another_kind_is_not_dropped_in_silence),
                                 TEST(the_part_that_is_reached_is_kept),
                                 TEST(ranks_make_the_same_family),
                                 TEST(the_gpu_makes_a_family),
                                 TEST(a_stopped_or_killed_family_keeps_its_members),
                                 TEST(bad_requests_are_refused)};
    return RUN_TESTS("family", tests);
}
