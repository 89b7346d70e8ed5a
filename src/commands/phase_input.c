#include "commands/phase_input.h"

#include "commands/checks.h"
#include "settings/keys.h"

int refuse_phases(const struct job *job)
{
    if (job->settings.material.phases.count > 0)
        return fail(STARCELL_ERR_ARGUMENT, "material.phases is for homogenize and export; a design has one solid, "
                                           "which material.young_modulus and material.poisson_ratio describe");
    return STARCELL_OK;
}

int choose_phases(struct job *job, bool solves)
{
    char *const *options = job->request->options;
    const enum option cut = options[OPTION_LABEL] ? OPTION_LABEL : OPTION_THRESHOLD;
    if (job->settings.material.phases.count == 0)
        return STARCELL_OK;
    if (options[cut] && solves)
        return fail(STARCELL_ERR_ARGUMENT,
                    "--%s makes a cell of one solid, but material.phases gives each label a material; use one. For two "
                    "phases from a threshold, `starcell export` writes a .npy of 0 and 1",
                    request_option_name(cut));
    if (options[cut])
        key_set_null(key_find("material.phases"), &job->settings);
    else if (options[OPTION_INVERT])
        return fail(STARCELL_ERR_ARGUMENT, "--invert swaps solid and void, but material.phases gives each label its "
                                           "material; change that list instead");
    return STARCELL_OK;
}

int check_phases(const struct job *job)
{
    const struct grid *stored = design_grid(job->source);
    if (job->settings.material.phases.count == 0)
        return STARCELL_OK;
    if (!design_scan(job->source))
        return fail(STARCELL_ERR_ARGUMENT,
                    "material.phases needs the labels of an array or a scan, and %s is neither; `starcell export "
                    "--threshold 0.5` makes a .npy of it",
                    design_name(job->source));
    if (!same_points(stored, &job->grid))
        return fail(STARCELL_ERR_ARGUMENT, "labels cannot be resampled: %s has %s points, but grid.nb_grid_pts is %s",
                    design_name(job->source), grid_name(stored).text, grid_name(&job->grid).text);
    if (job->settings.discretization.density == DESIGN_NODAL)
        return fail(
            STARCELL_ERR_ARGUMENT,
            "discretization.density is \"nodal\", but with material.phases each voxel has one label; use \"element\"");
    if (job->settings.target.maximize != MAXIMIZE_NOTHING)
        return fail(STARCELL_ERR_ARGUMENT,
                    "target.maximize is for a design of one solid, and does not go with material.phases");
    return STARCELL_OK;
}

int check_some_solid(const struct job *job, const char *output)
{
    if (!job->plan.material.phases)
        return STARCELL_OK;
    const struct census *census = &design_scan(job->source)->census;
    for (int v = 0; v < census->count; v++) {
        double code = census->values[v];
        value_rule_apply(design_rule(job->source), &code, 1);
        if (code > 0)
            return STARCELL_OK;
    }
    return fail(STARCELL_ERR_ARGUMENT, "%s would be empty: every voxel of %s is of a phase whose young_modulus is 0",
                output, design_name(job->source));
}

void codes_to_labels(const struct phases *phases, double *values, size_t count)
{
    for (size_t v = 0; v < count; v++)
        values[v] = phases->at[coded_phase(values[v])].label;
}
