/* The family command. */
#include "base/clock.h"
#include "commands/commands.h"
#include "commands/family_report.h"
#include "commands/recorder.h"
#include "commands/run_setup.h"
#include "io/result/recorded.h"
#include "io/result/restart_control.h"
#include "settings/key_json.h"
#include "settings/plan_target.h"
#include "settings/reach.h"
#include "settings/resolve.h"

#include <math.h>

/* Unless the user has chosen target.tolerance. A graded part is only as true as its cells. */
static const double USUAL_TOLERANCE = 0.015;
static const double NARROWEST_RANGE = 1e-3;

struct run {
    starcell_step_handler *on_step;
    void *closure;
    const struct key *key;
    struct family_request request;
    struct family_result result;
    struct job *job;
    struct recorder recorder;
    double saved_coverage; /* -1 until the file is written */

    /* For the steps' reports. */
    double value;
    const struct members *members;
};

static bool can_vary(const struct key *key)
{
    return key && key_within(key, "target") && key != key_find("target.tolerance") &&
           (key->type == KEY_NUMBER || key->type == KEY_CONDUCTIVITY);
}

static void remark_on_lost_keys(const struct settings *before, const struct settings *after, const char *path)
{
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (settings_given(before, key->path) && !settings_given(after, key->path))
            notice("%s is not used, since %s belongs to another kind of target", key->path, path);
}

/* Gives the request the lowest value. */
static int read_range(struct run *run, struct starcell_settings *own, const starcell_settings *request)
{
    static const char example[] = "--vary 'target.young_modulus=[0.05,0.2]'";
    if (!request)
        return fail(STARCELL_ERR_ARGUMENT, "family: settings is NULL");
    if (json_object_size(request->variations) != 1)
        return fail(STARCELL_ERR_ARGUMENT, "a family has the range of exactly one key, as in %s", example);
    const char *path = json_object_iter_key(json_object_iter(request->variations));
    const json_t *ends = json_object_get(request->variations, path);
    run->key = key_find(path);
    if (!can_vary(run->key))
        return fail(STARCELL_ERR_ARGUMENT,
                    "a family varies a modulus, a Poisson's ratio or the conductivity of the target, as in %s; for %s "
                    "use `starcell sweep`",
                    example, path);
    if (json_array_size(ends) != 2 || !json_is_number(json_array_get(ends, 0)) ||
        !json_is_number(json_array_get(ends, 1)))
        return fail_value(path, ends, "two numbers, the ends of the family's range");
    const size_t low = json_number_value(json_array_get(ends, 0)) > json_number_value(json_array_get(ends, 1));
    run->request.low = json_number_value(json_array_get(ends, low));
    run->request.high = json_number_value(json_array_get(ends, 1 - low));
    if (run->request.high - run->request.low <= NARROWEST_RANGE * fmax(fabs(run->request.low), fabs(run->request.high)))
        return fail_value(path, ends, "two numbers that differ by more than a thousandth; for one cell use optimize");
    run->request.is_geometric = run->key->traits & TRAIT_HAS_UNIT;
    TRY(request_copy(own, request));
    TRY(request_assign_json(own, path, json_array_get(ends, 1 - low)));
    remark_on_lost_keys(&request->values, &own->values, path);
    return request_assign_json(own, path, json_array_get(ends, low));
}

static void ignore_notice(const char *text, void *closure)
{
    (void)text;
    (void)closure;
}

static int resolve_at(const struct run *run, struct plan *plan, double value)
{
    const struct job *job = run->job;
    struct settings settings = job->settings;
    TRY(recorded_set_number(&settings, run->key->path, value));
    TRY(settings_check(&settings, &job->grid));
    plan_resolve_run(plan, &settings, &job->grid, (struct restart){.from_result = job->plan.run.restart.from_result});
    return check_target_tensors(&settings, &plan->target);
}

/* The notices are those that the lowest value has given. */
static int plan_at(struct plan *plan, double value, void *run)
{
    notice_divert(ignore_notice, NULL);
    const int status = resolve_at(run, plan, value);
    notice_divert(NULL, NULL);
    return status;
}

