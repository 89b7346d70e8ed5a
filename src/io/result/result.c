#include "io/result/result.h"

#include "base/output.h"
#include "base/text.h"
#include "io/result/cdf_extent.h"
#include "io/result/netcdf_lock.h"
#include "io/result/result_header.h"
#include "objective/misfit.h"
#include "settings/control.h"

#include <math.h>
#include <netcdf.h>
#include <stdlib.h>
#include <sys/statvfs.h>

enum {
    FIRST_ROOM = 1024,    /* history entries; max_iterations may be far more than a run takes */
    BUFFER_SIZE = 1 << 18 /* of netCDF-C; a header within it is replaced by one write */
};

struct result {
    struct output output;
    struct run_description run;
    struct run_state state;
    struct misfit *misfit;
    int file; /* -1 while it is closed */
    struct result_variables variables;
    int planes;         /* of the frame being written */
    size_t safe_frames; /* that have left netCDF-C's buffer */
};

static int check(const struct result *result, int status)
{
    return status == NC_NOERR ? STARCELL_OK
                              : fail(STARCELL_ERR_IO, "cannot write %s: %s", result->output.name, nc_strerror(status));
}

static int close_file(struct result *result)
{
    const int file = result->file;
    result->file = -1;
    return check(result, LOCKED(nc_close(file)));
}

/* Filling would write each frame twice. */
static int use_file(struct result *result, int file)
{
    result->file = file;
    int earlier_mode = 0;
    return check(result, LOCKED(nc_set_fill(file, NC_NOFILL, &earlier_mode)));
}

static void choose_first_room(struct run_state *state, const struct settings *settings)
{
    const size_t steps = (size_t)settings->optimizer.max_iterations + 1;
    state->step_room = steps < FIRST_ROOM ? steps : FIRST_ROOM;
    state->frame_room =
        settings->output.dump_every > 0 ? state->step_room / (size_t)settings->output.dump_every + 3 : 1;
}

static int create_file(struct result *result)
{
    int file = -1;
    size_t buffer_size = BUFFER_SIZE;
    TRY(check(result, LOCKED(nc__create(result->output.part, NC_CLOBBER | NC_64BIT_DATA, 0, &buffer_size, &file))));
    TRY(use_file(result, file));
    TRY(check(result, LOCKED(header_define(file, &result->run, &result->state, &result->variables))));
    TRY(check(result, LOCKED(nc_enddef(file))));
    return check(result, LOCKED(nc_sync(file)));
}

static int check_disk_space(const struct result *result)
{
    const size_t value_size =
        result->run.settings.compute.precision == PRECISION_SINGLE ? sizeof(float) : sizeof(double);
    const double needed = (double)grid_points(&result->run.grid) * (double)value_size;
    struct statvfs disk;
    if (fstatvfs(result->output.descriptor, &disk) != 0 || disk.f_blocks == 0)
        return STARCELL_OK; /* the file system does not tell */
    const double available = (double)disk.f_bfree * (double)disk.f_frsize;
    if (needed > available)
        return fail(STARCELL_ERR_RESOURCES, "cannot write %s: a frame takes %.0f bytes, but its disk has %.0f free",
                    result->output.name, needed, available);
    return STARCELL_OK;
}

static int start(struct result *result, const struct plan *plan, const struct result_origin *origin)
{
    struct run_description *run = &result->run;
    TRY(output_open(&result->output, run->settings.output.file));
    TRY(check_disk_space(result));
    TRY(misfit_create(&result->misfit, &plan->target, ELASTICITY));
    run->load_cases = misfit_case_count(result->misfit);
    run->origin = *origin;
    if (!origin->command_line)
        run->origin.command_line = "starcell";
    TRY(control_format(&run->settings, &run->control));
    choose_first_room(&result->state, &run->settings);
    return create_file(result);
}

int result_create(struct result **result, const struct settings *settings, const struct plan *plan,
                  const struct result_origin *origin)
{
    *result = NULL;
    struct result *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    created->file = -1;
    created->run.settings = *settings;
    created->run.grid = plan->grid;
    created->run.target_moduli = plan->target.moduli;
    created->run.conducts = !isnan(plan->material.conductivity);
    settings_set_grid(&created->run.settings, &plan->grid);
    const int status = start(created, plan, origin);
    if (status == STARCELL_OK)
        *result = created;
    else
        result_destroy(created);
    return status;
}

void result_destroy(struct result *result)
{
    if (!result)
        return;
    if (result->file >= 0) {
        (void)LOCKED(nc_close(result->file)); /* counts a frame that was only begun */
        (void)cdf5_set_records(result->output.descriptor, result->safe_frames);
    }
    output_close(&result->output);
    misfit_destroy(result->misfit);
    free(result->run.control);
    free(result->state.steps);
    free(result->state.frame_iterations);
    free(result);
}

int result_add_step(struct result *result, const struct result_step *step)
{
    struct run_state *state = &result->state;
    struct result_step *steps = reallocarray(state->steps, state->step_count + 1, sizeof *steps);
    if (!steps)
        return fail_memory();
    steps[state->step_count++] = *step;
    state->steps = steps;
    return STARCELL_OK;
}

