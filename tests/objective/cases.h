/* A model with its design and result fields, for tests on one rank. They run on the GPU if there is one. */
#ifndef STARCELL_TESTS_OBJECTIVE_CASES_H
#define STARCELL_TESTS_OBJECTIVE_CASES_H

#include "design/model.h"
#include "runtime/machine/ranks.h"
#include "tests/host_fields.h"

#include <math.h>

/* The density at the centre of voxel `at`, given as fractions of the cell's edges. */
typedef double density_function(const double at[3], const struct grid *grid);

struct test_case {
    struct grid grid;
    struct settings *settings;
    size_t points;
    struct costs costs;
    struct model *model;
    struct field *design, *direction, *result;
    double *x, *y, *out; /* what the three fields were given, or gave */
};

static inline void case_begin(struct test_case *c, struct grid grid, density_function *density)
{
    *c = (struct test_case){.grid = grid, .settings = settings_on(&grid), .points = grid_points(&grid)};
    c->settings->discretization.density = DESIGN_ELEMENT;
    c->x = calloc(3 * c->points, sizeof(double));
    REQUIRE(c->x != NULL);
    c->y = c->x + c->points;
    c->out = c->y + c->points;
    for (size_t p = 0; p < c->points; p++) {
        const size_t index[3] = {p / grid_plane_points(&grid), p / (size_t)grid.n[2] % (size_t)grid.n[1],
                                 p % (size_t)grid.n[2]};
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = ((double)index[axis] + 0.5) / grid.n[axis];
        c->x[p] = density(at, &grid);
        c->y[p] = sin(0.37 * (double)(p * p % 1000) + 1);
    }
}

/* After the settings have been adjusted. As in a run, it solves only for the tensors that the target concerns. */
static inline void case_create(struct test_case *c)
{
    struct model_options options = plan_model(plan_of(c->settings), USE_HESSIAN, &c->costs);
    options.problem.reports[ELASTICITY] = options.problem.reports[CONDUCTION] = false;
    REQUIRE_OK(model_create(&c->model, test_context(), &options));
    REQUIRE_OK(field_create_host(&c->design, test_context(), &c->grid));
    REQUIRE_OK(field_create_host(&c->direction, test_context(), &c->grid));
    REQUIRE_OK(field_create_host(&c->result, test_context(), &c->grid));
}

static inline struct evaluation case_evaluate(struct test_case *c, double tolerance)
{
    struct evaluation evaluation;
    if (!c->model)
        case_create(c);
    REQUIRE_OK(write_field(c->design, c->x));
    REQUIRE_OK(model_evaluate(c->model, c->design, tolerance, &evaluation));
    return evaluation;
}

static inline void case_gradient(struct test_case *c)
{
    REQUIRE_OK(model_gradient(c->model, c->result));
    REQUIRE_OK(read_field(c->result, c->out));
}

static inline struct solve_report case_product(struct test_case *c, double tolerance)
{
    struct solve_report report;
    REQUIRE_OK(write_field(c->direction, c->y));
    REQUIRE_OK(model_hessian_product(c->model, c->design, c->direction, tolerance, c->result, &report));
    REQUIRE_OK(read_field(c->result, c->out));
    return report;
}

static inline void case_end(struct test_case *c)
{
    field_destroy(c->result);
    field_destroy(c->direction);
    field_destroy(c->design);
    model_destroy(c->model);
    free(c->x);
}

static inline double gyroid(const double at[3], const struct grid *grid)
{
    const double x = 2 * M_PI * at[0], y = 2 * M_PI * at[1], z = 2 * M_PI * at[2];
    const double g =
        grid->dim == 2 ? cos(x) + cos(y) + 0.6 * sin(x + 2 * y) : sin(x) * cos(y) + sin(y) * cos(z) + sin(z) * cos(x);
    return (1 + tanh((0.6 - fabs(g)) * grid->n[0] / 16)) / 2;
}

/* Without symmetry, between 0.1 and 0.9. */
static inline double rough(const double at[3], const struct grid *grid)
{
    (void)grid;
    return 0.5 + 0.4 * sin(91 * at[0] * at[0] + 57 * at[1] * (1 + at[0]) + 33 * at[2] * at[2]);
}

static inline int run_problem_tests(const char *suite, const struct test *tests, size_t count)
{
    if (start_test_context((struct context_request){.gpu_index = -1}) != 0)
        return EXIT_FAILURE;
    const int status = run_tests(suite, tests, count);
    stop_test_context();
    ranks_stop();
    return status;
}

#endif
