#include "design/shaping.h"

#include "base/error.h"
#include "design/goal.h"
#include "optimize/methods.h"

#include <math.h>

enum { WINDOW = 10 };
static const double SOLVE_TOLERANCE = 3e-3;
/* A stiffer void keeps the solves short, and lets loose parts feel each other. */
static const double LEAST_VOID_RATIO = 1e-4;

struct stage {
    struct progress *progress;
    struct grey grey;
    struct field *density;
    int steps;
    double objectives[WINDOW]; /* the last ones, in a ring */
};

static bool has_slowed(struct stage *stage, double objective)
{
    double *earlier = &stage->objectives[stage->steps % WINDOW];
    const double least_fall = goal_least_fall(&stage->grey.model->settings, objective);
    const bool slow = stage->steps++ >= WINDOW && *earlier - objective < least_fall;
    *earlier = objective;
    return slow;
}

static int observe(const struct optimize_step *step, bool *stop, void *closure)
{
    struct stage *stage = closure;
    TRY(grey_density(&stage->grey, stage->density));
    TRY(progress_report(stage->progress, stage->density));
    *stop = has_slowed(stage, step->evaluation.objective) || stage->progress->interrupted;
    return STARCELL_OK;
}

int shape_design(struct model *model, struct progress *progress, struct shaping shaping, struct field *design,
                 struct field *density)
{
    struct stage stage = {.progress = progress, .density = density};
    const double void_ratio = model->settings.material.void_ratio;
    model->settings.material.void_ratio = fmax(void_ratio, LEAST_VOID_RATIO);
    int status = grey_create(&stage.grey, model, shaping.terms);
    const struct optimize_request request = {.observer = observe, .closure = &stage};
    model->settings.inner_solver.adaptive.enabled = false;
    model->settings.inner_solver.tolerance = SOLVE_TOLERANCE;
    struct search search = {.settings = &model->settings,
                            .objective = grey_objective(&stage.grey),
                            .constraints = model->constraints,
                            .goal = {.last_iteration = shaping.last_iteration},
                            .request = &request,
                            .step = &progress->step};
    if (status == STARCELL_OK)
        status = search_run(&search, &lbfgs_method, design);
    progress->costs.gradient_seconds += search.gradient_seconds;
    model->settings.material.void_ratio = void_ratio;
    grey_destroy(&stage.grey);
    return status;
}
