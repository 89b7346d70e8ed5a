/* The allowed designs, and the derivatives of an objective that is restricted to them. */
#include "tests/geometry/support.h"

#include "codelets/geometry/threshold.h"
#include "geometry/constraints.h"
#include "geometry/pieces.h"
#include "runtime/task/copy.h"

#include <math.h>

static const struct grid SQUARES[] = {{2, {12, 12, 1}, {1, 1, 1}, false},
                                      {2, {13, 13, 1}, {1, 1, 1}, false},
                                      {3, {8, 8, 8}, {1, 1, 1}, false},
                                      {3, {11, 11, 11}, {1, 1, 1}, false}};
static const struct grid BOXES[] = {{2, {9, 14, 1}, {1, 1, 1}, false}, {3, {7, 4, 5}, {1, 1, 1}, false}};

struct trial {
    struct grid grid;
    int points;
    struct constraints *constraints;
    struct field *field;
};

static struct trial open_trial(const struct settings *settings, const struct grid *grid, const double *masks)
{
    static const double zeros[MOST_POINTS];
    struct trial trial = {*grid, (int)grid_points(grid), NULL, field_of(grid, zeros)};
    struct field *marks = masks ? field_of(grid, masks) : NULL;
    REQUIRE_OK(constraints_create(&trial.constraints, test_context(), &plan_of(settings)->constraints, grid, marks));
    field_destroy(marks);
    return trial;
}

static void close_trial(struct trial trial)
{
    constraints_destroy(trial.constraints);
    field_destroy(trial.field);
}

static void apply(struct trial trial, int (*step)(struct constraints *, struct field *), double *values)
{
    REQUIRE_OK(write_field(trial.field, values));
    REQUIRE_OK(step(trial.constraints, trial.field));
    gather_field(trial.field, values);
}

static void fill_randomly(double *values, int count, double low, double high)
{
    for (int i = 0; i < count; i++)
        values[i] = low + (high - low) * next_random();
}

/* Image `number` of a point, or -1 if the symmetry has none of that number. */
static int image_of(const struct grid *grid, const struct settings *settings, int index, int number)
{
    static const int orders[][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}, {1, 2, 0}, {2, 0, 1}};
    const int exchanges = settings->constraints.symmetry != SYMMETRY_CUBIC ? 1 : grid->dim == 2 ? 2 : 6;
    if (number / 8 >= exchanges)
        return -1;
    int at[3], image[3];
    position_of(grid, index, at);
    for (int axis = 0; axis < 3; axis++) {
        const int from = at[orders[number / 8][axis]];
        image[axis] = number >> axis & 1 ? -from - (settings->discretization.density == DESIGN_ELEMENT) : from;
    }
    return index_of(grid, image);
}

static void assert_symmetrizes(const struct grid *grid, enum symmetry symmetry, enum design_space space)
{
    static double before[MOST_POINTS], after[MOST_POINTS], again[MOST_POINTS];
    struct settings *settings = settings_on(grid);
    settings->constraints.symmetry = symmetry;
    settings->discretization.density = space;
    const struct trial trial = open_trial(settings, grid, NULL);
    fill_randomly(before, trial.points, 0, 1);
    memcpy(after, before, sizeof after);
    apply(trial, constraints_symmetrize, after);
    int unequal = 0;
    double error = 0;
    for (int i = 0; i < trial.points; i++) {
        double sum = 0;
        int count = 0;
        for (int image; (image = image_of(grid, settings, i, count)) >= 0; count++) {
            sum += before[image];
            unequal += after[image] != after[i];
        }
        error = fmax(error, fabs(after[i] - sum / count));
    }
    CU_ASSERT_EQUAL(unequal, 0);
    ASSERT_NEAR(error, 0, 1e-14);
    memcpy(again, after, sizeof again);
    apply(trial, constraints_symmetrize, again);
    CU_ASSERT(same_values(again, after, (size_t)trial.points));
    close_trial(trial);
}

static void images_get_their_mean_to_the_last_bit(void)
{
    for (enum design_space space = DESIGN_NODAL; space <= DESIGN_ELEMENT; space++) {
        for (size_t g = 0; g < sizeof SQUARES / sizeof SQUARES[0]; g++)
            assert_symmetrizes(&SQUARES[g], SYMMETRY_CUBIC, space);
        for (size_t g = 0; g < sizeof BOXES / sizeof BOXES[0]; g++)
            assert_symmetrizes(&BOXES[g], SYMMETRY_ORTHOTROPIC, space);
    }
}