static bool is_ruled_out(double value, void *run)
{
    struct plan plan;
    notice_divert(ignore_notice, NULL);
    const bool ruled_out = resolve_at(run, &plan, value) == STARCELL_OK && explain_unreachable_target(&plan);
    notice_divert(NULL, NULL);
    return ruled_out;
}

static int check_settings(struct job *job)
{
    struct settings *settings = &job->settings;
    if (settings->target.maximize != MAXIMIZE_NOTHING)
        return fail(STARCELL_ERR_ARGUMENT,
                    "a family's members have prescribed tensors, so target.maximize must be null");
    if (!settings_printable(settings))
        return fail(STARCELL_ERR_ARGUMENT, "a family consists of printable parts; set constraints.minimum_feature to "
                                           "the width of the thinnest wall, such as 0.03 of the cell's edge");
    if (settings->output.dump_every > 0)
        notice("a family does not use output.dump_every: its frames are its members");
    key_set_default(key_find("output.dump_every"), settings);
    control_discard_restart(settings);
    return STARCELL_OK;
}

static int save(struct run *run, const struct members *members, const char *message)
{
    const double coverage = family_coverage(&run->request, members);
    const struct design_result ending = {.converged = coverage == 1,
                                         .message = message,
                                         .widths = family_worst(members).widths,
                                         .iterations = run->result.iterations,
                                         .evaluation.objective = NAN,
                                         .gamma = NAN};
    run->saved_coverage = coverage;
    return recorder_save_family(&run->recorder, run->key->path, members, &ending);
}

static int begin_run(double value, const struct members *members, void *closure)
{
    struct run *run = closure;
    run->value = value;
    run->members = members;
    const bool has_news = members->count > 0 && family_coverage(&run->request, members) > run->saved_coverage;
    return has_news && recorder_checkpoint_is_due(&run->recorder)
               ? save(run, members, "NO CONVERGENCE: A CHECKPOINT OF THE FAMILY")
               : STARCELL_OK;
}

static int show_step(const struct run *run, const struct optimize_step *step, bool *stop)
{
    if (!run->on_step)
        return STARCELL_OK;
    starcell_report *report = report_create();
    const int status = report_add(
        report, json_pack("{ss sf si si so sf sf}", "key", run->key->path, "value", run->value, "iteration",
                          run->result.iterations + step->iteration, "member_count", run->members->count, "range",
                          family_report_range(run->members), "coverage", family_coverage(&run->request, run->members),
                          "seconds", clock_seconds() - run->job->start.seconds));
    return report_show_step(status, report, run->on_step, run->closure, stop);
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    const struct run *run = closure;
    TRY(ranks_agree(run->job->ranks, show_step(run, step, stop)));
    *stop = ranks_any(run->job->ranks, *stop);
    return STARCELL_OK;
}

static int prepare(struct run *run)
{
    struct job *job = run->job;
    struct family_request *request = &run->request;
    struct plan highest;
    TRY(ranks_agree(job->ranks, check_settings(job)));
    TRY(run_setup_plan(job));
    TRY(ranks_agree(job->ranks, plan_at(&highest, request->high, run)));
    if (!job->out_of_reach)
        (void)explain_unreachable_target(&highest);
    request->tolerance =
        settings_chosen(&job->settings, "target.tolerance") ? job->plan.target.tolerance : USUAL_TOLERANCE;
    TRY(run_setup_start(job, &request->design));
    TRY(recorder_open(&run->recorder, job));
    TRY(run_setup_load(job, &request->design));
    request->start = job->design;
    return STARCELL_OK;
}

