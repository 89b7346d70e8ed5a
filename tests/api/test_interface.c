/* The contracts of the public interface, and its misuse. */
#include "tests/harness.h"

#include <math.h>
#include <starcell.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 8 * 6 };

#define ASSERT_REFUSED(call, cause)                                                                                    \
    do {                                                                                                               \
        CU_ASSERT_EQUAL(call, STARCELL_ERR_ARGUMENT);                                                                  \
        ASSERT_CONTAINS(starcell_error_message(), cause);                                                              \
    } while (0)

static starcell_settings *small_settings(void)
{
    starcell_settings *settings = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    REQUIRE_OK(starcell_settings_set(settings, "grid.nb_grid_pts", "[8, 6]"));
    REQUIRE_OK(starcell_settings_set(settings, "initial_density.source", "uniform"));
    return settings;
}

static starcell_problem *small_problem(enum starcell_use use)
{
    starcell_settings *settings = small_settings();
    starcell_problem *problem = NULL;
    REQUIRE_OK(starcell_problem_create(&problem, settings, use));
    starcell_settings_destroy(settings);
    return problem;
}

static void null_handles_are_refused(void)
{
    double values[SIZE] = {0};
    int integers[3];
    starcell_problem *problem = NULL;
    ASSERT_REFUSED(starcell_settings_create(NULL, NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_settings_set(NULL, "a", "b"), "settings is NULL");
    ASSERT_REFUSED(starcell_settings_set_option(NULL, "trace", "b"), "settings is NULL");
    ASSERT_REFUSED(starcell_write_defaults(NULL), "path is NULL");
    ASSERT_REFUSED(starcell_optimize(NULL, NULL, NULL, NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_evaluate(NULL, NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_homogenize(NULL, "a.npy", NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_export(NULL, "a.npy", "b.npy", NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_bench(NULL, NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_info(NULL, NULL), "settings is NULL");
    ASSERT_REFUSED(starcell_problem_create(NULL, NULL, STARCELL_USE_GRADIENT), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_create(&problem, NULL, STARCELL_USE_GRADIENT), "settings is NULL");
    ASSERT_REFUSED(starcell_problem_grid(NULL, integers, integers), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_planes(NULL, integers, integers), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_set_design(NULL, values, SIZE), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_get_design(NULL, values, SIZE), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_evaluate(NULL, 0, NULL), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_gradient(NULL, values, SIZE), "problem is NULL");
    ASSERT_REFUSED(starcell_problem_hessian_product(NULL, 0, values, values, SIZE), "problem is NULL");
    ASSERT_REFUSED(starcell_report_array(NULL, "a", values, SIZE, NULL), "report is NULL");
    CU_ASSERT_EQUAL(starcell_problem_size(NULL), 0);
    CU_ASSERT(isnan(starcell_report_number(NULL, "a")) && !starcell_report_text(NULL, "a") &&
              !starcell_report_json(NULL));
    starcell_settings_destroy(NULL);
    starcell_problem_destroy(NULL);
    starcell_report_destroy(NULL);
}

static void bad_settings_are_refused(void)
{
    starcell_settings *settings = small_settings();
    starcell_settings *missing = settings;
    CU_ASSERT_EQUAL(starcell_settings_create(&missing, temp_path("missing.json")), STARCELL_ERR_FORMAT);
    CU_ASSERT_PTR_NULL(missing);
    ASSERT_REFUSED(starcell_settings_set(settings, NULL, "1"), "key is NULL");
    ASSERT_REFUSED(starcell_settings_set(settings, "grid.nb_grid_pts", NULL), "value is NULL");
    ASSERT_REFUSED(starcell_settings_set(settings, "material.poisson_ratio", "0.7"), "0.7");
    ASSERT_REFUSED(starcell_settings_set_option(settings, "colour", "red"), "colour");
    ASSERT_REFUSED(starcell_homogenize(settings, NULL, NULL), "design is NULL");
    ASSERT_REFUSED(starcell_export(settings, "a.npy", NULL, NULL), "output is NULL");

    starcell_problem *problem = NULL;
    ASSERT_REFUSED(starcell_problem_create(&problem, settings, (enum starcell_use)7), "7");
    REQUIRE_OK(starcell_settings_set_option(settings, "gradient", "g.npy"));
    ASSERT_REFUSED(starcell_problem_create(&problem, settings, STARCELL_USE_GRADIENT), "gradient");
    CU_ASSERT_PTR_NULL(problem);

    /* None of that has spoilt the settings. */
    REQUIRE_OK(starcell_settings_set_option(settings, "gradient", NULL));
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_evaluate(settings, &report));
    ASSERT_CLOSE(starcell_report_number(report, "material.poisson_ratio"), 0.3, 0);
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
}

static void bad_arrays_leave_the_design(void)
{
    starcell_problem *problem = small_problem(STARCELL_USE_HESSIAN);
    double values[SIZE] = {0}, product[SIZE];
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, NULL));
    ASSERT_REFUSED(starcell_problem_set_design(problem, values, SIZE - 1), "47");
    ASSERT_REFUSED(starcell_problem_set_design(problem, NULL, SIZE), "NULL");
    ASSERT_REFUSED(starcell_problem_gradient(problem, values, SIZE + 1), "49");
    ASSERT_REFUSED(starcell_problem_hessian_product(problem, 0, values, NULL, SIZE), "product is NULL");
    ASSERT_REFUSED(starcell_problem_hessian_product(problem, -1, values, product, SIZE), "-1");
    ASSERT_REFUSED(starcell_problem_evaluate(problem, NAN, NULL), "nan");
    values[SIZE - 1] = 1.5;
    ASSERT_REFUSED(starcell_problem_set_design(problem, values, SIZE), "1.5");
    values[SIZE - 1] = NAN;
    ASSERT_REFUSED(starcell_problem_set_design(problem, values, SIZE), "nan");
    ASSERT_REFUSED(starcell_problem_hessian_product(problem, 0, values, product, SIZE), "finite");

    REQUIRE_OK(starcell_problem_get_design(problem, values, SIZE));
    REQUIRE_OK(starcell_problem_gradient(problem, product, SIZE));
    for (int i = 0; i < SIZE; i++) {
        ASSERT_CLOSE(values[i], 0.5, 0);
        ASSERT_CLOSE(SIZE * product[i], 63.3596538462, 1e-10);
    }
    starcell_problem_destroy(problem);
}

static void derivatives_need_their_use_and_an_evaluation(void)
{
    double values[SIZE] = {0};
    starcell_problem *stiffness = small_problem(STARCELL_USE_STIFFNESS),
                     *gradient = small_problem(STARCELL_USE_GRADIENT);
    REQUIRE_OK(starcell_problem_evaluate(stiffness, 0, NULL));
    ASSERT_REFUSED(starcell_problem_gradient(stiffness, values, SIZE), "STARCELL_USE_GRADIENT");
    starcell_problem_destroy(stiffness);

    ASSERT_REFUSED(starcell_problem_gradient(gradient, values, SIZE), "not been evaluated");
    REQUIRE_OK(starcell_problem_evaluate(gradient, 0, NULL));
    ASSERT_REFUSED(starcell_problem_hessian_product(gradient, 0, values, values, SIZE), "STARCELL_USE_HESSIAN");
    REQUIRE_OK(starcell_problem_set_design(gradient, values, SIZE));
    ASSERT_REFUSED(starcell_problem_gradient(gradient, values, SIZE), "not been evaluated");
    starcell_problem_destroy(gradient);
}

static void reports_are_read_by_key(void)
{
    starcell_problem *problem = small_problem(STARCELL_USE_GRADIENT);
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_problem_evaluate(problem, 0, &report));
    starcell_problem_destroy(problem);

    const double scale = 1e-3 + 0.999 * 0.25;
    ASSERT_CLOSE(starcell_report_number(report, "misfit"), 4.39359134615, 1e-10);
    ASSERT_CLOSE(starcell_report_number(report, "stiffness.2.2"), scale / 2.6, 1e-12);
    ASSERT_CLOSE(starcell_report_number(report, "constants.E1"), scale / 0.91, 1e-12);
    ASSERT_CLOSE(starcell_report_number(report, "constants.nu12"), 0.3 / 0.7, 1e-12);
    ASSERT_CONTAINS(starcell_report_text(report, "compute.precision"), "double");
    ASSERT_CONTAINS(starcell_report_json(report), "\"volume_fraction\": 0.5");
    const char *const no_numbers[] = {
        "", "nothing", "stiffness", "stiffness.3.0", "stiffness.-1.0", "stiffness..", "misfit.0", "element"};
    for (size_t i = 0; i < sizeof no_numbers / sizeof no_numbers[0]; i++)
        CU_ASSERT(isnan(starcell_report_number(report, no_numbers[i])));
    CU_ASSERT_PTR_NULL(starcell_report_text(report, "misfit"));

    double values[9] = {-1};
    size_t count = 0;
    REQUIRE_OK(starcell_report_array(report, "mean_stress", NULL, 0, &count));
    CU_ASSERT_EQUAL(count, 12);
    ASSERT_REFUSED(starcell_report_array(report, "stiffness", values, 8, NULL), "9 numbers");
    ASSERT_REFUSED(starcell_report_array(report, "compute", values, 9, NULL), "compute");
    ASSERT_CLOSE(values[0], -1, 0);
    REQUIRE_OK(starcell_report_array(report, "stiffness", values, 9, NULL));
    ASSERT_CLOSE(values[8], scale / 2.6, 1e-12);
    starcell_report_destroy(report);
}

static int stop_at_third_step(const starcell_report *step, void *closure)
{
    *(double *)closure = starcell_report_number(step, "objective");
    return starcell_report_number(step, "iteration") == 3;
}

static void the_step_handler_ends_a_run(void)
{
    starcell_settings *settings = NULL;
    REQUIRE(chdir(temp_path(".")) == 0);
    REQUIRE_OK(starcell_settings_create(&settings, NULL));
    REQUIRE_OK(starcell_settings_set(settings, "grid.nb_grid_pts", "[16, 16]"));
    REQUIRE_OK(starcell_settings_set(settings, "optimizer.coarse_grids", "0"));
    double objective = NAN;
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_optimize(settings, stop_at_third_step, &objective, &report));
    ASSERT_CONTAINS(starcell_report_text(report, "status"), "interrupted");
    ASSERT_CLOSE(starcell_report_number(report, "iterations"), 3, 0);
    ASSERT_CLOSE(starcell_report_number(report, "converged"), 0, 0);
    ASSERT_CLOSE(starcell_report_number(report, "objective"), objective, 1e-2);
    CU_ASSERT_EQUAL(access("design.nc", R_OK), 0);
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
}

static void keep_notice(const char *text, void *closure)
{
    snprintf(closure, 256, "%s", text);
}

static void notices_reach_the_handler(void)
{
    char heard[256] = "";
    starcell_settings *settings = small_settings();
    REQUIRE_OK(starcell_settings_set(settings, "inner_solver.preconditioner", "green"));
    starcell_set_notice_handler(keep_notice, heard);
    const int status = starcell_evaluate(settings, NULL);
    starcell_set_notice_handler(NULL, NULL);
    CU_ASSERT_EQUAL(status, STARCELL_OK);
    ASSERT_CONTAINS(heard, "multigrid");
    starcell_settings_destroy(settings);
}

int main(void)
{
    const struct test tests[] = {TEST(null_handles_are_refused),    TEST(bad_settings_are_refused),
                                 TEST(bad_arrays_leave_the_design), TEST(derivatives_need_their_use_and_an_evaluation),
                                 TEST(reports_are_read_by_key),     TEST(the_step_handler_ends_a_run),
                                 TEST(notices_reach_the_handler)};
    return RUN_TESTS("interface", tests);
}
