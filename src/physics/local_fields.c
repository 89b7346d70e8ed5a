#include "physics/local_fields.h"

int local_field_create(struct field **field, const struct field *model)
{
    struct shape shape = field_shape(model);
    shape.components = TENSOR_COMPONENTS;
    shape.precision = PRECISION_SINGLE;
    return field_create(field, field_context(model), field_tiling(model), shape, IN_STAGING);
}

static void add_states(struct local_arguments *local, struct local_sources *sources, const struct cell *cell,
                       const double *shares)
{
    const struct linear_law *law = &cell_element(cell)->law;
    for (int a = 0; a < law->load_cases; a++) {
        sources->displacements[a] = cell_states(cell)->displacement[a];
        local->shares[a] = shares[a];
        for (int k = 0; k < 9; k++)
            local->mean_gradient[k / 3][k % 3] += shares[a] * law->mean_gradient[a][k % 3][k / 3];
    }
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
    const struct element *element = cell_element(source->cells[physics]);
    struct local_sources sources = {.scale = source->scales[physics]};
    struct local_arguments local = {.quantity = quantity,
                                    .law = {.dim = source->material->dim,
                                            .plane_stress = source->material->plane == PLANE_STRESS,
                                            .unit = material_unit(source->material, physics),
                                            .lambda = element->law.divergence,
                                            .mu = element->law.gradient},
                                    .temperature = load->axis};
    element_mean_gradients(element, local.slopes);
    const double whole[MAX_STRAINS] = {1};
    add_states(&local, &sources, source->cells[physics],
               load->kind == LOAD_STRAIN    ? load->strain
               : load->kind == LOAD_WARMING ? source->expansion->rest
                                            : whole);
    if (load->kind == LOAD_WARMING)
        add_warming(&local, &sources, source->expansion);
    return submit_local_values(field, &sources, &local);
}
