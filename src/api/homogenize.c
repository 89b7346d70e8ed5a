/* The homogenize command. */
#include "api/cell_options.h"
#include "api/checks.h"
#include "api/survey.h"
#include "runtime/ranks.h"

#include <math.h>

static json_t *input_members(const struct job *job)
{
    char *const *options = job->request->options;
    return json_pack("{s{ss so sb sb}}", "input", "axes", design_axes(job->source), "threshold",
                     report_real(options[OPTION_THRESHOLD] ? cell_threshold(job) : NAN), "inverted",
                     options[OPTION_INVERT] != NULL, "mirrored", options[OPTION_MIRROR] != NULL);
}

static int run_homogenize(struct job *job, starcell_report *report, void *context)
{
    const char *design = *(const char **)context;
    TRY(ranks_agree(design ? plan_cell(job, design) : fail(STARCELL_ERR_ARGUMENT, "homogenize: design is NULL")));
    TRY(job_create_problem(job, USE_STIFFNESS));
    TRY(job_load_design(job));
    TRY(survey_design(job));

    struct evaluation evaluation;
    TRY(job_evaluate(job, job->settings.inner_solver.tolerance, &evaluation));
    if (job->request->options[OPTION_THRESHOLD] && fabs(evaluation.volume_fraction - 0.5) > 0.5 - 1e-12)
        notice("the cell is all %s: the threshold %g lies outside the file's values",
               evaluation.volume_fraction > 0.5 ? "solid" : "void", cell_threshold(job));
    TRY(job_report_design(job, &evaluation, report));
    TRY(report_add(report, input_members(job)));
    TRY(report_add(
        report, json_pack("{so}", "anisotropy", report_real(anisotropy_index(job->grid.dim, &evaluation.stiffness)))));
    return job_report_costs(job, evaluation.solves.cg_iterations, report);
}

int starcell_homogenize(const starcell_settings *settings, const char *design, starcell_report **report)
{
    const struct command command = {"homogenize", OPTION_BIT(OPTION_TRACE) | CELL_OPTIONS, run_homogenize};
    return job_run(command, settings, (void *)&design, report);
}
