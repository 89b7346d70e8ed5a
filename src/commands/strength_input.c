#include "commands/strength_input.h"

#include "codelets/geometry/threshold.h"
#include "commands/cell_options.h"
#include "commands/part_input.h"
#include "runtime/machine/ranks.h"

static struct strength_request request_of(struct job *job, bool buckles, bool maps)
{
    return (struct strength_request){&job->plan, &job->costs, buckles, maps};
}

static int comment_on(const struct job *job, const struct strength *strength)
{
    for (int load = 0; load < strength->count; load++) {
        const struct load_strength *found = &strength->at[load];
        if (found->yield_factor == 0)
            notice("the solid cannot carry stress %d of strength.stress: the cell gives way freely under it", load + 1);
        if (found->buckling.factor == 0 && found->buckling.wave_count > 0)
            notice("under stress %d of strength.stress the cell is a mechanism, which folds at any load", load + 1);
        if (found->buckling.ran_out)
            notice("the search for the buckling mode of stress %d ran out of iterations, so its factor may be too "
                   "high; raise inner_solver.max_iterations",
                   load + 1);
    }
    return job_judge_solves(job, "the stress", job->plan.solver.tolerance, &strength->solves);
}

bool job_has_shares(const struct job *job)
{
    return !job_has_part(job) && job->plan.material.simp_exponent == 1 && !job->plan.material.phases &&
           job->plan.space == DESIGN_ELEMENT && !job->request->options[OPTION_THRESHOLD] &&
           !job->request->options[OPTION_LABEL] && !design_rule(job->source)->is_mask;
}

static int analyse_loaded(struct job *job, const struct strength_request *request, struct strength *strength)
{
    struct part part = {.shares = job->design, .has_corners = true};
    if (job_has_part(job))
        TRY(part_input_load(job, &part));
    TRY(job_has_part(job) || job_has_shares(job) ? strength_of_part(strength, request, job->context, &part)
                                                 : strength_of_model(strength, request, job->model, job->design));
    return comment_on(job, strength);
}

int strength_input_analyse(struct job *job, bool buckles, bool maps, struct strength *strength)
{
    const struct strength_request request = request_of(job, buckles, maps);
    if (!job_has_part(job)) {
        const bool as_stored = job->plan.material.phases || job_has_shares(job);
        const struct model_options options = as_stored ? plan_model(&job->plan, USE_TENSORS, &job->costs)
                                                       : plan_thresholded_model(&job->plan, &job->costs);
        TRY(ranks_agree(job->ranks, cell_view(job, as_stored ? VIEW_DENSITY : VIEW_SOLID)));
        TRY(job_create_model(job, &options));
        TRY(job_load_design(job));
    }
    return analyse_loaded(job, &request, strength);
}

int strength_input_go_on(struct job *job, struct strength *strength)
{
    const struct strength_request request = request_of(job, job->plan.target.loading.buckling, false);
    return analyse_loaded(job, &request, strength);
}

static int analyse_thresholded(const struct job *job, const struct strength_request *request, struct strength *strength)
{
    const struct model_options options = plan_thresholded_model(&job->plan, request->costs);
    struct field *voxels = NULL;
    notice("the strength is that of the 0/1 cell");
    TRY(field_create_host(&voxels, job->context, &job->grid));
    int status = submit_threshold(voxels, job->design, job->grid.dim, job->plan.space, job->plan.solver.element);
    if (status == STARCELL_OK)
        status = strength_of_voxels(strength, request, &options, voxels);
    field_destroy(voxels);
    return status;
}

int strength_input_judge(struct job *job, struct costs *costs, struct strength *strength)
{
    const struct strength_request request = {&job->plan, costs, job->plan.target.loading.buckling, false};
    TRY(job->level_set ? strength_of_part(strength, &request, job->context, &(struct part){.level_set = job->level_set})
                       : analyse_thresholded(job, &request, strength));
    return comment_on(job, strength);
}
