/* What a dry run says a run or a model needs, against the most that it then holds. On the GPU if there is one. */
#include "design/driver.h"
#include "design/part.h"
#include "runtime/machine/ranks.h"
#include "tests/host_fields.h"

#include <math.h>

static const struct grid PLANE = {2, {96, 96, 1}, {1, 1, 1}, false}, CUBE = {3, {20, 20, 20}, {1, 1, 1}, false};
static const struct context_request REQUEST = {.gpu_index = -1, .voxels = 10000};
static const double TOLERANCE = 0.05;

/* Keys and values in turn. */
#define RUN_ON(grid, ...) plan_of_run(settings_with(&(grid), (const char *const[]){__VA_ARGS__, NULL}))

/* Its peak starts at zero. */
static struct context *fresh_context(void)
{
    struct context *context = NULL;
    REQUIRE_OK(context_create(&context));
    REQUIRE_OK(context_start(context, &REQUEST));
    REQUIRE(context_usage(context).peak_host_bytes == 0);
    return context;
}

static void assert_peak_and_destroy(struct context *context, struct memory_amount need)
{
    const struct field_usage usage = context_usage(context);
    CU_ASSERT(usage.peak_host_bytes > 0 && (usage.peak_device_bytes > 0) == context_has_gpu(context));
    ASSERT_CLOSE(need.host_bytes, usage.peak_host_bytes, TOLERANCE);
    ASSERT_CLOSE(need.device_bytes, usage.peak_device_bytes, TOLERANCE);
    context_destroy(context);
}

static struct memory_amount need_of(const struct plan *plan)
{
    struct memory_amount need;
    REQUIRE_OK(design_memory_need(test_context(), plan, &need));
    return need;
}

static double total_need_of(const struct plan *plan)
{
    const struct memory_amount need = need_of(plan);
    return need.host_bytes + need.device_bytes;
}

/* The largest distance from the centre along an axis, in half edges. */
static double depth(const struct grid *grid, size_t index)
{
    double most = 0;
    for (int axis = 2; axis >= 0; index /= (size_t)grid->n[axis--])
        most = fmax(most, fabs((2 * (double)(index % (size_t)grid->n[axis]) + 1) / grid->n[axis] - 1));
    return most;
}

/* A solid shell around the centre, which makes a cavity of any void inside it. */
static struct field *shell_masks(struct context *context, const struct grid *grid)
{
    struct field *masks = NULL;
    double *values = calloc(grid_points(grid), sizeof *values);
    REQUIRE(values);
    for (size_t i = 0; i < grid_points(grid); i++)
        values[i] = depth(grid, i) < 0.4 && depth(grid, i) > 0.2;
    REQUIRE_OK(field_create_host(&masks, context, grid));
    REQUIRE_OK(write_field(masks, values));
    free(values);
    return masks;
}

/* `most_solves` at a time, or 0 for any number. */
static struct memory_amount need_of_part(struct plan plan, int refinement, int most_solves)
{
    struct costs costs = {0};
    struct memory_amount need;
    for (int axis = 0; axis < plan.grid.dim; axis++)
        plan.grid.n[axis] *= refinement;
    struct lone_model dry = {test_context(), part_model(&plan, &costs)};
    dry.options.problem.most_solves = most_solves;
    REQUIRE_OK(context_dry_run(dry.context, allocate_lone_model, &dry, &need));
    need.host_bytes += (double)(grid_points(&plan.grid) * sizeof(double));
    return need;
}

/* A run needs room to measure its part on its own grid. It takes a finer one if that fits, and `peak` tells which. */
static struct memory_amount need_with_finer_grid(const struct plan *plan, struct field_usage usage)
{
    const double peak = usage.peak_host_bytes + usage.peak_device_bytes;
    const struct memory_amount run = need_of(plan), own = need_of_part(*plan, 1, 1);
    struct memory_amount need = run;
    CU_ASSERT(run.host_bytes + run.device_bytes < peak);
    for (int refinement = 2; need.host_bytes + need.device_bytes < (1 - TOLERANCE) * peak; refinement++) {
        const struct memory_amount finer = need_of_part(*plan, refinement, 0);
        need.host_bytes = run.host_bytes - own.host_bytes + finer.host_bytes;
        need.device_bytes = run.device_bytes - own.device_bytes + finer.device_bytes;
    }
    /* Beside a GPU the host holds most at another time, so that its sum is only an upper bound. */
    if (usage.peak_device_bytes > 0)
        need.host_bytes = fmax(run.host_bytes, fmin(need.host_bytes, usage.peak_host_bytes));
    return need;
}

static void check_run(const struct plan *plan)
{
    struct context *context = fresh_context();
    struct field *design = NULL, *masks = plan->run.has_masks ? shell_masks(context, &plan->grid) : NULL;
    struct design_request request = {.masks = masks};
    struct design_result result;
    REQUIRE_OK(field_create_host(&design, context, &plan->grid));
    if (plan->run.printable)
        REQUIRE_OK(field_create_host(&request.level_set, context, &plan->grid));
    REQUIRE_OK(start_generate(design, &plan->grid, &plan->start));
    REQUIRE_OK(design_run(plan, design, &request, &result));
    CU_ASSERT(result.accepted_steps > 0);
    field_destroy(request.level_set);
    field_destroy(masks);
    field_destroy(design);
    assert_peak_and_destroy(context,
                            plan->run.printable ? need_with_finer_grid(plan, context_usage(context)) : need_of(plan));
}

