#include "io/result/result_header.h"

#include "base/error.h"
#include "io/result/netcdf_lock.h"
#include "io/result/result_read.h"

#include <math.h>
#include <netcdf_mem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 256, WORD = 4 };

static const char *const modulus_names[MODULUS_COUNT] = {"K", "G", "E", "nu"};

/* Keeps the first failure, so that a header reads as a list. */
struct header {
    int file, status;
};

static void note(struct header *header, int status)
{
    if (header->status == NC_NOERR)
        header->status = status;
}

static void put_text(struct header *header, const char *name, const char *text)
{
    note(header, nc_put_att_text(header->file, NC_GLOBAL, name, strlen(text), text));
}

static void put_numbers(struct header *header, const char *name, nc_type type, size_t count, const double *values)
{
    note(header, nc_put_att_double(header->file, NC_GLOBAL, name, type, count, values));
}

static void put_number(struct header *header, const char *name, nc_type type, double value)
{
    put_numbers(header, name, type, 1, &value);
}

static void put_time(struct header *header, const char *date_name, const char *time_name, time_t seconds)
{
    struct tm parts = {0};
    char text[MESSAGE_SIZE] = "";
    (void)localtime_r(&seconds, &parts);
    (void)strftime(text, sizeof text, "%d-%m-%Y (d-m-Y)", &parts);
    put_text(header, date_name, text);
    (void)strftime(text, sizeof text, "%H:%M:%S (H:M:S)", &parts);
    put_text(header, time_name, text);
}

static int define_dimension(struct header *header, const char *name, int length)
{
    int dimension = -1;
    note(header, nc_def_dim(header->file, name, (size_t)length, &dimension));
    return dimension;
}

static int define_variable(struct header *header, const char *name, nc_type type, int axes, const int *dimensions)
{
    int variable = -1;
    note(header, nc_def_var(header->file, name, type, axes, dimensions, &variable));
    return variable;
}

/* `dimensions` holds that of the frames, and gets those of the grid. */
static void define_density(struct header *header, const struct run_description *run, int dimensions[4])
{
    static const char unit[] = "no unit provided";
    for (int axis = 0; axis < run->grid.dim; axis++)
        dimensions[1 + axis] = define_dimension(header, (char[]){'n', (char)('x' + axis), '\0'}, run->grid.n[axis]);
    const int density = define_variable(header, "density", run->density_type, 1 + run->grid.dim, dimensions);
    note(header, nc_put_att_text(header->file, density, "unit", strlen(unit), unit));
}

static void define_tensors(struct header *header, const struct run_description *run, int frame, const char *name)
{
    int dimensions[4] = {frame};
    for (int axis = 0; axis < 3; axis++) {
        char dimension[NC_MAX_NAME];
        (void)snprintf(dimension, sizeof dimension, "frame_dim__%s-%d", name, axis);
        dimensions[1 + axis] = define_dimension(header, dimension, axis == 0 ? run->load_cases : run->grid.dim);
    }
    define_variable(header, name, NC_DOUBLE, 4, dimensions);
}

static void define_conductivity(struct header *header, const struct run_description *run, int frame)
{
    if (!run->conducts)
        return;
    const int rows = define_dimension(header, "conductivity_row", run->grid.dim);
    const int columns = define_dimension(header, "conductivity_column", run->grid.dim);
    define_variable(header, "effective_conductivity", NC_DOUBLE, 3, (const int[]){frame, rows, columns});
}

