#include "io/result/result.h"

#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "io/result/cdf_commit.h"
#include "io/result/result_header.h"
#include "objective/misfit.h"
#include "settings/control.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ROOM = 1024, /* history entries; max_iterations may be far more than a run takes */
    MAX_FRAME_NUMBERS = (2 * MAX_LOAD_CASES + 1) * 3 * 3 + MODULUS_COUNT,
    BLOCK_VALUES = 1 << 15
};

struct result {
    struct output output;
    struct run_description run;
    struct run_state state;
    struct misfit *misfit;
    uint64_t first_frame, frame_size;          /* in bytes */
    int planes, level_set_planes;              /* of the frame being written */
    char block[BLOCK_VALUES * sizeof(double)]; /* encoded, on their way to the file */
};

static bool appends(const struct result *result)
{
    return result->run.settings.output.dump_every > 0 || result->run.family;
}

static size_t type_size(nc_type type)
{
    return type == NC_DOUBLE ? sizeof(double) : sizeof(float);
}

static uint64_t density_size(const struct result *result)
{
    return grid_points(&result->run.grid) * type_size(result->run.density_type);
}

static uint64_t frame_offset(const struct result *result, size_t frame)
{
    return result->first_frame + frame * result->frame_size;
}

/* Of the frame being written. */
static uint64_t level_set_offset(const struct result *result)
{
    return frame_offset(result, result->state.frame_count + 1) - density_size(result);
}

static void choose_first_room(struct result *result)
{
    const size_t steps = (size_t)result->run.settings.optimizer.max_iterations + 1;
    result->state.step_room = steps < FIRST_ROOM ? steps : FIRST_ROOM;
    result->state.frame_room = appends(result) ? result->state.step_room + 1 : 1; /* any step may be a checkpoint */
}

/* A file that changes in place has space for the header twice, as cdf_replace_header needs. */
static int lay_out(struct result *result)
{
    struct cdf_header header;
    const int status = header_encode(&header, &result->run, &result->state, 0);
    result->first_frame = (appends(result) ? 2 : 1) * header.size;
    result->frame_size = header.record_size;
    free(header.bytes);
    return status;
}

static int check_disk_space(const struct result *result)
{
    const double needed = (result->run.has_level_set ? 2 : 1) * (double)density_size(result);
    const double available = path_free_bytes(result->output.final);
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
    choose_first_room(result);
    return lay_out(result);
}

