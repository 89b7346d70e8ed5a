/* What the user has chosen is kept, and what the program chooses in its place is said. */
#include "runtime/task/task.h"
#include "tests/program/shell.h"

#include <stdio.h>
#include <string.h>

/* Grey defaults, which a printable run has its own values for. */
static const struct choice {
    const char *key;
    double given, automatic;
} CHOICES[] = {{"material.simp_exponent", 2, 3},
               {"regularization.weight", 1, 0},
               {"material.void_ratio", 1e-3, 1e-6},
               {"optimizer.max_iterations", 200, 5000}};

/* The solid itself meets this target, so that a run ends early. */
#define PRINTABLE                                                                                                      \
    "\"grid\": {\"nb_grid_pts\": [8, 8]}, \"constraints\": {\"minimum_feature\": 0.25}, "                              \
    "\"target\": {\"young_modulus\": 1, \"poisson_ratio\": 0.3}"
#define GREY "starcell optimize --set 'grid.nb_grid_pts=[8,8]'"

static void enter_with_printable_control(void)
{
    enter_new_folder();
    write_text("run.json", "{" PRINTABLE "}");
}

static void check_pipes(const char *launcher)
{
    enter_new_folder();
    succeed(GREY " --set optimizer.max_iterations=1");
    write_text("stiff.json", "{\"material\": {\"young_modulus\": 7}}");
    const struct outcome plain = succeed("starcell homogenize design.nc --control stiff.json --json");
    ASSERT_NEAR(number(plain, "material.young_modulus"), 7, 0);
    const struct outcome substituted =
        succeed("%s bash -c 'exec starcell homogenize design.nc --control <(cat stiff.json) --json'", launcher);
    assert_same_stiffness(substituted, plain, 1e-9);
    const struct outcome named =
        succeed("mkfifo pipe; timeout 60 cp stiff.json pipe & %s starcell homogenize design.nc --control pipe --json",
                launcher);
    assert_same_stiffness(named, plain, 1e-9);
}

static void a_control_may_be_a_pipe(void)
{
    check_pipes("timeout -k 5 60");
}

static void a_control_may_be_a_pipe_on_two_ranks(void)
{
    need_launcher();
    check_pipes("ranks 2");
}

static void a_printable_run_keeps_each_assigned_value(void)
{
    enter_with_printable_control();
    for (int c = 0; c < COUNT_OF(CHOICES); c++) {
        const struct outcome run = succeed("starcell run.json --set %s=%g", CHOICES[c].key, CHOICES[c].given);
        CU_ASSERT_EQUAL(occurrences(run.log, "a printable run"), 0);
        const struct outcome used = succeed("cat restart.json");
        for (int k = 0; k < COUNT_OF(CHOICES); k++)
            ASSERT_NEAR(number(used, CHOICES[k].key), k == c ? CHOICES[k].given : CHOICES[k].automatic, 0);
    }
}

static void a_printable_run_replaces_the_defaults_in_a_file_with_a_note(void)
{
    enter_new_folder();
    write_text("run.json", "{" PRINTABLE ", \"material\": {\"simp_exponent\": 2, \"void_ratio\": 1e-3}, "
                           "\"regularization\": {\"weight\": 1}, \"optimizer\": {\"max_iterations\": 200}}");
    const struct outcome run = succeed("starcell run.json"), used = succeed("cat restart.json");
    CU_ASSERT_EQUAL(occurrences(run.log, "note: a printable run replaces"), 1);
    for (int c = 0; c < COUNT_OF(CHOICES); c++) {
        char note[128];
        snprintf(note, sizeof note, "%s = %g (not %g)", CHOICES[c].key, CHOICES[c].automatic, CHOICES[c].given);
        ASSERT_CONTAINS(run.log, note);
        ASSERT_NEAR(number(used, CHOICES[c].key), CHOICES[c].automatic, 0);
    }
}