/* The order is muTopOpt's, whose reader looks at the first 30 attributes only. */
static void put_description(struct header *header, const struct run_description *run)
{
    static const char absent[] = "none (written by starcell)";
    const struct settings *settings = &run->settings;
    put_time(header, "creation_date", "creation_time", run->created);
    put_time(header, "last_modified_date", "last_modified_time", time(NULL));
    put_text(header, "muGrid_version_info", absent);
    put_text(header, "muGrid_git_hash", absent);
    put_text(header, "muGrid_description", absent);
    put_text(header, "muGrid_git_branch_is_dirty", "false");
    for (int m = 0; m < MODULUS_COUNT; m++) {
        char name[NC_MAX_NAME];
        (void)snprintf(name, sizeof name, "target_%s", modulus_names[m]);
        put_number(header, name, NC_DOUBLE, modulus_at(run->target_moduli, m));
    }
    put_numbers(header, "domain_lengths", NC_DOUBLE, (size_t)run->grid.dim, run->grid.length);
    note(header, nc_put_att_int(header->file, NC_GLOBAL, "nb_grid_pts", NC_INT, (size_t)run->grid.dim, run->grid.n));
    put_text(header, "precision", settings->compute.precision == PRECISION_SINGLE ? "single" : "double");
    put_text(header, "device_memory", run->origin.on_gpu ? "plain" : "host");
    put_text(header, "gpu_aware_mpi", run->origin.gpu_aware_mpi ? "yes" : "no");
    put_text(header, "command_line", run->origin.command_line);
    put_text(header, "control", run->control);
    put_text(header, "mugrid_version", absent);
    put_text(header, "mutopopt_version", absent);
    put_number(header, "dump_every", NC_INT, settings->output.dump_every > 0 ? settings->output.dump_every : -1);
}

static void put_progress(struct header *header, const struct run_state *state)
{
    const struct result_step *last = state->step_count > 0 ? &state->steps[state->step_count - 1] : NULL;
    const struct result_outcome running = {.optimizer_steps = -1,
                                           .objective = last ? last->objective : NAN,
                                           .max_gradient = last ? last->max_gradient : NAN};
    const struct result_outcome *outcome = state->outcome ? state->outcome : &running;
    char checkpoint[MESSAGE_SIZE / 2] = "";
    char message[MESSAGE_SIZE + 1];
    if (last)
        (void)snprintf(checkpoint, sizeof checkpoint, "RUNNING (checkpoint at iteration %zu)", state->step_count);
    if (state->outcome)
        (void)snprintf(message, sizeof message, "%s", state->outcome->message);
    else
        (void)snprintf(message, sizeof message, "%-*s", MESSAGE_SIZE, checkpoint);
    put_number(header, "converged", NC_INT, outcome->converged);
    put_text(header, "optimizer_message", message);
    put_number(header, "nb_iterations", NC_INT, (double)state->step_count);
    put_number(header, "nb_optimizer_steps", NC_INT, outcome->optimizer_steps);
    put_number(header, "final_objective", NC_DOUBLE, outcome->objective);
    put_number(header, "final_max_gradient", NC_DOUBLE, outcome->max_gradient);
}

static const struct history {
    const char *name;
    nc_type type;
    size_t offset; /* in struct result_step */
} histories[] = {
    {"lbfgs_objective_history", NC_DOUBLE, offsetof(struct result_step, objective)},
    {"lbfgs_volume_fraction_history", NC_DOUBLE, offsetof(struct result_step, volume_fraction)},
    {"lbfgs_cg_iters_history", NC_INT, offsetof(struct result_step, cg_iterations)},
    {"hv_cg_iters_history", NC_INT, offsetof(struct result_step, hessian_cg_iterations)},
    {"effective_K_history", NC_DOUBLE, offsetof(struct result_step, moduli.bulk)},
    {"effective_G_history", NC_DOUBLE, offsetof(struct result_step, moduli.shear)},
    {"effective_E_history", NC_DOUBLE, offsetof(struct result_step, moduli.young)},
    {"effective_nu_history", NC_DOUBLE, offsetof(struct result_step, moduli.poisson)},
};

static double history_entry(const struct history *history, const struct run_state *state, size_t step)
{
    if (step >= state->step_count)
        return history->type == NC_INT ? -1.0 : NAN;
    const void *member = (const char *)&state->steps[step] + history->offset;
    return history->type == NC_INT ? *(const int *)member : *(const double *)member;
}

