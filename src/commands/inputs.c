#include "commands/inputs.h"

#include "commands/phase_input.h"
#include "commands/scan_options.h"
#include "runtime/machine/ranks.h"
#include "settings/contradictions.h"
#include "settings/keys.h"
#include "settings/resolve.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static void take_points(struct settings *settings, const struct grid *grid)
{
    settings->grid.nb_grid_pts.count = grid->dim;
    memcpy(settings->grid.nb_grid_pts.at, grid->n, sizeof grid->n);
}

/* Without lengths in the file, the voxels are cubes and the longest edge is 1. */
static void take_lengths(struct settings *settings, const struct design_file *file)
{
    const struct grid *grid = design_grid(file);
    const double longest = fmax(grid->n[0], fmax(grid->n[1], grid->n[2]));
    settings->grid.domain_lengths.count = grid->dim;
    for (int axis = 0; axis < grid->dim; axis++)
        settings->grid.domain_lengths.at[axis] =
            design_has_lengths(file) ? grid->length[axis] : grid->n[axis] / longest;
}

static int settle_grid(struct job *job)
{
    TRY(settings_grid(&job->settings, &job->grid));
    return settings_check(&job->settings, &job->grid);
}

static int settle_grid_for_source(struct job *job)
{
    const struct grid *stored = design_grid(job->source);
    if (stored->dim != job->settings.grid.nb_grid_pts.count)
        return fail(
            STARCELL_ERR_ARGUMENT, "%s holds a design of %s points, but grid.nb_grid_pts has %d axes; give it %d",
            design_name(job->source), grid_name(stored).text, job->settings.grid.nb_grid_pts.count, stored->dim);
    return settle_grid(job);
}

static void remark_on_stretch(const struct job *job, const char *path)
{
    const struct grid *stored = design_grid(job->source);
    for (int axis = 0; axis < stored->dim; axis++) {
        if (fabs(stored->length[axis] - job->grid.length[axis]) > 1e-9 * job->grid.length[axis]) {
            notice("%s is stretched to fit grid.domain_lengths: its edge along %c is %g, and becomes %g", path,
                   "xyz"[axis], stored -> length[axis], job -> grid.length[axis]);
            return;
        }
    }
}

static int settle_start(struct job *job)
{
    struct settings *settings = &job->settings;
    if (settings_start_kind(settings) != START_FILE)
        return settle_grid(job);

    const char *path = settings->initial_density.source;
    const int status = open_source(job, path, NULL, false);
    if (status != STARCELL_OK && access(path, F_OK) == 0)
        return fail(status, "initial_density.source: %s", error_message());
    if (status != STARCELL_OK)
        return fail(status, "%s (initial_density.source is uniform, random, filtered_random, lattice:NAME or a file)",
                    error_message());

    /* As in muTopOpt a result is resampled to the default grid, where its axes allow that. */
    const struct grid *stored = design_grid(job->source);
    const bool is_result = design_is_result(job->source);
    if (!settings_given(settings, "grid.nb_grid_pts") &&
        (!is_result || stored->dim != settings->grid.nb_grid_pts.count))
        take_points(settings, stored);
    if (design_is_shape(job->source) && settings->grid.domain_lengths.count == 0)
        take_lengths(settings, job->source);
    TRY(settle_grid_for_source(job));
    if (is_result)
        remark_on_stretch(job, path);
    return STARCELL_OK;
}

int settle_initial_design(struct job *job)
{
    TRY(refuse_phases(job));
    TRY(settle_start(job));
    TRY(check_scan_options(job, SCAN_OPTIONS));
    char *const *options = job->request->options;
    if (options[OPTION_THRESHOLD] || options[OPTION_INVERT]) {
        struct view_request request = job_view_request(job, options[OPTION_THRESHOLD] ? VIEW_SOLID : VIEW_DENSITY);
        request.threshold = cell_threshold(job);
        TRY(view_create(&job->view, job->source, &request));
    }
    settings_choose_void(&job->settings);
    return symmetry_check(&job->settings, &job->grid);
}

int leave_out_strength(struct job *job)
{
    if (job->settings.target.maximize == MAXIMIZE_STRENGTH)
        return fail(STARCELL_ERR_ARGUMENT,
                    "target.maximize is \"strength\", which only optimize can seek: evaluate, bench and a "
                    "starcell_problem need a target for the stiffness or conductivity. Choose another target; "
                    "homogenize gives the peak stress of a design");
    section_set_default("strength", &job->settings);
    section_set_default("material.yield_strength", &job->settings);
    return STARCELL_OK;
}

static int take_recorded_settings(struct job *job)
{
    const bool has_phases = job->settings.material.phases.count > 0;
    settings_defaults(&job->settings);
    TRY(design_recorded_settings(job->source, &job->settings));
    TRY(request_apply(job->request, &job->settings));
    if (!has_phases) /* see choose_phases */
        key_set_null(key_find("material.phases"), &job->settings);
    /* Whoever turns the analysis off need not also undo what the result recorded. */
    if (job->settings.strength.stress.count == 0)
        job->settings.strength.buckling = job->request->values.strength.buckling;
    return STARCELL_OK;
}

static void take_array_settings(struct job *job)
{
    struct settings *settings = &job->settings;
    const struct grid *stored = design_grid(job->source);
    if (!settings_given(settings, "grid.nb_grid_pts"))
        take_points(settings, stored);
    if (settings->grid.domain_lengths.count == 0)
        take_lengths(settings, job->source);
    if (!settings_given(settings, "discretization.density") || design_is_shape(job->source))
        settings->discretization.density = DESIGN_ELEMENT;
}

int settle_stored_design(struct job *job)
{
    if (design_is_result(job->source))
        TRY(take_recorded_settings(job));
    else
        take_array_settings(job);
    return settle_grid_for_source(job);
}

static const char *path_or_null(const char *path)
{
    return path[0] ? path : NULL;
}

int check_job_outputs(const struct job *job, const struct named_path *outputs, int count)
{
    const bool from_file = settings_start_kind(&job->settings) == START_FILE;
    const struct named_path inputs[] = {
        {"the control file", job->request->control},
        {"initial_density.source", from_file ? job->settings.initial_density.source : NULL},
        {"constraints.solid", path_or_null(job->settings.constraints.solid_mask)},
        {"constraints.void", path_or_null(job->settings.constraints.void_mask)},
        {"--direction", job->request->options[OPTION_DIRECTION]},
    };
    return ranks_self(job->ranks) == 0 ? check_outputs(outputs, count, inputs, sizeof inputs / sizeof inputs[0])
                                       : STARCELL_OK;
}
