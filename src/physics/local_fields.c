#include "physics/local_fields.h"

#include "physics/matrix.h"

struct local_load load_of_stress(int dim, const struct voigt_matrix *stiffness, const double stress[MAX_STRAINS])
{
    const struct voigt_matrix compliance = pseudo_inverse_of(strain_count(dim), *stiffness);
    struct local_load load = {.kind = LOAD_STRAIN};
    for (int a = 0; a < strain_count(dim); a++)
        for (int b = 0; b < strain_count(dim); b++)
            load.strain[a] += compliance.at[a][b] * stress[b];
    return load;
}

int local_field_create(struct field **field, const struct field *model)
{
    struct shape shape = field_shape(model);
    shape.components = TENSOR_COMPONENTS;
    shape.precision = PRECISION_SINGLE;
    return field_create(field, field_context(model), field_tiling(model), shape, IN_STAGING);
}

struct local_arguments local_arguments_of(const struct material *material, const struct cell *cell,
                                          enum physics physics, const double *shares)
{
    const struct element *element = cell_element(cell);
    struct local_arguments local = {.law = {.dim = material->dim,
                                            .plane_stress = material->plane == PLANE_STRESS,
                                            .unit = material_unit(material, physics),
                                            .lambda = element->law.divergence,
                                            .mu = element->law.gradient,
                                            .has_codes = material->phases != NULL}};
    element_mean_gradients(element, local.slopes);
    for (int a = 0; a < element->law.load_cases; a++) {
        local.shares[a] = shares[a];
        for (int k = 0; k < 9; k++)
            local.mean_gradient[k / 3][k % 3] += shares[a] * element->law.mean_gradient[a][k % 3][k / 3];
    }
    return local;
}

static void add_warming(struct local_arguments *local, struct local_sources *sources, const struct expansion *expansion)
{
    for (int axis = 0; axis < local->law.dim; axis++)
        local->mean_gradient[axis][axis] += expansion->uniform;
    local->law.free_strain = expansion->uniform;
    if (!expansion->pressure)
        return;
    sources->pressure = expansion->pressure;
    sources->displacements[MAX_STRAINS] = expansion->displacement;
    local->shares[MAX_STRAINS] = local->law.pressure_unit = expansion->largest;
}

int submit_local_field(struct field *field, const struct solved_cell *source, enum local_quantity quantity,
                       const struct local_load *load)
{
    if (quantity == LOCAL_COPY)
        return submit_local_values(field, &(struct local_sources){.scale = source->input},
                                   &(struct local_arguments){0});
    const enum physics physics = load->kind == LOAD_TEMPERATURE_GRADIENT ? CONDUCTION : ELASTICITY;
    const struct cell *cell = source->cells[physics];
    const double whole[MAX_STRAINS] = {1};
    struct local_sources sources = {.scale = source->scales[physics], .input = source->input};
    struct local_arguments local = local_arguments_of(source->material, cell, physics,
                                                      load->kind == LOAD_STRAIN    ? load->strain
                                                      : load->kind == LOAD_WARMING ? source->expansion->rest
                                                                                   : whole);
    local.quantity = quantity;
    local.temperature = load->axis;
    for (int a = 0; a < cell_states(cell)->count; a++)
        sources.displacements[a] = cell_states(cell)->displacement[a];
    if (load->kind == LOAD_WARMING)
        add_warming(&local, &sources, source->expansion);
    return submit_local_values(field, &sources, &local);
}
