#include "commands/recorder.h"

#include "base/clock.h"
#include "codelets/design/density.h"
#include "codelets/design/fold.h"
#include "commands/checks.h"
#include "geometry/density.h"
#include "io/result/restart_control.h"
#include "io/result/result.h"
#include "runtime/machine/ranks.h"

#include <math.h>

/* Makes the call on the rank that has the file, and gives all ranks its status. */
#define ON_WRITER(call) ranks_agree(recorder->job->ranks, ranks_self(recorder->job->ranks) == 0 ? (call) : STARCELL_OK)

static void schedule_checkpoint(struct recorder *recorder, double saving_seconds)
{
    enum { USUAL_SECONDS = 60, WORK_PER_SAVING = 50 };
    const double asked = recorder->job->settings.output.checkpoint_seconds;
    recorder->next_checkpoint =
        clock_seconds() + (isnan(asked) ? fmax(USUAL_SECONDS, WORK_PER_SAVING * saving_seconds) : asked);
}

/* Rank 0's clock decides for all. */
bool recorder_checkpoint_is_due(const struct recorder *recorder)
{
    bool due = clock_seconds() >= recorder->next_checkpoint;
    ranks_broadcast(recorder->job->ranks, &due, sizeof due);
    return due;
}

int recorder_open(struct recorder *recorder, struct job *job)
{
    *recorder = (struct recorder){.job = job};
    schedule_checkpoint(recorder, 0);
    const struct result_origin origin = {.version = starcell_version(),
                                         .command_line = job->request->options[OPTION_COMMAND_LINE],
                                         .on_gpu = context_has_gpu(recorder->job->context)};
    return ON_WRITER(result_create(&recorder->file, &job->settings, &job->plan, &origin));
}

void recorder_close(struct recorder *recorder)
{
    result_destroy(recorder->file);
}

static int write_planes(void *values, int first, int count, void *file)
{
    return result_write_planes(file, values, first, count);
}

static int write_level_set(void *values, int first, int count, void *file)
{
    return result_write_level_set(file, values, first, count);
}

/* `evaluation` is NULL for the start. */
static struct result_frame describe_frame(const struct recorder *recorder, const struct evaluation *evaluation)
{
    struct result_frame frame = {.iteration = recorder->accepted_steps, .stages_left = recorder->stages_left};
    if (evaluation) {
        frame.stiffness = &evaluation->stiffness;
        frame.conductivity = &evaluation->conductivity;
        frame.moduli = moduli_from_stiffness(recorder->job->grid.dim, frame.stiffness);
    }
    return frame;
}

/* Both fields are on the job's grid, and `level_set` may be NULL. */
static int store_frame(struct recorder *recorder, const struct field *design, const struct field *level_set,
                       const struct result_frame *frame)
{
    TRY(field_stream(design, write_planes, recorder->file));
    if (level_set)
        TRY(field_stream(level_set, write_level_set, recorder->file));
    return ON_WRITER(result_end_frame(recorder->file, frame));
}

static int write_restart_control(const struct recorder *recorder)
{
    const struct job *job = recorder->job;
    const int status =
        ON_WRITER(control_write_restart(&job->settings, job->request->control, job->plan.run.restart.from_result));
    /* The name passed its check before the work, so this is no refusal. */
    return status == STARCELL_ERR_ARGUMENT ? STARCELL_ERR_IO : status;
}

static int write_frame(struct recorder *recorder, const struct field *design, const struct field *level_set,
                       const struct evaluation *evaluation)
{
    const struct result_frame frame = describe_frame(recorder, evaluation);
    TRY(store_frame(recorder, design, level_set, &frame));
    recorder->frame_is_current = true;
    return recorder->frames++ == 0 ? write_restart_control(recorder) : STARCELL_OK;
}

static int write_whole_frame(struct recorder *recorder, const struct optimize_step *step, const struct field *design)
{
    struct job *job = recorder->job;
    if (same_points(step->grid, &job->grid))
        return write_frame(recorder, design, step->level_set, &step->evaluation);

    TRY(field_create_host(&job->resampled, recorder->job->context, &job->grid));
    TRY(submit_resample(job->resampled, design, job->grid.dim, job->plan.space));
    if (step->sharpening > 1)
        TRY(submit_sharpen(job->resampled, step->sharpening));
    TRY(write_frame(recorder, job->resampled, NULL, &step->evaluation));
    field_destroy(job->resampled);
    job->resampled = NULL;
    recorder->frame_is_current = false; /* the optimiser may refine it in other steps */
    return STARCELL_OK;
}

static int write_step_frame(struct recorder *recorder, const struct optimize_step *step)
{
    if (!field_shape(step->design).reflects)
        return write_whole_frame(recorder, step, step->design);
    struct field *whole = NULL;
    TRY(field_create_host(&whole, recorder->job->context, step->grid));
    int status = submit_unfold(whole, step->design, 1);
    if (status == STARCELL_OK)
        status = write_whole_frame(recorder, step, whole);
    field_destroy(whole);
    return status;
}

