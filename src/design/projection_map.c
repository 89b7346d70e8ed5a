#include "design/maps.h"

#include "base/error.h"

#include <math.h>

/* Of the threshold, in the logit of the filtered density. */
static const double LARGEST_SHIFT = 8;
/* Above this volume fraction material is priced by its share of the cell's own. */
static const double LIGHT_CELL = 0.1;
static const double VOLUME_ROUNDING = 1e-12;
enum { MAX_VOLUME_STEPS = 60 };

static double threshold_shift(const struct projection_map *self)
{
    return log(self->projection.odds) / self->projection.sharpness;
}

/* Newton's method on the logarithm of the odds, within a shrinking bracket. */
static int project_to_volume(struct projection_map *self, struct field *density, const struct field *filtered,
                             double volume_fraction)
{
    double high = LARGEST_SHIFT * self->projection.sharpness, low = -high, sums[PROJECTION_SUM_COUNT];
    for (int step = 1;; step++) {
        TRY(submit_projection(density, filtered, self->projection, &self->sums));
        TRY(reduction_read(&self->sums, sums));
        self->greyness = sums[PROJECTION_GREYNESS];
        const double excess = sums[PROJECTION_VALUE] - volume_fraction * self->points;
        if (fabs(excess) < VOLUME_ROUNDING * self->points || step == MAX_VOLUME_STEPS)
            return STARCELL_OK;
        const double here = log(self->projection.odds), next = here - excess / self->greyness;
        *(excess > 0 ? &high : &low) = here;
        self->projection.odds = exp(next > low && next < high ? next : (low + high) / 2);
    }
}

static int apply(struct design_map *map, struct field *output, const struct field *input)
{
    struct projection_map *self = (struct projection_map *)map;
    self->holds_volume = interval_is_point(self->volume_fraction);
    if (self->holds_volume)
        return project_to_volume(self, output, input, self->volume_fraction.low);
    self->projection.odds = 1;
    if (interval_is_free(self->volume_fraction))
        return submit_projection(output, input, self->projection, NULL);
    double sums[PROJECTION_SUM_COUNT];
    TRY(submit_projection(output, input, self->projection, &self->sums));
    TRY(reduction_read(&self->sums, sums));
    const double unshifted = sums[PROJECTION_VALUE] / self->points;
    const double allowed = interval_clamp(self->volume_fraction, unshifted);
    self->holds_volume = allowed != unshifted;
    return self->holds_volume ? project_to_volume(self, output, input, allowed) : STARCELL_OK;
}

double projection_map_penalty(struct projection_map *projection, double solid_fraction)
{
    projection->solid_fraction = solid_fraction;
    return projection->shift_weight * pow(threshold_shift(projection), 2) +
           projection->material_weight * log1p(solid_fraction / LIGHT_CELL);
}

/* What a change of volume costs through the shift that undoes it. Overwrites `spare`. */
static int find_volume_price(struct projection_map *self, struct field *spare, const struct field *by_density,
                             double *price)
{
    double sums[PROJECTION_SUM_COUNT];
    TRY(submit_projection_chain(spare, self->map.input, by_density, (struct projection_arguments){self->projection, 0},
                                &self->sums));
    TRY(reduction_read(&self->sums, sums));
    const double by_odds =
        sums[PROJECTION_VALUE] + 2 * self->shift_weight * threshold_shift(self) / self->projection.sharpness;
    *price = isnormal(self->greyness) ? by_odds / self->greyness : 0;
    return STARCELL_OK;
}

static int transpose(struct design_map *map, struct field *by_input, struct field *by_output)
{
    struct projection_map *self = (struct projection_map *)map;
    struct projection_arguments chain = {self->projection,
                                         -self->material_weight / (LIGHT_CELL + self->solid_fraction) / self->points};
    if (self->holds_volume)
        TRY(find_volume_price(self, by_input, by_output, &chain.offset));
    return submit_projection_chain(by_input, map->input, by_output, chain, NULL);
}

int projection_map_create(struct projection_map *projection, struct field *output, const struct grid *grid,
                          struct interval volume_fraction)
{
    *projection = (struct projection_map){.map = {.apply = apply, .transpose = transpose, .by_input = output},
                                          .projection = {1, 1},
                                          .volume_fraction = volume_fraction,
                                          .points = (double)grid_points(grid)};
    TRY(field_create_like(&projection->map.input, output, 1, PRECISION_DOUBLE));
    return reduction_create(&projection->sums, output, PROJECTION_SUM_COUNT, 0);
}

void projection_map_destroy(struct projection_map *projection)
{
    reduction_destroy(&projection->sums);
    field_destroy(projection->map.input);
}
