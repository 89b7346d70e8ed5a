/* Each design map, and each chain of them, against its transpose: <J v, w> = <v, J' w> for random v and w. On any
 * number of ranks, and on the GPU if there is one. */
#include "tests/geometry/support.h"

#include "design/model.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>

static const struct grid GRIDS[] = {{2, {18, 15, 1}, {1.2, 0.8, 1}, false}, {3, {9, 8, 7}, {1, 1, 1}, false}};
static const struct grid SQUARES[] = {{2, {13, 13, 1}, {1, 1, 1}, false}, {3, {8, 8, 8}, {1, 1, 1}, false}};
static const struct filter TENT = {.profile = FILTER_TENT, .width = {2.5, 1.7, 3}};

/* J v comes from a central difference, which is exact for a linear map. The tolerance is relative to |J v| |w|. */
struct accuracy {
    double step, tolerance;
};
static const struct accuracy LINEAR = {0.1, 1e-14}, NONLINEAR = {1e-5, 1e-8};

struct trial {
    const struct grid *grid;
    struct chain chain;
    struct accuracy accuracy;
    struct field *input, *output, *by_input, *by_output;
    struct constraints *symmetry; /* of x and v; may be NULL */
    const double *addend;         /* that the transpose adds; may be NULL */
};

static double dot(const struct grid *grid, const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < grid_points(grid); i++)
        sum += a[i] * b[i];
    return sum;
}

static void draw(double *values, const struct grid *grid, double low, double high, struct constraints *symmetry)
{
    for (size_t i = 0; i < grid_points(grid); i++)
        values[i] = low + (high - low) * next_random();
    struct field *field = field_of(grid, values);
    REQUIRE_OK(constraints_symmetrize(symmetry, field));
    gather_field(field, values);
    field_destroy(field);
}

static struct field *on_host(const struct grid *grid)
{
    struct field *field = NULL;
    REQUIRE_OK(field_create_host(&field, test_context(), grid));
    return field;
}

static struct field *on_device(const struct grid *grid)
{
    struct field *field = NULL;
    struct tiling *tiling = tiling_split(context_ranks(test_context()), grid->n[0], 2);
    REQUIRE_OK(field_create_tiled(&field, test_context(), tiling, grid_shape(grid, 1, PRECISION_DOUBLE), ON_DEVICE));
    return field;
}

static void put(struct field *field, const struct grid *grid, const double *values)
{
    struct field *host = field_of(grid, values);
    REQUIRE_OK(submit_copy(field, host));
    field_destroy(host);
}

static void get(const struct field *field, const struct grid *grid, double *values)
{
    struct field *host = on_host(grid);
    REQUIRE_OK(submit_copy(host, field));
    gather_field(host, values);
    field_destroy(host);
}

/* At x + length v. */
static void apply_along(const struct trial *trial, double *image, const double *x, const double *v, double length)
{
    for (size_t i = 0; i < grid_points(trial->grid); i++)
        image[i] = x[i] + length * v[i];
    put(trial->input, trial->grid, image);
    REQUIRE_OK(chain_apply(&trial->chain, trial->output, trial->input));
    get(trial->output, trial->grid, image);
}

static void check_transpose(const struct trial *trial)
{
    static double x[MOST_POINTS], v[MOST_POINTS], w[MOST_POINTS], change[MOST_POINTS], other[MOST_POINTS];
    const struct grid *grid = trial->grid;
    const double step = trial->accuracy.step;
    draw(x, grid, 0.15, 0.85, trial->symmetry);
    draw(v, grid, -0.7, 1, trial->symmetry);
    draw(w, grid, -2, 3, NULL);
    apply_along(trial, change, x, v, step);
    apply_along(trial, other, x, v, -step);
    for (size_t i = 0; i < grid_points(grid); i++)
        change[i] = (change[i] - other[i]) / (2 * step);

    apply_along(trial, other, x, v, 0);
    put(trial->by_output, grid, w);
    REQUIRE_OK(chain_transpose(&trial->chain, trial->by_input, trial->by_output));
    get(trial->by_input, grid, other);
    const double size = sqrt(dot(grid, change, change) * dot(grid, w, w));
    const double added = trial->addend ? dot(grid, v, trial->addend) : 0;
    CU_ASSERT(size > 1);
    ASSERT_NEAR(dot(grid, v, other) - added, dot(grid, change, w), trial->accuracy.tolerance * size);
}

typedef struct field *field_maker(const struct grid *grid);

static struct trial open_trial(const struct grid *grid, struct design_map *map, field_maker *from, field_maker *to)
{
    return (struct trial){grid, {1, {map}}, LINEAR, from(grid), to(grid), from(grid), to(grid), NULL, NULL};
}

