#include "commands/run_setup.h"

#include "commands/inputs.h"
#include "commands/masks.h"
#include "commands/resumption.h"
#include "commands/survey.h"
#include "geometry/density.h"
#include "io/result/restart_control.h"
#include "settings/contradictions.h"
#include "settings/reach.h"
#include "settings/resolve.h"

static int plan_run(struct job *job)
{
    const struct named_path result = {"output.file", job->settings.output.file};
    struct earlier_run earlier;
    struct restart restart;
    TRY(settle_initial_design(job));
    TRY(isotropy_check(&job->settings));
    TRY(settings_check_strength_goal(&job->settings, job->grid.dim));
    TRY(earlier_run_read(&earlier, job));
    if (settings_printable(&job->settings))
        TRY(settings_choose_printable(&job->settings, &job->grid, earlier.known ? &earlier.settings : NULL));
    TRY(masks_open(job));
    if (job->settings.constraints.open_pores && job->grid.dim == 2) {
        notice("a 2D run does not use constraints.open_pores: its holes are open across the plane");
        job->settings.constraints.open_pores = false;
    }
    TRY(check_job_outputs(job, &result, 1));
    if (ranks_self(job->ranks) == 0)
        TRY(control_check_restart(&job->settings));
    TRY(earlier_run_compare(&earlier, job, &restart));
    plan_resolve_run(&job->plan, &job->settings, &job->grid, restart);
    TRY(job_check_target(job));
    return survey_design(job, GREYS_ARE_A_START);
}

int run_setup_plan(struct job *job)
{
    TRY(ranks_agree(job->ranks, plan_run(job)));
    job->out_of_reach = explain_unreachable_target(&job->plan);
    return STARCELL_OK;
}

int run_setup_start(struct job *job, struct design_request *request)
{
    TRY(job_start_runtime(job));
    TRY(design_fit_memory(job->context, &job->plan, &request->room));
    TRY(field_create_host(&job->design, job->context, &job->grid));
    TRY(masks_load(job));
    request->masks = job->masks;
    return STARCELL_OK;
}

static int warn_of_uniform_start(const struct job *job)
{
    /* A printable run goes on to random starts by itself. */
    if (!job->source && job->plan.run.printable)
        return STARCELL_OK;
    if (job->masks || (!job->source && job->plan.start.kind != START_UNIFORM))
        return STARCELL_OK;
    struct density_spread spread;
    TRY(density_spread(job->design, &spread));
    if (spread.deviation < 1e-12)
        notice("a uniform start has a uniform gradient and never develops a structure; set initial_density.source to "
               "filtered_random");
    return STARCELL_OK;
}

static int provide_level_set(struct job *job, struct design_request *request)
{
    request->starts_from_part = job->plan.run.restart.from_result && job_has_part(job);
    TRY(request->starts_from_part ? job_load_level_set(job)
                                  : field_create_host(&job->level_set, job->context, &job->grid));
    request->level_set = job->level_set;
    return STARCELL_OK;
}

int run_setup_load(struct job *job, struct design_request *request)
{
    TRY(job_load_design(job));
    TRY(warn_of_uniform_start(job));
    return job->plan.run.printable ? provide_level_set(job, request) : STARCELL_OK;
}
