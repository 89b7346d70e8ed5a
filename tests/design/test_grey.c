/* Whole runs on small cells. */
#include "base/error.h"
#include "design/design.h"
#include "tests/host_fields.h"

#include <math.h>
#include <stdio.h>

static const struct grid GRID = {2, {24, 24, 1}, {1, 1, 1}, false};
static const enum optimizer_method METHODS[] = {METHOD_AUTOMATIC, METHOD_TRUST_REGION, METHOD_LBFGS};
enum { METHOD_COUNT = sizeof METHODS / sizeof METHODS[0] };

struct log {
    int calls, stop_at, first_planes, last_stage;
    double first_objective, first_step;
};

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct log *log = closure;
    CU_ASSERT(step->iteration == log->calls && step->stage >= log->last_stage);
    CU_ASSERT(field_shape(step->design).planes == step->grid->n[0]);
    if (step->iteration == 0) {
        log->first_planes = step->grid->n[0];
        log->first_objective = step->evaluation.objective;
    }
    if (step->iteration == 1)
        log->first_step = step->step_size;
    log->last_stage = step->stage;
    *stop = ++log->calls == log->stop_at;
    return STARCELL_OK;
}

static struct settings *small_cell(enum optimizer_method method)
{
    struct settings *settings = settings_on(&GRID);
    settings->optimizer.method = method;
    settings->regularization.weight = 0.1;
    return settings;
}

static struct field *start_of(const struct settings *settings)
{
    const struct plan *plan = plan_of(settings);
    struct field *design = NULL;
    REQUIRE_OK(field_create_host(&design, test_context(), &plan->grid));
    REQUIRE_OK(start_generate(design, &plan->grid, &plan->start));
    return design;
}

/* Also checks that the result's numbers are those of the design. */
static struct design_result run_from(struct field *design, const struct settings *settings, struct log *log)
{
    struct design_result result;
    struct evaluation fresh;
    REQUIRE_OK(design_run(plan_of_run(settings), design, &(struct design_request){.observer = observe, .closure = log},
                          &result));
    struct costs costs = {0};
    const struct model_options options = plan_model(plan_of(settings), USE_GRADIENT, &costs);
    REQUIRE_OK(model_evaluate_once(test_context(), &options, design, 1e-9, &fresh));
    ASSERT_CLOSE(result.evaluation.objective, fresh.objective, 1e-7);
    ASSERT_CLOSE(result.evaluation.stiffness.at[0][0], fresh.stiffness.at[0][0], 1e-7);
    CU_ASSERT(result.iterations == log->calls - 1);
    return result;
}

static struct design_result run(const struct settings *settings, struct log *log)
{
    struct field *design = start_of(settings);
    const struct design_result result = run_from(design, settings, log);
    field_destroy(design);
    return result;
}

static void all_methods_meet_the_target_at_any_exponent(void)
{
    const double exponents[] = {1, 1.5, 2};
    for (int k = 0; k < 3 * METHOD_COUNT; k++) {
        struct settings *settings = small_cell(METHODS[k / 3]);
        struct log log = {0};
        settings->material.simp_exponent = exponents[k % 3];
        settings->optimizer.gradient_tolerance = 0.5;
        const struct design_result result = run(settings, &log);
        CU_ASSERT(result.status == DESIGN_CONVERGED && result.gamma < 0.5);
        CU_ASSERT(result.evaluation.misfit < 0.05 && result.evaluation.objective < log.first_objective / 2);
        CU_ASSERT((result.costs.hessian_products > 0) == (METHODS[k / 3] == METHOD_TRUST_REGION));
    }
}

static void a_restart_stays_near_its_start(void)
{
    for (int m = 0; m < METHOD_COUNT; m++) {
        struct settings *settings = small_cell(METHODS[m]);
        struct field *design = start_of(settings);
        settings->optimizer.gradient_tolerance = 0.3;
        const double reached = run_from(design, settings, &(struct log){0}).evaluation.objective;
        /* Only a run that knows its start to be finished judges it by tight solves before it takes a step. */
        const struct restart finished = {.from_result = true, .resumes = true, .finished = true};
        struct design_result again;
        REQUIRE_OK(design_run(plan_of_restart(settings, finished), design, &(struct design_request){0}, &again));
        CU_ASSERT(again.iterations == 0 && again.status == DESIGN_CONVERGED);

        struct log log = {0};
        settings->optimizer.gradient_tolerance = 1e-3;
        settings->optimizer.max_iterations = 3;
        CU_ASSERT(run_from(design, settings, &log).evaluation.objective <= reached);
        CU_ASSERT(log.first_step <= (METHODS[m] == METHOD_TRUST_REGION ? 0.0501 : 0.005));
        field_destroy(design);
    }
}

static void a_collapse_is_reported(void)
{
    struct settings *settings = small_cell(METHOD_LBFGS);
    snprintf(settings->initial_density.source, sizeof settings->initial_density.source, "uniform");
    settings->regularization.weight = 100;
    for (int solid = 0; solid < 2; solid++) {
        settings->initial_density.volume_fraction = solid ? 0.95 : 0.05;
        settings->target.bulk_modulus = 0.7;
        settings->target.shear_modulus = 0.3;
        const struct design_result result = run(settings, &(struct log){0});
        CU_ASSERT(result.status == DESIGN_COLLAPSED);
        ASSERT_NEAR(result.evaluation.volume_fraction, solid, 0.005);
    }
}

