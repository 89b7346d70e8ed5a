#include "design/polish.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/nudge.h"
#include "codelets/design/projection.h"
#include "codelets/vector/add.h"
#include "codelets/vector/vector.h"
#include "design/goal.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>
#include <string.h>

/* In voxels of surface motion. */
static const double FIRST_LENGTH = 0.2;
static const double MOVE_LIMIT = 0.7;
static const double GROWTH = 1.4;
static const double SHRINKAGE = 0.8;
/* In root mean squares of the gradient. */
static const double SATURATION = 3;
/* The gradient is weighted by the slope of this projection, which confines it to the surface. */
static const struct projection BAND = {2, 1};
/* Steps without a gain. */
static const double PATIENCE = 30;

struct polish {
    const struct polish_request *request;
    struct model *model;
    struct progress *progress;
    struct field *origin, *function, *gradient, *cell; /* the last three of the accepted point */
    struct field *trial_function, *trial_cell, *spare;
    struct reduction band_sums, sums;
    struct cell_score score;
    double level;
    struct nudge nudge;
};

bool score_is_better(const struct cell_score *score, const struct cell_score *other)
{
    return score->flaw != other->flaw ? score->flaw < other->flaw : score->value.misfit < other->value.misfit;
}

/* The gradient lives on the solid's voxels. Spread to their neighbours, it tells what moving the surface does. */
static int differentiate(struct polish *polish)
{
    static const struct filter NEIGHBOURS = {.profile = FILTER_TENT, .width = {2, 2, 2}, .unbounded = true};
    struct model *model = polish->model;
    struct projection_arguments band = {BAND, 0};
    double sums[VECTOR_SUMS];
    TRY(model_gradient(model, polish->gradient));
    TRY(submit_filter(polish->spare, polish->gradient, model->options.problem.grid.dim, &NEIGHBOURS));
    if (interval_is_point(model->options.constraints.volume_fraction)) {
        TRY(submit_projection_chain(polish->gradient, polish->function, polish->spare, band, &polish->band_sums));
        TRY(reduction_read(&polish->band_sums, sums));
        band.offset = isnormal(sums[PROJECTION_GREYNESS]) ? sums[PROJECTION_VALUE] / sums[PROJECTION_GREYNESS] : 0;
    }
    TRY(submit_projection_chain(polish->gradient, polish->function, polish->spare, band, NULL));
    TRY(submit_vector_products(&polish->sums, polish->gradient, NULL, NULL));
    TRY(reduction_read(&polish->sums, sums));
    polish->nudge.saturation =
        fmax(SATURATION * sqrt(sums[VECTOR_UU] / (double)grid_points(&model->options.problem.grid)), 1e-300);
    return STARCELL_OK;
}

static void swap(struct field **a, struct field **b)
{
    struct field *first = *a;
    *a = *b;
    *b = first;
}

static int count_flips(struct polish *polish, double *flips)
{
    double sums[VECTOR_SUMS];
    TRY(submit_vector_products(&polish->sums, polish->cell, polish->trial_cell, NULL));
    TRY(reduction_read(&polish->sums, sums));
    *flips = sums[VECTOR_UU] - 2 * sums[VECTOR_UV] + sums[VECTOR_VV];
    return STARCELL_OK;
}

/* Repairs the trial function's cell, and accepts it if it is better, the same or the first. */
static int try_function(struct polish *polish, bool first, double *flips)
{
    struct optimize_step *step = &polish->progress->step;
    struct repair repair = {.level = polish->level};
    struct cell_score score = polish->score;
    *flips = 0;
    TRY(repair_cell(polish->model, polish->trial_cell, polish->trial_function, polish->spare, &repair));
    if (!first)
        TRY(count_flips(polish, flips));
    score.flaw = repair.flaw;
    memcpy(score.percolates, repair.percolates, sizeof score.percolates);
    if (first || (*flips > 0 && repair.flaw <= polish->score.flaw)) {
        TRY(model_evaluate(polish->model, polish->trial_cell, polish->request->tolerance, &score.value));
        step->state_cg_iterations += score.value.solves.cg_iterations;
    }
    step->accepted = first || score_is_better(&score, &polish->score);
    if (step->accepted || *flips == 0) {
        swap(&polish->function, &polish->trial_function);
        polish->level = repair.level;
    }
    if (!step->accepted)
        return STARCELL_OK;
    polish->score = score;
    TRY(submit_copy(polish->cell, polish->trial_cell));
    return differentiate(polish);
}

