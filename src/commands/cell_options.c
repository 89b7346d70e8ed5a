#include "commands/cell_options.h"

#include "codelets/operator/corner_sum.h"
#include "commands/inputs.h"
#include "design/thresholded.h"

#include <math.h>

double cell_threshold(const struct job *job)
{
    double threshold = 0.5;
    (void)request_numbers(job->request, OPTION_THRESHOLD, NUMBERS_FINITE, 1, &threshold);
    return threshold;
}

int cell_view(struct job *job, enum view_values values)
{
    if (job->view) {
        view_set_values(job->view, values);
        return STARCELL_OK;
    }
    struct view_request request = {.values = values,
                                   .threshold = cell_threshold(job),
                                   .invert = job->request->options[OPTION_INVERT] != NULL,
                                   .mirror = job->request->options[OPTION_MIRROR] != NULL,
                                   .nodal = job->settings.discretization.density == DESIGN_NODAL};
    corner_volume_shares(request.corner_shares, job->grid.dim, job->settings.discretization.element);
    TRY(view_create(&job->view, job->source, &request));
    job->settings.discretization.density = DESIGN_ELEMENT;
    job->settings.regularization.double_well = DOUBLE_WELL_AUTOMATIC;
    return STARCELL_OK;
}

int cell_make_solid(struct job *job)
{
    if (!same_points(design_grid(job->source), &job->grid) && !job->view)
        return fail(STARCELL_ERR_ARGUMENT, "a 0/1 cell has the %s points of its design, but grid.nb_grid_pts is %s",
                    grid_name(design_grid(job->source)).text, grid_name(&job->grid).text);
    job->settings.material.void_ratio = thresholded_void_ratio(job->settings.material.void_ratio);
    return cell_view(job, VIEW_SOLID);
}

static int take_voxel_size(struct job *job)
{
    if (!job->request->options[OPTION_VOXEL_SIZE])
        return STARCELL_OK;
    if (settings_given(&job->request->values, "grid.domain_lengths"))
        return fail(STARCELL_ERR_ARGUMENT, "--voxel-size and grid.domain_lengths both give the cell's size; use one");
    double sizes[3];
    TRY(request_numbers(job->request, OPTION_VOXEL_SIZE, NUMBERS_POSITIVE, job->grid.dim, sizes));
    for (int axis = 0; axis < job->grid.dim; axis++)
        job->grid.length[axis] = sizes[axis] * design_grid(job->source)->n[axis];
    return STARCELL_OK;
}

int plan_cell(struct job *job, const char *path)
{
    char *const *options = job->request->options;
    double threshold = 0;
    TRY(request_numbers(job->request, OPTION_THRESHOLD, NUMBERS_FINITE, 1, &threshold));
    TRY(plan_stored_design(job, path, options[OPTION_THRESHOLD] ? VALUES_FINITE : VALUES_DENSITY));
    TRY(take_voxel_size(job));
    if (options[OPTION_THRESHOLD])
        TRY(cell_make_solid(job));
    else if (options[OPTION_INVERT] || options[OPTION_MIRROR])
        TRY(cell_view(job, VIEW_DENSITY));
    for (int axis = 0; axis < job->grid.dim && options[OPTION_MIRROR]; axis++) {
        job->grid.n[axis] *= 2;
        job->grid.length[axis] *= 2;
    }
    settings_set_grid(&job->settings, &job->grid);
    return STARCELL_OK;
}
