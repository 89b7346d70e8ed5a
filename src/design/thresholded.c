#include "design/thresholded.h"

#include "base/error.h"
#include "codelets/design/density.h"
#include "codelets/design/fold.h"
#include "codelets/geometry/threshold.h"
#include "objective/concurrency.h"

#include <math.h>

/* Unless the solves stop on the moduli. The error of C is about the square of the tolerance, times the solid's modulus.
 * A cell that is cut through has only the stiffness of its void, and needs the tighter one. */
static const double WHOLE_CELL_TOLERANCE = 1e-4, CUT_CELL_TOLERANCE = 1e-6;
/* Loose pieces can take a thousand iterations to settle. A solve gets this many, or as many as make this many point
 * updates, and counts if it gets as far as this residual. */
static const double FEWEST_ITERATIONS = 200, POINT_UPDATES = 1 << 26, USABLE_RESIDUAL = 1e-3;

/* Only then is every squared distance from 0.5 as large as it can be, and their sum is exact. */
static int holds_only_bounds(const struct field *design, const struct grid *grid, bool *answer)
{
    struct reduction moments;
    double sums[DENSITY_MOMENTS] = {0};
    int status = reduction_create(&moments, design, DENSITY_MOMENTS, 0);
    if (status == STARCELL_OK)
        status = submit_moments(&moments, design, 0.5);
    if (status == STARCELL_OK)
        status = reduction_read(&moments, sums);
    reduction_destroy(&moments);
    *answer = 4 * sums[DENSITY_SQUARES] == (double)grid_points(grid);
    return status;
}

static int homogenize(struct thresholded *cell, const struct plan *plan, const struct field *voxels)
{
    struct costs costs = {0};
    struct model_options options = plan_thresholded_model(plan, &costs);
    const double affordable = fmax(FEWEST_ITERATIONS, POINT_UPDATES / (double)grid_points(&plan->grid));
    options.problem.solver.max_iterations = (int)fmin(plan->solver.max_iterations, affordable);
    double tolerance = WHOLE_CELL_TOLERANCE;
    for (int axis = 0; axis < plan->grid.dim; axis++) {
        options.problem.solver.cut[axis] = !cell->solid.percolates[axis];
        tolerance = cell->solid.percolates[axis] ? tolerance : CUT_CELL_TOLERANCE;
    }
    if (isnan(plan->solver.tensor_tolerance))
        tolerance = SOLVE_FOR_MODULI;

    struct context *context = field_context(voxels);
    struct field *octant = NULL;
    int status = STARCELL_OK;
    if (plan->constraints.symmetry != SYMMETRY_NONE && problem_can_fold(context, &options.problem)) {
        options.problem.grid = octant_of(plan->grid);
        TRY(field_create_host(&octant, context, &options.problem.grid));
        status = submit_fold(octant, voxels);
    }
    if (status == STARCELL_OK)
        status = model_evaluate_once(context, &options, octant ? octant : voxels, tolerance, &cell->evaluation);
    field_destroy(octant);
    cell->cg_iterations = costs.cg_iterations;
    return status;
}

static void give_up(struct thresholded *cell, const char *cause)
{
    notice("the stiffness of the 0/1 cell is unknown: %s", cause);
    cell->solved = false;
    cell->evaluation.stiffness = cell->evaluation.conductivity = free_tensor();
}

static int examine_voxels(struct thresholded *cell, const struct plan *plan, const struct field *voxels,
                          const struct evaluation *known)
{
    TRY(pieces_count(voxels, plan->grid.dim, PHASE_SOLID, &cell->solid));
    TRY(pieces_count(voxels, plan->grid.dim, PHASE_VOID, &cell->voids));
    int status = STARCELL_OK;
    if (known && cell->is_design && plan->thresholded_void_ratio == plan->material.void_ratio)
        cell->evaluation = *known;
    else
        status = homogenize(cell, plan, voxels);
    if (status == STARCELL_ERR_RUNTIME)
        return status;
    cell->evaluation.volume_fraction = cell->solid.fraction;
    if (status != STARCELL_OK)
        give_up(cell, error_message());
    else if (!(cell->evaluation.solves.relative_residual <= USABLE_RESIDUAL) &&
             cell->evaluation.solves.outcome == SOLVE_FAILED)
        give_up(cell, "a solve did not converge. homogenize --threshold 0.5 goes on for inner_solver.max_iterations");
    return STARCELL_OK;
}

int thresholded_examine(struct thresholded *cell, const struct plan *plan, const struct field *design,
                        const struct evaluation *known)
{
    *cell = (struct thresholded){.solved = true};
    if (plan->space == DESIGN_ELEMENT)
        TRY(holds_only_bounds(design, &plan->grid, &cell->is_design));
    if (cell->is_design)
        return examine_voxels(cell, plan, design, known);
    struct field *voxels = NULL;
    TRY(field_create_host(&voxels, field_context(design), &plan->grid));
    int status = submit_threshold(voxels, design, plan->grid.dim, plan->space, plan->solver.element);
    if (status == STARCELL_OK)
        status = examine_voxels(cell, plan, voxels, known);
    field_destroy(voxels);
    return status;
}
