/* The verdict that closes a run and opens its report. */
#include "tests/program/shell.h"

#include <stdio.h>
#include <string.h>

#define SMALL                                                                                                          \
    "starcell optimize --set grid.nb_grid_pts=[32,32] --set constraints.minimum_feature=0.125 "                        \
    "--set optimizer.attempts=1 "
#define EASY SMALL "--set target.young_modulus=0.4 --set target.poisson_ratio=0.25 "

/* Returns the verdict of the report on design.nc, which must open with it. */
static const char *reported(const char *options, bool warns)
{
    const char *verdict = word(succeed("starcell export design.nc a.html --json %s", options), "verdict");
    char opening[1024];
    snprintf(opening, sizeof opening, "</h1>\n<p class=\"verdict%s\">%s", warns ? " warning" : "", verdict);
    ASSERT_CONTAINS(succeed("cat a.html").output, opening);
    return verdict;
}

static void assert_shows(const char *text, const char *format, double value)
{
    char part[256];
    snprintf(part, sizeof part, format, value);
    ASSERT_CONTAINS(text, part);
}

static void a_part_is_judged_by_its_own_numbers(void)
{
    enter_new_folder();
    const struct outcome run = succeed(EASY "--json");
    assert_shows(word(run, "verdict"), "The part meets the target: its error is %.3g %%,",
                 100 * number(run, "target_error"));
    const char *closing = succeed(EASY).output;
    ASSERT_CONTAINS(closing, word(run, "verdict"));
    ASSERT_CONTAINS(closing, "; worst modulus: ");
    assert_shows(closing, ", %+.2f %%\n", 100 * number(run, "worst_modulus.error"));
    assert_shows(closing, "uncertainty      %.2g %%", 100 * number(run, "uncertainty"));
    assert_shows(closing, "thinnest wall    %.4g, against a limit of 0.125", number(run, "geometry.thinnest_wall"));
    assert_shows(closing, "narrowest gap    %.4g, against a limit of 0.125", number(run, "geometry.narrowest_gap"));
    CU_ASSERT_PTR_NULL(strstr(closing, "0/1 cell"));
    ASSERT_CONTAINS(succeed(EASY "--verbose").output, "the 0/1 cell");
    ASSERT_CONTAINS(reported("", false), "The part meets the target");

    /* The report judges by the settings that it shows. */
    ASSERT_CONTAINS(reported("--set target.young_modulus=0.2", true), "The part misses the target");
    const double wall = number(run, "geometry.thinnest_wall");
    for (int too_thin = 0; too_thin < 2; too_thin++) {
        char options[128];
        snprintf(options, sizeof options, "--set constraints.minimum_feature=%g --set constraints.minimum_gap=0.1",
                 wall / (too_thin ? 0.94 : 0.96));
        assert_shows(reported(options, too_thin), too_thin ? "but a wall of the part is %.3g wide" : "meets", wall);
    }
}

static void the_report_repeats_that_a_run_missed(void)
{
    enter_new_folder();
    const struct outcome run = succeed(SMALL "--set target.young_modulus=0.5 --set target.poisson_ratio=-0.9 --json");
    ASSERT_CONTAINS(word(run, "verdict"), "The part misses the target");
    CU_ASSERT_STRING_EQUAL(reported("", true), word(run, "verdict"));
    ASSERT_CONTAINS(succeed("cat a.html").output, "did not converge");
}

static void the_report_holds_a_part_to_the_limits_of_its_run(void)
{
    enter_new_folder();
    /* The material is too little for walls of this width. */
    const struct outcome run =
        succeed(SMALL "--set constraints.volume_fraction=0.3 --set optimizer.max_iterations=30 --json");
    ASSERT_CONTAINS(word(run, "verdict"), "wide, below its limit of 0.125.");
    CU_ASSERT_STRING_EQUAL(reported("", true), word(run, "verdict"));
    ASSERT_CONTAINS(reported("--set 'grid.domain_lengths=[20,20]'", true), "wide, below its limit of 2.5.");
}

static void a_part_is_judged_with_an_empty_void(void)
{
    enter_new_folder();
    const struct outcome run = succeed(EASY "--set material.void_ratio=1e-3 --json");
    assert_same_stiffness(run, succeed("starcell homogenize design.nc --json"), 1e-4);
}

static void unfinished_solves_give_no_verdict(void)
{
    enter_new_folder();
    const struct outcome run = succeed(EASY "--set inner_solver.max_iterations=2 --json");
    CU_ASSERT_STRING_EQUAL(word(run, "verdict"), "The stiffness of the part is unknown.");
    CU_ASSERT(json_is_false(member(run, "target_met")));
    CU_ASSERT_PTR_NULL(strstr(run.output, "\"uncertainty\""));
    ASSERT_CONTAINS(succeed(EASY "--set inner_solver.max_iterations=2").output, "The solves for the part did not");
}

static void a_wall_that_a_mask_fixes_is_no_flaw_even_without_the_mask(void)
{
    enum { N = 32 };
    static double solid[N][N], empty[N][N];
    enter_new_folder();
    /* Bars of 2 voxels, where the limit is 4. */
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            solid[i][j] = i / 2 == 8 || j / 2 == 8;
            empty[i][j] = !solid[i][j];
        }
    write_array("solid.npy", N, N, 0, solid[0]);
    write_array("void.npy", N, N, 0, empty[0]);
    const char *line = SMALL "--set constraints.solid=solid.npy --set constraints.void=void.npy "
                             "--set target.maximize=bulk_modulus --set constraints.volume_fraction=[0.05,0.2]";
    ASSERT_CONTAINS(succeed("%s", line).output, "where a mask fixes it");
    const struct outcome run = succeed("%s --json && rm solid.npy void.npy", line);
    CU_ASSERT(number(run, "geometry.thinnest_wall") < 0.1 && json_is_null(member(run, "flaw")));
    assert_shows(word(run, "verdict"), "which is %.1f %% of the Hashin-Shtrikman bound.",
                 100 * number(run, "maximized.share_of_bound"));
    CU_ASSERT_STRING_EQUAL(reported("", false), word(run, "verdict"));
}

static void a_grey_run_is_judged_by_its_voxels_and_a_bare_cell_not_at_all(void)
{
    enter_new_folder();
    const struct outcome run =
        succeed("starcell --set grid.nb_grid_pts=[16,16] --set optimizer.max_iterations=2 --json");
    assert_shows(word(run, "verdict"), "The 0/1 cell misses the target: its error is %.3g %%",
                 100 * number(run, "thresholded.worst_error"));
    CU_ASSERT_STRING_EQUAL(reported("", true), word(run, "verdict"));
    write_pattern("cell.npy", 8, 8, 0, 0.5);
    CU_ASSERT(json_is_null(member(succeed("starcell export cell.npy a.html --json"), "verdict")));
    CU_ASSERT_PTR_NULL(strstr(succeed("cat a.html").output, "class=\"verdict"));
}

int main(void)
{
    const struct test tests[] = {TEST(a_part_is_judged_by_its_own_numbers),
                                 TEST(the_report_repeats_that_a_run_missed),
                                 TEST(the_report_holds_a_part_to_the_limits_of_its_run),
                                 TEST(a_part_is_judged_with_an_empty_void),
                                 TEST(unfinished_solves_give_no_verdict),
                                 TEST(a_wall_that_a_mask_fixes_is_no_flaw_even_without_the_mask),
                                 TEST(a_grey_run_is_judged_by_its_voxels_and_a_bare_cell_not_at_all)};
    return RUN_TESTS("verdict", tests);
}