static void stages_share_the_iterations_and_end_on_the_grid(void)
{
    struct settings *settings = small_cell(METHOD_AUTOMATIC);
    struct log log = {0};
    settings->optimizer.coarse_grids = 1;
    settings->optimizer.max_iterations = 10;
    settings->optimizer.gradient_tolerance = 1e-6;
    struct design_result result = run(settings, &log);
    CU_ASSERT(log.first_planes == 12 && log.last_stage == 1);
    CU_ASSERT(result.status == DESIGN_ITERATION_LIMIT && result.iterations == 10);

    log = (struct log){.stop_at = 3};
    result = run(settings, &log);
    CU_ASSERT(result.status == DESIGN_INTERRUPTED && result.iterations == 2 && log.last_stage == 0);
}

static bool explores(const struct stages *stages)
{
    return stages->at[0].terms.regularization.weight < stages->at[1].terms.regularization.weight;
}

static void automatic_stages_begin_near_32_points_an_edge(void)
{
    const struct restart from_result = {.from_result = true};
    struct settings *settings = settings_on(&(struct grid){3, {511, 256, 6}, {511, 256, 6}, false});
    const struct stages *stages = &plan_of_run(settings)->run.stages;
    const int *first = stages->at[0].grid.n;
    CU_ASSERT(stages->count == 3 && explores(stages) && stages->at[2].grid.n[0] == 511);
    CU_ASSERT(first[0] == 256 && first[1] == 128 && first[2] == 6);
    CU_ASSERT(plan_of_restart(settings, from_result)->run.stages.count == 1);

    CU_ASSERT(plan_of_run(settings_on(&(struct grid){2, {64, 64, 1}, {1, 4, 1}, false}))->run.stages.count == 1);

    settings = small_cell(METHOD_LBFGS);
    settings->optimizer.coarse_grids = 100;
    stages = &plan_of_restart(settings, from_result)->run.stages;
    CU_ASSERT(stages->count == 3 && !explores(stages) && stages->at[0].grid.n[0] == 6);
}

/* A design from an array is coarsened like any start, and one from a result is not. */
static void a_finished_start_survives_the_coarse_grids(void)
{
    const struct grid grid = {2, {64, 64, 1}, {1, 1, 1}, false};
    struct settings *settings = settings_on(&grid);
    struct field *design = start_of(settings);
    struct design_result first, again;
    char text[ERROR_MESSAGE_SIZE] = "";
    settings->regularization.weight = 0.3;
    REQUIRE_OK(design_run(plan_of_run(settings), design, &(struct design_request){0}, &first));
    CU_ASSERT(first.status == DESIGN_CONVERGED && first.evaluation.misfit < 0.05);

    snprintf(settings->initial_density.source, sizeof settings->initial_density.source, "design");
    notice_set_handler(keep_notice, text);
    for (int restart = 0; restart < 2; restart++) {
        REQUIRE_OK(design_run(plan_of_restart(settings, (struct restart){.from_result = restart}), design,
                              &(struct design_request){0}, &again));
        CU_ASSERT(again.status == DESIGN_CONVERGED && (again.iterations == 0) == restart);
        ASSERT_CLOSE(again.evaluation.objective, first.evaluation.objective, 1e-3);
    }
    notice_set_handler(NULL, NULL);
    ASSERT_CONTAINS(text, "no clearly better design than the start");
    field_destroy(design);
}

/* At weight 1 the empty cell has a lower objective than any design. */
static void no_method_leaps_to_the_empty_cell(void)
{
    for (int k = 0; k < 4 * METHOD_COUNT; k++) {
        struct settings *settings = small_cell(METHODS[k / 4]);
        settings->regularization.weight = 1;
        settings->initial_density.seed = k % 4;
        settings->initial_density.correlation_length = 0.04;
        CU_ASSERT(run(settings, &(struct log){0}).evaluation.misfit < 0.5);
    }
}

static void a_tolerance_below_rounding_stalls(void)
{
    struct settings *settings = settings_on(&(struct grid){2, {6, 6, 1}, {1, 1, 1}, false});
    settings->optimizer.gradient_tolerance = 1e-300;
    settings->optimizer.max_iterations = 5000;
    settings->regularization.weight = 0.1;
    for (int m = 0; m < METHOD_COUNT; m++) {
        struct design_result result;
        settings->optimizer.method = METHODS[m];
        struct field *design = start_of(settings);
        REQUIRE_OK(design_run(plan_of_run(settings), design, &(struct design_request){0}, &result));
        CU_ASSERT(result.status == DESIGN_STALLED && result.gamma < 1e-2);
        field_destroy(design);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(all_methods_meet_the_target_at_any_exponent),
                                 TEST(a_restart_stays_near_its_start),
                                 TEST(a_collapse_is_reported),
                                 TEST(a_tolerance_below_rounding_stalls),
                                 TEST(no_method_leaps_to_the_empty_cell),
                                 TEST(automatic_stages_begin_near_32_points_an_edge),
                                 TEST(a_finished_start_survives_the_coarse_grids),
                                 TEST(stages_share_the_iterations_and_end_on_the_grid)};
    return RUN_HOST_TESTS("grey", tests);
}
