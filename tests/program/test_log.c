/* How much an optimisation tells while it runs. */
#include "tests/program/shell.h"

#include <string.h>

#define SMALL "starcell optimize --set grid.nb_grid_pts=[24,24] --set target.young_modulus=0.3 "
#define PRINTABLE SMALL "--set target.poisson_ratio=0.2 --set constraints.minimum_feature=0.125 "

/* Each line for a step or a stage holds the error in per cent, directly after its digits. */
static int progress_lines(const char *log)
{
    return occurrences(log, "%") - occurrences(log, " %");
}

static void a_printable_run_logs_its_stages_unless_it_is_verbose(void)
{
    enter_new_folder();
    const char *run = PRINTABLE "--set optimizer.attempts=1 --json";
    const struct outcome usual = succeed("%s", run), verbose = succeed("%s --verbose", run);
    CU_ASSERT_EQUAL(progress_lines(usual.log), occurrences(usual.log, "\nstage "));
    CU_ASSERT(occurrences(usual.log, "\nstage 1/") == 1 && progress_lines(usual.log) > 2);
    CU_ASSERT(progress_lines(verbose.log) > number(verbose, "iterations"));
    CU_ASSERT_PTR_NULL(strpbrk(usual.log, "\r\033"));
}

static void further_attempts_get_a_line_each(void)
{
    enter_new_folder();
    const struct outcome run = succeed(PRINTABLE "--set target.poisson_ratio=-0.9 --set optimizer.attempts=3");
    CU_ASSERT_EQUAL(progress_lines(run.log), occurrences(run.log, "\nstage ") + 2);
    CU_ASSERT(occurrences(run.log, "\nstage 1/") == 1 && strstr(run.log, "\nattempt 2 ") &&
              strstr(run.log, "\nattempt 3 "));
    /* A screen has room for the seven further attempts that a small grid may get. */
    CU_ASSERT(occurrences(run.log, "\n") + occurrences(run.output, "\n") + 7 <= 40);
    for (const char *line = run.output; *line; line += strcspn(line, "\n") + 1)
        CU_ASSERT(strcspn(line, "\n") <= 100);
}

static void a_quiet_run_keeps_only_its_notes(void)
{
    enter_new_folder();
    const char *run = SMALL "--set target.poisson_ratio=0.2 --set optimizer.max_iterations=2 --quiet";
    const struct outcome quiet = succeed("%s", run);
    CU_ASSERT_EQUAL(occurrences(quiet.log, "\n"), occurrences(quiet.log, "starcell: note: "));
    ASSERT_CONTAINS(quiet.output, "The design is in design.nc");
    ASSERT_CONTAINS(succeed("%s --set initial_density.source=uniform", run).log, "a uniform start");
    assert_fails(2, "--quiet and --verbose contradict", "%s --verbose", run);
}

int main(void)
{
    const struct test tests[] = {TEST(a_printable_run_logs_its_stages_unless_it_is_verbose),
                                 TEST(further_attempts_get_a_line_each), TEST(a_quiet_run_keeps_only_its_notes)};
    return RUN_TESTS("log", tests);
}
