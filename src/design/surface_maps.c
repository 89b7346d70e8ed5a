#include "design/surface_maps.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/fold.h"
#include "codelets/geometry/distance.h"
#include "codelets/vector/vector.h"
#include "runtime/task/copy.h"

#include <math.h>

/* The surface is sampled at every voxel, or at least so many times across the least width. */
static const double SAMPLES_PER_WIDTH = 3.5;
/* In those samples. The filter keeps steps smooth, and the blur takes the stairs from the start. */
static const double FILTER_WIDTH = 1.2, BLUR = 1, REACH = 6, RANGE = 16;
/* On the reach, where a distance has to hold beyond that of the start. */
static const double LONG_REACH = 1.5;
/* More blur than this share of the least width would break thin walls. */
static const double BLUR_PER_WIDTH = 0.27;
/* In edges of the cell. More would leave a search too little freedom. */
static const double MOST_BLUR = 0.035;
static const double MASK_ROUNDING = 0.1; /* in voxels */
static const double FLATNESS = 0.3;

static int displace(struct design_map *map, struct field *output, const struct field *input)
{
    return submit_displacement(output, input, &((struct displacement_map *)map)->fields);
}

/* Both derivatives lie in the same field. */
static int transpose_displacement(struct design_map *map, struct field *by_input, struct field *by_output)
{
    (void)by_output;
    return submit_displacement_chain(by_input, map->input, &((struct displacement_map *)map)->fields);
}

static int apply_ramp(struct design_map *map, struct field *output, const struct field *input)
{
    (void)map;
    return submit_ramp(output, input);
}

static int transpose_ramp(struct design_map *map, struct field *by_input, struct field *by_output)
{
    const struct ramp_map *self = (struct ramp_map *)map;
    return submit_ramp_chain(by_input, self->penalty_gradient, map->input, by_output, self->price);
}

static struct filter gaussian(const struct grid *grid, double deviation)
{
    struct filter filter = {.profile = FILTER_GAUSSIAN, .width = {1, 1, 1}, .unbounded = true};
    for (int axis = 0; axis < grid->dim; axis++)
        filter.width[axis] = deviation / grid_spacing(grid, axis);
    return filter;
}

/* `margin` becomes 1/2 in the voxels in which `side` times the value is 1, and -1/2 elsewhere. */
static int find_margin(struct field *margin, struct field *half, const struct field *voxels, double side)
{
    TRY(submit_vector_combine(margin, side, voxels, 0, NULL, NULL));
    TRY(submit_stretch(margin, 0, 0, 1));
    TRY(submit_zero(half));
    TRY(submit_stretch(half, 0, 0.5, 0));
    return submit_vector_combine(margin, 1, margin, -1, half, NULL);
}

static int measure_distance(const struct surface_maps *maps, struct field *distance, const struct field *level_set,
                            double reach)
{
    const double unit = grid_largest_spacing(&maps->grid);
    struct field *spare = NULL;
    TRY(field_create_like(&spare, distance, 1, PRECISION_SINGLE));
    const int status = submit_surface_distance(distance, spare, level_set, grid_voxel(&maps->grid), reach / unit);
    field_destroy(spare);
    TRY(status);
    return submit_vector_combine(distance, unit, distance, 0, NULL, NULL);
}

/* The signed distance of those voxels. */
static int find_distance(const struct surface_maps *maps, struct field *distance, const struct field *voxels,
                         double side, double reach)
{
    struct field *margin = NULL;
    TRY(field_create_like(&margin, distance, 1, PRECISION_DOUBLE));
    int status = find_margin(margin, distance, voxels, side);
    if (status == STARCELL_OK)
        status = measure_distance(maps, distance, margin, reach);
    field_destroy(margin);
    return status;
}

static int create_fields(struct surface_maps *maps, const struct field *masks)
{
    const struct site *site = maps->site;
    struct field **fields[] = {&maps->placed_origin, &maps->displacement.map.input, &maps->ramp.map.input,
                               &maps->ramp.map.by_input};
    for (size_t f = 0; f < sizeof fields / sizeof fields[0]; f++)
        TRY(site_field(site, fields[f]));
    if (site->on_device)
        maps->ramp.penalty_gradient = site->inbound;
    else
        TRY(site_host_field(site, &maps->ramp.penalty_gradient));
    if (site_is_apart(site))
        TRY(field_create_host(&maps->origin, site->context, &maps->grid));
    else
        maps->origin = maps->placed_origin;
    if (site->folded)
        TRY(field_create_host(&maps->unfolded, site->context, &maps->grid));
    /* Their reach is longer, so that they limit nothing far from the masks. */
    for (int side = 0; masks && side < 2; side++) {
        TRY(site_field(site, &maps->fixed[side]));
        TRY(find_distance(maps, maps->origin, masks, side == 0 ? 1 : -1, LONG_REACH * maps->reach));
        TRY(site_upload(site, maps->fixed[side], maps->origin));
    }
    return reduction_create(&maps->penalty_sum, maps->ramp.penalty_gradient, 1, 0);
}

