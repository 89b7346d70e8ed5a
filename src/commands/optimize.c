/* The optimize command. */
#include "base/clock.h"
#include "commands/commands.h"
#include "commands/input_summary.h"
#include "commands/recorder.h"
#include "commands/run_setup.h"
#include "commands/strength_input.h"
#include "commands/strength_report.h"
#include "commands/verdict.h"
#include "runtime/machine/ranks.h"

#include <math.h>

struct optimization {
    starcell_step_handler *on_step;
    void *closure;
    struct job *job;
    struct recorder recorder;
    bool under_way;
};

static json_t *method_members(const struct run_plan *run)
{
    const struct search_options *search = &run->stages.at[run->stages.count - 1].search;
    return json_pack("{ss si so}", "method",
                     run->printable ? "L-BFGS on a projected design, then on the part's surface" : search->method->name,
                     "max_iterations", run->max_iterations, "gradient_tolerance",
                     report_real(run->printable ? NAN : search->gradient_tolerance));
}

static int describe_step(const struct job *job, const struct optimize_step *step, starcell_report *report)
{
    TRY(job_report_design(job, &step->evaluation, report));
    TRY(report_add(report, method_members(&job->plan.run)));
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

static int show_step(const struct optimization *run, const struct optimize_step *step, bool *stop)
{
    if (!run->on_step)
        return STARCELL_OK;
    starcell_report *report = report_create();
    return report_show_step(describe_step(run->job, step, report), report, run->on_step, run->closure, stop);
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct optimization *run = closure;
    run->under_way = true;
    TRY(recorder_add_step(&run->recorder, step));
    TRY(ranks_agree(run->job->ranks, show_step(run, step, stop)));
    *stop = ranks_any(run->job->ranks, *stop);
    /* A warning may be followed by a kill before the closing solves are done. */
    return *stop ? recorder_save(&run->recorder, step) : STARCELL_OK;
}

static json_t *phase_members(const struct design_result *result, double before, double after, double closing)
{
    const struct costs *costs = &result->costs;
    return json_pack("{s{sf sf sf sf sf sf sf sf}}", "phases", "setup", before + result->setup_seconds, "state_solves",
                     costs->state_solve_seconds, "gradients", costs->gradient_seconds, "hessian_solves",
                     costs->hessian_solve_seconds, "hessian_other", costs->hessian_other_seconds, "optimizer",
                     result->optimizer_seconds, "output", result->observer_seconds + after, "thresholded", closing);
}

static int describe_result(const struct job *job, const struct design_result *result, starcell_report *report)
{
    static const char *const statuses[] = {"converged", "iteration_limit", "stalled", "interrupted", "collapsed"};
    TRY(report_add(report,
                   json_pack("{ss sb ss so}", "status", statuses[result->status], "converged", result->converged,
                             "message", result->message, "file", report_string(job->settings.output.file))));
    TRY(report_add(report, method_members(&job->plan.run)));
    TRY(report_add(report, json_pack("{si si sI sI so}", "iterations", result->iterations, "accepted_steps",
                                     result->accepted_steps, "evaluations", (json_int_t)result->costs.evaluations,
                                     "hessian_products", (json_int_t)result->costs.hessian_products, "max_gradient",
                                     report_real(result->gamma))));
    TRY(job_report_design(job, &result->evaluation, report));
    return job_report_costs(job, result->costs.cg_iterations, report);
}

/* The result has been saved, so it is reported even if this analysis finds no room or does not converge. */
static int add_strength(struct job *job, struct design_result *result, starcell_report *report)
{
    if (!job_has_loads(job) || result->status == DESIGN_INTERRUPTED)
        return STARCELL_OK;
    struct strength strength = {0};
    struct costs costs = {0};
    int status = strength_input_judge(job, &costs, &strength);
    result->costs.cg_iterations += costs.cg_iterations;
    if (status == STARCELL_OK) {
        status = report_add(report, strength_report(&job->plan, &strength));
    } else if (status != STARCELL_ERR_RUNTIME) {
        notice("the strength is unknown: %s", error_message());
        status = STARCELL_OK;
    }
    strength_release(&strength);
    return status;
}

static int run_optimize(struct job *job, starcell_report *report, void *closure)
{
    struct optimization *run = closure;
    run->job = job;
    struct design_request request = {.observer = observe, .closure = run};
    TRY(run_setup_plan(job));
    TRY(run_setup_start(job, &request));
    TRY(recorder_open(&run->recorder, job));
    TRY(run_setup_load(job, &request));

    struct design_result result;
    const double before = clock_seconds() - job->start.seconds;
    const int status = design_run(&job->plan, job->design, &request, &result);
    if (status != STARCELL_OK) /* memory that runs out once the work has begun is no refusal */
        return status == STARCELL_ERR_RESOURCES && run->under_way ? STARCELL_ERR_RUNTIME : status;
    if (!result.is_part) {
        field_destroy(job->level_set);
        job->level_set = NULL;
    }
    TRY(verdict_complete(job, &result));
    const double finished = clock_seconds();
    TRY(recorder_finish(&run->recorder, &result));
    const double saved = clock_seconds();
    TRY(verdict_add(job, &result, report));
    TRY(add_strength(job, &result, report));
    const double closing = clock_seconds() - saved;
    TRY(describe_result(job, &result, report));
    if (job->source && design_scan(job->source))
        TRY(report_add(report, input_summary(job)));
    return report_add(report, phase_members(&result, before, saved - finished, closing));
}

int command_optimize(const starcell_settings *request, starcell_step_handler *on_step, void *closure,
                     starcell_report *report)
{
    const struct command command = {"optimize", OPTIMIZE_OPTIONS, run_optimize};
    struct optimization run = {.on_step = on_step, .closure = closure};
    const int status = job_run(command, request, &run, report);
    recorder_close(&run.recorder);
    return status;
}
