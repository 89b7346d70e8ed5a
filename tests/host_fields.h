/* Host fields from and to plain arrays, for tests on one rank. */
#ifndef STARCELL_TESTS_HOST_FIELDS_H
#define STARCELL_TESTS_HOST_FIELDS_H

#include "base/error.h"
#include "runtime/context.h"
#include "runtime/field/field.h"
#include "settings/settings.h"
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
