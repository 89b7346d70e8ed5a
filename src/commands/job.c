#include "commands/job.h"

#include "base/c_locale.h"
#include "base/clock.h"
#include "commands/checks.h"
#include "commands/field_files.h"
#include "geometry/density.h"
#include "objective/concurrency.h"
#include "runtime/machine/ranks.h"
#include "settings/control.h"
#include "settings/keys.h"
#include "settings/plan_target.h"
#include "settings/unused_keys.h"

#include <math.h>
#include <stdlib.h>

int job_open(struct job *job, const starcell_settings *request, const char *command, unsigned options)
{
    *job = (struct job){.request = request, .start.seconds = clock_seconds()};
    if (!request)
        return fail(STARCELL_ERR_ARGUMENT, "%s: settings is NULL", command);
    job->settings = request->values;
    TRY(request->guest ? context_create_guest(&job->context, request->guest) : context_create(&job->context));
    job->ranks = context_ranks(job->context);
    remark_on_unused_keys(&job->settings, command);
    return ranks_agree(job->ranks, request_check_options(request, command, options));
}

static void destroy_model(struct job *job)
{
    field_destroy(job->local); /* its tasks read the model's fields */
    model_destroy(job->model);
    field_destroy(job->derivative);
    field_destroy(job->direction);
    field_destroy(job->design);
    job->model = NULL;
    job->local = job->design = job->direction = job->derivative = NULL;
}

void job_close(struct job *job, int status)
{
    view_destroy(job->view);
    design_close(job->source);
    design_close(job->direction_source);
    for (int mask = 0; mask < COUNT_OF(job->mask_sources); mask++)
        design_close(job->mask_sources[mask]);
    misfit_destroy(job->misfit);
    if (!job->context || (status == STARCELL_ERR_RUNTIME && ranks_count(job->ranks) > 1))
        return;
    destroy_model(job);
    field_destroy(job->resampled);
    field_destroy(job->level_set);
    field_destroy(job->masks);
    context_destroy(job->context);
    free(job->mesh.corners); /* no task reads them now */
}

int job_run(struct command command, const starcell_settings *request, void *closure, starcell_report *report)
{
    if (!report)
        return fail_memory();
    struct job job;
    int status = job_open(&job, request, command.name, command.options);
    if (status == STARCELL_OK)
        status = command.body(&job, report, closure);
    job_close(&job, status);
    return status;
}