static void a_nodal_design_is_replaced_with_a_note(void)
{
    enter_with_printable_control();
    const struct outcome run = succeed("starcell run.json --set discretization.density=nodal --json");
    ASSERT_CONTAINS(run.log, "note: a printable run cannot honour discretization.density");
    CU_ASSERT_STRING_EQUAL(word(run, "density"), "element");
}

static void a_restart_keeps_an_assigned_value(void)
{
    enter_with_printable_control();
    succeed("starcell run.json --set material.simp_exponent=2 --set optimizer.max_iterations=5");
    for (int leg = 0; leg < 2; leg++) {
        const struct outcome run = succeed("starcell restart.json --json");
        ASSERT_NEAR(number(run, "material.simp_exponent"), 2, 0);
        CU_ASSERT_EQUAL(occurrences(run.log, "a printable run"), 0);
    }
}

static void an_assigned_solve_tolerance_serves_the_steps_of_a_run_and_its_restart(void)
{
    enter_with_printable_control();
    const char *logged = "--set optimizer.max_iterations=1 --set inner_solver.print_iterations=true";
    const int loose = occurrences(succeed("starcell run.json %s", logged).log, "\n");
    const int tight = occurrences(succeed("starcell run.json %s --set inner_solver.tolerance=1e-6", logged).log, "\n");
    CU_ASSERT(tight > loose);
    CU_ASSERT(json_is_false(member(succeed("cat restart.json"), "inner_solver.adaptive.enabled")));
    CU_ASSERT_EQUAL(occurrences(succeed("starcell restart.json").log, "a printable run"), 0);

    write_text("run.json", "{" PRINTABLE ", \"inner_solver\": {\"tolerance\": 1e-6}}");
    ASSERT_CONTAINS(succeed("starcell run.json --set optimizer.max_iterations=1").log,
                    "inner_solver.tolerance = 0.003 (not 1e-06)");
}

static void a_printable_cell_is_judged_with_its_assigned_void_ratio(void)
{
    enter_with_printable_control();
    const struct outcome run =
        succeed("starcell run.json --set material.void_ratio=1e-3 --set optimizer.max_iterations=30 --json");
    assert_same_stiffness(succeed("starcell homogenize design.nc --set material.void_ratio=1e-3 --json"), run, 1e-6);
}

static void a_threshold_keeps_an_assigned_void_ratio(void)
{
    enter_new_folder();
    const double layers[] = {0.9, 0.9, 0.1, 0.1}, solid = 0.7 / (1.3 * 0.4);
    write_array("layers.npy", 2, 2, 0, layers);
    for (int assigned = 0; assigned < 2; assigned++) {
        const double ratio = assigned ? 1e-3 : 1e-6;
        const struct outcome run = succeed("starcell homogenize layers.npy --threshold 0.5 --json %s",
                                           assigned ? "--set material.void_ratio=1e-3" : "");
        ASSERT_NEAR(number(run, "material.void_ratio"), ratio, 0);
        ASSERT_CLOSE(number(run, "stiffness.0.0"), solid * 2 * ratio / (1 + ratio), 1e-3);
    }
}

static void a_default_selects_no_other_method(void)
{
    enter_new_folder();
    write_text("run.json", "{\"optimizer\": {\"max_iterations\": 1, \"trust_region\": {\"initial_radius\": 0.05}}}");
    const char *run = "starcell run.json --set 'grid.nb_grid_pts=[8,8]' --json";
    ASSERT_CONTAINS(word(succeed("%s", run), "method"), "L-BFGS");
    ASSERT_CONTAINS(word(succeed("%s --set optimizer.trust_region.initial_radius=0.05", run), "method"), "L-BFGS");
    ASSERT_CONTAINS(word(succeed("%s --set optimizer.trust_region.initial_radius=0.04", run), "method"),
                    "trust-region");
}