static void close_trial(const struct trial *trial)
{
    field_destroy(trial->input);
    field_destroy(trial->output);
    field_destroy(trial->by_input);
    field_destroy(trial->by_output);
}

/* Solid at the centre and void at the corners, with every symmetry of the grid. */
static struct field *masks_on(const struct grid *grid)
{
    double masks[MOST_POINTS] = {0};
    for (int i = 0; i < (int)grid_points(grid); i++) {
        int at[3];
        position_of(grid, i, at);
        double distance = 0;
        for (int axis = 0; axis < 3; axis++)
            distance += abs(2 * at[axis] + 1 - grid->n[axis]) / (double)(grid->n[axis] * grid->dim);
        masks[i] = (distance < 0.23) - (distance > 0.78);
    }
    CU_ASSERT(dot(grid, masks, masks) > 0);
    return field_of(grid, masks);
}

static struct constraints *constraints_on(const struct grid *grid, enum design_space space, enum symmetry symmetry,
                                          bool pins)
{
    const struct constraint_options options = {
        .space = space, .element = ELEMENT_Q1, .symmetry = symmetry, .volume_fraction = {NAN, NAN}};
    struct constraints *constraints = NULL;
    struct field *masks = pins ? masks_on(grid) : NULL;
    REQUIRE_OK(constraints_create(&constraints, test_context(), &options, grid, masks));
    field_destroy(masks);
    return constraints;
}

static void check_filter(const struct grid *grid, struct filter tent, enum symmetry symmetry, bool pins)
{
    struct constraints *constraints = constraints_on(grid, DESIGN_ELEMENT, symmetry, pins);
    struct filter_map filter = filter_map_of(grid->dim, tent, constraints);
    struct trial trial = open_trial(grid, &filter.map, on_host, on_host);
    trial.symmetry = constraints;
    check_transpose(&trial);
    close_trial(&trial);
    constraints_destroy(constraints);
}

static void the_filter_has_its_transpose(void)
{
    const struct filter round = {.profile = FILTER_TENT, .width = {2.5, 2.5, 2.5}};
    for (int g = 0; g < COUNT_OF(GRIDS); g++)
        for (int pins = 0; pins < 2; pins++) {
            check_filter(&GRIDS[g], TENT, SYMMETRY_NONE, pins);
            check_filter(&GRIDS[g], TENT, SYMMETRY_ORTHOTROPIC, pins);
            check_filter(&SQUARES[g], round, SYMMETRY_CUBIC, pins);
        }
}

static void the_transfer_has_its_transpose(void)
{
    for (const struct grid *grid = GRIDS; grid < GRIDS + COUNT_OF(GRIDS); grid++) {
        struct transfer_map transfer;
        REQUIRE_OK(
            transfer_map_create(&transfer, &(struct site){.context = test_context(), .grid = *grid}, false, true));
        struct trial trial = open_trial(grid, &transfer.map, on_host, on_device);
        check_transpose(&trial);

        double values[MOST_POINTS] = {0};
        draw(values, grid, -1, 1, NULL);
        struct field *addend = field_of(grid, values);
        trial.addend = values;
        transfer.addend = addend;
        check_transpose(&trial);

        put(trial.by_input, grid, values);
        transfer.addend = trial.by_input;
        check_transpose(&trial);
        field_destroy(addend);
        close_trial(&trial);
        transfer_map_destroy(&transfer);
    }
}

static void the_gather_has_its_transpose(void)
{
    for (int k = 0; k < 2 * COUNT_OF(GRIDS); k++) {
        struct gather_map gather;
        const struct trial trial = open_trial(&GRIDS[k / 2], &gather.map, on_device, on_device);
        REQUIRE_OK(gather_map_create(&gather, trial.output, trial.grid->dim, k % 2 ? ELEMENT_P1 : ELEMENT_Q1));
        check_transpose(&trial);
        close_trial(&trial);
        gather_map_destroy(&gather);
    }
}

static void the_projection_has_its_transpose(void)
{
    for (int k = 0; k < 4 * COUNT_OF(GRIDS); k++) {
        const struct grid *grid = &GRIDS[k / 4];
        struct projection_map projection;
        struct field *density = on_device(grid), *by_density = on_device(grid);
        REQUIRE_OK(projection_map_create(&projection, density, grid, interval_at(k % 2 ? 0.35 : NAN)));
        projection.projection.sharpness = k / 2 % 2 ? 8 : 3;
        check_transpose(&(struct trial){grid,
                                        {1, {&projection.map}},
                                        NONLINEAR,
                                        projection.map.input,
                                        density,
                                        projection.map.by_input,
                                        by_density,
                                        NULL,
                                        NULL});
        projection_map_destroy(&projection);
        field_destroy(by_density);
        field_destroy(density);
    }
}

