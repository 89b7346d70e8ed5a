#include "design/part.h"

#include "base/error.h"
#include "geometry/shell_shares.h"
#include "physics/matrix.h"
#include "runtime/task/task.h"

#include <math.h>

/* The finer grid's points along an axis, over the plan's. The coarser grid has half as many. */
static const int REFINEMENTS[] = {1, 2, 3, 4, 6, 8};
/* The first finer grid has about FIRST_POINTS. It is at least twice the plan's, unless
 * that has more than LARGE_GRID_POINTS. No later one has more than MOST_POINTS. */
static const double FIRST_POINTS = 1 << 18, LARGE_GRID_POINTS = 1 << 23, MOST_POINTS = 1 << 27;
/* Finer grids follow while the extrapolation changes the tensor, or a single modulus, by more than this. */
static const double TENSOR_CORRECTION = 0.004, MODULUS_CORRECTION = 0.015;
/* The error that is left is at most this many corrections, if it falls at least in proportion to the spacing. It does
 * so at sharp corners, and beside a void that is a second material. */
static const double SAFETY = 2;
/* For the exported mesh, which has fewer triangles, and for the solves. */
static const double LEAST_UNCERTAINTY = 0.0015;

int submit_part_shares(struct field *shares, const struct part *part, int dim)
{
    if (!part->mesh)
        return submit_level_set_shares(shares, part->level_set);
    TRY(submit_mesh_shares(shares, part->mesh, dim));
    return part->overlaps ? shells_unite_shares(shares, part->mesh, dim) : STARCELL_OK;
}

struct model_options part_model(const struct plan *plan, struct costs *costs)
{
    struct model_options options = plan_thresholded_model(plan, costs);
    options.problem.material.simp_exponent = 1;
    return options;
}

struct measurement {
    struct context *context;
    const struct part *part;
    struct model_options options;
    double tolerance;
};

static struct grid refined(struct grid grid, double factor)
{
    for (int axis = 0; axis < grid.dim; axis++)
        grid.n[axis] = (int)fmax(2, ceil(factor * grid.n[axis]));
    return grid;
}

static int solve_on(struct measurement *measurement, struct grid grid, struct evaluation *result)
{
    struct field *shares = NULL;
    measurement->options.problem.grid = grid;
    TRY(field_create_host(&shares, measurement->context, &grid));
    int status = submit_part_shares(shares, measurement->part, grid.dim);
    if (status == STARCELL_OK)
        status =
            model_evaluate_once(measurement->context, &measurement->options, shares, measurement->tolerance, result);
    field_destroy(shares);
    return status;
}

static int allocate_shares_and_model(void *closure)
{
    const struct measurement *measurement = closure;
    struct field *shares = NULL;
    struct model *model = NULL;
    int status = field_create_host(&shares, measurement->context, &measurement->options.problem.grid);
    if (status == STARCELL_OK)
        status = model_create(&model, measurement->context, &measurement->options);
    model_destroy(model);
    field_destroy(shares);
    return status;
}

int part_allocate(struct context *context, const struct plan *plan)
{
    struct costs costs;
    struct measurement measurement = {.context = context, .options = part_model(plan, &costs)};
    measurement.options.problem.most_solves = 1;
    return allocate_shares_and_model(&measurement);
}

static bool fits(struct measurement measurement, struct grid grid)
{
    struct memory_amount need;
    for (int axis = 0; axis < grid.dim; axis++)
        if (grid.n[axis] > MAX_AXIS_POINTS)
            return false;
    measurement.options.problem.grid = grid;
    return (double)grid_points(&grid) <= MOST_POINTS &&
           context_dry_run(measurement.context, allocate_shares_and_model, &measurement, &need) == STARCELL_OK &&
           context_check_memory(measurement.context, need) == STARCELL_OK;
}

/* The largest relative change of a Young's or shear modulus, or of the conductivity along an axis. Those that are no
 * more than `least`, which only the void gives, do not count. */
static double modulus_change(int size, const struct voigt_matrix *from, const struct voigt_matrix *to, double least)
{
    const struct voigt_matrix before = compliance_of(size, *from), after = compliance_of(size, *to);
    double change = 0;
    for (int a = 0; a < size; a++)
        if (1 / after.at[a][a] > least)
            change = fmax(change, fabs(before.at[a][a] / after.at[a][a] - 1));
    return change;
}

/* Returns the correction over the one that is allowed. */
static double extrapolate(struct evaluation *fine, const struct evaluation *coarse, double ratio, int dim)
{
    const double share = 1 / (ratio * ratio - 1), negligible = 1e-4;
    double tensor = 0, modulus = 0;
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        const int size = tensor_size(dim, physics);
        const struct voigt_matrix solved = fine->tensors[physics];
        const struct voigt_matrix limit = matrix_blend(1 + share, &solved, -share, &coarse->tensors[physics]);
        if (!matrix_is_complete(size, &solved))
            continue;
        tensor = fmax(tensor, tensor_error(size, &solved, &limit));
        /* A gap that the coarser grid bridges would leave a negative stiffness. */
        if (least_given_eigenvalue(size, &limit) > 0)
            fine->tensors[physics] = limit;
        modulus = fmax(modulus, modulus_change(size, &solved, &fine->tensors[physics],
                                               negligible * largest_given_entry(size, &solved)));
    }
    solve_report_add(&fine->solves, &coarse->solves);
    fine->uncertainty = SAFETY * tensor + LEAST_UNCERTAINTY;
    return fmax(tensor / TENSOR_CORRECTION, modulus / MODULUS_CORRECTION);
}

static int measure(struct measurement *measurement, const struct grid *grid, int refinement, struct evaluation *result,
                   double *excess)
{
    const struct grid coarser = refined(*grid, refinement / 2.0), finer = refined(*grid, refinement);
    const double ratio = pow((double)grid_points(&finer) / (double)grid_points(&coarser), 1.0 / grid->dim);
    struct evaluation coarse;
    TRY(solve_on(measurement, coarser, &coarse));
    TRY(solve_on(measurement, finer, result));
    *excess = extrapolate(result, &coarse, ratio, grid->dim);
    return STARCELL_OK;
}

/* The first rung with at least that refinement, or the last one above `rung` that fits. */
static int climb(const struct measurement *measurement, const struct grid *grid, int rung, double wanted)
{
    while (rung + 1 < COUNT_OF(REFINEMENTS) && REFINEMENTS[rung] < wanted &&
           fits(*measurement, refined(*grid, REFINEMENTS[rung + 1])))
        rung++;
    return rung;
}

int part_homogenize(struct context *context, const struct plan *plan, const struct part *part, struct costs *costs,
                    struct evaluation *result)
{
    struct measurement measurement = {context, part, part_model(plan, costs), plan->solver.tolerance};
    const struct grid *grid = &plan->grid;
    const double points = (double)grid_points(grid), cheap = pow(FIRST_POINTS / points, 1.0 / grid->dim);
    int rung = climb(&measurement, grid, 0, points > LARGE_GRID_POINTS ? 1 : fmax(2, floor(cheap)));
    for (;;) {
        double excess = 0;
        TRY(measure(&measurement, grid, REFINEMENTS[rung], result, &excess));
        /* The correction falls with the square of the spacing. */
        const int next = climb(&measurement, grid, rung, REFINEMENTS[rung] * sqrt(excess));
        if (next == rung)
            return STARCELL_OK;
        rung = next;
    }
}
