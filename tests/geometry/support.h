/* For tests that run on any number of ranks, each of which holds the whole of a small array. */
#ifndef STARCELL_TESTS_GEOMETRY_SUPPORT_H
#define STARCELL_TESTS_GEOMETRY_SUPPORT_H

#include "runtime/machine/ranks.h"
#include "tests/host_fields.h"

enum { MOST_POINTS = 4096 };

static inline struct field *field_of(const struct grid *grid, const double *values)
{
    struct field *field = NULL;
    REQUIRE_OK(field_create_host(&field, test_context(), grid));
    REQUIRE_OK(write_field(field, values));
    return field;
}

static inline void gather_field(const struct field *field, double *array)
{
    const struct shape shape = field_shape(field);
    const size_t count = (size_t)shape.planes * shape_plane_values(shape);
    memset(array, 0, count * sizeof *array);
    REQUIRE_OK(read_field(field, array));
    ranks_add(context_ranks(test_context()), array, (int)count);
}

/* In [0, 1), and the same on every rank. */
static inline double next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-53;
}

static inline int index_of(const struct grid *grid, const int *at)
{
    const int *n = grid->n;
    return (wrap_index(at[0], n[0]) * n[1] + wrap_index(at[1], n[1])) * n[2] + wrap_index(at[2], n[2]);
}

static inline void position_of(const struct grid *grid, int index, int *at)
{
    for (int axis = 2; axis >= 0; index /= grid->n[axis--])
        at[axis] = index % grid->n[axis];
}

static inline int run_on_ranks(const char *suite, const struct test *tests, size_t count)
{
    if (ranks_start() != 0)
        return EXIT_FAILURE;
    const int status = run_host_tests(suite, tests, count);
    ranks_stop();
    return status;
}

/* The same, but with a GPU if there is one. */
static inline int run_on_any_device(const char *suite, const struct test *tests, size_t count)
{
    if (ranks_start() != 0 || start_test_context((struct context_request){.gpu_index = -1, .voxels = MOST_POINTS}) != 0)
        return EXIT_FAILURE;
    const int status = run_tests(suite, tests, count);
    stop_test_context();
    ranks_stop();
    return status;
}

#endif
