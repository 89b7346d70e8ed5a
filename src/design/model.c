#include "design/model.h"

#include "base/error.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <stdlib.h>

int model_create(struct model **model, struct context *context, const struct settings *settings,
                 const struct grid *grid, const struct field *masks, double host_fields)
{
    struct model *made = *model = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a black-and-white design");
    made->settings = *settings;
    made->settings.constraints.volume_fraction = NAN;
    made->context = context;
    TRY(constraints_create(&made->constraints, context, &made->settings, grid, masks));
    made->settings = *settings;
    made->grid = *grid;
    made->feature = feature_on(settings, grid);
    TRY(problem_create(&made->problem, context, &made->settings, grid, USE_VOXELS, host_fields));
    TRY(voxel_map_create(&made->map, grid, DESIGN_ELEMENT, NULL, problem_voxels(made->problem), true));
    TRY(model_field(made, &made->zeros));
    return submit_zero(made->zeros);
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    field_destroy(model->zeros);
    constraints_destroy(model->constraints);
    voxel_map_destroy(&model->map);
    problem_destroy(model->problem);
    free(model);
}

int model_field(const struct model *model, struct field **field)
{
    return field_create_host(field, model->context, &model->grid);
}

int model_filter(const struct model *model, struct field *filtered, const struct field *design)
{
    TRY(submit_filter(filtered, design, model->grid.dim, &model->feature.filter));
    return constraints_pin(model->constraints, filtered);
}

int model_filter_transpose(const struct model *model, struct field *by_design, struct field *by_filtered)
{
    struct filter filter = model->feature.filter;
    filter.unbounded = true;
    TRY(constraints_confine(model->constraints, by_filtered));
    return submit_filter(by_design, by_filtered, model->grid.dim, &filter);
}

int model_evaluate(struct model *model, const struct field *density, double tolerance, struct evaluation *result)
{
    struct field *voxels = problem_voxels(model->problem);
    TRY(submit_to_voxels(&model->map, voxels, density));
    return problem_evaluate_voxels(model->problem, voxels, tolerance, result);
}
