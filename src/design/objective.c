#include "design/objective.h"

#include "base/error.h"
#include "objective/regularization.h"
#include "runtime/task/task.h"

#include <math.h>

/* The odds move the level of the surface away from the 1/2 at which thinness is measured. This is the price of the
 * square of that shift, in the logit of phi, and the largest shift. */
static const double SHIFT_WEIGHT = 3;
static const double LARGEST_SHIFT = 8;
/* Above this volume fraction material is priced by its share of the cell's own. */
static const double LIGHT_CELL = 0.1;
static const double VOLUME_ROUNDING = 1e-12;
enum { MAX_VOLUME_STEPS = 60 };

int grey_create(struct grey *grey, struct model *model, struct grey_terms terms)
{
    *grey = (struct grey){
        .model = model, .projection = {terms.sharpness, 1}, .terms = terms, .thinness = model->feature.thinness};
    grey->thinness.barrier = terms.barrier;
    if (!isnan(model->settings.constraints.volume_fraction))
        grey->terms.material_weight = 0;
    const struct field *voxels = problem_voxels(model->problem);
    TRY(model_field(model, &grey->filtered));
    TRY(model_field(model, &grey->tension));
    TRY(model_field(model, &grey->by_filtered));
    TRY(field_create_like(&grey->device_filtered, voxels, 1, PRECISION_DOUBLE));
    TRY(field_create_like(&grey->device_gradient, voxels, 1, PRECISION_DOUBLE));
    TRY(reduction_create(&grey->projection_sums, voxels, PROJECTION_SUM_COUNT, 0));
    TRY(reduction_create(&grey->thinness_sum, grey->filtered, 1, 0));
    if (model->settings.regularization.weight == 0)
        return STARCELL_OK;
    TRY(model_field(model, &grey->regularization_gradient));
    return regularization_create(&grey->regularization, &model->settings, &model->grid);
}

void grey_destroy(struct grey *grey)
{
    struct field *fields[] = {grey->filtered,        grey->tension,         grey->by_filtered,
                              grey->device_filtered, grey->device_gradient, grey->regularization_gradient};
    for (int i = 0; i < COUNT_OF(fields); i++)
        field_destroy(fields[i]);
    reduction_destroy(&grey->projection_sums);
    reduction_destroy(&grey->thinness_sum);
    regularization_destroy(grey->regularization);
    *grey = (struct grey){0};
}

static double points_of(const struct grey *grey)
{
    return (double)grid_points(&grey->model->grid);
}

static double level_shift(const struct grey *grey)
{
    return log(grey->projection.odds) / grey->projection.sharpness;
}

/* Newton's method on the logarithm of the odds, within a shrinking bracket. */
static int project_to_volume(struct grey *grey, struct field *density)
{
    double high = LARGEST_SHIFT * grey->projection.sharpness, low = -high, sums[PROJECTION_SUM_COUNT];
    for (int step = 1;; step++) {
        TRY(submit_projection(density, grey->device_filtered, grey->projection, &grey->projection_sums));
        TRY(reduction_read(&grey->projection_sums, sums));
        grey->greyness = sums[PROJECTION_GREYNESS];
        const double excess =
            sums[PROJECTION_VALUE] - grey->model->settings.constraints.volume_fraction * points_of(grey);
        if (fabs(excess) < VOLUME_ROUNDING * points_of(grey) || step == MAX_VOLUME_STEPS)
            return STARCELL_OK;
        const double here = log(grey->projection.odds), next = here - excess / grey->greyness;
        *(excess > 0 ? &high : &low) = here;
        grey->projection.odds = exp(next > low && next < high ? next : (low + high) / 2);
    }
}

static int evaluate(void *closure, const struct field *design, double tolerance, struct evaluation *result)
{
    struct grey *grey = closure;
    struct model *model = grey->model;
    struct field *density = problem_voxels(model->problem);
    TRY(model_filter(model, grey->filtered, design));
    TRY(submit_to_voxels(&model->map, grey->device_filtered, grey->filtered));
    TRY(submit_thinness(grey->tension, grey->filtered, grey->thinness, &grey->thinness_sum));
    if (grey->regularization)
        TRY(submit_regularization(grey->regularization, grey->filtered, grey->regularization_gradient));
    TRY(isnan(model->settings.constraints.volume_fraction)
            ? submit_projection(density, grey->device_filtered, grey->projection, NULL)
            : project_to_volume(grey, density));
    TRY(problem_evaluate_voxels(model->problem, density, tolerance, result));

    double thinness = 0, interfaces = 0, mean = 0;
    TRY(reduction_read(&grey->thinness_sum, &thinness));
    if (grey->regularization)
        TRY(regularization_read(grey->regularization, &interfaces, &mean));
    result->regularization = interfaces + grey->terms.thinness_weight * thinness / points_of(grey) +
                             SHIFT_WEIGHT * pow(level_shift(grey), 2);
    grey->volume_fraction = result->volume_fraction;
    result->regularization += grey->terms.material_weight * log1p(result->volume_fraction / LIGHT_CELL);
    result->objective = result->misfit + result->regularization;
    return STARCELL_OK;
}

/* What a change of volume costs through the odds that undo it. Overwrites `spare`. */
static int find_volume_price(struct grey *grey, struct field *spare, double *price)
{
    double sums[PROJECTION_SUM_COUNT];
    TRY(submit_projection_chain(spare, grey->device_filtered, grey->device_gradient,
                                (struct projection_arguments){grey->projection, 0}, &grey->projection_sums));
    TRY(reduction_read(&grey->projection_sums, sums));
    const double by_odds = sums[PROJECTION_VALUE] + 2 * SHIFT_WEIGHT * level_shift(grey) / grey->projection.sharpness;
    *price = isnormal(grey->greyness) ? by_odds / grey->greyness : 0;
    return STARCELL_OK;
}

static int differentiate(void *closure, struct field *gradient)
{
    struct grey *grey = closure;
    struct model *model = grey->model;
    struct field *chained = problem_voxels(model->problem); /* the density is no longer needed */
    struct projection_arguments chain = {grey->projection, -grey->terms.material_weight /
                                                               (LIGHT_CELL + grey->volume_fraction) / points_of(grey)};
    TRY(problem_voxel_gradient(model->problem, BY_DENSITY, grey->device_gradient));
    if (!isnan(model->settings.constraints.volume_fraction))
        TRY(find_volume_price(grey, chained, &chain.offset));
    TRY(submit_projection_chain(chained, grey->device_filtered, grey->device_gradient, chain, NULL));
    TRY(submit_from_voxels(&model->map, grey->by_filtered,
                           grey->regularization ? grey->regularization_gradient : model->zeros, chained));
    TRY(submit_thinness_gradient(grey->by_filtered, grey->filtered, grey->tension, grey->thinness,
                                 grey->terms.thinness_weight / points_of(grey)));
    return model_filter_transpose(model, gradient, grey->by_filtered);
}

struct objective grey_objective(struct grey *grey)
{
    return (struct objective){
        .evaluate = evaluate, .gradient = differentiate, .closure = grey, .grid = &grey->model->grid};
}

int grey_density(const struct grey *grey, struct field *density)
{
    return submit_projection(density, grey->filtered, grey->projection, NULL);
}
