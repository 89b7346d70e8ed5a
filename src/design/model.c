#include "design/model.h"

#include "base/error.h"
#include "objective/concurrency.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <stdlib.h>

int model_field(const struct model *model, struct field **field)
{
    return field_create_host(field, model->context, &model->options.problem.grid);
}

static bool is_regularized(const struct model *model)
{
    return model->options.problem.use > USE_TENSORS && model->options.terms.regularization.weight > 0;
}

static bool is_projected(const struct model *model)
{
    return model->options.terms.sharpness > 0;
}

static bool folds(const struct model *model)
{
    const struct model_options *options = &model->options;
    return options->constrained && options->constraints.symmetry != SYMMETRY_NONE &&
           problem_can_fold(model->context, &options->problem);
}

static int create_problem(struct model *model)
{
    struct problem_options options = model->options.problem;
    if (folds(model)) {
        TRY(fold_map_create(&model->fold, &model->site, &options));
        options.grid = octant_of(options.grid);
    }
    return problem_create(&model->problem, model->context, &options);
}

static int create_maps(struct model *model)
{
    const struct model_options *options = &model->options;
    const struct grid *grid = &model->site.grid;
    struct field *density = folds(model) ? model->fold.input : problem_input(model->problem);
    TRY(transfer_map_create(&model->transfer, &model->site, options->projects, options->problem.use > USE_TENSORS));
    if (options->space == DESIGN_NODAL)
        return gather_map_create(&model->gather, density, grid->dim, options->problem.solver.element);
    if (!options->projects)
        return STARCELL_OK;
    model->filter = filter_map_of(grid->dim, options->feature.filter, model->constraints);
    return projection_map_create(&model->projection, density, grid, options->constraints.volume_fraction);
}

static struct field *energy_gradient(const struct model *model)
{
    return model->site.on_device ? model->site.inbound : model->energy_gradient;
}

static int create_penalties(struct model *model)
{
    const struct site *site = &model->site;
    if (is_regularized(model)) {
        if (!site->on_device)
            TRY(site_host_field(site, &model->energy_gradient));
        TRY(reduction_create(&model->energy_sum, energy_gradient(model), 1, 0));
        const struct site_kind kind = {site->on_device && model->options.problem.use == USE_HESSIAN, site->folded};
        TRY(site_create(&model->products, model->context, &model->options.problem.grid, kind));
    }
    if (!model->options.projects)
        return STARCELL_OK;
    TRY(site_field(site, &model->tension));
    return reduction_create(&model->thinness_sum, model->tension, 1, 0);
}

