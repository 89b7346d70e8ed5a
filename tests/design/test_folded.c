/* A search on the octant sees the objective, the derivatives and the metric of the whole cell. On any number of ranks,
 * and on the GPU if there is one. */
#include "tests/geometry/support.h"

#include "codelets/vector/metric.h"
#include "design/model.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>

static const struct grid GRIDS[] = {{2, {26, 20, 1}, {1.2, 0.8, 1}, false}, {3, {12, 10, 8}, {1, 1.1, 0.9}, false}};

enum kind { GREY, PROJECTED, SURFACE };

struct trial {
    const struct grid *grid;
    enum kind kind;
    struct costs costs;
    struct model *model;
    struct surface_maps maps;
};

typedef double pattern(const double angle[3]);

static double waves(const double angle[3])
{
    return 0.1 *
           (cos(angle[0]) + cos(angle[1]) + 0.4 * cos(2 * angle[0]) * cos(3 * angle[1]) + 0.5 * cos(angle[2]) + 0.2);
}

static double noise(const double angle[3])
{
    return sin(91 * angle[0] * angle[0] + 57 * angle[1] * (1 + angle[0]) + 33 * angle[2] * angle[2]);
}

static double patch(const double angle[3])
{
    return (angle[0] < 0.8 && angle[1] > 2) - (angle[0] > 2.4 && angle[1] < 1);
}

/* A whole field with mirror planes. */
static struct field *symmetric(const struct grid *grid, pattern *shape, double mean, double gain)
{
    static double values[MOST_POINTS];
    for (int i = 0; i < (int)grid_points(grid); i++) {
        int at[3];
        double angle[3];
        position_of(grid, i, at);
        for (int axis = 0; axis < 3; axis++)
            angle[axis] = 2 * M_PI * (lower_image(at[axis], grid->n[axis]) + 0.5) / grid->n[axis];
        values[i] = mean + gain * shape(angle);
    }
    return field_of(grid, values);
}

static void open_trial(struct trial *trial, struct site_kind site)
{
    const struct grid *grid = trial->grid;
    struct settings *settings = settings_on(grid);
    settings->discretization.density = DESIGN_ELEMENT;
    settings->constraints.symmetry = SYMMETRY_ORTHOTROPIC;
    settings->constraints.minimum_feature = trial->kind == GREY ? NAN : 0.27;
    settings->constraints.volume_fraction = interval_at(trial->kind == PROJECTED ? 0.4 : NAN);
    settings->regularization.weight = 0.05;
    settings->material.void_ratio = 1e-2;
    const struct plan *plan = plan_of_run(settings);
    struct field *masks = symmetric(grid, patch, 0, 1), *start = symmetric(grid, waves, 0, 1);
    struct model_options options = plan_model(plan, trial->kind == GREY ? USE_HESSIAN : USE_GRADIENT, &trial->costs);
    options.constrained = true;
    options.masks = masks;
    options.site = site;
    options.projects = trial->kind != GREY;
    if (options.projects) {
        options.feature = feature_on(&plan->feature, grid);
        options.terms = plan->run.stages.at[plan->run.stages.count - (trial->kind == SURFACE ? 1 : 3)].terms;
    }
    REQUIRE_OK(model_create(&trial->model, test_context(), &options));
    CU_ASSERT_EQUAL(trial->model->site.grid.n[0], grid->n[0] / (1 + site.folded));
    if (trial->kind == SURFACE) {
        struct surface_maps *maps = &trial->maps;
        REQUIRE_OK(surface_maps_create(maps, &trial->model->site, &plan->feature, masks));
        REQUIRE_OK(submit_copy(maps->origin, start));
        REQUIRE_OK(surface_maps_place_origin(maps));
        maps->penalty.barrier = maps->penalty.bending = 100;
        maps->volume = (struct interval){0.2, 0.3};
        maps->volume_weight = 10;
        model_set_surface(trial->model, maps);
    }
    field_destroy(start);
    field_destroy(masks);
}

static void close_trial(struct trial *trial)
{
    surface_maps_destroy(&trial->maps);
    model_destroy(trial->model);
}

/* Per voxel of the whole cell, of which a folded site's value stands for several. */
static void fetch(const struct trial *trial, struct field *vector, bool is_derivative, double *values)
{
    const struct site *site = &trial->model->site;
    struct field *whole = NULL;
    REQUIRE_OK(model_field(trial->model, &whole));
    REQUIRE_OK(constraints_confine(trial->model->constraints, vector));
    REQUIRE_OK(site_download(site, whole, vector));
    gather_field(whole, values);
    for (size_t i = 0; i < grid_points(trial->grid) && is_derivative && site->folded; i++)
        values[i] /= 1 << trial->grid->dim;
    field_destroy(whole);
}

enum { GRADIENT, PRODUCT, METRIC, VECTORS };

struct findings {
    struct evaluation value;
    double vectors[VECTORS][MOST_POINTS];
};