static void every_gradient_takes_the_same_two_codelets(void)
{
    enter_with_printable_control();
    const char *const runs[] = {"starcell run.json", GREY " --set target.conductivity=0.2"};
    for (int r = 0; r < COUNT_OF(runs); r++) {
        const struct outcome run =
            succeed("%s --set optimizer.max_iterations=10 --set timing.detailed=true --json", runs[r]);
        const double tasks = number(run, "codelet_times.sensitivity.tasks");
        CU_ASSERT(tasks > 0);
        ASSERT_NEAR(number(run, "codelet_times.simp_derivative.tasks"), tasks, 0);
    }
}

/* Three iterations finish the conduction solves of this cell, but not the elastic ones. */
static void failed_closing_solves_are_not_called_converged(void)
{
    enter_new_folder();
    const char *conduction = GREY " --set target.conductivity=0.5 --set inner_solver.tolerance=1e-4 --json";
    CU_ASSERT_STRING_EQUAL(word(succeed("%s", conduction), "status"), "converged");
    const struct outcome run = succeed("%s --set inner_solver.max_iterations=3", conduction);
    CU_ASSERT(number(run, "max_gradient") < number(run, "gradient_tolerance") && number(run, "residual") > 1e-4);
    CU_ASSERT(json_is_false(member(run, "converged")));
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "stalled");
    ASSERT_CONTAINS(run.log, "raise inner_solver.max_iterations (now 3)");
}

static void unfinished_solves_for_the_thresholded_cell_get_a_note(void)
{
    enter_new_folder();
    const char *command = "starcell optimize --set 'grid.nb_grid_pts=[32,32]' --set optimizer.max_iterations=60 --json";
    const char *note = "the solves for the 0/1 cell ended at";
    CU_ASSERT_EQUAL(occurrences(succeed("%s", command).log, note), 0);
    int noted = 0;
    for (int limit = 5; limit <= 8; limit++) { /* the first ones may leave its stiffness unknown */
        const struct outcome run = succeed("%s --set inner_solver.max_iterations=%d", command, limit);
        const bool known = json_is_array(member(run, "thresholded.stiffness"));
        CU_ASSERT_EQUAL(occurrences(run.log, note), known && number(run, "thresholded.residual") > 1e-6);
        noted += occurrences(run.log, note);
    }
    CU_ASSERT(noted > 0);
}

static void a_collapse_gets_a_note(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [24, 24]}, \"optimizer\": {\"method\": \"lbfgs\"}, "
                           "\"initial_density\": {\"source\": \"uniform\"}, \"regularization\": {\"weight\": 100}, "
                           "\"target\": {\"bulk_modulus\": 0.7, \"shear_modulus\": 0.3}}");
    const char *run = "starcell run.json --set initial_density.volume_fraction";
    ASSERT_CONTAINS(succeed("%s=0.05", run).log, "note: the design collapsed to void");
    ASSERT_CONTAINS(succeed("%s=0.95", run).log, "note: the design collapsed to solid");
}

int main(void)
{
    const struct test tests[] = {TEST(a_control_may_be_a_pipe),
                                 TEST(a_control_may_be_a_pipe_on_two_ranks),
                                 TEST(a_printable_run_keeps_each_assigned_value),
                                 TEST(a_printable_run_replaces_the_defaults_in_a_file_with_a_note),
                                 TEST(a_nodal_design_is_replaced_with_a_note),
                                 TEST(a_restart_keeps_an_assigned_value),
                                 TEST(an_assigned_solve_tolerance_serves_the_steps_of_a_run_and_its_restart),
                                 TEST(a_printable_cell_is_judged_with_its_assigned_void_ratio),
                                 TEST(a_threshold_keeps_an_assigned_void_ratio),
                                 TEST(a_default_selects_no_other_method),
                                 TEST(every_gradient_takes_the_same_two_codelets),
                                 TEST(failed_closing_solves_are_not_called_converged),
                                 TEST(unfinished_solves_for_the_thresholded_cell_get_a_note),
                                 TEST(a_collapse_gets_a_note)};
    return RUN_TESTS("choices", tests);
}
