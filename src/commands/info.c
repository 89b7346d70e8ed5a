/* The info command. */
#include "base/error.h"
#include "commands/commands.h"
#include "commands/job.h"
#include "commands/machine.h"
#include "runtime/task/codelet.h"
#include "settings/resolve.h"

static json_t *codelet_implementations(void)
{
    json_t *codelets = json_object();
    for (const struct codelet *codelet = codelet_list(); codelet; codelet = codelet->next)
        codelets = report_put(codelets, codelet->name,
                              codelet_runs_on_hip(codelet) ? json_pack("[ss]", "cpu", "hip") : json_pack("[s]", "cpu"));
    return codelets;
}

static int run_info(struct job *job, starcell_report *report, void *closure)
{
    (void)closure;
    /* A small grid starts fewer workers. Without one, the report is of the whole machine. */
    if (settings_given(&job->settings, "grid.nb_grid_pts"))
        TRY(settings_grid(&job->settings, &job->grid));
    job->plan.compute = settings_compute(&job->settings, &job->grid);
    TRY(job_start_runtime(job));
    TRY(report_add(report, json_pack("{ss}", "version", starcell_version())));
    TRY(report_build(report));
    TRY(report_ranks(job->context, report));
    return report_add(report, json_pack("{so}", "codelets", codelet_implementations()));
}

int command_info(const starcell_settings *request, starcell_report *report)
{
    return job_run((struct command){"info", 0, run_info}, request, NULL, report);
}