static void a_grey_run_on_coarse_grids(void)
{
    const struct plan *plan = RUN_ON(PLANE, "optimizer.max_iterations", "20");
    CU_ASSERT(plan->run.stages.at[0].grid.n[0] < PLANE.n[0]);
    check_run(plan);
}

static void a_trust_region_run(void)
{
    check_run(RUN_ON(PLANE, "optimizer.max_iterations", "3", "optimizer.method", "trust_region"));
    check_run(RUN_ON(CUBE, "optimizer.max_iterations", "1", "optimizer.trust_region.hessian_warm_start", "true"));
}

static void an_lbfgs_run_in_single_precision(void)
{
    check_run(
        RUN_ON(PLANE, "optimizer.max_iterations", "15", "optimizer.method", "lbfgs", "compute.precision", "single"));
}

static void a_printable_run(void)
{
    check_run(RUN_ON(PLANE, "optimizer.max_iterations", "80", "constraints.minimum_feature", "0.06"));
    check_run(RUN_ON(PLANE, "optimizer.max_iterations", "20", "constraints.minimum_feature", "0.06",
                     "constraints.volume_fraction", "0.5", "regularization.weight", "0.1", "compute.precision",
                     "single"));
}

#define CONSTRAINED                                                                                                    \
    "constraints.solid", "shell.npy", "constraints.symmetry", "cubic", "constraints.open_pores", "true",               \
        "constraints.volume_fraction", "0.6"

static void a_grey_run_with_masks_symmetry_and_open_pores(void)
{
    check_run(RUN_ON(CUBE, "optimizer.max_iterations", "5", CONSTRAINED));
}

static void a_printable_run_with_masks_symmetry_and_open_pores(void)
{
    check_run(RUN_ON(CUBE, "optimizer.max_iterations", "20", "constraints.minimum_feature", "0.1", CONSTRAINED));
}

static void a_conduction_run(void)
{
    check_run(RUN_ON(CUBE, "optimizer.max_iterations", "5", "target.conductivity", "0.2"));
}

static void check_model(const struct plan *plan, enum problem_use use)
{
    struct costs costs = {0};
    struct lone_model dry = {test_context(), plan_model(plan, use, &costs)};
    struct memory_amount need;
    REQUIRE_OK(context_dry_run(dry.context, allocate_lone_model, &dry, &need));

    struct context *context = fresh_context();
    struct model *model = NULL;
    struct field *design = NULL, *result = NULL;
    struct evaluation value;
    REQUIRE_OK(field_create_host(&design, context, &plan->grid));
    REQUIRE_OK(field_create_host(&result, context, &plan->grid));
    need.host_bytes += context_usage(context).host_bytes;
    REQUIRE_OK(start_generate(design, &plan->grid, &plan->start));
    REQUIRE_OK(model_create(&model, context, &dry.options));
    REQUIRE_OK(model_evaluate(model, design, 1e-2, &value));
    if (use >= USE_GRADIENT)
        REQUIRE_OK(model_gradient(model, result));
    if (use >= USE_HESSIAN)
        REQUIRE_OK(model_hessian_product(model, design, design, 1e-2, result, &value.solves));
    REQUIRE_OK(context_wait(context));
    model_destroy(model);
    field_destroy(result);
    field_destroy(design);
    assert_peak_and_destroy(context, need);
}

static void a_model_under_each_use(void)
{
    for (enum problem_use use = USE_TENSORS; use <= USE_HESSIAN; use++) {
        check_model(plan_of(settings_on(&PLANE)), use);
        check_model(RUN_ON(CUBE, "material.conductivity", "2", "compute.tiles", "3"), use);
    }
}

static void assert_only_cell(const struct plan *plan, enum physics physics)
{
    struct design_result result = {0};
    struct driver driver = driver_of(test_context(), plan, &(struct design_request){0}, &result);
    REQUIRE_OK(driver_begin(&driver, 0));
    for (enum physics other = 0; other < PHYSICS_COUNT; other++)
        CU_ASSERT_EQUAL(problem_solution(driver.model->problem).cells[other] != NULL, other == physics);
    driver_end(&driver);
}

static void a_conduction_run_has_no_elastic_cell(void)
{
    const double elastic = total_need_of(plan_of_run(settings_on(&CUBE)));
    const struct plan *plan = RUN_ON(CUBE, "target.conductivity", "0.2");
    assert_only_cell(plan, CONDUCTION);
    CU_ASSERT(total_need_of(plan) < elastic);
}

static void an_elastic_run_has_no_conduction_cell(void)
{
    const double plain = total_need_of(plan_of_run(settings_on(&CUBE)));
    const struct plan *plan = RUN_ON(CUBE, "material.conductivity", "2");
    assert_only_cell(plan, ELASTICITY);
    ASSERT_CLOSE(total_need_of(plan), plain, 0);
}

int main(void)
{
    const struct test tests[] = {TEST(a_grey_run_on_coarse_grids),
                                 TEST(a_trust_region_run),
                                 TEST(an_lbfgs_run_in_single_precision),
                                 TEST(a_printable_run),
                                 TEST(a_grey_run_with_masks_symmetry_and_open_pores),
                                 TEST(a_printable_run_with_masks_symmetry_and_open_pores),
                                 TEST(a_conduction_run),
                                 TEST(a_model_under_each_use),
                                 TEST(a_conduction_run_has_no_elastic_cell),
                                 TEST(an_elastic_run_has_no_conduction_cell)};
    if (start_test_context(REQUEST) != 0)
        return EXIT_FAILURE;
    const int status = RUN_TESTS("memory", tests);
    stop_test_context();
    ranks_stop();
    return status;
}