static void check_model(const struct settings *settings, bool pins, int maps)
{
    const struct plan *plan = plan_of_run(settings);
    const struct grid *grid = &plan->grid;
    struct costs costs = {0};
    struct model *model = NULL;
    struct field *masks = pins ? masks_on(grid) : NULL, *by_density = NULL;
    struct model_options options = plan_model(plan, USE_GRADIENT, &costs);
    options.masks = masks;
    options.constrained = true;
    options.projects = plan->run.printable;
    if (options.projects) {
        options.feature = feature_on(&plan->feature, grid);
        options.terms.sharpness = 5;
    }
    REQUIRE_OK(model_create(&model, test_context(), &options));
    /* test_octant checks the fold. */
    model->chain.count -= model->fold.input != NULL;
    CU_ASSERT_EQUAL(model->chain.count, maps);

    struct field *density = model->fold.input ? model->fold.input : problem_input(model->problem),
                 *design = on_host(grid), *by_design = on_host(grid);
    REQUIRE_OK(field_create_like(&by_density, density, 1, PRECISION_DOUBLE));
    check_transpose(&(struct trial){grid, model->chain, options.projects ? NONLINEAR : LINEAR, design, density,
                                    by_design, by_density, model->constraints, NULL});
    field_destroy(by_density);
    field_destroy(by_design);
    field_destroy(design);
    field_destroy(masks);
    model_destroy(model);
}

static void a_grey_chain_has_its_transpose(void)
{
    for (int k = 0; k < 3 * COUNT_OF(GRIDS); k++) {
        struct settings *settings = settings_on(&GRIDS[k / 3]);
        settings->discretization.density = k % 3 == 0 ? DESIGN_ELEMENT : DESIGN_NODAL;
        settings->discretization.element = k % 3 == 2 ? ELEMENT_P1 : ELEMENT_Q1;
        check_model(settings, false, k % 3 == 0 ? 1 : 2);
    }
}

static void a_printable_chain_has_its_transpose(void)
{
    for (int k = 0; k < 4 * COUNT_OF(GRIDS); k++) {
        const bool constrained = k / 2 % 2;
        struct settings *settings = settings_on(constrained ? &SQUARES[k / 4] : &GRIDS[k / 4]);
        settings->constraints.minimum_feature = 0.3;
        settings->constraints.volume_fraction = interval_at(k % 2 ? 0.4 : NAN);
        settings->constraints.symmetry = constrained ? SYMMETRY_CUBIC : SYMMETRY_NONE;
        check_model(settings, constrained, 3);
    }
}

static void check_self_adjoint(const struct grid *grid, enum design_space space, enum symmetry symmetry)
{
    static double vectors[2][MOST_POINTS], means[2][MOST_POINTS];
    struct constraints *constraints = constraints_on(grid, space, symmetry, false);
    for (int k = 0; k < 2; k++) {
        draw(vectors[k], grid, -1, 1, NULL);
        struct field *field = field_of(grid, vectors[k]);
        REQUIRE_OK(constraints_symmetrize(constraints, field));
        gather_field(field, means[k]);
        field_destroy(field);
        CU_ASSERT_FALSE(same_values(means[k], vectors[k], grid_points(grid)));
    }
    ASSERT_NEAR(dot(grid, means[0], vectors[1]), dot(grid, vectors[0], means[1]), 1e-13);
    constraints_destroy(constraints);
}

static void symmetrizing_is_self_adjoint(void)
{
    for (int g = 0; g < COUNT_OF(GRIDS); g++)
        for (enum design_space space = DESIGN_NODAL; space <= DESIGN_ELEMENT; space++) {
            check_self_adjoint(&GRIDS[g], space, SYMMETRY_ORTHOTROPIC);
            check_self_adjoint(&SQUARES[g], space, SYMMETRY_CUBIC);
        }
}

int main(void)
{
    const struct test tests[] = {TEST(the_filter_has_its_transpose),   TEST(the_transfer_has_its_transpose),
                                 TEST(the_gather_has_its_transpose),   TEST(the_projection_has_its_transpose),
                                 TEST(a_grey_chain_has_its_transpose), TEST(a_printable_chain_has_its_transpose),
                                 TEST(symmetrizing_is_self_adjoint)};
    if (ranks_start() != 0 || start_test_context((struct context_request){.gpu_index = -1, .voxels = MOST_POINTS}) != 0)
        return EXIT_FAILURE;
    const int status = RUN_TESTS("maps", tests);
    stop_test_context();
    ranks_stop();
    return status;
}
