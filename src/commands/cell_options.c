#include "commands/cell_options.h"

#include "codelets/operator/corner_sum.h"
#include "commands/inputs.h"
#include "commands/phase_input.h"
#include "settings/resolve.h"
#include "settings/unused_keys.h"

#include <math.h>

int cell_view(struct job *job, enum view_values values)
{
    if (job->view) {
        view_set_values(job->view, values);
        return STARCELL_OK;
    }
    struct view_request request = job_view_request(job, values);
    request.threshold = cell_threshold(job);
    request.has_codes = design_rule(job->source)->phases != NULL;
    request.nodal = job->settings.discretization.density == DESIGN_NODAL;
    corner_volume_shares(request.corner_shares, job->grid.dim, job->settings.discretization.element);
    return view_create(&job->view, job->source, &request);
}

/* `stored` is the job's grid before it is mirrored. */
static int view_as_asked(struct job *job, const struct grid *stored)
{
    char *const *options = job->request->options;
    if (!options[OPTION_THRESHOLD] && !options[OPTION_INVERT] && !options[OPTION_MIRROR])
        return STARCELL_OK;
    if (options[OPTION_THRESHOLD] && !same_points(design_grid(job->source), stored))
        return fail(STARCELL_ERR_ARGUMENT, "a 0/1 cell has the %s points of its design, but grid.nb_grid_pts is %s",
                    grid_name(design_grid(job->source)).text, grid_name(stored).text);
    TRY(cell_view(job, options[OPTION_THRESHOLD] ? VIEW_SOLID : VIEW_DENSITY));
    job->settings.discretization.density = DESIGN_ELEMENT;
    job->settings.regularization.double_well = DOUBLE_WELL_AUTOMATIC;
    return STARCELL_OK;
}

static int take_voxel_size(struct job *job)
{
    if (!job->request->options[OPTION_VOXEL_SIZE])
        return STARCELL_OK;
    if (design_is_shape(job->source))
        return fail(STARCELL_ERR_ARGUMENT, "--voxel-size is for arrays and scans, but %s has no voxels of its own; %s",
                    design_name(job->source),
                    design_stl(job->source) ? "export scales it with --cell-size"
                                            : "grid.domain_lengths gives its size");
    if (settings_given(&job->request->values, "grid.domain_lengths"))
        return fail(STARCELL_ERR_ARGUMENT, "--voxel-size and grid.domain_lengths both give the cell's size; use one");
    double sizes[3];
    TRY(request_numbers(job->request, OPTION_VOXEL_SIZE, NUMBERS_POSITIVE, job->grid.dim, sizes));
    for (int axis = 0; axis < job->grid.dim; axis++)
        job->grid.length[axis] = sizes[axis] * design_grid(job->source)->n[axis];
    return STARCELL_OK;
}

static int check_stl(const struct job *job)
{
    const struct stl_cell *stl = design_stl(job->source);
    const bool mirror = job->request->options[OPTION_MIRROR] != NULL;
    if (stl && mirror && stl->sticks_out && job_has_part(job))
        return fail(STARCELL_ERR_ARGUMENT,
                    "--mirror needs a mesh that ends at the cell's faces, but %s sticks out of grid.domain_lengths; "
                    "`starcell export` writes an STL that is cut there",
                    design_name(job->source));
    if (stl && !mirror && stl->unmatched)
        notice("%s does not tile: opposite faces do not match along %s. The cell is taken as periodic, so the seam "
               "makes it too soft and adds thin walls; --mirror mends that. An STL from `starcell export` needs "
               "--keep-fragments to tile",
               design_name(job->source), axes_name(stl->unmatched));
    return STARCELL_OK;
}

/* As part_model has it, so that the report names the material that was solved. */
static void take_part_material(struct job *job)
{
    if (settings_origin(&job->request->values, "material.simp_exponent") == ORIGIN_ASSIGNMENT &&
        job->settings.material.simp_exponent != 1)
        notice("a part has no grey material, and does not use material.simp_exponent");
    job->settings.material.simp_exponent = 1;
}

static void take_void_ratio(struct job *job)
{
    char *const *options = job->request->options;
    double *void_ratio = &job->settings.material.void_ratio;
    const bool is_cut = options[OPTION_THRESHOLD] || options[OPTION_LABEL] || job_has_part(job);
    if (is_cut || (isnan(*void_ratio) && design_rule(job->source)->is_mask))
        *void_ratio = settings_thresholded_void_ratio(&job->settings);
}

int settle_cell(struct job *job)
{
    char *const *options = job->request->options;
    TRY(settle_stored_design(job));
    TRY(check_phases(job));
    TRY(take_voxel_size(job));
    TRY(check_stl(job));
    if (job_has_part(job))
        take_part_material(job);
    take_void_ratio(job);
    settings_choose_yield(&job->settings);
    if (job->settings.strength.stress.count == 0)
        remark_on_missing_stress(&job->request->values);
    const struct grid stored = job->grid;
    for (int axis = 0; axis < job->grid.dim && options[OPTION_MIRROR]; axis++) {
        job->grid.n[axis] *= 2;
        job->grid.length[axis] *= 2;
    }
    TRY(view_as_asked(job, &stored));
    settings_set_grid(&job->settings, &job->grid);
    plan_resolve(&job->plan, &job->settings, &job->grid);
    return STARCELL_OK;
}