static void examine(struct trial trial, struct site_kind site, struct findings *found)
{
    open_trial(&trial, site);
    struct model *model = trial.model;
    struct field *design = symmetric(trial.grid, noise, 0.5, trial.kind == SURFACE ? 0.01 : 0.4);
    struct field *wavy = symmetric(trial.grid, waves, 0, 1), *placed = NULL, *direction = NULL, *out = NULL;
    REQUIRE_OK(site_field(&model->site, &direction));
    REQUIRE_OK(site_field(&model->site, &out));
    REQUIRE_OK(site_upload(&model->site, direction, wavy));
    REQUIRE_OK(model_place(model, design, &placed));
    REQUIRE_OK(model_evaluate(model, placed, 1e-11, &found->value));
    REQUIRE_OK(model_gradient(model, out));
    fetch(&trial, out, true, found->vectors[GRADIENT]);
    struct solve_report solves;
    if (trial.kind == GREY)
        REQUIRE_OK(model_hessian_product(model, placed, direction, 1e-11, out, &solves));
    fetch(&trial, out, true, found->vectors[PRODUCT]);
    REQUIRE_OK(submit_metric(out, NULL, direction, placed, &(struct metric){30, {3, trial.grid->dim == 3 ? 2 : 0, 7}}));
    fetch(&trial, out, false, found->vectors[METRIC]);
    struct field *fields[] = {design, wavy, direction, out};
    for (int f = 0; f < COUNT_OF(fields); f++)
        field_destroy(fields[f]);
    close_trial(&trial);
}

static void compare(enum kind kind, double tolerance)
{
    static struct findings whole, folded;
    for (const struct grid *grid = GRIDS; grid < GRIDS + COUNT_OF(GRIDS); grid++) {
        const struct trial trial = {.grid = grid, .kind = kind};
        examine(trial, (struct site_kind){0}, &whole);
        for (int on_device = 0; on_device < 2; on_device++) {
            examine(trial, (struct site_kind){on_device, true}, &folded);
            CU_ASSERT(whole.value.regularization > 0.01 * whole.value.misfit);
            ASSERT_CLOSE(folded.value.regularization, whole.value.regularization, tolerance);
            ASSERT_CLOSE(folded.value.misfit, whole.value.misfit, tolerance);
            for (int v = 0; v < VECTORS; v++)
                ASSERT_NEAR(relative_difference(folded.vectors[v], whole.vectors[v], grid_points(grid)), 0, tolerance);
        }
    }
}

static void a_grey_design_is_that_of_the_whole_cell(void)
{
    compare(GREY, 1e-8);
}

static void so_is_a_projected_one(void)
{
    compare(PROJECTED, 1e-8);
}

/* The Gaussian filter's last tap has no mirror image, and weighs about 1e-6. */
static void so_is_a_surface(void)
{
    compare(SURFACE, 1e-5);
}

static double penalty_at(const struct site *site, const double *values, double *gradient)
{
    const struct surface_penalty penalty = {0.35, 0.7, .barrier = 50, .bending = 3, .flatness = 0.3, .sampling = 0.21};
    struct field *level_set = NULL, *derivative = NULL;
    struct reduction sum;
    double value = NAN;
    REQUIRE_OK(site_field(site, &level_set));
    REQUIRE_OK(site_field(site, &derivative));
    REQUIRE_OK(write_field(level_set, values));
    REQUIRE_OK(reduction_create(&sum, level_set, 1, 0));
    REQUIRE_OK(submit_surface_penalty(&sum, derivative, level_set, &site->grid, &penalty));
    REQUIRE_OK(reduction_read(&sum, &value));
    gather_field(derivative, gradient);
    reduction_destroy(&sum);
    field_destroy(derivative);
    field_destroy(level_set);
    return value;
}

/* Sampled at fewer points than voxels, the octant's penalty is no longer the whole cell's. It reaches several images.
 */
static void a_sparse_surface_penalty_has_its_gradient(void)
{
    static double moved[2][MOST_POINTS], direction[MOST_POINTS], gradient[MOST_POINTS];
    const double step = 1e-8;
    for (const struct grid *grid = GRIDS; grid < GRIDS + COUNT_OF(GRIDS); grid++) {
        struct site site;
        REQUIRE_OK(site_create(&site, test_context(), grid, (struct site_kind){.folded = true}));
        const int points = (int)grid_points(&site.grid);
        for (int i = 0; i < points; i++) {
            int at[3];
            position_of(&site.grid, i, at);
            direction[i] = next_random() - 0.3;
            for (int side = 0; side < 2; side++)
                moved[side][i] = waves((double[]){at[0] * 0.6, at[1] * 0.7, at[2] * 0.9}) + side * step * direction[i];
        }
        const double difference =
            (penalty_at(&site, moved[1], gradient) - penalty_at(&site, moved[0], gradient)) / step;
        double slope = 0;
        for (int i = 0; i < points; i++)
            slope += gradient[i] * direction[i];
        CU_ASSERT(fabs(difference) > 1);
        ASSERT_CLOSE(slope, difference, 1e-4);
        site_destroy(&site);
    }
}

int main(void)
{
    const struct test tests[] = {TEST(a_grey_design_is_that_of_the_whole_cell), TEST(so_is_a_projected_one),
                                 TEST(so_is_a_surface), TEST(a_sparse_surface_penalty_has_its_gradient)};
    return run_on_any_device("folded", tests, COUNT_OF(tests));
}
