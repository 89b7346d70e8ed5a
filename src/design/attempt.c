#include "design/attempt.h"

#include "base/clock.h"
#include "base/error.h"
#include "design/start.h"
#include "design/tether.h"
#include "design/weld.h"
#include "optimize/methods.h"
#include "runtime/task/copy.h"

#include <math.h>
#include <string.h>

/* With more contrast the first stage keeps too much of the noise. */
static const double START_DEVIATION = 0.2;
static const double ADOPTING_TOLERANCE = 1e-4;

double attempt_host_fields(const struct settings *settings, const struct grid *grid)
{
    enum { OF_THE_RUN = 3, OF_THE_ATTEMPT = 2 };
    const int shaping = GREY_HOST_FIELDS + SEARCH_HOST_FIELDS + lbfgs_method.host_fields(grid);
    return OF_THE_RUN + OF_THE_ATTEMPT + MODEL_HOST_FIELDS + constraints_host_fields(settings) +
           fmax(shaping, POLISH_HOST_FIELDS);
}

static void close_model(struct attempt *attempt)
{
    if (attempt->model && attempt->model->problem)
        progress_add_costs(attempt->progress, problem_costs(attempt->model->problem));
    model_destroy(attempt->model);
    attempt->model = NULL;
}

void attempt_close(struct attempt *attempt)
{
    close_model(attempt);
    field_destroy(attempt->design);
    field_destroy(attempt->density);
    attempt->design = attempt->density = NULL;
}

int attempt_open_model(struct attempt *attempt, const struct grid *grid)
{
    const double start = clock_seconds();
    close_model(attempt);
    TRY(model_create(&attempt->model, attempt->context, attempt->settings, grid, attempt->masks,
                     attempt_host_fields(attempt->settings, grid)));
    attempt->progress->setup_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

static int move_field(struct field **field, struct context *context, const struct grid *to, const struct grid *from)
{
    struct field *old = *field;
    *field = NULL;
    int status = field_create_host(field, context, to);
    if (status == STARCELL_OK)
        status = submit_resample(*field, to, DESIGN_ELEMENT, old, from, DESIGN_ELEMENT);
    field_destroy(old);
    return status;
}

static int move_to_grid(struct attempt *attempt, const struct grid *grid)
{
    const struct grid old = attempt->model->grid;
    if (grid_points(&old) == grid_points(grid))
        return STARCELL_OK;
    TRY(attempt_open_model(attempt, grid));
    TRY(move_field(&attempt->design, attempt->context, grid, &old));
    TRY(move_field(&attempt->density, attempt->context, grid, &old));
    TRY(constraints_enforce(attempt->model->constraints, attempt->design));
    return constraints_enforce(attempt->model->constraints, attempt->density);
}

static int begin(struct attempt *attempt, const struct field *start, bool random, const struct grid *grid)
{
    TRY(attempt_open_model(attempt, grid));
    TRY(field_create_host(&attempt->design, attempt->context, grid));
    TRY(field_create_host(&attempt->density, attempt->context, grid));
    TRY(submit_resample(attempt->design, grid, DESIGN_ELEMENT, start, &attempt->schedule->grid[POLISH_STAGE],
                        DESIGN_ELEMENT));
    if (random) {
        const double fixed = attempt->model->settings.constraints.volume_fraction;
        const double mean = isnan(fixed) ? attempt->settings->initial_density.volume_fraction : fixed;
        TRY(constraints_symmetrize(attempt->model->constraints, attempt->design));
        TRY(design_set_spread(attempt->design, (struct design_spread){mean, START_DEVIATION}));
    }
    TRY(constraints_enforce(attempt->model->constraints, attempt->design));
    return submit_copy(attempt->density, attempt->design);
}

/* Channels that are pinned between the stages leave the later ones time to make up for them. */
static int drain_cavities(struct attempt *attempt)
{
    const struct model *model = attempt->model;
    bool changed = false;
    if (!attempt->settings->constraints.open_pores)
        return STARCELL_OK;
    TRY(constraints_symmetrize(model->constraints, attempt->density));
    TRY(constraints_open_pores(model->constraints, attempt->density, model->feature.voxels + 1, &changed));
    return constraints_pin(model->constraints, attempt->design);
}

static int run_stage(struct attempt *attempt, int stage)
{
    const struct schedule *schedule = attempt->schedule;
    struct progress *progress = attempt->progress;
    const int iteration = progress->step.iteration;
    progress->step.stage = stage;
    TRY(move_to_grid(attempt, &schedule->grid[stage]));
    if (stage > 1)
        TRY(drain_cavities(attempt));
    if (stage == POLISH_STAGE) {
        attempt->complete = true;
        return polish(attempt->model, progress, attempt->design, schedule_last_iteration(schedule, stage, iteration),
                      attempt->density, &attempt->verdict);
    }
    const struct shaping shaping = schedule_shaping(schedule, attempt->index, stage, iteration);
    if (shaping.last_iteration == iteration)
        return STARCELL_OK;
    if (shaping.welds) {
        if (attempt->masks)
            TRY(tether(attempt->model, attempt->design));
        TRY(weld(attempt->model, attempt->design));
    }
    return shape_design(attempt->model, progress, shaping, attempt->design, attempt->density);
}

int attempt_adopt(struct attempt *attempt, const struct field *cell)
{
    struct repair repair = {.level = 0.5};
    struct field *spare = NULL;
    TRY(begin(attempt, cell, false, &attempt->schedule->grid[POLISH_STAGE]));
    TRY(model_field(attempt->model, &spare));
    const int status = repair_cell(attempt->model, attempt->density, attempt->design, spare, &repair);
    field_destroy(spare);
    TRY(status);
    attempt->complete = true;
    attempt->verdict.flaw = repair.flaw;
    memcpy(attempt->verdict.percolates, repair.percolates, sizeof repair.percolates);
    return model_evaluate(attempt->model, attempt->density, ADOPTING_TOLERANCE, &attempt->verdict.value);
}

int attempt_run(struct attempt *attempt, const struct field *start, bool random, int first_stage)
{
    attempt->complete = false;
    TRY(begin(attempt, start, random, &attempt->schedule->grid[first_stage]));
    for (int stage = first_stage; stage < SOLID_STAGES && !attempt->progress->interrupted; stage++)
        TRY(run_stage(attempt, stage));
    return move_to_grid(attempt, &attempt->schedule->grid[POLISH_STAGE]);
}
