#include "geometry/density.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/filter.h"

#include <math.h>

/* A smaller deviation is rounding noise. */
static const double UNIFORM_DEVIATION = 1e-12;

/* Two passes, since filtered noise deviates little from its mean. */
static int measure_spread(const struct reduction *sums, const struct field *density, struct density_spread *spread)
{
    const struct shape shape = field_shape(density);
    const double points = (double)shape.planes * (double)shape_plane_values(shape);
    double moments[DENSITY_MOMENTS];
    spread->mean = 0;
    for (int pass = 0; pass < 2; pass++) {
        TRY(submit_moments(sums, density, spread->mean));
        TRY(reduction_read(sums, moments));
        spread->mean += moments[DENSITY_SUM] / points;
    }
    spread->deviation = sqrt(moments[DENSITY_SQUARES] / points);
    return STARCELL_OK;
}

int density_spread(const struct field *density, struct density_spread *spread)
{
    struct reduction sums = {0};
    int status = reduction_create(&sums, density, DENSITY_MOMENTS, 0);
    if (status == STARCELL_OK)
        status = measure_spread(&sums, density, spread);
    reduction_destroy(&sums);
    return status;
}

int density_set_spread(struct field *density, struct density_spread spread)
{
    struct density_spread old;
    TRY(density_spread(density, &old));
    const double gain = old.deviation > UNIFORM_DEVIATION ? spread.deviation / old.deviation : 0;
    return submit_stretch(density, old.mean, spread.mean, gain);
}

static double points_along(const struct field *field, int dim, int axis)
{
    const struct shape shape = field_shape(field);
    return axis == 0 ? shape.planes : axis == dim - 1 ? shape.columns : shape.rows;
}

int submit_resample(struct field *to, const struct field *from, int dim, enum design_space space)
{
    const double offset = space == DESIGN_ELEMENT ? 0.5 : 0;
    struct filter filter = {.profile = FILTER_TENT, .from_offset = offset, .to_offset = offset};
    for (int axis = 0; axis < dim; axis++)
        filter.width[axis] = fmax(1, points_along(from, dim, axis) / points_along(to, dim, axis));
    return submit_filter(to, from, dim, &filter);
}

int submit_interpolation(struct field *to, const struct field *from, int dim)
{
    const struct filter cubic = {
        .profile = FILTER_CUBIC, .width = {1, 1, 1}, .from_offset = 0.5, .to_offset = 0.5, .unbounded = true};
    return submit_filter(to, from, dim, &cubic);
}
