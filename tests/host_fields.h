/* Host fields from and to plain arrays, for tests on one rank; and the settings and plans that tests start from. */
#ifndef STARCELL_TESTS_HOST_FIELDS_H
#define STARCELL_TESTS_HOST_FIELDS_H

#include "base/error.h"
#include "runtime/context.h"
#include "runtime/field/field.h"
#include "settings/control.h"
#include "settings/resolve.h"
#include "tests/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct array_copy {
    double *array;
    size_t plane;
};

static inline int copy_in(void *values, int first, int count, void *closure)
{
    const struct array_copy *copy = closure;
    memcpy(values, copy->array + first * copy->plane, count * copy->plane * sizeof(double));
    return 0;
}

static inline int copy_out(void *values, int first, int count, void *closure)
{
    const struct array_copy *copy = closure;
    memcpy(copy->array + first * copy->plane, values, count * copy->plane * sizeof(double));
    return 0;
}

static inline int write_field(struct field *field, const double *array)
{
    struct array_copy copy = {(double *)array, shape_plane_values(field_shape(field))};
    return field_visit(field, ACCESS_WRITE, copy_in, &copy);
}

static inline int read_field(const struct field *field, double *array)
{
    struct array_copy copy = {array, shape_plane_values(field_shape(field))};
    return field_visit(field, ACCESS_READ, copy_out, &copy);
}

/* In at most `slabs` slabs. Without `array` its values are undefined. */
static inline struct field *host_field(const struct grid *grid, int slabs, const double *array)
{
    struct field *field = NULL;
    struct tiling *tiling = tiling_split(context_ranks(test_context()), grid->n[0], slabs);
    REQUIRE(tiling);
    const int status = field_create(&field, test_context(), tiling, grid_shape(grid, 1, PRECISION_DOUBLE), ON_HOST);
    free(tiling);
    REQUIRE_OK(status);
    if (array)
        REQUIRE_OK(write_field(field, array));
    return field;
}

static inline bool same_values(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* The defaults on this grid, in memory that the next call reuses. */
static inline struct settings *settings_on(const struct grid *grid)
{
    static struct settings settings;
    settings_defaults(&settings);
    settings_set_grid(&settings, grid);
    return &settings;
}

/* The defaults on a tiny grid, changed by keys and values in turn. The memory is that of settings_on. */
#define SETTINGS(dim, ...)                                                                                             \
    settings_with(&(struct grid){dim, {4, 4, (dim) == 2 ? 1 : 4}, {1, 1, 1}, false},                                   \
                  (const char *const[]){__VA_ARGS__, NULL})

static inline struct settings *settings_with(const struct grid *grid, const char *const *pairs)
{
    struct settings *settings = settings_on(grid);
    for (; *pairs; pairs += 2)
        REQUIRE_OK(control_set(settings, pairs[0], pairs[1]));
    return settings;
}

/* The plan of a run of optimize, in memory that the next call reuses. */
static inline const struct plan *plan_of_restart(const struct settings *settings, struct restart restart)
{
    static struct plan plan;
    struct settings chosen = *settings;
    struct grid grid;
    REQUIRE_OK(settings_grid(settings, &grid));
    if (settings_printable(settings))
        REQUIRE_OK(settings_choose_printable(&chosen, &grid, NULL));
    plan_resolve_run(&plan, &chosen, &grid, restart);
    return &plan;
}

static inline const struct plan *plan_of_run(const struct settings *settings)
{
    return plan_of_restart(settings, (struct restart){0});
}

static inline const struct stage *last_stage(const struct plan *plan)
{
    return &plan->run.stages.at[plan->run.stages.count - 1];
}

/* The plan of any other command, in memory that the next call reuses. */
static inline const struct plan *plan_of(const struct settings *settings)
{
    static struct plan plan;
    struct grid grid;
    REQUIRE_OK(settings_grid(settings, &grid));
    plan_resolve(&plan, settings, &grid);
    return &plan;
}

static inline double relative_difference(const double *a, const double *b, size_t count)
{
    double difference = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        difference += pow(a[i] - b[i], 2);
        size += b[i] * b[i];
    }
    return sqrt(difference / size);
}

/* A notice_handler that keeps the last notice in a buffer of ERROR_MESSAGE_SIZE characters. */
static inline void keep_notice(const char *text, void *kept)
{
    snprintf(kept, ERROR_MESSAGE_SIZE, "%s", text);
}

/* RUN_TESTS with the runtime running on the CPU, sized for small grids. */
static inline int run_host_tests(const char *suite, const struct test *tests, size_t count)
{
    if (start_test_context((struct context_request){.device = DEVICE_CPU, .gpu_index = -1, .voxels = 576}) != 0)
        return EXIT_FAILURE;
    const int status = run_tests(suite, tests, count);
    stop_test_context();
    return status;
}
#define RUN_HOST_TESTS(suite, tests) run_host_tests(suite, tests, sizeof(tests) / sizeof((tests)[0]))

#endif