/* Frees the text. */
static uint64_t add_to_hash(uint64_t hash, char *text)
{
    for (const char *at = text; at && *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    free(text);
    return hash;
}

/* Ranks that differ would wait for each other for ever. Each may have a GPU of its own. */
static int check_ranks_match(const struct job *job)
{
    struct settings shared = job->settings;
    key_set_default(key_find("compute.device"), &shared);
    char *text = NULL;
    TRY(control_format(&shared, &text));
    uint64_t own = add_to_hash(add_to_hash(0, text), IN_CALLERS_LOCALE(json_dumps(job->request->variations, 0)));
    for (int k = 0; k < key_count; k++)
        own = own * 131 + settings_chosen(&shared, keys[k].path);
    uint64_t first = own;
    ranks_broadcast(job->ranks, &first, sizeof first);
    return ranks_agree(job->ranks,
                       own == first ? STARCELL_OK
                                    : fail(STARCELL_ERR_ARGUMENT, "the settings differ from those of rank 0; give all "
                                                                  "ranks the same arguments and the same files"));
}

int job_start_runtime(struct job *job)
{
    struct context_request request = job->plan.compute;
    if (job->takes_any_gpu)
        request.gpu_pays_from = 0;
    else if (job->plan.run.stages.count == 0 && job_has_part(job)) /* it is solved on a grid twice as fine */
        request.gpu_pays_from /= 1 << job->grid.dim;
    request.trace_folder = job->request->options[OPTION_TRACE];
    if (ranks_count(job->ranks) > 1)
        TRY(check_ranks_match(job));
    TRY(context_start(job->context, &request));
    job->start.traffic = context_traffic(job->context);
    const int planes = job->grid.n[0];
    if (planes > 0 && tiling_busy_ranks(job->ranks, planes) < ranks_count(job->ranks))
        notice("%d points along x give work to only %d of the %d ranks; the rest idle", planes,
               tiling_busy_ranks(job->ranks, planes), ranks_count(job->ranks));
    if (job->plan.times_codelets)
        context_set_timing(job->context, true, job->plan.synchronizes);
    return STARCELL_OK;
}

int job_check_target(struct job *job)
{
    TRY(check_target_tensors(&job->settings, &job->plan.target));
    return misfit_create(&job->misfit, &job->plan.target, ELASTICITY);
}

struct model_order {
    struct job *job;
    struct model_options options;
};

static int create_model(const struct model_order *order)
{
    struct job *job = order->job;
    TRY(model_create(&job->model, job->context, &order->options));
    TRY(model_field(job->model, &job->design));
    if (job->request->options[OPTION_FIELDS])
        TRY(local_field_create(&job->local, problem_input(job->model->problem)));
    if (job_use(job) >= USE_GRADIENT)
        TRY(model_field(job->model, &job->derivative));
    return job_use(job) == USE_HESSIAN ? model_field(job->model, &job->direction) : STARCELL_OK;
}

static int allocate_model(void *closure)
{
    const struct model_order *order = closure;
    const int status = create_model(order);
    destroy_model(order->job);
    return status;
}

int job_create_model(struct job *job, const struct model_options *options)
{
    struct model_order order = {job, *options};
    destroy_model(job);
    TRY(problem_fit_memory(job->context, &order.options.problem, allocate_model, &order));
    return create_model(&order);
}

int job_start_model(struct job *job, enum problem_use use)
{
    if (use != USE_TENSORS)
        TRY(ranks_agree(job->ranks, job_check_target(job)));
    TRY(job_start_runtime(job));
    const struct model_options options = plan_model(&job->plan, use, &job->costs);
    return job_create_model(job, &options);
}

const struct grid *job_stored_grid(const struct job *job)
{
    return job->view ? view_grid(job->view) : design_grid(job->source);
}

/* `view` may be NULL. */
static int load_stored(const struct job *job, struct view *view, struct field *field)
{
    return view ? field_load_view(field, view) : field_load(field, job->source);
}

static int load_on_grid(struct job *job, struct view *view, enum design_space space, struct field *field)
{
    const struct grid *stored = view ? view_grid(view) : design_grid(job->source);
    if (same_points(stored, &job->grid))
        return load_stored(job, view, field);
    TRY(field_create_host(&job->resampled, job->context, stored));
    TRY(load_stored(job, view, job->resampled));
    TRY(submit_resample(field, job->resampled, job->grid.dim, space));
    field_destroy(job->resampled);
    job->resampled = NULL;
    return STARCELL_OK;
}

int job_load_design(struct job *job)
{
    if (!job->source)
        return start_generate(job->design, &job->grid, &job->plan.start);
    const struct grid *stored = job_stored_grid(job);
    if (!same_points(stored, &job->grid))
        notice("the design is resampled from %s points to the %s of grid.nb_grid_pts", grid_name(stored).text,
               grid_name(&job->grid).text);
    return load_on_grid(job, job->view, job->plan.space, job->design);
}

bool job_has_part(const struct job *job)
{
    return job->source && design_is_part(job->source) && !job->request->options[OPTION_THRESHOLD];
}

bool job_has_stored_spacing(const struct job *job)
{
    const struct scan_facts *scan = design_scan(job->source);
    const int copies = job->request->options[OPTION_MIRROR] ? 2 : 1;
    bool has = scan && scan->has_spacing && !job->request->options[OPTION_VOXEL_SIZE];
    for (int axis = 0; has && axis < scan->grid.dim; axis++)
        has = job->grid.length[axis] == copies * scan->grid.length[axis];
    return has;
}

struct view_request job_view_request(const struct job *job, enum view_values values)
{
    char *const *options = job->request->options;
    const bool mirror = options[OPTION_MIRROR] != NULL;
    const double stretch = pow(grid_volume(&job->grid) / grid_volume(design_grid(job->source)), 1.0 / job->grid.dim);
    return (struct view_request){.values = values,
                                 .level_set_scale = job_has_part(job) ? stretch / (mirror ? 2 : 1) : 0,
                                 .invert = options[OPTION_INVERT] != NULL,
                                 .mirror = mirror};
}

int job_load_level_set(struct job *job)
{
    if (!job_has_part(job))
        return STARCELL_OK;
    if (!job->level_set)
        TRY(field_create_host(&job->level_set, job->context, &job->grid));
    const struct view_request request = job_view_request(job, VIEW_MARGIN);
    struct view *view = NULL;
    int status = ranks_agree(job->ranks, view_create(&view, job->source, &request));
    if (status == STARCELL_OK)
        status = load_on_grid(job, view, DESIGN_ELEMENT, job->level_set);
    view_destroy(view);
    return status;
}

/* What to raise so that the coefficients differ less. */
static const char *softest_setting(const struct job *job)
{
    const struct material *material = &job->plan.material;
    return material->phases && !material_has_pores(material, ELASTICITY)
               ? "the least modulus and conductivity in material.phases"
               : "material.void_ratio";
}

int job_judge_solves(const struct job *job, const char *purpose, double tolerance, const struct solve_report *solves)
{
    const bool single = job->plan.solver.precision == PRECISION_SINGLE;
    if (isinf(solves->relative_residual))
        return fail(STARCELL_ERR_NO_CONVERGENCE, "a solve for %s overflowed in %s precision; scale its input down",
                    purpose, single ? "single" : "double");
    if (solves->outcome == SOLVE_FAILED && !solves->ran_out)
        return fail(STARCELL_ERR_NO_CONVERGENCE,
                    "a solve for %s did not converge: it stalled at |r|/|b| = %.2g, and the tolerance is %g. Raise "
                    "inner_solver.tolerance or %s%s",
                    purpose, solves->relative_residual, tolerance, softest_setting(job),
                    single ? ", or use double precision" : "");
    if (solves->outcome == SOLVE_FAILED)
        return fail(STARCELL_ERR_NO_CONVERGENCE,
                    "a solve for %s did not converge: |r|/|b| is %.2g, and the tolerance is %g. Raise "
                    "inner_solver.max_iterations (now %d), inner_solver.tolerance or %s",
                    purpose, solves->relative_residual, tolerance, job->plan.solver.max_iterations,
                    softest_setting(job));
    if (solves->outcome == SOLVE_AT_FLOOR)
        notice("rounding limits the solves for %s to |r|/|b| = %.2g; the tolerance is %g", purpose,
               solves->relative_residual, tolerance);
    return STARCELL_OK;
}

int job_evaluate(struct job *job, double tolerance, struct evaluation *evaluation)
{
    TRY(model_evaluate(job->model, job->design, tolerance, evaluation));
    const char *purpose = job_use(job) == USE_TENSORS ? "the stiffness" : "the objective";
    return job_judge_solves(job, purpose, tolerance, &evaluation->solves);
}

int job_judge_tensors(const struct job *job, const struct solve_report *solves)
{
    const struct solver_options *solver = &job->plan.solver;
    const bool inexact = solves->moduli_error > solver->accuracy;
    if (!isnan(solver->tensor_tolerance)) {
        TRY(job_judge_solves(job, "the stiffness", solver->tolerance, solves));
        if (inexact)
            notice("inner_solver.tolerance = %g may leave a modulus %.2g %% too high; with null, the solves go on to "
                   "%g %%",
                   solver->tolerance, 100 * solves->moduli_error, 100 * solver->accuracy);
        return STARCELL_OK;
    }
    /* Solves that get as far as the usual residual give a result, with a note. */
    if (solves->outcome == SOLVE_FAILED && !(solves->relative_residual <= solver->tolerance))
        return job_judge_solves(job, "the stiffness", solver->tolerance, solves);
    const bool has_remedy = solves->ran_out || solver->precision == PRECISION_SINGLE;
    if (inexact && has_remedy)
        notice("the solves may leave a modulus %.2g %% too high; %s", 100 * solves->moduli_error,
               solves->ran_out ? "raise inner_solver.max_iterations" : "use double precision");
    else if (inexact)
        notice("the solves may leave a modulus %.2g %% too high; rounding allows no better, unless %s is raised",
               100 * solves->moduli_error, softest_setting(job));
    return STARCELL_OK;
}

struct model_options job_prefer_octant(const struct job *job, struct model_options options)
{
    if (job->request->options[OPTION_MIRROR] && !job_has_part(job) && same_points(job_stored_grid(job), &job->grid) &&
        problem_can_fold(job->context, &options.problem))
        options.problem.grid = octant_of(job->grid);
    return options;
}

int job_homogenize(struct job *job, const struct pieces *solid, struct evaluation *evaluation)
{
    struct pieces counted;
    if (!solid && material_has_pores(&job->model->options.problem.material, ELASTICITY)) {
        TRY(pieces_count(job->design, job->model->options.problem.grid.dim, PHASE_SOLID, &counted));
        solid = &counted;
    }
    if (solid)
        problem_set_cut_axes(job->model->problem,
                             (bool[]){!solid->percolates[0], !solid->percolates[1], !solid->percolates[2]});
    TRY(model_evaluate(job->model, job->design, job->plan.solver.tensor_tolerance, evaluation));
    return job_judge_tensors(job, &evaluation->solves);
}

int job_hessian_product(struct job *job, double tolerance, struct solve_report *solves)
{
    /* The product reads the strain in the void, whose error is the residual over the void ratio. */
    const double softest_in_single = 1e-4;
    if (job->plan.solver.precision == PRECISION_SINGLE && job->plan.material.void_ratio < softest_in_single &&
        job->costs.hessian_products == 0)
        notice("with material.void_ratio below %g, single precision can leave errors of several percent in the "
               "Hessian product of a design with empty voxels; use double precision for those",
               softest_in_single);
    TRY(model_hessian_product(job->model, job->design, job->direction, tolerance, job->derivative, solves));
    return job_judge_solves(job, "the Hessian product", tolerance, solves);
}

int job_report_design(const struct job *job, const struct evaluation *evaluation, starcell_report *report)
{
    TRY(report_add(report, summary_setup(job->context, &job->plan)));
    TRY(report_add(report, summary_cell(&job->plan.material, evaluation)));
    if (job->misfit)
        TRY(report_add(report, summary_objective(&job->plan, job->misfit, evaluation)));
    return report_add(report, json_pack("{so ss}", "residual", report_real(evaluation->solves.relative_residual),
                                        "coarse_levels", evaluation->solves.split ? "split" : "plain"));
}

int job_report_costs(const struct job *job, long cg_iterations, starcell_report *report)
{
    TRY(context_wait(job->context));
    TRY(report_add(report, json_pack("{sI}", "cg_iterations", (json_int_t)cg_iterations)));
    TRY(report_add(report, summary_costs(job->context, job->start)));
    if (job->plan.times_codelets)
        TRY(report_add(report, json_pack("{so}", "codelet_times", summary_codelet_times(job->context, NULL))));
    return STARCELL_OK;
}