/* The job's design holds the start until the optimiser has taken a step. */
static int write_start_frame(struct recorder *recorder, const struct optimize_step *step)
{
    TRY(write_frame(recorder, recorder->job->design, NULL, NULL));
    recorder->frame_is_current = same_points(step->grid, &recorder->job->grid);
    return STARCELL_OK;
}

static int add_to_history(struct recorder *recorder, const struct optimize_step *step)
{
    const struct result_step entry = {
        .objective = step->evaluation.objective,
        .volume_fraction = step->evaluation.volume_fraction,
        .max_gradient = step->gamma,
        .moduli = material_from_stiffness(&recorder->job->plan.material, &step->evaluation.stiffness),
        .cg_iterations = step->evaluation.solves.cg_iterations,
        .hessian_cg_iterations = recorder->hessian_cg_iterations};
    recorder->accepted_steps = step->accepted_steps;
    recorder->hessian_cg_iterations = 0;
    recorder->frame_is_current = false;
    return ON_WRITER(result_add_step(recorder->file, &entry));
}

static int save(struct recorder *recorder, const struct optimize_step *step, int accepted_steps)
{
    const double start = clock_seconds();
    recorder->stages_left = step->stage_count - 1 - step->stage;
    TRY(write_step_frame(recorder, step));
    recorder->saved_steps = accepted_steps;
    schedule_checkpoint(recorder, clock_seconds() - start);
    return STARCELL_OK;
}

int recorder_save(struct recorder *recorder, const struct optimize_step *step)
{
    if (step->kept)
        return save(recorder, step->kept, step->accepted_steps);
    return recorder->saved_steps == step->accepted_steps ? STARCELL_OK : save(recorder, step, step->accepted_steps);
}

int recorder_add_step(struct recorder *recorder, const struct optimize_step *step)
{
    const int interval = recorder->job->settings.output.dump_every;
    recorder->stages_left = step->stage_count - 1 - step->stage;
    if (interval > 0 && recorder->frames == 0)
        TRY(write_start_frame(recorder, step));
    recorder->hessian_cg_iterations += step->hessian_cg_iterations;
    const bool is_new = step->accepted_steps != recorder->accepted_steps;
    if (is_new)
        TRY(add_to_history(recorder, step));
    if (is_new && interval > 0 && step->accepted_steps % interval == 0)
        return save(recorder, step, step->accepted_steps);
    return recorder_checkpoint_is_due(recorder) ? recorder_save(recorder, step) : STARCELL_OK;
}

static int store_outcome(struct recorder *recorder, const struct design_result *result)
{
    const double spacing = grid_largest_spacing(&recorder->job->grid);
    const struct result_outcome outcome = {.converged = result->converged,
                                           .message = result->message,
                                           .optimizer_steps = result->iterations,
                                           .objective = result->evaluation.objective,
                                           .max_gradient = result->gamma,
                                           .widths = {result->widths.wall / spacing, result->widths.gap / spacing}};
    return ON_WRITER(result_finish(recorder->file, &outcome));
}

int recorder_finish(struct recorder *recorder, const struct design_result *result)
{
    if (result->status != DESIGN_INTERRUPTED)
        recorder->stages_left = 0;
    struct result_frame frame = describe_frame(recorder, &result->evaluation);
    frame.is_last = true;
    /* Pores are opened after the last step, and the best part may be an earlier one. */
    const struct plan *plan = &recorder->job->plan;
    if (recorder->frame_is_current && !plan->constraints.open_pores && !plan->run.printable)
        TRY(ON_WRITER(result_amend_frame(recorder->file, &frame)));
    else
        TRY(store_frame(recorder, recorder->job->design, recorder->job->level_set, &frame));
    TRY(store_outcome(recorder, result));
    return recorder->frames == 0 ? write_restart_control(recorder) : STARCELL_OK;
}

static int store_members(struct recorder *recorder, const struct members *members, struct field *voxels)
{
    for (const struct member *member = members->at; member < members->at + members->count; member++) {
        const struct result_frame frame = describe_frame(recorder, &member->cell.evaluation);
        TRY(submit_dilation(voxels, member->level_set, 0, ONE_VOXEL));
        TRY(store_frame(recorder, voxels, member->level_set, &frame));
    }
    return STARCELL_OK;
}

int recorder_save_family(struct recorder *recorder, const char *key, const struct members *members,
                         const struct design_result *result)
{
    const double start = clock_seconds();
    double values[MAX_MEMBERS];
    for (int m = 0; m < members->count; m++)
        values[m] = members->at[m].cell.value;
    const struct family family = {key, values, members->count};
    struct field *voxels = NULL;
    TRY(ON_WRITER(result_begin_family(recorder->file, &family)));
    TRY(field_create_host(&voxels, recorder->job->context, &recorder->job->grid));
    const int status = store_members(recorder, members, voxels);
    field_destroy(voxels);
    TRY(status);
    TRY(store_outcome(recorder, result));
    schedule_checkpoint(recorder, clock_seconds() - start);
    return STARCELL_OK;
}
