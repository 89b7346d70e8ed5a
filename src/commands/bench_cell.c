#include "commands/bench_cell.h"

#include "codelets/design/density.h"
#include "codelets/design/filter.h"
#include "codelets/geometry/morphology.h"
#include "commands/checks.h"
#include "geometry/density.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* A point is given as exp(2πi x) for each axis: tables of these spare a large grid its sines and cosines. */
typedef double point_formula(const struct grid *grid, double complex x, double complex y, double complex z);

struct sampling {
    const struct grid *grid;
    point_formula *formula;
    double complex *phases[3];
};

static double density_at(const struct grid *grid, double complex x, double complex y, double complex z)
{
    const double g = grid->dim == 3 ? cimag(x) * creal(y) + cimag(y) * creal(z) + cimag(z) * creal(x)
                                    : creal(x) + creal(y) + 0.6 * cimag(x * y * y);
    return 1 / (1 + exp((fabs(g) - 0.6) * grid->n[0] / 8));
}

static double direction_at(const struct grid *grid, double complex x, double complex y, double complex z)
{
    return creal(grid->dim == 3 ? x * y * y * z * z * z : x * y * y);
}

static int sample_slab(void *values, int first, int count, void *closure)
{
    const struct sampling *sampling = closure;
    const struct grid *grid = sampling->grid;
    double *value = values;
    for (int i = first; i < first + count; i++)
        for (int j = 0; j < grid->n[1]; j++)
            for (int k = 0; k < grid->n[2]; k++)
                *value++ =
                    sampling->formula(grid, sampling->phases[0][i], sampling->phases[1][j], sampling->phases[2][k]);
    return STARCELL_OK;
}

static int sample(struct field *field, const struct grid *grid, point_formula *formula)
{
    double complex *table = malloc(((size_t)grid->n[0] + grid->n[1] + grid->n[2]) * sizeof *table);
    if (!table)
        return fail_memory();
    struct sampling sampling = {grid, formula, {table, table + grid->n[0], table + grid->n[0] + grid->n[1]}};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < grid->n[axis]; i++)
            sampling.phases[axis][i] = cexp(2 * M_PI * I * (i + 0.5) / grid->n[axis]);
    const int status = field_visit(field, ACCESS_WRITE, sample_slab, &sampling);
    free(table);
    return status;
}

int bench_write_design(struct field *design, const struct grid *grid)
{
    return sample(design, grid, density_at);
}

/* The level is found by bisection. */
static int cut_at_share(struct field *design, const struct field *smooth, double share)
{
    enum { HALVINGS = 16, DEVIATIONS = 5 };
    struct density_spread spread, cut;
    TRY(density_spread(smooth, &spread));
    double level = spread.mean, step = DEVIATIONS * spread.deviation;
    for (int halving = 0; halving < HALVINGS; halving++) {
        TRY(submit_dilation(design, smooth, level, ONE_VOXEL));
        TRY(density_spread(design, &cut));
        step /= 2;
        level += cut.mean > share ? step : -step;
    }
    return STARCELL_OK;
}

int bench_write_porous(struct field *design, const struct grid *grid, double share, uint64_t seed)
{
    const double deviation = grid->n[0] <= 64 ? 2 : grid->n[0] < 512 ? 3 : 5;
    const struct filter blur = {
        .profile = FILTER_GAUSSIAN, .width = {deviation, deviation, deviation}, .reflects = true};
    struct field *smooth = NULL;
    TRY(submit_noise(design, seed));
    TRY(field_create_like(&smooth, design, 1, PRECISION_DOUBLE));
    int status = submit_filter(smooth, design, grid->dim, &blur);
    if (status == STARCELL_OK)
        status = cut_at_share(design, smooth, share);
    field_destroy(smooth);
    return status;
}

int bench_write_direction(struct field *direction, const struct grid *grid)
{
    return sample(direction, grid, direction_at);
}

struct cutting {
    size_t plane_points;
    double codes[2];
};

static int cut_slab(void *values, int first, int count, void *closure)
{
    (void)first;
    const struct cutting *cutting = closure;
    for (double *value = values; value < (double *)values + (size_t)count * cutting->plane_points; value++)
        *value = cutting->codes[*value > 0.5];
    return STARCELL_OK;
}

int bench_cut_into_phases(struct field *design, const struct phases *phases)
{
    struct cutting cutting = {
        shape_plane_values(field_shape(design)),
        {phase_code(0, phase_is_empty(&phases->at[0])), phase_code(1, phase_is_empty(&phases->at[1]))}};
    return field_visit(design, ACCESS_UPDATE, cut_slab, &cutting);
}
