/* The optimize command. */
#include "base/clock.h"
#include "commands/inputs.h"
#include "commands/masks.h"
#include "commands/recorder.h"
#include "commands/resumption.h"
#include "commands/verdict.h"
#include "design/printable.h"
#include "design/start.h"
#include "runtime/machine/ranks.h"
#include "settings/control.h"
#include "settings/reach.h"

#include <math.h>

struct run {
    starcell_step_handler *on_step;
    void *closure;
    struct job *job;
    struct recorder recorder;
    bool under_way;
};

static int plan_run(struct job *job)
{
    const struct named_path result = {"output.file", job->settings.output.file};
    TRY(plan_initial_design(job));
    if (settings_black_and_white(&job->settings))
        TRY(solid_choose_settings(&job->settings, &job->grid));
    TRY(masks_plan(job));
    if (job->settings.constraints.open_pores && job->grid.dim == 2) {
        notice("a 2D run does not use constraints.open_pores: its holes are open across the plane");
        job->settings.constraints.open_pores = false;
    }
    TRY(plan_outputs(job, &result, 1));
    return ranks_self(job->ranks) == 0 ? control_check_restart(&job->settings) : STARCELL_OK;
}

static json_t *method_members(const struct settings *settings)
{
    const bool solid = settings_black_and_white(settings);
    const char *method = solid ? solid_method_name() : optimize_method_name(settings);
    return json_pack("{ss si so}", "method", method, "max_iterations", settings->optimizer.max_iterations,
                     "gradient_tolerance", report_real(solid ? NAN : settings_gradient_tolerance(settings)));
}

static int describe_step(const struct job *job, const struct optimize_step *step, starcell_report *report)
{
    TRY(job_report_design(job, &step->evaluation, report));
    TRY(report_add(report, method_members(&job->settings)));
    TRY(report_add(report, json_pack("{si si sb si si so}", "iteration", step->iteration, "accepted_steps",
                                     step->accepted_steps, "accepted", step->accepted, "stage", step->stage, "stages",
                                     step->stage_count, "stage_grid", summary_points(step->grid))));
    TRY(report_add(report, json_pack("{so so so so}", "max_gradient", report_real(step->gamma), "step_size",
                                     report_real(step->step_size), "radius", report_real(step->radius),
                                     "solve_tolerance", report_real(step->solve_tolerance))));
    return report_add(report,
                      json_pack("{si si sf}", "cg_iterations", step->state_cg_iterations, "hessian_cg_iterations",
                                step->hessian_cg_iterations, "seconds", clock_seconds() - job->start.seconds));
}

static int show_step(const struct run *run, const struct optimize_step *step, bool *stop)
{
    if (!run->on_step)
        return STARCELL_OK;
    starcell_report *report = report_create();
    const int status = describe_step(run->job, step, report);
    if (status == STARCELL_OK && run->on_step(report, run->closure))
        *stop = true;
    starcell_report_destroy(report);
    return status;
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct run *run = closure;
    run->under_way = true;
    TRY(recorder_add_step(&run->recorder, step));
    TRY(ranks_agree(run->job->ranks, show_step(run, step, stop)));
    double stops = *stop;
    ranks_add(run->job->ranks, &stops, 1);
    /* A warning may be followed by a kill before the closing solves are done. */
    return stops > 0 ? recorder_save(&run->recorder, step) : STARCELL_OK;
}

static json_t *phase_members(const struct optimize_result *result, double before, double after, double closing)
{
    const struct problem_costs *costs = &result->costs;
    return json_pack("{s{sf sf sf sf sf sf sf sf}}", "phases", "setup", before + result->setup_seconds, "state_solves",
                     costs->state_solve_seconds, "gradients", costs->gradient_seconds, "hessian_solves",
                     costs->hessian_solve_seconds, "hessian_other", costs->hessian_other_seconds, "optimizer",
                     result->optimizer_seconds, "output", result->observer_seconds + after, "thresholded", closing);
}

