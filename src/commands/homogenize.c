/* The homogenize command. */
#include "commands/cell_options.h"
#include "commands/checks.h"
#include "commands/commands.h"
#include "commands/homogenize_fields.h"
#include "commands/input_summary.h"
#include "commands/part_input.h"
#include "commands/phase_input.h"
#include "commands/strength_input.h"
#include "commands/strength_report.h"
#include "commands/survey.h"
#include "design/part.h"
#include "geometry/lattice.h"
#include "geometry/pieces.h"
#include "runtime/machine/ranks.h"

#include <math.h>

struct homogenization {
    const char *design; /* one of these two */
    const struct starcell_array *array;
    struct pieces solid; /* counted in a 0/1 cell */
    struct strength strength;
};

static int plan_homogenize(struct job *job, const struct homogenization *task)
{
    if (!task->design && !task->array)
        return fail(STARCELL_ERR_ARGUMENT, "homogenize: design is NULL");
    TRY(choose_phases(job, true));
    TRY(open_source(job, task->design, task->array, false));
    TRY(settle_cell(job));
    if (!interval_is_free(job->request->values.constraints.volume_fraction) &&
        !(task->design && lattice_name(task->design)))
        notice("homogenize does not use constraints.volume_fraction, except for a lattice");
    TRY(check_fields_path(job, task->design));
    return survey_design(job, GREYS_ARE_SOLVED);
}

static bool is_binary(const struct job *job)
{
    if (job->plan.material.phases)
        return material_has_pores(&job->plan.material, ELASTICITY);
    return job->request->options[OPTION_THRESHOLD] ||
           (design_rule(job->source)->is_mask && job->plan.space == DESIGN_ELEMENT &&
            same_points(job_stored_grid(job), &job->grid));
}

/* Solves on the job's grid: for a part, with the shares that it fills of the voxels. */
static int solve_voxels(struct job *job, struct homogenization *task, struct evaluation *evaluation)
{
    const bool has_fields = job->request->options[OPTION_FIELDS] != NULL;
    const struct model_options options =
        job_has_part(job) ? part_model(&job->plan, &job->costs) : plan_model(&job->plan, USE_TENSORS, &job->costs);
    const struct model_options least = has_fields || job_has_loads(job) ? options : job_prefer_octant(job, options);
    TRY(job_create_model(job, &least));
    TRY(job_has_part(job) ? part_input_shares(job) : job_load_design(job));
    const bool counts = is_binary(job);
    if (counts)
        TRY(pieces_count(job->design, job->grid.dim, PHASE_SOLID, &task->solid));
    TRY(job_homogenize(job, counts ? &task->solid : NULL, evaluation));
    if (job_has_loads(job) && !job_has_part(job))
        TRY(strength_input_go_on(job, &task->strength));
    if (!has_fields)
        return STARCELL_OK;
    /* Local values converge only as the root of the moduli's error. */
    struct evaluation local = *evaluation;
    if (isnan(job->plan.solver.tensor_tolerance))
        TRY(job_evaluate(job, job->plan.solver.tolerance / evaluation->solves.caution, &local));
    return write_fields(job, &local, &task->strength);
}

static int homogenize_voxels(struct job *job, struct homogenization *task, struct evaluation *evaluation,
                             starcell_report *report)
{
    TRY(solve_voxels(job, task, evaluation));
    if (!is_binary(job))
        return STARCELL_OK;
    if (!design_scan(job->source) && fabs(evaluation->volume_fraction - 0.5) > 0.5 - 1e-12)
        notice("the cell is all %s: the threshold %g lies outside the design's values",
               evaluation->volume_fraction > 0.5 ? "solid" : "void", cell_threshold(job));
    return report_add(report, json_pack("{sI so}", "pieces", (json_int_t)task->solid.count, "percolates",
                                        report_flags(task->solid.percolates, job->grid.dim)));
}

static int homogenize_part(struct job *job, struct homogenization *task, struct evaluation *evaluation,
                           starcell_report *report)
{
    struct evaluation local;
    struct geometry geometry;
    TRY(part_input_homogenize(job, evaluation, &geometry));
    if (job_has_loads(job))
        TRY(strength_input_go_on(job, &task->strength));
    if (job->request->options[OPTION_FIELDS])
        TRY(solve_voxels(job, task, &local));
    return report_add(report, summary_geometry(&geometry));
}

static int run_homogenize(struct job *job, starcell_report *report, void *closure)
{
    const char *fields = job->request->options[OPTION_FIELDS];
    const struct strength *strength = &((const struct homogenization *)closure)->strength;
    struct evaluation evaluation;
    TRY(ranks_agree(job->ranks, plan_homogenize(job, closure)));
    TRY(job_start_runtime(job));
    TRY((job_has_part(job) ? homogenize_part : homogenize_voxels)(job, closure, &evaluation, report));
    if (fields)
        TRY(report_add(report, json_pack("{so}", "fields", report_string(fields))));
    TRY(job_report_design(job, &evaluation, report));
    TRY(report_add(report, input_summary(job)));
    TRY(report_add(report, summary_anisotropy(&job->plan.material, &evaluation)));
    if (job_has_loads(job))
        TRY(report_add(report, strength_report(&job->plan, strength)));
    return job_report_costs(job, job->costs.cg_iterations, report);
}

int command_homogenize(const starcell_settings *request, const char *design, const struct starcell_array *array,
                       starcell_report *report)
{
    const struct command command = {"homogenize", OPTION_BIT(OPTION_TRACE) | OPTION_BIT(OPTION_FIELDS) | CELL_OPTIONS,
                                    run_homogenize};
    struct homogenization task = {.design = design, .array = array};
    const int status = job_run(command, request, &task, report);
    strength_release(&task.strength);
    return status;
}
