#include "io/result/result_header.h"

#include "base/text.h"
#include "io/result/result_read.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 256 };

enum { DENSITY, DEFORMATION, STRESS, CONDUCTIVITY = STRESS + 1 + MODULUS_COUNT, VARIABLE_COUNT };

static const char *const variable_names[VARIABLE_COUNT] = {
    "density",      "applied_deformation_gradient", "homogenized_stress", "effective_K", "effective_G", "effective_E",
    "effective_nu", "effective_conductivity"};
static const char *const modulus_names[MODULUS_COUNT] = {"K", "G", "E", "nu"};

static void put_number(struct cdf_header *header, const char *name, nc_type type, double value)
{
    cdf_put_numbers(header, name, type, 1, &value);
}

static void put_time(struct cdf_header *header, const char *date_name, const char *time_name, time_t seconds)
{
    struct tm parts = {0};
    char text[MESSAGE_SIZE] = "";
    (void)localtime_r(&seconds, &parts);
    (void)strftime(text, sizeof text, "%d-%m-%Y (d-m-Y)", &parts);
    cdf_put_text(header, date_name, text);
    (void)strftime(text, sizeof text, "%H:%M:%S (H:M:S)", &parts);
    cdf_put_text(header, time_name, text);
}

static void add_axis(struct cdf_header *header, struct cdf_variable *variable, const char *name, int length)
{
    variable->dimensions[variable->axes++] = cdf_put_dimension(header, name, length);
    variable->values *= (uint64_t)length;
}

/* Puts the dimensions, and returns the number of variables. */
static int define_variables(struct cdf_header *header, const struct run_description *run,
                            struct cdf_variable variables[VARIABLE_COUNT])
{
    const int frame = cdf_put_dimension(header, "frame", NC_UNLIMITED);
    for (int v = 0; v < VARIABLE_COUNT; v++)
        variables[v] = (struct cdf_variable){variable_names[v], NC_DOUBLE, 1, {frame}, 1, NULL};
    variables[DENSITY].type = run->density_type;
    variables[DENSITY].unit = "no unit provided";
    for (int axis = 0; axis < run->grid.dim; axis++)
        add_axis(header, &variables[DENSITY], (char[]){'n', (char)('x' + axis), '\0'}, run->grid.n[axis]);
    for (int v = DEFORMATION; v <= STRESS; v++) {
        for (int axis = 0; axis < 3; axis++) {
            char name[NC_MAX_NAME];
            (void)snprintf(name, sizeof name, "frame_dim__%s-%d", variable_names[v], axis);
            add_axis(header, &variables[v], name, axis == 0 ? run->load_cases : run->grid.dim);
        }
    }
    if (!run->conducts)
        return CONDUCTIVITY;
    add_axis(header, &variables[CONDUCTIVITY], "conductivity_row", run->grid.dim);
    add_axis(header, &variables[CONDUCTIVITY], "conductivity_column", run->grid.dim);
    return VARIABLE_COUNT;
}

/* The order is muTopOpt's, whose reader looks at the first 30 attributes only. */
static void put_description(struct cdf_header *header, const struct run_description *run)
{
    static const char absent[] = "none (written by starcell)";
    const struct settings *settings = &run->settings;
    put_time(header, "creation_date", "creation_time", run->created);
    put_time(header, "last_modified_date", "last_modified_time", time(NULL));
    cdf_put_text(header, "muGrid_version_info", absent);
    cdf_put_text(header, "muGrid_git_hash", absent);
    cdf_put_text(header, "muGrid_description", absent);
    cdf_put_text(header, "muGrid_git_branch_is_dirty", "false");
    for (int m = 0; m < MODULUS_COUNT; m++) {
        char name[NC_MAX_NAME];
        (void)snprintf(name, sizeof name, "target_%s", modulus_names[m]);
        put_number(header, name, NC_DOUBLE, modulus_at(run->target_moduli, m));
    }
    cdf_put_numbers(header, "domain_lengths", NC_DOUBLE, (size_t)run->grid.dim, run->grid.length);
    const int *n = run->grid.n;
    cdf_put_numbers(header, "nb_grid_pts", NC_INT, (size_t)run->grid.dim, (double[]){n[0], n[1], n[2]});
    cdf_put_text(header, "precision", settings->compute.precision == PRECISION_SINGLE ? "single" : "double");
    cdf_put_text(header, "device_memory", run->origin.on_gpu ? "plain" : "host");
    cdf_put_text(header, "gpu_aware_mpi", run->origin.gpu_aware_mpi ? "yes" : "no");
    cdf_put_text(header, "command_line", run->origin.command_line);
    cdf_put_text(header, "control", run->control);
    cdf_put_text(header, "mugrid_version", absent);
    cdf_put_text(header, "mutopopt_version", absent);
    put_number(header, "dump_every", NC_INT, settings->output.dump_every > 0 ? settings->output.dump_every : -1);
}

static void put_progress(struct cdf_header *header, const struct run_state *state)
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
    cdf_put_text(header, "optimizer_message", message);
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
static void put_histories(struct cdf_header *header, const struct run_state *state)
{
    const size_t steps = state->outcome && state->step_count > 0 ? state->step_count : state->step_room;
    const size_t frames = state->outcome ? state->frame_count : state->frame_room;
    double *values = calloc(steps + frames, sizeof *values);
    if (!values) {
        header->failed = true;
        return;
    }
    for (size_t h = 0; h < sizeof histories / sizeof histories[0]; h++) {
        for (size_t step = 0; step < steps; step++)
            values[step] = history_entry(&histories[h], state, step);
        cdf_put_numbers(header, histories[h].name, histories[h].type, steps, values);
    }
    for (size_t frame = 0; frame < frames; frame++)
        values[frame] = frame < state->frame_count ? state->frame_iterations[frame] : -1;
    cdf_put_numbers(header, "frame_iterations", NC_INT, frames, values);
    free(values);
}

int header_encode(struct cdf_header *header, const struct run_description *run, const struct run_state *state,
                  uint64_t first_frame)
{
    struct cdf_variable variables[VARIABLE_COUNT];
    *header = (struct cdf_header){0};
    cdf_begin(header, state->frame_count, first_frame);
    cdf_begin_list(header, CDF_DIMENSIONS);
    const int variable_count = define_variables(header, run, variables);
    cdf_begin_list(header, CDF_ATTRIBUTES);
    put_description(header, run);
    put_progress(header, state);
    put_histories(header, state);
    put_number(header, "starcell_stages_left", NC_INT, state->stages_left);
    put_number(header, "starcell_format_version", NC_INT, RESULT_FORMAT_VERSION);
    cdf_put_text(header, "starcell_version", run->origin.version);
    cdf_begin_list(header, CDF_VARIABLES);
    for (int v = 0; v < variable_count; v++)
        cdf_put_variable(header, &variables[v]);
    return header->failed ? fail_memory() : STARCELL_OK;
}
