/* The methods on a chain of springs whose minimum is known and has variables on both bounds. */
#include "base/error.h"
#include "optimize/search.h"
#include "tests/host_fields.h"

#include <math.h>

enum { POINTS = 6 * 11 };
static const struct grid GRID = {2, {6, 11, 1}, {1, 1, 1}, false};
static const enum optimizer_method METHODS[] = {METHOD_TRUST_REGION, METHOD_LBFGS, METHOD_AUTOMATIC};
enum { METHOD_COUNT = sizeof METHODS / sizeof METHODS[0] };
static const double SPRING = 10;

/* With e = x - minimum, f = sum of SPRING (e_i - e_i+1)^2 / 2 + log(cosh(4 e_i)) + push_i e_i, plus a solve error of
 * `bias` tolerance^2 (1 + x_1). Far from the minimum log(cosh) is flat, so that Newton steps overshoot. */
struct springs {
    double x[POINTS]; /* last evaluated */
    double bias, tolerance;
    int calls, rejections, stop_at, fail_at;
    double accepted[POINTS], accepted_value, first_step;
};

static double minimum(int i)
{
    return fmax(0, fmin(0.5 + 0.8 * sin(0.3 * i), 1));
}

static double push(int i)
{
    return (minimum(i) == 0) - (minimum(i) == 1);
}

static double spring_force(const double *e, int i)
{
    return SPRING * (2 * e[i] - e[(i + 1) % POINTS] - e[(i + POINTS - 1) % POINTS]);
}

static void offsets(double *e, const double *x)
{
    for (int i = 0; i < POINTS; i++)
        e[i] = x[i] - minimum(i);
}

static int springs_evaluate(void *closure, const struct field *design, double tolerance, struct evaluation *result)
{
    struct springs *springs = closure;
    double e[POINTS];
    TRY(read_field(design, springs->x));
    offsets(e, springs->x);
    springs->tolerance = tolerance;
    const double error = springs->bias * tolerance * tolerance * (1 + springs->x[1]);
    *result = (struct evaluation){.objective = error, .objective_error = error};
    for (int i = 0; i < POINTS; i++)
        result->objective += spring_force(e, i) * e[i] / 2 + log(cosh(4 * e[i])) + push(i) * e[i];
    return STARCELL_OK;
}

static int springs_gradient(void *closure, struct field *gradient)
{
    const struct springs *springs = closure;
    double e[POINTS], g[POINTS];
    offsets(e, springs->x);
    for (int i = 0; i < POINTS; i++)
        g[i] = spring_force(e, i) + 4 * tanh(4 * e[i]) + push(i);
    g[1] += springs->bias * springs->tolerance * springs->tolerance;
    return write_field(gradient, g);
}

static int springs_product(void *closure, const struct field *design, const struct field *direction, double tolerance,
                           struct field *product, struct solve_report *solves)
{
    const struct springs *springs = closure;
    double x[POINTS] = {0}, e[POINTS], y[POINTS] = {0}, hy[POINTS];
    TRY(read_field(design, x));
    TRY(read_field(direction, y));
    CU_ASSERT(same_values(x, springs->x, POINTS) && tolerance > 0);
    offsets(e, x);
    for (int i = 0; i < POINTS; i++)
        hy[i] = spring_force(y, i) + 16 * y[i] / pow(cosh(4 * e[i]), 2);
    *solves = (struct solve_report){0};
    return write_field(product, hy);
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct springs *springs = closure;
    double x[POINTS] = {0};
    TRY(read_field(step->design, x));
    CU_ASSERT(step->iteration == springs->calls);
    CU_ASSERT(step->accepted || same_values(x, springs->accepted, POINTS));
    springs->rejections += !step->accepted;
    CU_ASSERT(step->accepted_steps == step->iteration - springs->rejections);
    if (step->iteration == 1)
        springs->first_step = step->step_size;
    memcpy(springs->accepted, x, sizeof x);
    springs->accepted_value = step->evaluation.objective;
    *stop = ++springs->calls == springs->stop_at;
    return springs->calls == springs->fail_at ? fail(STARCELL_ERR_IO, "the disk is full") : STARCELL_OK;
}

struct outcome {
    int status, iterations;
    enum ending ending;
    double x[POINTS], error, value;
};

/* From the far side of the box. */
static struct outcome minimize(enum optimizer_method method, struct settings *settings, struct springs *springs,
                               int slabs)
{
    struct outcome outcome = {0};
    for (int i = 0; i < POINTS; i++)
        outcome.x[i] = minimum(i) < 0.5;
    struct field *design = host_field(&GRID, slabs, outcome.x);
    struct optimize_step step = {0};
    settings->optimizer.method = method;
    struct search_options options = last_stage(plan_of_run(settings))->search;
    options.gradient_tolerance = 1e-4;
    struct search search = {.options = &options,
                            .objective = {springs_evaluate, springs_gradient, springs_product, springs, &GRID, 0},
                            .last_iteration = settings->optimizer.max_iterations,
                            .observer = observe,
                            .closure = springs,
                            .step = &step};
    outcome.status = search_run(&search, design);
    REQUIRE_OK(read_field(design, outcome.x));
    field_destroy(design);
    CU_ASSERT(same_values(outcome.x, springs->accepted, POINTS));
    outcome.ending = search.ending;
    outcome.iterations = step.iteration;
    outcome.value = search.here.value.objective;
    for (int i = 0; i < POINTS; i++)
        outcome.error = hypot(outcome.error, outcome.x[i] - minimum(i));
    return outcome;
}