static int describe_result(const struct job *job, const struct optimize_result *result, starcell_report *report)
{
    TRY(report_add(report, json_pack("{ss sb ss so}", "status", optimize_status_name(result->status), "converged",
                                     result->converged, "message", result->message, "file",
                                     report_string(job->settings.output.file))));
    TRY(report_add(report, method_members(&job->settings)));
    TRY(report_add(report, json_pack("{si si sI sI so}", "iterations", result->iterations, "accepted_steps",
                                     result->accepted_steps, "evaluations", (json_int_t)result->costs.evaluations,
                                     "hessian_products", (json_int_t)result->costs.hessian_products, "max_gradient",
                                     report_real(result->gamma))));
    TRY(job_report_design(job, &result->evaluation, report));
    return job_report_costs(job, result->costs.cg_iterations, report);
}

static int remark_on_start(const struct job *job)
{
    /* A black-and-white run goes on to random starts by itself. */
    if (!job->source && settings_black_and_white(&job->settings))
        return STARCELL_OK;
    if (job->masks || (!job->source && settings_start_kind(&job->settings) != START_UNIFORM))
        return STARCELL_OK;
    struct design_spread spread;
    TRY(design_spread(job->design, &spread));
    if (spread.deviation < 1e-12)
        notice("a uniform start has a uniform gradient and never develops a structure; set initial_density.source to "
               "filtered_random");
    return STARCELL_OK;
}

/* Neither a small gradient nor a met target means much unless the solves behind them are finished. */
static void doubt_unfinished_solves(const struct settings *settings, struct optimize_result *result)
{
    const struct solve_report *solves = &result->evaluation.solves;
    if (solves->outcome != SOLVE_FAILED)
        return;
    notice("the result's solves ended at |r|/|b| = %.2g, so its numbers are inexact; raise %s (now %g)",
           solves->relative_residual, solves->ran_out ? "inner_solver.max_iterations" : "material.void_ratio",
           solves->ran_out ? settings->inner_solver.max_iterations : settings->material.void_ratio);
    result->converged = false;
    if (result->status != OPTIMIZE_CONVERGED)
        return;
    result->status = OPTIMIZE_STALLED;
    result->message = "NO CONVERGENCE: THE SOLVES ARE UNFINISHED";
}

static int run_optimize(struct job *job, starcell_report *report, void *closure)
{
    struct run *run = closure;
    run->job = job;
    TRY(ranks_agree(job->ranks, plan_run(job)));
    TRY(ranks_agree(job->ranks, misfit_create(&job->misfit, &job->settings)));
    job->out_of_reach = explain_unreachable_target(&job->settings);
    TRY(job_start_runtime(job));
    const bool solid = settings_black_and_white(&job->settings);
    TRY((solid ? solid_check_memory : optimize_check_memory)(job->context, &job->settings, &job->grid));
    TRY(field_create_host(&job->design, job->context, &job->grid));
    TRY(masks_load(job));
    struct optimize_request request = {.observer = observe, .closure = run, .masks = job->masks};
    TRY(ranks_agree(job->ranks, resumption_plan(job, &request)));
    TRY(recorder_open(&run->recorder, job));
    TRY(job_load_design(job));
    TRY(remark_on_start(job));

    struct optimize_result result;
    const double before = clock_seconds() - job->start.seconds;
    const int status = (solid ? solid_optimize : optimize)(&job->settings, job->design, &request, &result);
    if (status != STARCELL_OK) /* memory that runs out once the work has begun is no refusal */
        return status == STARCELL_ERR_RESOURCES && run->under_way ? STARCELL_ERR_RUNTIME : status;
    doubt_unfinished_solves(&job->settings, &result);
    const int completed = job_complete(job, &result.evaluation, &result.costs);
    if (completed == STARCELL_ERR_RUNTIME)
        return completed;
    if (completed != STARCELL_OK) /* the design is saved all the same */
        notice("the tensor that the target leaves out is unknown: %s", error_message());
    const double finished = clock_seconds();
    TRY(recorder_finish(&run->recorder, &result));
    const double saved = clock_seconds();
    TRY(verdict_add(job, &result, report));
    const double closing = clock_seconds() - saved;
    TRY(describe_result(job, &result, report));
    return report_add(report, phase_members(&result, before, saved - finished, closing));
}

int starcell_optimize(const starcell_settings *settings, starcell_step_handler *on_step, void *closure,
                      starcell_report **report)
{
    const struct command command = {"optimize", OPTION_BIT(OPTION_TRACE) | OPTION_BIT(OPTION_COMMAND_LINE),
                                    run_optimize};
    struct run run = {.on_step = on_step, .closure = closure};
    const int status = job_run(command, settings, &run, report);
    recorder_close(&run.recorder);
    return status;
}
