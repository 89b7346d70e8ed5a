#include "commands/part_input.h"

#include "base/text.h"
#include "commands/cell_options.h"
#include "commands/field_files.h"
#include "design/part.h"
#include "geometry/shells.h"
#include "runtime/machine/ranks.h"

#include <stdlib.h>
#include <string.h>

/* The level set keeps its own points, which define the surface. */
static int load_level_set(struct job *job, struct grid *grid)
{
    TRY(ranks_agree(job->ranks, cell_view(job, VIEW_MARGIN)));
    *grid = job->grid;
    memcpy(grid->n, view_grid(job->view)->n, sizeof grid->n);
    if (job->level_set)
        return STARCELL_OK;
    TRY(field_create_host_if_room(&job->level_set, job->context, grid));
    return field_load_view(job->level_set, job->view);
}

static int load_mesh(struct job *job, const struct triangles *stored)
{
    struct triangles *mesh = &job->mesh;
    if (mesh->corners)
        return STARCELL_OK;
    *mesh = (struct triangles){stored->count, calloc(stored->count, sizeof *stored->corners)};
    if (!mesh->corners)
        return fail_memory();
    memcpy(mesh->corners, stored->corners, stored->count * sizeof *stored->corners);
    for (int axis = 0; axis < job->grid.dim && job->request->options[OPTION_MIRROR]; axis++)
        TRY(shells_mirror(mesh, axis));
    return job->request->options[OPTION_INVERT] ? shells_invert(mesh) : STARCELL_OK;
}

int part_input_load(struct job *job, struct part *part)
{
    const struct stl_cell *stl = design_stl(job->source);
    struct grid grid;
    TRY(stl ? ranks_agree(job->ranks, load_mesh(job, &stl->mesh)) : load_level_set(job, &grid));
    *part =
        stl ? (struct part){.mesh = &job->mesh, .overlaps = stl->overlaps} : (struct part){.level_set = job->level_set};
    part->has_corners = design_is_shape(job->source);
    part->is_sharp = design_is_sharp(job->source);
    return STARCELL_OK;
}

int part_input_homogenize(struct job *job, struct evaluation *evaluation, struct geometry *geometry)
{
    struct grid grid;
    struct part part;
    struct part_measurement measurement;
    TRY(load_level_set(job, &grid));
    TRY(measure_geometry(job->level_set, &grid, NULL, geometry));
    TRY(part_input_load(job, &part));
    for (int axis = 0; axis < grid.dim; axis++)
        part.cut[axis] = !geometry->percolates[axis];
    TRY(part_estimate(&measurement, job->context, &job->plan, &part, &job->costs, evaluation));
    const bool percolates = geometry->percolates[0] || geometry->percolates[1] || geometry->percolates[2];
    if (percolates || !part_has_empty_void(&measurement))
        TRY(part_refine(&measurement, evaluation));
    else
        notice("the solid is not connected from cell to cell along any axis, so its numbers are those of the void");
    return job_judge_tensors(job, &evaluation->solves);
}

int part_input_shares(struct job *job)
{
    struct part part;
    TRY(part_input_load(job, &part));
    return submit_part_shares(job->design, &part, job->grid.dim);
}
