/* What scripts rely on: the keys of each result, the words of `status`, and that each tuning key takes effect. */
#include "tests/program/shell.h"

#include <stdio.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void enter_with_run(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [20, 16]}, \"regularization\": {\"weight\": 0.1}, "
                           "\"optimizer\": {\"max_iterations\": 12}, \"compute\": {\"device\": \"cpu\"}}");
}

static void assert_types(struct outcome outcome, json_type type, const char *const *names)
{
    for (; *names; names++) {
        const json_t *value = member(outcome, *names);
        REQUIRE(json_typeof(value) == type || (type == JSON_REAL && json_is_integer(value)) ||
                (type == JSON_TRUE && json_is_false(value)));
    }
}

static void results_have_their_keys(void)
{
    enter_with_run();
    const char *options = "--json --set material.conductivity=2 --set compute.device=cpu";
    const struct outcome optimized = succeed("starcell optimize run.json %s", options);
    const struct outcome evaluated = succeed("starcell evaluate restart.json %s", options);
    const struct outcome all[] = {optimized, evaluated, succeed("starcell homogenize design.nc %s", options)};
    for (int i = 0; i < 3; i++) {
        assert_types(all[i], JSON_REAL,
                     NAMES("stiffness.2.2", "conductivity.1.1", "volume_fraction", "seconds", "constants.E1",
                           "constants.E2", "constants.G12", "constants.nu12"));
        assert_types(all[i], JSON_INTEGER, NAMES("cg_iterations"));
        CU_ASSERT(number(all[i], "transfers.to_device_bytes") == 0 && number(all[i], "transfers.to_host_bytes") == 0);
        assert_same_stiffness(all[i], optimized, 1e-6);
    }
    for (int i = 0; i < 2; i++)
        ASSERT_CLOSE(number(all[i], "objective"), number(all[i], "misfit") + number(all[i], "regularization"), 1e-14);
    assert_types(evaluated, JSON_REAL, NAMES("mean_stress.2.1.1"));
    assert_types(optimized, JSON_STRING, NAMES("status", "file"));
    assert_types(optimized, JSON_TRUE, NAMES("converged", "target_met", "thresholded.percolates.1"));
    assert_types(optimized, JSON_INTEGER,
                 NAMES("iterations", "evaluations", "hessian_products", "thresholded.pieces", "thresholded.cavities"));
    assert_types(
        optimized, JSON_REAL,
        NAMES("target_error", "thresholded.stiffness.2.2", "thresholded.volume_fraction", "thresholded.target_error"));
}

static void every_ending_has_its_word_and_a_result(void)
{
    enter_with_run();
    const char *const cases[][2] = {
        {"iteration_limit", ""},
        {"converged", "--set optimizer.max_iterations=500"},
        {"stalled", "--set optimizer.max_iterations=5000 --set optimizer.gradient_tolerance=1e-30"},
        {"collapsed", "--set optimizer.max_iterations=500 --set regularization.weight=1000"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct outcome run = succeed("rm -f design.nc; starcell run.json --json %s", cases[i][1]);
        ASSERT_CONTAINS(word(run, "status"), cases[i][0]);
        if (strcmp(cases[i][0], "collapsed") != 0) /* a collapse may meet the tolerance too */
            CU_ASSERT_EQUAL(json_is_true(member(run, "converged")), strcmp(cases[i][0], "converged") == 0);
        ASSERT_CLOSE(number(succeed("starcell homogenize design.nc --json"), "volume_fraction"),
                     number(run, "volume_fraction"), 1e-12);
    }
}

static void assert_each_takes_effect(const char *method, const char *const *assignments)
{
    const struct outcome plain = succeed("starcell run.json --json --set optimizer.method=%s", method);
    for (; *assignments; assignments++) {
        const struct outcome run =
            succeed("starcell run.json --json --set optimizer.method=%s --set %s", method, *assignments);
        const bool differs = number(run, "objective") != number(plain, "objective") ||
                             number(run, "cg_iterations") != number(plain, "cg_iterations");
        if (!differs)
            printf("\n%s changes nothing under %s\n", *assignments, method);
        CU_ASSERT(differs);
    }
}

static void tuning_keys_take_effect(void)
{
    enter_with_run();
    assert_each_takes_effect(
        "lbfgs",
        NAMES("optimizer.step_tolerance=0.5", "optimizer.gradient_tolerance=100", "inner_solver.adaptive.enabled=false",
              "inner_solver.adaptive.initial_tolerance=1e-5", "inner_solver.adaptive.minimum_tolerance=0.01",
              "inner_solver.adaptive.forcing_exponent=3", "inner_solver.adaptive.stall_shrink=0.001",
              "inner_solver.adaptive.stall_relative_decrease=0.9", "regularization.double_well=lumped",
              "regularization.interface_width=0.1", "initial_density.seed=1", "initial_density.volume_fraction=0.6",
              "initial_density.correlation_length=0.05", "target.norm=energy"));
    assert_each_takes_effect("trust_region", NAMES("optimizer.trust_region.initial_radius=0.01",
                                                   "optimizer.trust_region.max_radius=0.06",
                                                   "optimizer.trust_region.acceptance_threshold=0.99",
                                                   "optimizer.trust_region.hessian_tolerance=1e-6",
                                                   "optimizer.trust_region.hessian_warm_start=true"));
}

static void each_cg_iteration_can_be_logged(void)
{
    enter_with_run();
    const struct outcome run = succeed("starcell evaluate run.json --json --set inner_solver.print_iterations=true");
    CU_ASSERT(number(run, "cg_iterations") > 3);
    ASSERT_CLOSE(occurrences(run.log, "CG iteration"), number(run, "cg_iterations"), 0);
}

static void any_placement_gives_the_same_tensor(void)
{
    enter_with_run();
    const char *line = "starcell evaluate run.json --json --set compute.device=auto --set inner_solver.tolerance=1e-8";
    const struct outcome on_device = succeed("%s", line);
    if (strcmp(word(on_device, "compute.device"), "gpu") != 0)
        skip_test("no GPU");
    assert_same_stiffness(succeed("%s --set compute.placement=any --set compute.tiles=3", line), on_device, 1e-12);
}

static void a_printable_run_records_what_it_chose_and_keeps_what_was_given(void)
{
    enter_new_folder();
    const char *line = "starcell optimize --json --set grid.nb_grid_pts=[24,24] --set constraints.minimum_feature=0.1 "
                       "--set optimizer.max_iterations=30";
    const char *const given[] = {"", "--set material.simp_exponent=4 --set regularization.weight=0.01"};
    for (int i = 0; i < 2; i++) {
        const struct outcome run = succeed("%s %s", line, given[i]);
        const struct outcome stored = succeed("starcell homogenize design.nc --json");
        CU_ASSERT_STRING_EQUAL(word(stored, "density"), "element");
        ASSERT_CLOSE(number(succeed("cat restart.json"), "material.simp_exponent"), 3 + i, 0);
        ASSERT_CLOSE(number(succeed("cat restart.json"), "regularization.weight"), 0.01 * i, 0);
        assert_same_stiffness(stored, run, 1e-4);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(results_have_their_keys),
                                 TEST(every_ending_has_its_word_and_a_result),
                                 TEST(tuning_keys_take_effect),
                                 TEST(each_cg_iteration_can_be_logged),
                                 TEST(any_placement_gives_the_same_tensor),
                                 TEST(a_printable_run_records_what_it_chose_and_keeps_what_was_given)};
    return RUN_TESTS("contract", tests);
}
