#include "design/start.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/filter.h"
#include "geometry/density.h"
#include "runtime/task/copy.h"

#include <math.h>

/* Of a random start before clipping. */
static const double START_DEVIATION = 0.5;
/* Noise spacings per correlation length. Finer noise gives the same statistics, but needs a wider filter and halo. */
static const double NOISE_RESOLUTION = 3;

static int filter_noise(struct field *design, const struct grid *noise_grid, const struct filter *filter, uint64_t seed,
                        double mean)
{
    struct field *noise = NULL;
    TRY(field_create_host(&noise, field_context(design), noise_grid));
    int status = submit_noise(noise, seed);
    if (status == STARCELL_OK)
        status = submit_filter(design, noise, noise_grid->dim, filter);
    field_destroy(noise);
    TRY(status);
    return density_set_spread(design, (struct density_spread){mean, START_DEVIATION});
}

/* The filter sums enough values to make the field normal, although the noise is uniform. */
static int generate_filtered(struct field *design, const struct grid *grid, const struct start_options *options)
{
    struct grid noise_grid = *grid;
    struct filter filter = {.profile = FILTER_GAUSSIAN};
    for (int a = 0; a < grid->dim; a++) {
        /* At half the cell only the longest wave is left. */
        const double share = fmin(options->correlation_length / grid->length[a], 0.5);
        noise_grid.n[a] = (int)fmin(grid->n[a], ceil(NOISE_RESOLUTION / share));
        filter.width[a] = fmax(share * noise_grid.n[a], 0.1);
    }
    return filter_noise(design, &noise_grid, &filter, options->seed, options->mean);
}

int start_generate(struct field *design, const struct grid *grid, const struct start_options *options)
{
    static const struct filter TWO_MEANS_OF_THREE = {.profile = FILTER_TENT, .width = {3, 3, 3}};
    switch (options->kind) {
    case START_UNIFORM:
        TRY(submit_zero(design));
        return submit_stretch(design, 0, options->uniform_density, 0);
    case START_RANDOM:
        return filter_noise(design, grid, &TWO_MEANS_OF_THREE, options->seed, 0.5);
    case START_FILTERED_RANDOM:
        return generate_filtered(design, grid, options);
    default:
        return fail(STARCELL_ERR_ARGUMENT, "a start from a file cannot be generated");
    }
}
