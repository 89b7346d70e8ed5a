#include "commands/prism.h"

#include <math.h>
#include <string.h>

/* The solver is quickest with long rows, so the prism's own axis is stored second, and the cell's y last. */
enum { LAYERS = 2 };
static const int STORED_AXIS[] = {0, 2, 1}, STORED_STRAIN[] = {0, 2, 1, 3, 5, 4};

static int read_layers(void *values, int first, int count, void *view)
{
    const size_t row = grid_plane_points(view_grid(view));
    for (int x = 0; x < count; x++) {
        double *plane = (double *)values + (size_t)x * LAYERS * row;
        TRY(view_read(view, plane, first + x, 1));
        memcpy(plane + row, plane, row * sizeof *plane);
    }
    return STARCELL_OK;
}

static struct voigt_matrix reordered(const struct voigt_matrix *stored, const int *order, int size)
{
    struct voigt_matrix matrix = {0};
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            matrix.at[a][b] = stored->at[order[a]][order[b]];
    return matrix;
}

int homogenize_prism(struct job *job, struct evaluation *prism)
{
    const struct grid *flat = &job->grid;
    const double layer = fmin(grid_spacing(flat, 0), grid_spacing(flat, 1));
    struct model_options options = plan_model(&job->plan, USE_TENSORS, &job->costs);
    options.problem.grid =
        (struct grid){3, {flat->n[0], LAYERS, flat->n[1]}, {flat->length[0], LAYERS * layer, flat->length[1]}, false};
    options.problem.material.dim = 3;
    options.problem.solver.cubic = false;
    TRY(job_create_model(job, &options));
    TRY(field_visit(job->design, ACCESS_WRITE, read_layers, job->view));
    TRY(job_homogenize(job, NULL, prism));
    prism->stiffness = reordered(&prism->stiffness, STORED_STRAIN, MAX_STRAINS);
    prism->conductivity = reordered(&prism->conductivity, STORED_AXIS, 3);
    prism->expansion = reordered(&prism->expansion, STORED_AXIS, 3);
    return STARCELL_OK;
}