/* Padded while the run lasts, and also if it took no step: not every reader takes an empty attribute. */
static void put_histories(struct header *header, const struct run_state *state)
{
    const size_t steps = state->outcome && state->step_count > 0 ? state->step_count : state->step_room;
    const size_t frames = state->outcome ? state->frame_count : state->frame_room;
    double *values = calloc(steps + frames, sizeof *values);
    if (!values) {
        note(header, NC_ENOMEM);
        return;
    }
    for (size_t h = 0; h < sizeof histories / sizeof histories[0]; h++) {
        for (size_t step = 0; step < steps; step++)
            values[step] = history_entry(&histories[h], state, step);
        put_numbers(header, histories[h].name, histories[h].type, steps, values);
    }
    for (size_t frame = 0; frame < frames; frame++)
        values[frame] = frame < state->frame_count ? state->frame_iterations[frame] : -1;
    put_numbers(header, "frame_iterations", NC_INT, frames, values);
    free(values);
}

static void define(struct header *header, const struct run_description *run, const struct run_state *state)
{
    const int frame = define_dimension(header, "frame", NC_UNLIMITED);
    int voxels[4] = {frame};
    define_density(header, run, voxels);
    define_tensors(header, run, frame, "applied_deformation_gradient");
    define_tensors(header, run, frame, "homogenized_stress");
    for (int m = 0; m < MODULUS_COUNT; m++) {
        char name[NC_MAX_NAME];
        (void)snprintf(name, sizeof name, "effective_%s", modulus_names[m]);
        define_variable(header, name, NC_DOUBLE, 1, &frame);
    }
    define_conductivity(header, run, frame);
    if (run->has_level_set)
        define_variable(header, "level_set", run->density_type, 1 + run->grid.dim, voxels);
    put_description(header, run);
    put_progress(header, state);
    put_histories(header, state);
    if (run->has_level_set)
        put_numbers(header, "starcell_unmasked_widths", NC_DOUBLE, 2,
                    state->outcome ? state->outcome->widths : (const double[]){NAN, NAN});
    if (run->family) {
        put_text(header, "starcell_family_key", run->family->key);
        put_numbers(header, "starcell_family_values", NC_DOUBLE, (size_t)run->family->count, run->family->values);
    }
    put_number(header, "starcell_stages_left", NC_INT, state->stages_left);
    put_number(header, "starcell_format_version", NC_INT,
               run->has_level_set ? RESULT_FORMAT_PART : RESULT_FORMAT_VOXELS);
    put_text(header, "starcell_version", run->origin.version);
}

/* A file in memory with no frames, which would begin at the next multiple of `alignment`. Returns netCDF's status. */
static int make_empty_file(NC_memio *image, const struct run_description *run, const struct run_state *state,
                           size_t alignment)
{
    struct header header = {0};
    note(&header, nc_create_mem("header", NC_64BIT_DATA, 0, &header.file));
    if (header.status != NC_NOERR)
        return header.status;
    define(&header, run, state);
    note(&header, nc__enddef(header.file, 0, WORD, 0, alignment));
    note(&header, nc_close_memio(header.file, image));
    return header.status;
}

int header_encode(struct cdf_header *header, const struct run_description *run, const struct run_state *state,
                  uint64_t first_frame)
{
    NC_memio image = {0};
    const int status = LOCKED(make_empty_file(&image, run, state, first_frame ? first_frame : WORD));
    *header = status == NC_NOERR ? cdf_header_of(image.memory) : (struct cdf_header){.bytes = image.memory};
    if (status != NC_NOERR)
        return fail(STARCELL_ERR_IO, "cannot write %s: %s", run->settings.output.file, nc_strerror(status));
    cdf_set_records(header, state->frame_count);
    return STARCELL_OK;
}
