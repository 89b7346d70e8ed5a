#include "commands/job.h"

#include "base/clock.h"
#include "commands/checks.h"
#include "commands/field_files.h"
#include "design/start.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/codelet.h"
#include "settings/control.h"
#include "settings/unused_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int job_open(struct job *job, const starcell_settings *request, const char *command, unsigned options)
{
    *job = (struct job){.request = request, .start.seconds = clock_seconds()};
    if (!request)
        return fail(STARCELL_ERR_ARGUMENT, "%s: settings is NULL", command);
    job->settings = request->values;
    TRY(context_create(&job->context));
    job->ranks = context_ranks(job->context);
    remark_on_unused_keys(&job->settings, command);
    return ranks_agree(job->ranks, request_check_options(request, command, options));
}

void job_close(struct job *job, int status)
{
    view_destroy(job->view);
    design_close(job->source);
    design_close(job->direction_source);
    misfit_destroy(job->misfit);
    if (!job->context || (status == STARCELL_ERR_RUNTIME && ranks_count(job->ranks) > 1))
        return;
    problem_destroy(job->problem);
    field_destroy(job->foreign);
    field_destroy(job->masks);
    field_destroy(job->derivative);
    field_destroy(job->direction);
    field_destroy(job->design);
    context_destroy(job->context);
}

int job_run(struct command command, const starcell_settings *request, void *closure, starcell_report **report)
{
    if (report)
        *report = NULL;
    starcell_report *filled = report_create();
    if (!filled)
        return fail_memory();
    struct job job;
    int status = job_open(&job, request, command.name, command.options);
    if (status == STARCELL_OK)
        status = command.body(&job, filled, closure);
    job_close(&job, status);
    return report_hand_out(status, filled, report);
}

/* Ranks that differ would wait for each other for ever. Each may have a GPU of its own. */
static int check_ranks_match(const struct job *job)
{
    struct settings shared = job->settings;
    strcpy(shared.compute.device, "auto");
    char *text = NULL;
    TRY(control_format(&shared, &text));
    uint64_t own = 0;
    for (const char *letter = text; *letter; letter++)
        own = own * 131 + (unsigned char)*letter;
    free(text);
    uint64_t first = own;
    ranks_broadcast(job->ranks, &first, sizeof first);
    return ranks_agree(job->ranks,
                       own == first ? STARCELL_OK
                                    : fail(STARCELL_ERR_ARGUMENT, "the settings differ from those of rank 0; give all "
                                                                  "ranks the same arguments and the same files"));
}

int job_start_runtime(struct job *job)
{
    static const enum device_choice choices[] = {
        [COMPUTE_AUTO] = DEVICE_AUTO, [COMPUTE_CPU] = DEVICE_CPU, [COMPUTE_GPU] = DEVICE_GPU};
    struct context_request request = {.any_worker = job->settings.compute.placement == PLACEMENT_ANY,
                                      .voxels = grid_points(&job->grid),
                                      .tiled = job->settings.compute.tiles != SETTINGS_AUTOMATIC,
                                      .trace_folder = job->request->options[OPTION_TRACE]};
    request.device = choices[settings_device(&job->settings, &request.gpu_index)];
    if (ranks_count(job->ranks) > 1)
        TRY(check_ranks_match(job));
    TRY(context_start(job->context, &request));
    job->start.traffic = context_traffic(job->context);
    const int planes = job->grid.n[0];
    if (planes > 0 && tiling_busy_ranks(job->ranks, planes) < ranks_count(job->ranks))
        notice("%d points along x give work to only %d of the %d ranks; the rest idle", planes,
               tiling_busy_ranks(job->ranks, planes), ranks_count(job->ranks));
    if (job->settings.timing.detailed)
        context_set_timing(job->context, true, job->settings.timing.synchronize);
    return STARCELL_OK;
}

int job_start_for_design(struct job *job)
{
    TRY(job_start_runtime(job));
    const size_t values = (size_t)tiling_share(job->ranks, job->grid.n[0]).count * grid_plane_points(&job->grid);
    TRY(context_check_memory(job->context, (struct memory_amount){.host_bytes = (double)values * sizeof(double)}));
    return field_create_host(&job->design, job->context, &job->grid);
}

static const int field_counts[] = {[USE_STIFFNESS] = 1, [USE_GRADIENT] = 2, [USE_HESSIAN] = 3};

int job_create_problem(struct job *job, enum problem_use use)
{
    job->use = use;
    if (use != USE_STIFFNESS)
        TRY(ranks_agree(job->ranks, misfit_create(&job->misfit, &job->settings)));
    TRY(job_start_runtime(job));
    TRY(problem_create(&job->problem, job->context, &job->settings, &job->grid, use, field_counts[use]));
    TRY(field_create_host(&job->design, job->context, &job->grid));
    if (use != USE_STIFFNESS)
        TRY(field_create_host(&job->derivative, job->context, &job->grid));
    return use == USE_HESSIAN ? field_create_host(&job->direction, job->context, &job->grid) : STARCELL_OK;
}

int job_renew_problem(struct job *job)
{
    problem_destroy(job->problem);
    job->problem = NULL;
    return problem_create(&job->problem, job->context, &job->settings, &job->grid, job->use, field_counts[job->use]);
}

const struct grid *job_stored_grid(const struct job *job)
{
    return job->view ? view_grid(job->view) : design_grid(job->source);
}

static int load_stored(const struct job *job, struct field *field)
{
    return job->view ? field_load_view(field, job->view) : field_load(field, job->source);
}