static void explain_gaps(const struct run *run)
{
    const struct family_request *request = &run->request;
    const struct members *members = &run->result.members;
    struct text text = {0};
    text_add(&text, "%s", run->result.interrupted ? "the run was stopped, so " : "");
    text_add(&text, "the family reaches from %s = %.6g to %.6g, and not from %.6g to %.6g", run->key->path,
             members->at[0].cell.value, members->at[members->count - 1].cell.value, request->low, request->high);
    for (int side = 0; side < 2 && !run->result.interrupted; side++)
        if (!isnan(run->result.misses[side].value))
            text_add(&text, "; %s",
                     family_miss(run->job, run->key->path, &run->result.misses[side], request->tolerance).text);
    if (members->count == MAX_MEMBERS)
        text_add(&text, "; a family has at most %d members", MAX_MEMBERS);
    (void)text_to_notice(&text);
}

static int describe(const struct run *run, const char *status, starcell_report *report)
{
    const struct job *job = run->job;
    const struct members *members = &run->result.members;
    const struct family_cell worst = family_worst(members);
    TRY(report_add(report, json_pack("{ss so ss s[ff] so}", "status", status, "file",
                                     members->count > 0 ? report_string(job->settings.output.file) : json_null(), "key",
                                     run->key->path, "requested_range", run->request.low, run->request.high, "range",
                                     family_report_range(members))));
    TRY(report_add(report,
                   json_pack("{sf so so so si so}", "tolerance", run->request.tolerance, "worst_error",
                             report_real(members->count > 0 ? worst.error : NAN), "thinnest_wall",
                             report_real(worst.widths.wall), "narrowest_gap", report_real(worst.widths.gap),
                             "iterations", run->result.iterations, "members", family_report_members(job, members))));
    TRY(report_add(report, summary_setup(job->context, &job->plan)));
    return job_report_costs(job, run->result.costs.cg_iterations, report);
}

static int conclude(struct run *run, starcell_report *report)
{
    const struct family_result *result = &run->result;
    const bool is_complete = family_coverage(&run->request, &result->members) == 1;
    if (result->members.count == 0 && !result->interrupted)
        return fail(STARCELL_ERR_NO_CONVERGENCE,
                    "no part of the family's range was reached: %s. Try a finer grid with a smaller "
                    "constraints.minimum_feature, another range, or a higher target.tolerance",
                    family_miss(run->job, run->key->path, &result->misses[0], run->request.tolerance).text);
    if (result->members.count > 0)
        TRY(save(run, &result->members,
                 is_complete ? "CONVERGENCE: THE FAMILY COVERS ITS RANGE"
                             : "NO CONVERGENCE: THE FAMILY COVERS A PART OF ITS RANGE"));
    if (result->members.count > 0 && !is_complete)
        explain_gaps(run);
    return describe(run, is_complete ? "complete" : result->interrupted ? "interrupted" : "partial", report);
}

/* Memory that runs out once there are members only ends the family early. */
static int design_members(struct run *run, starcell_report *report)
{
    const int status = family_run(&run->request, &run->result);
    if (status == STARCELL_ERR_RESOURCES && run->result.members.count > 0)
        notice("no further members are designed: %s", error_message());
    else
        TRY(status);
    return conclude(run, report);
}

static int run_family(struct job *job, starcell_report *report, void *closure)
{
    struct run *run = closure;
    run->job = job;
    run->request.design = (struct design_request){.observer = observe, .closure = run};
    TRY(prepare(run));
    const int status = design_members(run, report);
    family_release(&run->result);
    return status;
}

int command_family(const starcell_settings *request, starcell_step_handler *on_step, void *closure,
                   starcell_report *report)
{
    struct starcell_settings own = {0};
    struct run run = {.on_step = on_step,
                      .closure = closure,
                      .request = {.plan_at = plan_at, .is_ruled_out = is_ruled_out, .on_run = begin_run},
                      .saved_coverage = -1};
    int status = ranks_start();
    if (status == STARCELL_OK)
        status = ranks_agree(ranks_world(), read_range(&run, &own, request));
    if (status == STARCELL_OK)
        status = job_run((struct command){"family", OPTIMIZE_OPTIONS, run_family}, &own, &run, report);
    recorder_close(&run.recorder);
    request_close(&own);
    return status;
}
