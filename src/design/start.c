#include "design/start.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/filter.h"
#include "runtime/task/copy.h"
#include "settings/settings.h"

#include <math.h>

/* Of a random start before clipping. */
static const double START_DEVIATION = 0.5;
/* A smaller deviation is rounding noise. */
static const double UNIFORM_DEVIATION = 1e-12;
/* Noise spacings per correlation length. Finer noise gives the same statistics, but needs a wider filter and halo. */
static const double NOISE_RESOLUTION = 3;

/* Two passes, since filtered noise deviates little from its mean. */
static int measure_spread(const struct reduction *sums, const struct field *design, struct design_spread *spread)
{
    const struct shape shape = field_shape(design);
    const double points = (double)shape.planes * (double)shape_plane_values(shape);
    double moments[DENSITY_MOMENTS];
    spread->mean = 0;
    for (int pass = 0; pass < 2; pass++) {
        TRY(submit_moments(sums, design, spread->mean));
        TRY(reduction_read(sums, moments));
        spread->mean += moments[DENSITY_SUM] / points;
    }
    spread->deviation = sqrt(moments[DENSITY_SQUARES] / points);
    return STARCELL_OK;
}

int design_spread(const struct field *design, struct design_spread *spread)
{
    struct reduction sums = {0};
    int status = reduction_create(&sums, design, DENSITY_MOMENTS, 0);
    if (status == STARCELL_OK)
        status = measure_spread(&sums, design, spread);
    reduction_destroy(&sums);
    return status;
}

int design_set_spread(struct field *design, struct design_spread spread)
{
    struct design_spread old;
    TRY(design_spread(design, &old));
    const double gain = old.deviation > UNIFORM_DEVIATION ? spread.deviation / old.deviation : 0;
    return submit_stretch(design, old.mean, spread.mean, gain);
}

static int filter_noise(struct field *design, const struct grid *noise_grid, const struct filter *filter,
                        const struct settings *settings, double mean)
{
    struct field *noise = NULL;
    TRY(field_create_host(&noise, field_context(design), noise_grid));
    int status = submit_noise(noise, (uint64_t)settings->initial_density.seed);
    if (status == STARCELL_OK)
        status = submit_filter(design, noise, noise_grid->dim, filter);
    field_destroy(noise);
    TRY(status);
    return design_set_spread(design, (struct design_spread){mean, START_DEVIATION});
}

static double start_mean(const struct settings *settings)
{
    const double required = settings->constraints.volume_fraction;
    return isnan(required) || !settings_at_default(settings, "initial_density.volume_fraction")
               ? settings->initial_density.volume_fraction
               : required;
}

/* The filter sums enough values to make the field normal, although the noise is uniform. */
static int generate_filtered(struct field *design, const struct grid *grid, const struct settings *settings)
{
    struct grid noise_grid = *grid;
    struct filter filter = {.profile = FILTER_GAUSSIAN};
    for (int a = 0; a < grid->dim; a++) {
        /* At half the cell only the longest wave is left. */
        const double share = fmin(settings_correlation_length(settings, grid) / grid->length[a], 0.5);
        noise_grid.n[a] = (int)fmin(grid->n[a], ceil(NOISE_RESOLUTION / share));
        filter.width[a] = fmax(share * noise_grid.n[a], 0.1);
    }
    return filter_noise(design, &noise_grid, &filter, settings, start_mean(settings));
}

int start_generate(struct field *design, const struct grid *grid, const struct settings *settings)
{
    static const struct filter TWO_MEANS_OF_THREE = {.profile = FILTER_TENT, .width = {3, 3, 3}};
    switch (settings_start_kind(settings)) {
    case START_UNIFORM:
        TRY(submit_zero(design));
        return submit_stretch(design, 0, settings->initial_density.volume_fraction, 0);
    case START_RANDOM:
        return filter_noise(design, grid, &TWO_MEANS_OF_THREE, settings, 0.5);
    case START_FILTERED_RANDOM:
        return generate_filtered(design, grid, settings);
    default:
        return fail(STARCELL_ERR_ARGUMENT,
                    "initial_density.source is the file %s; only uniform, random and filtered_random can be generated",
                    settings->initial_density.source);
    }
}

int submit_resample(struct field *to, const struct grid *to_grid, enum design_space to_space, const struct field *from,
                    const struct grid *from_grid, enum design_space from_space)
{
    if (to_grid->dim != from_grid->dim)
        return fail(STARCELL_ERR_ARGUMENT, "a design with %d axes cannot be resampled to a grid with %d",
                    from_grid->dim, to_grid->dim);
    struct filter filter = {.profile = FILTER_TENT,
                            .from_offset = from_space == DESIGN_ELEMENT ? 0.5 : 0,
                            .to_offset = to_space == DESIGN_ELEMENT ? 0.5 : 0};
    for (int a = 0; a < to_grid->dim; a++)
        filter.width[a] = fmax(1, (double)from_grid->n[a] / to_grid->n[a]);
    return submit_filter(to, from, to_grid->dim, &filter);
}
