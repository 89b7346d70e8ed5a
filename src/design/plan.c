#include "design/plan.h"

#include <math.h>

struct plan plan_draft(const struct plan *plan)
{
    struct plan draft = *plan;
    struct run_plan *run = &draft.run;
    const int last = --run->stages.count - 1;
    run->drafts = false;
    run->first_stage = run->first_stage < last ? run->first_stage : last;
    draft.grid = draft.feature.finest = run->stages.at[last].grid;
    return draft;
}

struct plan plan_continuation(const struct plan *plan)
{
    enum { MOST_STEPS = 200 };
    struct plan continuation = *plan;
    struct run_plan *run = &continuation.run;
    run->continues = true;
    run->drafts = false;
    run->attempts = 1;
    run->restart = (struct restart){.from_result = true};
    run->first_stage = run->stages.count - 1;
    run->stages.at[run->first_stage].most_steps = MOST_STEPS;
    continuation.start.kind = START_FILE;
    return continuation;
}

struct model_options plan_model(const struct plan *plan, enum problem_use use, struct costs *costs)
{
    return (struct model_options){
        .problem = {.grid = plan->grid,
                    .material = plan->material,
                    .solver = plan->solver,
                    .use = use,
                    .target = &plan->target,
                    .reports = {[ELASTICITY] = true, [CONDUCTION] = !isnan(plan->material.conductivity)},
                    .costs = costs},
        .space = plan->space,
        .terms = {.void_ratio = plan->material.void_ratio, .regularization = plan->regularization},
        .constraints = plan->constraints};
}

struct model_options plan_thresholded_model(const struct plan *plan, struct costs *costs)
{
    struct model_options options = plan_model(plan, USE_TENSORS, costs);
    options.space = DESIGN_ELEMENT;
    options.terms.void_ratio = options.problem.material.void_ratio = plan->thresholded_void_ratio;
    return options;
}
