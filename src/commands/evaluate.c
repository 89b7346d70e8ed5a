/* The evaluate command. */
#include "commands/commands.h"
#include "commands/field_files.h"
#include "commands/input_summary.h"
#include "commands/inputs.h"
#include "commands/scan_options.h"
#include "commands/survey.h"
#include "runtime/machine/ranks.h"
#include "settings/resolve.h"

static int open_direction(struct job *job)
{
    const char *path = job->request->options[OPTION_DIRECTION];
    if (!path != !job->request->options[OPTION_HESSIAN_PRODUCT])
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s is missing: give --direction Y.npy and --hessian-product HY.npy together",
                    path ? "--hessian-product" : "--direction");
    if (!path)
        return STARCELL_OK;
    TRY(design_open(&job->direction_source, path, VALUES_FINITE));
    const struct grid *stored = design_grid(job->direction_source);
    if (!same_points(stored, &job->grid))
        return fail(STARCELL_ERR_FORMAT, "--direction %s has %s values; it must match the grid of %s points", path,
                    grid_name(stored).text, grid_name(&job->grid).text);
    return STARCELL_OK;
}

static int plan_evaluation(struct job *job)
{
    const struct named_path outputs[] = {{"--gradient", job->request->options[OPTION_GRADIENT]},
                                         {"--hessian-product", job->request->options[OPTION_HESSIAN_PRODUCT]}};
    TRY(leave_out_strength(job));
    TRY(settle_initial_design(job));
    plan_resolve(&job->plan, &job->settings, &job->grid);
    TRY(open_direction(job));
    TRY(check_job_outputs(job, outputs, 2));
    TRY(check_array_name(outputs[0]));
    TRY(check_array_name(outputs[1]));
    return survey_design(job, GREYS_ARE_A_START);
}

static int save_derivatives(struct job *job, struct solve_report *product_solves)
{
    const char *gradient = job->request->options[OPTION_GRADIENT];
    const char *product = job->request->options[OPTION_HESSIAN_PRODUCT];
    /* The product goes first: if its solves fail, neither file has been written. */
    if (product) {
        TRY(job_hessian_product(job, job->plan.solver.tolerance, product_solves));
        TRY(field_save(job->derivative, &job->grid, product));
    }
    if (gradient) {
        TRY(model_gradient(job->model, job->derivative));
        TRY(field_save(job->derivative, &job->grid, gradient));
    }
    return STARCELL_OK;
}

static int run_evaluate(struct job *job, starcell_report *report, void *closure)
{
    (void)closure;
    TRY(ranks_agree(job->ranks, plan_evaluation(job)));
    TRY(job_start_model(job, job->direction_source ? USE_HESSIAN : USE_GRADIENT));
    TRY(job_load_design(job));
    if (job->direction_source)
        TRY(field_load(job->direction, job->direction_source));

    struct evaluation evaluation;
    struct solve_report product_solves = {0};
    TRY(job_evaluate(job, job->plan.solver.tolerance, &evaluation));
    TRY(save_derivatives(job, &product_solves));
    TRY(job_report_design(job, &evaluation, report));
    if (job->source && design_scan(job->source))
        TRY(report_add(report, input_summary(job)));
    if (job->direction_source)
        TRY(report_add(report, json_pack("{so}", "hessian_residual", report_real(product_solves.relative_residual))));
    return job_report_costs(job, evaluation.solves.cg_iterations + product_solves.cg_iterations, report);
}

int command_evaluate(const starcell_settings *request, starcell_report *report)
{
    const unsigned options = OPTION_BIT(OPTION_TRACE) | OPTION_BIT(OPTION_GRADIENT) | OPTION_BIT(OPTION_DIRECTION) |
                             OPTION_BIT(OPTION_HESSIAN_PRODUCT) | SCAN_OPTIONS;
    return job_run((struct command){"evaluate", options, run_evaluate}, request, NULL, report);
}