static void all_find_the_minimum_on_any_tiling(void)
{
    for (int m = 0; m < METHOD_COUNT; m++) {
        struct springs springs = {0};
        const struct outcome whole = minimize(METHODS[m], settings_on(&GRID), &springs, 1);
        const struct outcome split = minimize(METHODS[m], settings_on(&GRID), &(struct springs){0}, 3);
        CU_ASSERT(whole.status == STARCELL_OK && whole.ending == ENDED_BY_GRADIENT && whole.iterations < 40);
        ASSERT_NEAR(whole.error, 0, 1e-6);
        CU_ASSERT(springs.first_step > 0 && springs.first_step <= 0.1);
        CU_ASSERT(same_values(whole.x, split.x, POINTS));
    }
}

static void loose_solves_do_not_pass_for_convergence(void)
{
    for (int m = 0; m < METHOD_COUNT; m++) {
        struct settings *settings = settings_on(&GRID);
        settings->optimizer.gradient_tolerance = 1e-4;
        const struct outcome outcome = minimize(METHODS[m], settings, &(struct springs){.bias = 1e4}, 1);
        CU_ASSERT(outcome.ending == ENDED_BY_GRADIENT);
        ASSERT_NEAR(outcome.error, 0, 1e-6);
        ASSERT_NEAR(outcome.value, 0, 1e-7);
    }
}

static void rejected_steps_leave_the_design(void)
{
    struct settings *settings = settings_on(&GRID);
    struct springs springs = {0};
    settings->optimizer.trust_region.initial_radius = 0.5;
    settings->optimizer.trust_region.acceptance_threshold = 0.9;
    const struct outcome outcome = minimize(METHOD_TRUST_REGION, settings, &springs, 1);
    CU_ASSERT(springs.rejections > 0 && outcome.ending == ENDED_BY_GRADIENT);

    settings->optimizer.trust_region.acceptance_threshold = 5;
    CU_ASSERT(minimize(METHOD_TRUST_REGION, settings, &(struct springs){0}, 1).ending == ENDED_STALLED);
}

static void limits_and_observers_end_a_search(void)
{
    for (int m = 0; m < METHOD_COUNT; m++) {
        struct settings *settings = settings_on(&GRID);
        struct outcome outcome = minimize(METHODS[m], settings, &(struct springs){.stop_at = 4}, 1);
        CU_ASSERT(outcome.ending == ENDED_BY_OBSERVER && outcome.iterations == 3);
        CU_ASSERT(minimize(METHODS[m], settings, &(struct springs){.fail_at = 2}, 1).status == STARCELL_ERR_IO);
        ASSERT_CONTAINS(error_message(), "disk is full");

        struct springs springs = {.bias = 1};
        settings->optimizer.max_iterations = 2;
        outcome = minimize(METHODS[m], settings, &springs, 1);
        CU_ASSERT(outcome.ending == ENDED_BY_LIMIT && outcome.iterations == 2 && springs.tolerance <= 1e-6);
        ASSERT_CLOSE(outcome.value, springs.accepted_value, 1e-4);
    }
}

static void a_short_step_ends_lbfgs(void)
{
    struct settings *settings = settings_on(&GRID);
    settings->optimizer.step_tolerance = 1e-3;
    const struct outcome outcome = minimize(METHOD_LBFGS, settings, &(struct springs){0}, 1);
    CU_ASSERT(outcome.ending == ENDED_BY_STEP && outcome.error > 1e-6 && outcome.error < 1e-2);
}

static void a_fixed_tolerance_stays(void)
{
    for (int m = 0; m < METHOD_COUNT; m++) {
        struct settings *settings = settings_on(&GRID);
        struct springs springs = {.fail_at = 6};
        settings->inner_solver.adaptive.enabled = false;
        settings->inner_solver.tolerance = 3e-3;
        minimize(METHODS[m], settings, &springs, 1);
        CU_ASSERT(springs.tolerance == 3e-3);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(all_find_the_minimum_on_any_tiling),
                                 TEST(loose_solves_do_not_pass_for_convergence),
                                 TEST(rejected_steps_leave_the_design),
                                 TEST(limits_and_observers_end_a_search),
                                 TEST(a_short_step_ends_lbfgs),
                                 TEST(a_fixed_tolerance_stays)};
    return RUN_HOST_TESTS("methods", tests);
}