int surface_maps_create(struct surface_maps *maps, const struct site *site, const struct feature_options *feature,
                        const struct field *masks)
{
    const struct grid *grid = &feature->finest;
    const double voxel = grid_largest_spacing(grid);
    /* Without limits, walls and gaps still get a voxel, below which the level set cannot hold them. */
    const double wall = fmax(feature->diameter, voxel), gap = fmax(feature->gap, voxel);
    const double sample = voxel * fmax(1, floor(fmin(wall, gap) / SAMPLES_PER_WIDTH / voxel));
    *maps =
        (struct surface_maps){.site = site,
                              .grid = *grid,
                              .reach = REACH * sample,
                              .blur = fmin(BLUR * (1.001 * sample), BLUR_PER_WIDTH * fmin(wall, gap)),
                              .filter = filter_map_of(grid->dim, gaussian(grid, FILTER_WIDTH * sample), NULL),
                              .displacement.map = {.apply = displace, .transpose = transpose_displacement},
                              .ramp.map = {.apply = apply_ramp, .transpose = transpose_ramp},
                              /* A little more, so that rounding costs no whole voxel. */
                              .penalty = {.wall = wall, .gap = gap, .flatness = FLATNESS, .sampling = 1.001 * sample},
                              .volume = interval_at(NAN)};
    TRY(create_fields(maps, masks));
    maps->displacement.map.by_input = maps->ramp.map.by_input;
    maps->displacement.fields = (struct displacement){maps->placed_origin, maps->fixed[0], maps->fixed[1],
                                                      RANGE * sample, MASK_ROUNDING * voxel};
    return STARCELL_OK;
}

void surface_maps_destroy(struct surface_maps *maps)
{
    if (!maps->site)
        return;
    struct field *fields[] = {maps->site->on_device ? NULL : maps->ramp.penalty_gradient,
                              site_is_apart(maps->site) ? maps->origin : NULL,
                              maps->unfolded,
                              maps->placed_origin,
                              maps->displacement.map.input,
                              maps->ramp.map.input,
                              maps->ramp.map.by_input,
                              maps->fixed[0],
                              maps->fixed[1]};
    for (size_t f = 0; f < sizeof fields / sizeof fields[0]; f++)
        field_destroy(fields[f]);
    reduction_destroy(&maps->penalty_sum);
}

int surface_maps_place_origin(const struct surface_maps *maps)
{
    return site_upload(maps->site, maps->placed_origin, maps->origin);
}

int surface_maps_displace(struct surface_maps *maps, const struct field *offset)
{
    TRY(site_upload(maps->site, maps->displacement.map.input, offset));
    TRY(submit_displacement(maps->ramp.map.input, maps->displacement.map.input, &maps->displacement.fields));
    return site_download(maps->site, surface_level_set(maps), maps->ramp.map.input);
}

void surface_maps_smooth(struct surface_maps *maps, double width)
{
    const double edge = pow(grid_volume(&maps->grid), 1.0 / maps->grid.dim);
    maps->blur = fmax(maps->blur, fmin(BLUR_PER_WIDTH * width, MOST_BLUR * edge));
    if (maps->blur > maps->penalty.sampling)
        maps->filter.filter = gaussian(&maps->grid, FILTER_WIDTH * maps->blur);
}

/* Of the distance that surface_level_set holds. */
static int submit_blur(const struct surface_maps *maps, struct field *blurred)
{
    const struct filter blur = gaussian(&maps->grid, maps->blur);
    return submit_filter(blurred, surface_level_set(maps), maps->grid.dim, &blur);
}

int surface_maps_start(struct surface_maps *maps, const struct field *cell)
{
    TRY(find_distance(maps, surface_level_set(maps), cell, 1, fmax(maps->reach, REACH / 2 * maps->blur)));
    return submit_blur(maps, maps->origin);
}

int surface_maps_redistance(struct surface_maps *maps, struct field *distance)
{
    TRY(measure_distance(maps, surface_level_set(maps), maps->origin, LONG_REACH * maps->reach));
    return submit_blur(maps, distance);
}

int submit_surface_penalties(struct surface_maps *maps)
{
    const struct field *level_set = NULL;
    TRY(site_show(maps->site, maps->ramp.map.input, &level_set));
    TRY(submit_surface_penalty(&maps->penalty_sum, maps->ramp.penalty_gradient, level_set, &maps->site->grid,
                               &maps->penalty));
    if (maps->unfolded)
        TRY(submit_unfold(maps->unfolded, level_set, 1));
    return site_expect(maps->site);
}

int surface_penalties(struct surface_maps *maps, double volume_fraction, double *value)
{
    const double excess = interval_excess(maps->volume, volume_fraction + maps->volume_shift);
    maps->ramp.price = 2 * maps->volume_weight * excess / (double)grid_points(&maps->site->grid);
    TRY(reduction_read(&maps->penalty_sum, value));
    *value += maps->volume_weight * excess * excess;
    return STARCELL_OK;
}
