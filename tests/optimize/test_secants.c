/* The smoothing metric against its definition, and the inverse Hessian against the secant equation. */
#include "optimize/secants.h"
#include "tests/host_fields.h"

#include <math.h>

/* Planes of more than one block of the kernels, and not of whole vectors. */
enum { NX = 7, NY = 3, NZ = 347, POINTS = NX * NY * NZ, CAPACITY = 3 };
static const struct grid GRID = {3, {NX, NY, NZ}, {1, 1, 1}, false};
static const struct metric METRIC = {.gain = 30, .reach = {2, 4, 3}};
static double x[POINTS], u[POINTS], found[POINTS];

static double interface_weight(int i)
{
    return 0.3 + 4 * x[i] * (1 - x[i]);
}

static double tent(int axis, int offset)
{
    const double width = METRIC.reach[axis] + 1;
    return (width - abs(offset)) / (width * width);
}

static double metric_entry(int i)
{
    double sum = 0;
    for (int a = -METRIC.reach[0]; a <= METRIC.reach[0]; a++)
        for (int b = -METRIC.reach[1]; b <= METRIC.reach[1]; b++)
            for (int c = -METRIC.reach[2]; c <= METRIC.reach[2]; c++) {
                const int row = wrap_index(i / (NY * NZ) + a, NX) * NY + wrap_index(i / NZ % NY + b, NY);
                const int j = row * NZ + wrap_index(i % NZ + c, NZ);
                sum += tent(0, a) * tent(1, b) * tent(2, c) * interface_weight(j) * u[j];
            }
    return u[i] + METRIC.gain * interface_weight(i) * sum;
}

static void the_metric_is_its_definition(void)
{
    for (int i = 0; i < POINTS; i++) {
        x[i] = 0.5 + 0.5 * sin(i * i);
        u[i] = cos(3.0 * i * i);
    }
    struct field *design = host_field(&GRID, 3, x), *from = host_field(&GRID, 3, u), *to = host_field(&GRID, 3, NULL);
    struct reduction sums;
    double norm, expected_norm = 0, error = 0;
    REQUIRE_OK(reduction_create(&sums, design, 1, 0));
    REQUIRE_OK(submit_metric(to, &sums, from, design, &METRIC));
    REQUIRE_OK(reduction_read(&sums, &norm));
    REQUIRE_OK(read_field(to, found));
    for (int i = 0; i < POINTS; i++) {
        error = hypot(error, found[i] - metric_entry(i));
        expected_norm += u[i] * found[i];
    }
    ASSERT_NEAR(error, 0, 1e-11);
    ASSERT_CLOSE(norm, expected_norm, 1e-12);
    reduction_destroy(&sums);
    field_destroy(design);
    field_destroy(from);
    field_destroy(to);
}

/* Point k of a path on a diagonal quadratic whose minimum is 0.5 everywhere, or with `sign` -1 its maximum. */
static void place(const struct design_point *point, int k, double sign)
{
    for (int i = 0; i < POINTS; i++) {
        x[i] = 0.5 + 0.05 * k * sin((k + 1.0) * i * i);
        u[i] = sign * (1 + i % 5) * (x[i] - 0.5);
    }
    REQUIRE_OK(write_field(point->design, x));
    REQUIRE_OK(write_field(point->gradient, u));
}

/* How far the step from point k misses the minimum. */
static double miss(struct secants *secants, const struct design_point *point, const struct design_point *spare, int k)
{
    double error = 0;
    place(point, k, 1);
    REQUIRE_OK(secants_direction(secants, spare->design, spare->gradient, point));
    REQUIRE_OK(read_field(spare->design, found));
    for (int i = 0; i < POINTS; i++)
        error = hypot(error, x[i] + found[i] - 0.5);
    return error;
}

/* After a step away from the minimum, H y = s leads straight back, whatever the older pairs. */
static void the_newest_pair_holds_exactly(void)
{
    for (int smoothed = 0; smoothed < 2; smoothed++) {
        struct secants secants;
        const struct design_point from = {host_field(&GRID, 2, NULL), host_field(&GRID, 2, NULL)};
        const struct design_point to = {host_field(&GRID, 2, NULL), host_field(&GRID, 2, NULL)};
        REQUIRE_OK(secants_create(&secants, to.design, CAPACITY, smoothed ? METRIC : (struct metric){0}));
        for (int k = 1; k <= 2 * CAPACITY + 1; k++) {
            const bool concave = k == 2 * CAPACITY + 1;
            place(&from, 0, 1);
            place(&to, k, concave ? -1 : 1);
            REQUIRE_OK(secants_add(&secants, &from, &to));
            ASSERT_NEAR(miss(&secants, &to, &from, k - concave), 0, 1e-5);
        }
        CU_ASSERT(secants.count == CAPACITY - 1);
        secants_forget(&secants);
        CU_ASSERT(miss(&secants, &to, &from, 1) > 1);
        secants_destroy(&secants);
        struct field *fields[] = {from.design, from.gradient, to.design, to.gradient};
        for (int f = 0; f < 4; f++)
            field_destroy(fields[f]);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(the_metric_is_its_definition), TEST(the_newest_pair_holds_exactly)};
    return RUN_HOST_TESTS("secants", tests);
}