int job_load_design(struct job *job)
{
    if (!job->source)
        return start_generate(job->design, &job->grid, &job->settings);
    const struct grid *stored = job_stored_grid(job);
    if (same_points(stored, &job->grid))
        return load_stored(job, job->design);

    notice("the design is resampled from %s points to the %s of grid.nb_grid_pts", grid_name(stored).text,
           grid_name(&job->grid).text);
    const enum design_space space = job->settings.discretization.density;
    TRY(field_create_host(&job->foreign, job->context, stored));
    TRY(load_stored(job, job->foreign));
    TRY(submit_resample(job->design, &job->grid, space, job->foreign, stored, space));
    field_destroy(job->foreign);
    job->foreign = NULL;
    return STARCELL_OK;
}

static int judge_solves(const struct job *job, const char *purpose, double tolerance, const struct solve_report *solves)
{
    const bool single = job->settings.compute.precision == PRECISION_SINGLE;
    if (isinf(solves->relative_residual))
        return fail(STARCELL_ERR_NO_CONVERGENCE, "a solve for %s overflowed in %s precision; scale its input down",
                    purpose, single ? "single" : "double");
    if (solves->outcome == SOLVE_FAILED && !solves->ran_out)
        return fail(STARCELL_ERR_NO_CONVERGENCE,
                    "a solve for %s did not converge: it stalled at |r|/|b| = %.2g, and the tolerance is %g. Raise "
                    "inner_solver.tolerance or material.void_ratio%s",
                    purpose, solves->relative_residual, tolerance, single ? ", or use double precision" : "");
    if (solves->outcome == SOLVE_FAILED)
        return fail(STARCELL_ERR_NO_CONVERGENCE,
                    "a solve for %s did not converge: |r|/|b| is %.2g, and the tolerance is %g. Raise "
                    "inner_solver.max_iterations (now %d), inner_solver.tolerance or material.void_ratio",
                    purpose, solves->relative_residual, tolerance, job->settings.inner_solver.max_iterations);
    if (solves->outcome == SOLVE_AT_FLOOR)
        notice("rounding limits the solves for %s to |r|/|b| = %.2g; the tolerance is %g", purpose,
               solves->relative_residual, tolerance);
    return STARCELL_OK;
}

int job_homogenize(struct job *job, double tolerance, struct evaluation *evaluation)
{
    TRY(problem_homogenize(job->problem, job->design, tolerance, evaluation));
    return judge_solves(job, "the stiffness", tolerance, &evaluation->solves);
}

int job_evaluate(struct job *job, double tolerance, struct evaluation *evaluation)
{
    if (job->use == USE_STIFFNESS)
        return job_homogenize(job, tolerance, evaluation);
    TRY(problem_evaluate(job->problem, job->design, tolerance, evaluation));
    TRY(problem_complete(job->problem, tolerance, evaluation));
    return judge_solves(job, "the objective", tolerance, &evaluation->solves);
}

int job_complete(struct job *job, struct evaluation *evaluation, struct problem_costs *costs)
{
    const bool conducts = !isnan(settings_conductivity(&job->settings));
    if (!isnan(evaluation->stiffness.at[0][0]) && !(conducts && isnan(evaluation->conductivity.at[0][0])))
        return STARCELL_OK;
    struct problem *problem = NULL;
    struct evaluation whole;
    TRY(problem_create(&problem, job->context, &job->settings, &job->grid, USE_STIFFNESS, 1));
    const int status = problem_homogenize(problem, job->design, job->settings.inner_solver.tolerance, &whole);
    costs->state_solve_seconds += problem_costs(problem).state_solve_seconds;
    costs->cg_iterations += problem_costs(problem).cg_iterations;
    problem_destroy(problem);
    TRY(status);
    evaluation->stiffness = whole.stiffness;
    evaluation->conductivity = whole.conductivity;
    return STARCELL_OK;
}

int job_hessian_product(struct job *job, double tolerance, struct solve_report *solves)
{
    /* The product reads the strain in the void, whose error is the residual over the void ratio. */
    const double softest_in_single = 1e-4;
    if (job->settings.compute.precision == PRECISION_SINGLE && job->settings.material.void_ratio < softest_in_single &&
        problem_costs(job->problem).hessian_products == 0)
        notice("with material.void_ratio below %g, single precision can leave errors of several percent in the "
               "Hessian product of a design with empty voxels; use double precision for those",
               softest_in_single);
    TRY(problem_hessian_product(job->problem, job->design, job->direction, tolerance, job->derivative, solves));
    return judge_solves(job, "the Hessian product", tolerance, solves);
}

int job_report_design(const struct job *job, const struct evaluation *evaluation, starcell_report *report)
{
    TRY(report_add(report, summary_setup(job->context, &job->settings, &job->grid)));
    TRY(report_add(report, summary_cell(&job->settings, evaluation)));
    if (job->misfit)
        TRY(report_add(report, summary_objective(job->grid.dim, &job->settings, job->misfit, evaluation)));
    return report_add(report, json_pack("{so}", "residual", report_real(evaluation->solves.relative_residual)));
}

int job_report_costs(const struct job *job, long cg_iterations, starcell_report *report)
{
    TRY(context_wait(job->context));
    TRY(report_add(report, json_pack("{sI}", "cg_iterations", (json_int_t)cg_iterations)));
    TRY(report_add(report, summary_costs(job->context, job->start)));
    if (job->settings.timing.detailed)
        TRY(report_add(report, json_pack("{so}", "codelet_times", summary_codelet_times(job->context, NULL))));
    return STARCELL_OK;
}