/* Beside the field, a rank holds a copy of its share and a few shares of other ranks, however many they are. */
static void no_rank_holds_a_whole_field(void)
{
    const struct grid grid = {3, {60, 60, 60}, {1, 1, 1}, false};
    const double share = (double)grid_points(&grid) * sizeof(double) / ranks_count(context_ranks(test_context()));
    for (enum symmetry symmetry = SYMMETRY_ORTHOTROPIC; symmetry <= SYMMETRY_CUBIC; symmetry++) {
        struct settings *settings = settings_on(&grid);
        struct constraints *constraints = NULL;
        struct field *field = NULL;
        settings->constraints.symmetry = symmetry;
        REQUIRE_OK(field_create_host(&field, test_context(), &grid));
        const double before = context_usage(test_context()).host_bytes;
        REQUIRE_OK(constraints_create(&constraints, test_context(), &plan_of(settings)->constraints, &grid, NULL));
        REQUIRE_OK(submit_zero(field));
        REQUIRE_OK(constraints_symmetrize(constraints, field));
        REQUIRE_OK(context_wait(test_context()));
        const int in_messages = ranks_count(context_ranks(test_context())) == 1 ? 0
                                : symmetry == SYMMETRY_CUBIC                    ? 5
                                                                                : 2;
        ASSERT_NEAR((context_usage(test_context()).host_bytes - before) / share, 0, 1 + in_messages + 0.2);
        constraints_destroy(constraints);
        field_destroy(field);
    }
}

/* The largest distance from the centre along an axis, in voxels. */
static double depth(const struct grid *grid, int index)
{
    int at[3];
    position_of(grid, index, at);
    double largest = 0;
    for (int axis = 0; axis < 3; axis++)
        largest = fmax(largest, fabs(at[axis] - (grid->n[axis] - 1) / 2.0));
    return largest;
}

static void threshold(struct trial trial, enum design_space space, double *voxels)
{
    struct field *cell = field_of(&trial.grid, voxels);
    REQUIRE_OK(submit_threshold(cell, trial.field, trial.grid.dim, space, ELEMENT_Q1));
    gather_field(cell, voxels);
    field_destroy(cell);
}

static void masks_and_volume_hold_from_any_design(void)
{
    static double masks[MOST_POINTS], design[MOST_POINTS], voxels[MOST_POINTS];
    const struct grid *grid = &SQUARES[3];
    const double ranges[][2] = {{0, 1}, {0, 0}, {1, 1}, {0, 0.01}, {0.99, 1}};
    for (int k = 0; k < 10; k++) {
        struct settings *settings = settings_on(grid);
        settings->constraints.volume_fraction = interval_at(0.4);
        settings->discretization.density = k % 2 ? DESIGN_NODAL : DESIGN_ELEMENT;
        for (size_t i = 0; i < grid_points(grid); i++)
            masks[i] = depth(grid, (int)i) < 2 ? -1 : depth(grid, (int)i) < 3 ? 1 : 0;
        const struct trial trial = open_trial(settings, grid, masks);
        fill_randomly(design, trial.points, ranges[k / 2][0], ranges[k / 2][1]);
        apply(trial, constraints_enforce, design);
        threshold(trial, settings->discretization.density, voxels);
        double sum = 0;
        int wrong = 0;
        for (int i = 0; i < trial.points; i++) {
            sum += design[i];
            wrong += !(design[i] >= 0 && design[i] <= 1) || (masks[i] != 0 && voxels[i] != (masks[i] > 0));
        }
        CU_ASSERT_EQUAL(wrong, 0);
        ASSERT_NEAR(sum / trial.points, 0.4, 1e-12);
        close_trial(trial);
    }
}

/* f = the sum of sin(w_i x_i + x_(i+1)), with w_i = 1 + i % 5. It has none of the symmetries. */
struct test_function {
    int points;
    double design[MOST_POINTS];
};

static double phase(const double *x, int i, int points)
{
    return (1 + i % 5) * x[i] + x[(i + 1) % points];
}

/* Adds `factor` times the derivative of phase i. */
static void spread(double *sum, int i, int points, double factor)
{
    sum[i] += (1 + i % 5) * factor;
    sum[(i + 1) % points] += factor;
}

static int multiply(const struct field *direction, struct field *product, void *closure)
{
    static double y[MOST_POINTS], sum[MOST_POINTS];
    const struct test_function *f = closure;
    gather_field(direction, y);
    memset(sum, 0, sizeof sum);
    for (int i = 0; i < f->points; i++)
        spread(sum, i, f->points, -sin(phase(f->design, i, f->points)) * phase(y, i, f->points));
    return write_field(product, sum);
}

/* f at the enforced design x + s u + t v. */
static double value_at(struct trial trial, const double *x, double s, const double *u, double t, const double *v)
{
    static double moved[MOST_POINTS];
    for (int i = 0; i < trial.points; i++)
        moved[i] = x[i] + s * u[i] + t * v[i];
    apply(trial, constraints_enforce, moved);
    long double sum = 0;
    for (int i = 0; i < trial.points; i++)
        sum += sin(phase(moved, i, trial.points));
    return (double)sum;
}

static double dot(const struct field *field, const double *u, int points)
{
    static double values[MOST_POINTS];
    gather_field(field, values);
    double sum = 0;
    for (int i = 0; i < points; i++)
        sum += values[i] * u[i];
    return sum;
}