static int report(struct polish *polish, double flips)
{
    struct optimize_step *step = &polish->progress->step;
    step->iteration++;
    step->accepted_steps += step->accepted;
    step->design = polish->cell;
    step->evaluation = polish->score.value;
    step->step_size = sqrt(flips / (double)grid_points(step->grid));
    step->gamma = step->radius = NAN;
    step->solve_tolerance = polish->request->tolerance;
    TRY(progress_report(polish->progress));
    step->state_cg_iterations = 0;
    return STARCELL_OK;
}

static int take_step(struct polish *polish)
{
    const struct optimize_step *step = &polish->progress->step;
    const uint64_t seed = polish->request->plan->start.seed + 1 + (uint64_t)step->iteration;
    double flips = 0;
    tasks_set_iteration(polish->model->context, step->iteration + 1);
    TRY(submit_noise(polish->trial_function, seed));
    TRY(submit_nudge(polish->trial_function, polish->function, polish->origin, polish->gradient, polish->nudge));
    TRY(constraints_symmetrize(polish->model->constraints, polish->trial_function));
    TRY(try_function(polish, false, &flips));
    polish->nudge.length *= step->accepted || flips == 0 ? GROWTH : SHRINKAGE;
    polish->nudge.length = fmin(polish->nudge.length, 2 * polish->nudge.move_limit);
    return report(polish, flips);
}

/* A chain of balls that barely touch passes the opening, and auxeticity has no better hinge. So where the cell has no
 * thickness to spare, the origin is raised beyond the reach of any step. */
static int protect_thin_parts(struct polish *polish)
{
    static const struct ball SLACK = {{2, 2, 2}};
    const struct ball ball = polish->model->options.feature.ball;
    struct field *core = polish->trial_cell, *thick_core = polish->trial_function;
    TRY(submit_erosion(core, polish->cell, 0.5, ball));
    TRY(submit_erosion(polish->spare, core, 0.5, SLACK));
    TRY(submit_dilation(thick_core, polish->spare, 0.5, SLACK));
    TRY(submit_vector_combine(core, 1, core, -1, thick_core, NULL));
    TRY(submit_dilation(polish->spare, core, 0.5, ball));
    TRY(submit_add(polish->origin, polish->origin, polish->spare));
    return submit_stretch(polish->origin, 0, 0, 1);
}

static int descend(struct polish *polish, const struct field *design)
{
    const struct progress *progress = polish->progress;
    const struct target *target = &polish->request->plan->target;
    const int last_iteration = polish->request->last_iteration;
    /* The filtered density changes by about this from one voxel to the next. */
    const double slope = 1 / polish->model->options.feature.voxels;
    double flips = 0;
    polish->level = 0.5;
    polish->nudge = (struct nudge){.length = FIRST_LENGTH * slope, .move_limit = MOVE_LIMIT * slope};
    TRY(model_filter(polish->model, polish->origin, design));
    TRY(constraints_symmetrize(polish->model->constraints, polish->origin));
    TRY(submit_copy(polish->trial_function, polish->origin));
    TRY(try_function(polish, true, &flips));
    if (progress->step.iteration < last_iteration)
        TRY(report(polish, flips));
    if (target->maximum.quantity == MAXIMIZE_AUXETICITY)
        TRY(protect_thin_parts(polish));
    struct cell_score marked = polish->score;
    for (int idle = 0; idle < PATIENCE && progress->step.iteration < last_iteration; idle++) {
        if (progress->interrupted ||
            (polish->score.flaw == FLAW_NONE && goal_grade(target, &polish->score.value) == GRADE_EXCELLENT))
            break;
        TRY(take_step(polish));
        if (score_is_better(&polish->score, &marked)) {
            marked = polish->score;
            marked.value.misfit -= goal_least_fall(target, marked.value.misfit);
            idle = 0;
        }
    }
    return STARCELL_OK;
}

int polish(const struct polish_request *request, const struct field *design, struct field *cell,
           struct cell_score *score)
{
    struct polish polish = {.request = request, .model = request->model, .progress = request->progress, .cell = cell};
    struct field **fields[] = {&polish.origin,         &polish.function,   &polish.gradient,
                               &polish.trial_function, &polish.trial_cell, &polish.spare};
    int status = STARCELL_OK;
    for (int i = 0; i < COUNT_OF(fields) && status == STARCELL_OK; i++)
        status = model_field(polish.model, fields[i]);
    if (status == STARCELL_OK)
        status = reduction_create(&polish.band_sums, cell, PROJECTION_SUM_COUNT, 0);
    if (status == STARCELL_OK)
        status = reduction_create(&polish.sums, cell, VECTOR_SUMS, 1);
    if (status == STARCELL_OK)
        status = descend(&polish, design);
    *score = polish.score;
    for (int i = 0; i < COUNT_OF(fields); i++)
        field_destroy(*fields[i]);
    reduction_destroy(&polish.band_sums);
    reduction_destroy(&polish.sums);
    return status;
}