int result_create(struct result **result, const struct settings *settings, const struct plan *plan,
                  const struct result_origin *origin)
{
    *result = NULL;
    struct result *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    created->run.created = time(NULL);
    created->run.density_type = settings->compute.precision == PRECISION_SINGLE ? NC_FLOAT : NC_DOUBLE;
    created->run.settings = *settings;
    created->run.grid = plan->grid;
    created->run.target_moduli = plan->target.moduli;
    created->run.conducts = !isnan(plan->material.conductivity);
    created->run.has_level_set = plan->run.printable;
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

int result_begin_family(struct result *result, const struct family *family)
{
    result->run.family = family;
    result->state.frame_count = 0;
    result->state.step_room = 1;
    result->state.frame_room = (size_t)family->count;
    TRY(lay_out(result));
    return result->output.published ? output_renew(&result->output) : STARCELL_OK;
}

/* Goes on in a new file with the first `kept` frames, if there is no room for `frames` or the file may not change in
 * place. The new file takes the name with the next save. Rooms double, so that this is rare in a file of many frames.
 */
static int prepare_change(struct result *result, size_t kept, size_t frames)
{
    struct run_state *state = &result->state;
    const bool fits = state->step_count <= state->step_room && frames <= state->frame_room;
    if (fits && (appends(result) || !result->output.published))
        return STARCELL_OK;
    const uint64_t source = result->first_frame;
    if (!fits) {
        const size_t growth = appends(result) ? 2 : 1;
        state->step_room =
            state->step_room > growth * state->step_count ? state->step_room : growth * state->step_count;
        state->frame_room = state->frame_room > growth * frames ? state->frame_room : growth * frames;
        TRY(lay_out(result));
    }
    state->frame_count = kept;
    if (!result->output.published)
        return STARCELL_OK;
    TRY(output_renew(&result->output));
    return output_carry_over(&result->output, source, result->first_frame, kept * result->frame_size);
}

/* NetCDF is big-endian. */
static void encode(char *bytes, nc_type type, double value)
{
    const union {
        double real;
        uint64_t bits;
    } wide = {value};
    const union {
        float real;
        uint32_t bits;
    } narrow = {(float)value};
    if (type == NC_DOUBLE)
        memcpy(bytes, &(uint64_t){htobe64(wide.bits)}, sizeof wide);
    else
        memcpy(bytes, &(uint32_t){htobe32(narrow.bits)}, sizeof narrow);
}

/* NULL stands for NaNs. */
static int write_values(struct result *result, uint64_t offset, nc_type type, size_t count, const double *values)
{
    const size_t size = type_size(type);
    for (size_t done = 0; done < count; done += BLOCK_VALUES) {
        const size_t part = count - done < BLOCK_VALUES ? count - done : BLOCK_VALUES;
        for (size_t i = 0; i < part; i++)
            encode(result->block + i * size, type, values ? values[done + i] : NAN);
        TRY(output_write_at(&result->output, offset + done * size, result->block, part * size));
    }
    return STARCELL_OK;
}

/* Into the variable that begins at `offset`. */
static int write_planes(struct result *result, uint64_t offset, const double *values, int first, int count)
{
    const nc_type type = result->run.density_type;
    const size_t plane = grid_plane_points(&result->run.grid);
    return write_values(result, offset + (size_t)first * plane * type_size(type), type, (size_t)count * plane, values);
}

int result_write_planes(struct result *result, const double *values, int first, int count)
{
    const struct run_description *run = &result->run;
    TRY(output_check_planes(&result->output, result->planes, run->grid.n[0], first, count));
    if (first == 0) {
        const size_t kept = appends(result) ? result->state.frame_count : 0;
        TRY(prepare_change(result, kept, kept + 1));
    }
    TRY(write_planes(result, frame_offset(result, result->state.frame_count), values, first, count));
    result->planes += count;
    return STARCELL_OK;
}

int result_write_level_set(struct result *result, const double *values, int first, int count)
{
    const struct run_description *run = &result->run;
    if (!run->has_level_set)
        return fail(STARCELL_ERR_ARGUMENT, "%s is the result of a grey run, and has no level set", result->output.name);
    TRY(output_check_complete(&result->output, result->planes, run->grid.n[0]));
    TRY(output_check_planes(&result->output, result->level_set_planes, run->grid.n[0], first, count));
    TRY(write_planes(result, level_set_offset(result), values, first, count));
    result->level_set_planes += count;
    return STARCELL_OK;
}

static int complete_level_set(struct result *result)
{
    const int planes = result->run.grid.n[0];
    if (!result->run.has_level_set)
        return STARCELL_OK;
    return result->level_set_planes == 0 ? result_write_level_set(result, NULL, 0, planes)
                                         : output_check_complete(&result->output, result->level_set_planes, planes);
}

static int write_frame_numbers(struct result *result, size_t index, const struct result_frame *frame)
{
    const int dim = result->run.grid.dim, entries = dim * dim, cases = result->run.load_cases;
    double numbers[MAX_FRAME_NUMBERS];
    for (int c = 0; c < cases; c++) {
        const struct tensor strain = misfit_case_strain(result->misfit, c);
        const struct tensor stress =
            frame->stiffness ? misfit_case_stress(result->misfit, c, frame->stiffness) : strain;
        for (int e = 0; e < entries; e++) {
            numbers[c * entries + e] = (e / dim == e % dim) + strain.at[e / dim][e % dim];
            numbers[(cases + c) * entries + e] = frame->stiffness ? stress.at[e / dim][e % dim] : NAN;
        }
    }
    int count = 2 * cases * entries;
    for (int m = 0; m < MODULUS_COUNT; m++)
        numbers[count++] = frame->stiffness ? modulus_at(frame->moduli, m) : NAN;
    for (int e = 0; result->run.conducts && e < entries; e++)
        numbers[count++] = frame->conductivity ? frame->conductivity->at[e / dim][e % dim] : NAN;
    result->state.stages_left = frame->stages_left;
    return write_values(result, frame_offset(result, index) + density_size(result), NC_DOUBLE, (size_t)count, numbers);
}

static int store_header(struct result *result, const struct cdf_header *header)
{
    struct output *output = &result->output;
    if (!output->published) {
        TRY(output_write_at(output, 0, header->bytes, header->size));
        return output_publish(output);
    }
    return result->state.outcome ? cdf_replace_header(output, header, result->first_frame)
                                 : cdf_update_header(output, header, result->run.settings.output.flush_frames);
}

static int save(struct result *result)
{
    struct cdf_header header;
    int status = header_encode(&header, &result->run, &result->state, result->first_frame);
    if (status == STARCELL_OK)
        status = store_header(result, &header);
    free(header.bytes);
    return status;
}

int result_end_frame(struct result *result, const struct result_frame *frame)
{
    struct run_state *state = &result->state;
    TRY(output_check_complete(&result->output, result->planes, result->run.grid.n[0]));
    TRY(complete_level_set(result));
    TRY(write_frame_numbers(result, state->frame_count, frame));
    int *iterations = reallocarray(state->frame_iterations, state->frame_count + 1, sizeof *iterations);
    if (!iterations)
        return fail_memory();
    iterations[state->frame_count++] = frame->iteration;
    state->frame_iterations = iterations;
    result->planes = result->level_set_planes = 0;
    return (frame->is_last || result->run.family) && !result->output.published ? STARCELL_OK : save(result);
}

int result_amend_frame(struct result *result, const struct result_frame *frame)
{
    const size_t frames = result->state.frame_count;
    if (frames == 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s has no frame to amend", result->output.name);
    TRY(prepare_change(result, frames, frames));
    return write_frame_numbers(result, frames - 1, frame);
}

int result_finish(struct result *result, const struct result_outcome *outcome)
{
    const size_t frames = result->state.frame_count;
    if (frames == 0 || result->planes != 0)
        return fail(STARCELL_ERR_ARGUMENT, "%s cannot be finished without a whole last frame", result->output.name);
    TRY(prepare_change(result, frames, frames));
    result->state.outcome = outcome;
    const int status = save(result);
    result->state.outcome = NULL;
    return status;
}