/* A longer header moves every frame, so that is done in a copy, which takes the name with the next save. */
static int make_room(struct result *result, size_t frames)
{
    struct run_state *state = &result->state;
    if (state->step_count <= state->step_room && frames <= state->frame_room)
        return STARCELL_OK;
    state->step_room = state->step_room > 2 * state->step_count ? state->step_room : 2 * state->step_count;
    state->frame_room = state->frame_room > 2 * frames ? state->frame_room : 2 * frames;
    if (result->output.published) {
        TRY(close_file(result));
        TRY(output_reopen(&result->output));
        int file = -1;
        size_t buffer_size = BUFFER_SIZE;
        TRY(check(result, LOCKED(nc__open(result->output.part, NC_WRITE, &buffer_size, &file))));
        TRY(use_file(result, file));
    }
    TRY(check(result, LOCKED(nc_redef(result->file))));
    TRY(check(result, LOCKED(header_put_state(result->file, state))));
    return check(result, LOCKED(nc_enddef(result->file)));
}

static int begin_frame(struct result *result)
{
    struct run_state *state = &result->state;
    if (result->run.settings.output.dump_every == 0 && state->frame_count > 0) {
        TRY(close_file(result));
        TRY(output_renew(&result->output));
        state->frame_count = result->safe_frames = 0;
        if (state->step_room < state->step_count)
            state->step_room = state->step_count;
        TRY(create_file(result));
    }
    return make_room(result, state->frame_count + 1);
}

int result_write_planes(struct result *result, const double *values, int first, int count)
{
    const int *n = result->run.grid.n;
    TRY(output_check_planes(&result->output, result->planes, n[0], first, count));
    if (first == 0)
        TRY(begin_frame(result));
    const size_t start[] = {result->state.frame_count, (size_t)first, 0, 0};
    const size_t counts[] = {1, (size_t)count, (size_t)n[1], (size_t)n[2]};
    TRY(check(result, LOCKED(nc_put_vara_double(result->file, result->variables.density, start, counts, values))));
    result->planes += count;
    return STARCELL_OK;
}

static int write_load_case(struct result *result, size_t index, int load_case, const struct voigt_matrix *stiffness)
{
    const int dim = result->run.grid.dim;
    const struct tensor strain = misfit_case_strain(result->misfit, load_case);
    const struct tensor stress = stiffness ? misfit_case_stress(result->misfit, load_case, stiffness) : strain;
    double deformations[3 * 3];
    double stresses[3 * 3];
    for (int i = 0; i < dim; i++) {
        for (int j = 0; j < dim; j++) {
            deformations[i * dim + j] = (i == j) + strain.at[i][j];
            stresses[i * dim + j] = stiffness ? stress.at[i][j] : NAN;
        }
    }
    const size_t start[] = {index, (size_t)load_case, 0, 0};
    const size_t counts[] = {1, 1, (size_t)dim, (size_t)dim};
    TRY(check(result,
              LOCKED(nc_put_vara_double(result->file, result->variables.deformation, start, counts, deformations))));
    return check(result, LOCKED(nc_put_vara_double(result->file, result->variables.stress, start, counts, stresses)));
}

static int write_conductivity(struct result *result, size_t index, const struct voigt_matrix *conductivity)
{
    const size_t dim = (size_t)result->run.grid.dim;
    double entries[3 * 3];
    for (size_t i = 0; i < dim * dim; i++)
        entries[i] = conductivity ? conductivity->at[i / dim][i % dim] : NAN;
    const size_t start[] = {index, 0, 0};
    const size_t counts[] = {1, dim, dim};
    return check(result,
                 LOCKED(nc_put_vara_double(result->file, result->variables.conductivity, start, counts, entries)));
}

static int write_frame_numbers(struct result *result, size_t index, const struct result_frame *frame)
{
    result->state.stages_left = frame->stages_left;
    for (int c = 0; c < result->run.load_cases; c++)
        TRY(write_load_case(result, index, c, frame->stiffness));
    for (int m = 0; m < MODULUS_COUNT; m++) {
        const double value = frame->stiffness ? modulus_at(frame->moduli, m) : NAN;
        TRY(check(result, LOCKED(nc_put_var1_double(result->file, result->variables.moduli[m], &index, &value))));
    }
    return result->variables.conductivity < 0 ? STARCELL_OK : write_conductivity(result, index, frame->conductivity);
}

/* netCDF-C writes the frames before the header that counts them, so a killed run leaves whole frames. */
static int save(struct result *result, bool to_disk)
{
    TRY(check(result, LOCKED(header_put_state(result->file, &result->state))));
    TRY(check(result, LOCKED(nc_sync(result->file))));
    result->safe_frames = result->state.frame_count;
    if (!result->output.published)
        return output_publish(&result->output);
    return to_disk ? output_sync(&result->output) : STARCELL_OK;
}

int result_end_frame(struct result *result, const struct result_frame *frame)
{
    struct run_state *state = &result->state;
    TRY(output_check_complete(&result->output, result->planes, result->run.grid.n[0]));
    TRY(write_frame_numbers(result, state->frame_count, frame));
    int *iterations = reallocarray(state->frame_iterations, state->frame_count + 1, sizeof *iterations);
    if (!iterations)
        return fail_memory();
    iterations[state->frame_count++] = frame->iteration;
    state->frame_iterations = iterations;
    result->planes = 0;
    return save(result, result->run.settings.output.flush_frames);
}

int result_amend_frame(struct result *result, const struct result_frame *frame)
{
    if (result->state.frame_count == 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s has no frame to amend", result->output.name);
    return write_frame_numbers(result, result->state.frame_count - 1, frame);
}

int result_finish(struct result *result, const struct result_outcome *outcome)
{
    if (result->state.frame_count == 0 || result->planes != 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s cannot be finished without a whole last frame", result->output.name);
    TRY(make_room(result, result->state.frame_count));
    result->state.outcome = outcome;
    const int status = save(result, true);
    result->state.outcome = NULL;
    return status == STARCELL_OK ? close_file(result) : status;
}
