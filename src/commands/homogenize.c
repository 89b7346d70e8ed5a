/* The homogenize command. */
#include "commands/cell_options.h"
#include "commands/checks.h"
#include "commands/commands.h"
#include "commands/homogenize_fields.h"
#include "commands/survey.h"
#include "geometry/pieces.h"
#include "runtime/machine/ranks.h"

#include <math.h>

static json_t *input_members(const struct job *job)
{
    char *const *options = job->request->options;
    return json_pack("{s{ss so sb sb}}", "input", "axes", design_axes(job->source), "threshold",
                     report_real(options[OPTION_THRESHOLD] ? cell_threshold(job) : NAN), "inverted",
                     options[OPTION_INVERT] != NULL, "mirrored", options[OPTION_MIRROR] != NULL);
}

static int report_pieces(const struct job *job, starcell_report *report)
{
    struct pieces solid;
    TRY(pieces_count(job->design, job->grid.dim, PHASE_SOLID, &solid));
    return report_add(report, json_pack("{sI so}", "pieces", (json_int_t)solid.count, "percolates",
                                        report_flags(solid.percolates, job->grid.dim)));
}

struct homogenization {
    const char *design; /* one of these two */
    const struct starcell_array *array;
    struct local_fields *fields; /* NULL unless they are asked for */
};

static int plan_homogenize(struct job *job, const struct homogenization *task)
{
    if (!task->design && !task->array)
        return fail(STARCELL_ERR_ARGUMENT, "homogenize: design is NULL");
    TRY(task->array ? settle_array_cell(job, task->array) : settle_cell(job, task->design));
    return check_fields_path(job, task->design);
}

static int create_fields(const struct job *job, struct local_fields **fields)
{
    const struct problem *problem = job->model->problem;
    return local_fields_create(fields,
                               &(struct solved_cell){job->grid, job->plan.material, problem_cell(problem, ELASTICITY),
                                                     problem_input(problem), problem_scale(problem)});
}

static int run_homogenize(struct job *job, starcell_report *report, void *closure)
{
    struct homogenization *task = closure;
    const char *fields = job->request->options[OPTION_FIELDS];
    TRY(ranks_agree(job->ranks, plan_homogenize(job, task)));
    TRY(job_start_model(job, USE_TENSORS));
    if (fields)
        TRY(create_fields(job, &task->fields));
    TRY(job_load_design(job));
    TRY(survey_design(job));

    struct evaluation evaluation;
    TRY(job_evaluate(job, job->plan.solver.tolerance, &evaluation));
    if (fields) {
        TRY(write_fields(job, task->fields));
        TRY(report_add(report, json_pack("{so}", "fields", report_string(fields))));
    }
    if (job->request->options[OPTION_THRESHOLD] && fabs(evaluation.volume_fraction - 0.5) > 0.5 - 1e-12)
        notice("the cell is all %s: the threshold %g lies outside the design's values",
               evaluation.volume_fraction > 0.5 ? "solid" : "void", cell_threshold(job));
    TRY(job_report_design(job, &evaluation, report));
    TRY(report_add(report, input_members(job)));
    if (job->request->options[OPTION_THRESHOLD])
        TRY(report_pieces(job, report));
    TRY(report_add(report, summary_anisotropy(&job->plan.material, &evaluation)));
    return job_report_costs(job, evaluation.solves.cg_iterations, report);
}

int command_homogenize(const starcell_settings *request, const char *design, const struct starcell_array *array,
                       starcell_report *report)
{
    const struct command command = {"homogenize", OPTION_BIT(OPTION_TRACE) | OPTION_BIT(OPTION_FIELDS) | CELL_OPTIONS,
                                    run_homogenize};
    struct homogenization task = {design, array, NULL};
    const int status = job_run(command, request, &task, report);
    local_fields_destroy(task.fields);
    return status;
}
