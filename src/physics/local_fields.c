#include "physics/local_fields.h"

#include "base/error.h"
#include "physics/constants.h"
#include "runtime/context.h"
#include "runtime/machine/ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct local_fields {
    struct solved_cell source;
    struct isotropic_moduli solid;
    double slopes[MAX_CORNERS][3]; /* the mean gradient of each corner's shape function */
    double mean_strain[3][3];
    float *density, *scale, *displacement; /* with x fastest, and components together */
};

static size_t index_of(const struct grid *grid, int i, int j, int k)
{
    return ((size_t)k * (size_t)grid->n[1] + (size_t)j) * (size_t)grid->n[0] + (size_t)i;
}

int local_fields_create(struct local_fields **fields, const struct solved_cell *source)
{
    struct context *context = field_context(source->scale);
    const size_t points = grid_points(&source->grid), values = (size_t)(2 + source->grid.dim) * points;
    const bool holds = ranks_self(context_ranks(context)) == 0;
    *fields = NULL;
    TRY(context_check_memory(context,
                             (struct memory_amount){.host_bytes = holds ? (double)values * sizeof(float) : 0}));
    struct local_fields *made = *fields = calloc(1, sizeof *made);
    if (made && holds)
        made->density = calloc(values, sizeof(float));
    if (!made || (holds && !made->density))
        return ranks_agree(context_ranks(context),
                           fail(STARCELL_ERR_RESOURCES,
                                "the local fields need %zu bytes, and there is too little memory",
                                values * sizeof(float)));
    made->source = *source;
    made->solid = solid_moduli(&source->material);
    made->scale = holds ? made->density + points : NULL;
    made->displacement = holds ? made->scale + points : NULL;
    cell_mean_gradients(source->cell, made->slopes);
    return ranks_agree(context_ranks(context), STARCELL_OK);
}

void local_fields_destroy(struct local_fields *fields)
{
    if (fields)
        free(fields->density);
    free(fields);
}

/* sum += share field */
struct gathering {
    const struct grid *grid;
    struct shape shape;
    float *sum;
    double share;
};

static int gather_planes(void *values, int first, int count, void *closure)
{
    const struct gathering *to = closure;
    const int *n = to->grid->n, components = to->shape.components;
    const size_t plane = shape_plane_values(to->shape);
    for (size_t v = 0; v < plane; v++) {
        const int k = (int)(v % (size_t)n[2]), j = (int)(v / (size_t)n[2] % (size_t)n[1]);
        float *sum = to->sum + index_of(to->grid, first, j, k) * (size_t)components + v / grid_plane_points(to->grid);
        for (size_t x = 0; x < (size_t)count; x++, sum += components)
            *sum += (float)(to->share * (to->shape.precision == PRECISION_SINGLE
                                             ? ((const float *)values)[x * plane + v]
                                             : ((const double *)values)[x * plane + v]));
    }
    return STARCELL_OK;
}

static int gather(const struct local_fields *fields, float *sum, double share, const struct field *field)
{
    return field_stream(field, gather_planes,
                        &(struct gathering){&fields->source.grid, field_shape(field), sum, share});
}

int local_fields_load_material(struct local_fields *fields)
{
    if (fields->density)
        memset(fields->density, 0, 2 * grid_points(&fields->source.grid) * sizeof(float));
    TRY(gather(fields, fields->density, 1, fields->source.density));
    return gather(fields, fields->scale, 1, fields->source.scale);
}

int local_fields_load_strain(struct local_fields *fields, const double strain[MAX_STRAINS])
{
    const struct grid *grid = &fields->source.grid;
    const struct states *states = cell_states(fields->source.cell);
    if (fields->displacement)
        memset(fields->displacement, 0, (size_t)grid->dim * grid_points(grid) * sizeof(float));
    for (int a = 0; a < strain_count(grid->dim); a++) {
        int i, j;
        voigt_axes(grid->dim, a, &i, &j);
        fields->mean_strain[i][j] = fields->mean_strain[j][i] = i == j ? strain[a] : strain[a] / 2;
        if (strain[a] != 0)
            TRY(gather(fields, fields->displacement, strain[a], states->displacement[a]));
    }
    return STARCELL_OK;
}

double local_density(const struct local_fields *fields, const int at[3])
{
    return fields->density[index_of(&fields->source.grid, at[0], at[1], at[2])];
}

static void find_strain(const struct local_fields *fields, const int at[3], double strain[3][3])
{
    const struct grid *grid = &fields->source.grid;
    double gradient[3][3] = {{0}};
    for (int c = 0; c < 1 << grid->dim; c++) {
        const size_t node =
            index_of(grid, wrap_index(at[0] + (c & 1), grid->n[0]), wrap_index(at[1] + (c >> 1 & 1), grid->n[1]),
                     wrap_index(at[2] + (c >> 2), grid->n[2]));
        for (int i = 0; i < grid->dim; i++)
            for (int j = 0; j < 3; j++)
                gradient[i][j] += fields->slopes[c][j] * fields->displacement[node * (size_t)grid->dim + (size_t)i];
    }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            strain[i][j] = fields->mean_strain[i][j] + (gradient[i][j] + gradient[j][i]) / 2;
}

struct local_values local_values(const struct local_fields *fields, const int at[3])
{
    const struct solved_cell *source = &fields->source;
    const double nu = fields->solid.poisson, scale = fields->scale[index_of(&source->grid, at[0], at[1], at[2])];
    const double twice_shear = 2 * fields->solid.shear * scale;
    struct local_values local;
    find_strain(fields, at, local.strain);
    if (source->material.plane == PLANE_STRESS)
        local.strain[2][2] = -nu / (1 - nu) * (local.strain[0][0] + local.strain[1][1]);
    const double trace = local.strain[0][0] + local.strain[1][1] + local.strain[2][2];
    double deviator_squares = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const double deviator = twice_shear * (local.strain[i][j] - (i == j) * trace / 3);
            local.stress[i][j] = twice_shear * (local.strain[i][j] + (i == j) * trace * nu / (1 - 2 * nu));
            deviator_squares += deviator * deviator;
        }
    local.von_mises = sqrt(1.5 * deviator_squares);
    return local;
}