static void assert_derivatives(struct trial trial)
{
    static struct test_function f;
    static double u[MOST_POINTS], v[MOST_POINTS], plain[MOST_POINTS];
    double *x = f.design;
    f.points = trial.points;
    fill_randomly(x, f.points, 0.05, 0.95);
    fill_randomly(u, f.points, -0.5, 1);
    fill_randomly(v, f.points, -0.5, 1);
    apply(trial, constraints_enforce, x);
    apply(trial, constraints_confine, v);
    memset(plain, 0, sizeof plain);
    for (int i = 0; i < f.points; i++)
        spread(plain, i, f.points, cos(phase(x, i, f.points)));
    struct field *design = field_of(&trial.grid, x), *gradient = field_of(&trial.grid, plain);
    struct field *direction = field_of(&trial.grid, v), *product = field_of(&trial.grid, v);
    REQUIRE_OK(constraints_reduce_gradient(trial.constraints, gradient, design));
    const struct constrained_product request = {design, gradient, direction, multiply, &f};
    REQUIRE_OK(constraints_multiply(trial.constraints, &request, product));

    const double h = 1e-4;
    ASSERT_CLOSE(dot(gradient, u, f.points),
                 (value_at(trial, x, h, u, 0, v) - value_at(trial, x, -h, u, 0, v)) / (2 * h), 1e-5);
    const double mixed = value_at(trial, x, h, u, h, v) - value_at(trial, x, h, u, -h, v) -
                         value_at(trial, x, -h, u, h, v) + value_at(trial, x, -h, u, -h, v);
    ASSERT_CLOSE(dot(product, u, f.points), mixed / (4 * h * h), 1e-4);
    struct field *const fields[] = {design, gradient, direction, product};
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        field_destroy(fields[i]);
}

static void derivatives_are_those_of_the_enforced_design(void)
{
    static double masks[MOST_POINTS];
    for (int k = 1; k < 16; k++) {
        const struct grid *grid = &SQUARES[k & 8 ? 2 : 1];
        struct settings *settings = settings_on(grid);
        settings->constraints.volume_fraction = interval_at(k & 1 ? 0.42 : NAN);
        settings->constraints.symmetry = k & 2 ? SYMMETRY_CUBIC : SYMMETRY_ORTHOTROPIC;
        for (size_t i = 0; i < grid_points(grid); i++)
            masks[i] = depth(grid, (int)i) < 1.2;
        const struct trial trial = open_trial(settings, grid, k & 4 ? masks : NULL);
        assert_derivatives(trial);
        close_trial(trial);
    }
}

static struct pieces voids_of(struct trial trial, enum design_space space)
{
    static double voxels[MOST_POINTS];
    struct pieces voids;
    threshold(trial, space, voxels);
    struct field *cell = field_of(&trial.grid, voxels);
    REQUIRE_OK(pieces_count(cell, 3, PHASE_VOID, &voids));
    field_destroy(cell);
    return voids;
}

/* A solid with a large hollow in its centre, and a small one at its corners. */
static void large_cavities_are_drained_and_small_ones_filled(void)
{
    static double design[MOST_POINTS];
    const struct grid grid = {3, {16, 16, 16}, {1, 1, 1}, false};
    for (int k = 0; k < 4; k++) {
        struct settings *settings = settings_on(&grid);
        const enum design_space space = settings->discretization.density = k & 1 ? DESIGN_NODAL : DESIGN_ELEMENT;
        settings->constraints.symmetry = k & 2 ? SYMMETRY_CUBIC : SYMMETRY_NONE;
        settings->constraints.open_pores = true;
        const struct trial trial = open_trial(settings, &grid, NULL);
        for (int i = 0; i < trial.points; i++) {
            int at[3];
            position_of(&grid, i, at);
            bool in_corner = true;
            for (int axis = 0; axis < 3; axis++)
                in_corner = in_corner && (at[axis] == 15 || at[axis] <= (space == DESIGN_NODAL));
            design[i] = in_corner ? 0.3 : depth(&grid, i) > 4;
        }
        apply(trial, constraints_enforce, design);
        const struct pieces before = voids_of(trial, space);
        REQUIRE(before.closed == 2);
        bool changed;
        REQUIRE_OK(constraints_open_pores(trial.constraints, trial.field, 2.5, &changed));
        const struct pieces after = voids_of(trial, space);
        CU_ASSERT(changed && after.closed == 0 && after.count == 1);
        CU_ASSERT(after.fraction > before.fraction && after.fraction < 2.5 * before.fraction);
        REQUIRE_OK(constraints_open_pores(trial.constraints, trial.field, 2.5, &changed));
        CU_ASSERT_FALSE(changed);
        close_trial(trial);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(images_get_their_mean_to_the_last_bit), TEST(no_rank_holds_a_whole_field),
                                 TEST(masks_and_volume_hold_from_any_design),
                                 TEST(derivatives_are_those_of_the_enforced_design),
                                 TEST(large_cavities_are_drained_and_small_ones_filled)};
    return run_on_ranks("constraints", tests, sizeof tests / sizeof tests[0]);
}