int model_create(struct model **model, struct context *context, const struct model_options *options)
{
    struct model *made = *model = malloc(sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the model of a design");
    *made = (struct model){.context = context, .options = *options};
    made->options.masks = NULL; /* the caller may destroy them */
    struct constraint_options on_design = options->constraints;
    if (options->projects)
        on_design.volume_fraction = interval_at(NAN);
    if (options->constrained)
        TRY(constraints_create(&made->constraints, context, &on_design, &options->problem.grid, options->masks));
    made->options.site.folded = options->site.folded && folds(made) && options->space == DESIGN_ELEMENT;
    TRY(site_create(&made->site, context, &options->problem.grid, made->options.site));
    if (site_is_apart(&made->site)) {
        TRY(site_field(&made->site, &made->variables));
        TRY(constraints_extend_to(made->constraints, made->variables));
    }
    TRY(create_problem(made));
    TRY(create_maps(made));
    TRY(create_penalties(made));
    model_set_terms(made, &options->terms);
    return STARCELL_OK;
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    reduction_destroy(&model->thinness_sum);
    reduction_destroy(&model->energy_sum);
    field_destroy(model->tension);
    field_destroy(model->energy_gradient);
    field_destroy(model->variables);
    site_destroy(&model->products);
    site_destroy(&model->site);
    fold_map_destroy(&model->fold);
    projection_map_destroy(&model->projection);
    gather_map_destroy(&model->gather);
    transfer_map_destroy(&model->transfer);
    problem_destroy(model->problem);
    constraints_destroy(model->constraints);
    free(model);
}

static struct chain chain_to_voxels(struct model *model)
{
    struct surface_maps *surface = model->surface;
    if (surface)
        return (struct chain){
            4, {&surface->filter.map, &surface->displacement.map, &surface->ramp.map, &model->transfer.map}};
    if (is_projected(model))
        return (struct chain){3, {&model->filter.map, &model->transfer.map, &model->projection.map}};
    if (model->options.space == DESIGN_NODAL)
        return (struct chain){2, {&model->transfer.map, &model->gather.map}};
    return (struct chain){1, {&model->transfer.map}};
}

static struct chain chain_of(struct model *model)
{
    struct chain chain = chain_to_voxels(model);
    if (folds(model))
        chain.maps[chain.count++] = &model->fold;
    return chain;
}

void model_set_terms(struct model *model, const struct model_terms *terms)
{
    model->options.terms = *terms;
    /* The regularisation is an area over that of the cell's face. An octant has half the whole cell's ratio. */
    struct regularization regularization = terms->regularization;
    regularization.weight *= 1 + model->site.folded;
    model->energy = regularization_energy(&regularization, &model->site.grid);
    problem_set_void_ratio(model->problem, terms->void_ratio);
    problem_set_slack(model->problem, terms->slack);
    problem_set_stress_terms(model->problem, terms->stress);
    model->projection.projection = (struct projection){terms->sharpness, 1};
    model->projection.shift_weight = terms->shift_weight;
    model->projection.material_weight =
        interval_is_point(model->options.constraints.volume_fraction) ? 0 : terms->material_weight;
    model->chain = chain_of(model);
}

void model_set_surface(struct model *model, struct surface_maps *surface)
{
    model->surface = surface;
    model->chain = chain_of(model);
    problem_set_exponent(model->problem, surface ? 1 : model->options.problem.material.simp_exponent);
    problem_correct(model->problem, NULL, NULL);
}

static struct thinness thinness_of(const struct model *model)
{
    struct thinness thinness = model->options.feature.thinness;
    thinness.barrier = model->options.terms.barrier;
    return thinness;
}

static double points_of(const struct model *model)
{
    return (double)grid_points(&model->site.grid);
}

static int read_penalties(struct model *model, struct evaluation *result)
{
    double thinness = 0;
    if (model->surface)
        TRY(surface_penalties(model->surface, result->volume_fraction, &result->regularization));
    if (is_regularized(model))
        TRY(reduction_read(&model->energy_sum, &result->regularization));
    if (is_projected(model)) {
        TRY(reduction_read(&model->thinness_sum, &thinness));
        result->regularization += model->options.terms.thinness_weight * thinness / points_of(model) +
                                  projection_map_penalty(&model->projection, result->volume_fraction);
    }
    result->objective += result->regularization;
    return STARCELL_OK;
}

static int upload_pins(struct field *there, const struct field *host, void *site)
{
    return site_upload(site, there, host);
}

int model_place(struct model *model, struct field *design, struct field **placed)
{
    *placed = model->variables ? model->variables : design;
    TRY(constraints_upload_pins(model->constraints, upload_pins, &model->site));
    return site_upload(&model->site, *placed, design);
}

/* The host's workers form it while the device solves. */
static int submit_regularization(struct model *model, const struct field *filtered)
{
    TRY(site_show(&model->site, filtered, &model->shown));
    TRY(submit_phase_field(&model->energy_sum, energy_gradient(model), model->shown, &model->energy));
    return site_expect(&model->site);
}

int model_evaluate(struct model *model, const struct field *design, double tolerance, struct evaluation *result)
{
    const struct field *filtered = is_projected(model) ? model->transfer.map.input : design;
    TRY(chain_apply(&model->chain, problem_input(model->problem), design));
    if (is_regularized(model))
        TRY(submit_regularization(model, filtered));
    if (is_projected(model))
        TRY(submit_thinness(model->tension, filtered, thinness_of(model), &model->thinness_sum));
    if (model->surface)
        TRY(submit_surface_penalties(model->surface));
    TRY(problem_evaluate(model->problem, tolerance, result));
    return read_penalties(model, result);
}

int model_evaluate_from_host(struct model *model, struct field *design, double tolerance, struct evaluation *result)
{
    struct field *placed = NULL;
    TRY(model_place(model, design, &placed));
    return model_evaluate(model, placed, tolerance, result);
}

/* The penalties' gradient by phi, which the transfer's transpose adds to the device's share. */
static int gather_penalty_gradients(struct model *model)
{
    struct transfer_map *transfer = &model->transfer;
    transfer->addend = is_regularized(model) ? energy_gradient(model) : NULL;
    if (!is_projected(model))
        return STARCELL_OK;
    struct field *sum = transfer->map.by_input;
    TRY(transfer->addend ? submit_copy(sum, transfer->addend) : submit_zero(sum));
    transfer->addend = sum;
    return submit_thinness_gradient(sum, transfer->map.input, model->tension, thinness_of(model),
                                    model->options.terms.thinness_weight / points_of(model));
}

int model_gradient(struct model *model, struct field *gradient)
{
    struct field *by_density = NULL;
    TRY(problem_gradient(model->problem, &by_density));
    TRY(gather_penalty_gradients(model));
    return chain_transpose(&model->chain, gradient, by_density);
}

/* Leaves it as the transfer's addend. */
static int submit_regularization_product(struct model *model, const struct field *design, const struct field *direction,
                                         struct field *product)
{
    const struct site *site = &model->products;
    struct field *result = site->on_device ? site->inbound : product;
    const struct field *shown = NULL;
    TRY(site_show(site, direction, &shown));
    TRY(submit_phase_field_product(result, site->on_device ? model->shown : design, shown, &model->energy));
    model->transfer.addend = result;
    return site_expect(site);
}

int model_hessian_product(struct model *model, const struct field *design, const struct field *direction,
                          double tolerance, struct field *product, struct solve_report *solves)
{
    if (is_projected(model) || model->surface)
        return fail(STARCELL_ERR_ARGUMENT, "a Hessian product needs linear design maps, and the projection is not one");
    struct field *by_density = NULL;
    TRY(chain_apply(&model->chain, problem_input(model->problem), direction));
    model->transfer.addend = NULL;
    if (is_regularized(model))
        TRY(submit_regularization_product(model, design, direction, product));
    TRY(problem_hessian_product(model->problem, tolerance, &by_density, solves));
    return chain_transpose(&model->chain, product, by_density);
}

int model_density(const struct model *model, struct field *density)
{
    return submit_projection(density, model->transfer.map.input, model->projection.projection, NULL);
}

int model_filter(struct model *model, struct field *filtered, const struct field *design)
{
    return model->filter.map.apply(&model->filter.map, filtered, design);
}

int allocate_lone_model(void *closure)
{
    const struct lone_model *lone = closure;
    struct model *model = NULL;
    const int status = model_create(&model, lone->context, &lone->options);
    model_destroy(model);
    return status;
}

int model_evaluate_once(struct context *context, const struct model_options *options, const struct field *design,
                        double tolerance, struct evaluation *result)
{
    struct lone_model lone = {context, *options};
    TRY(problem_fit_memory(context, &lone.options.problem, allocate_lone_model, &lone));
    struct model *model = NULL;
    int status = model_create(&model, context, &lone.options);
    if (status == STARCELL_OK)
        status = model_evaluate(model, design, tolerance, result);
    model_destroy(model);
    return status;
}
