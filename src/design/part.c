#include "design/part.h"

#include "base/error.h"
#include "geometry/density.h"
#include "geometry/shell_shares.h"
#include "physics/matrix.h"
#include "runtime/task/task.h"

#include <math.h>
#include <string.h>

/* The grids' points along an axis, over the plan's. */
static const double REFINEMENTS[] = {1, 2, 3, 4, 6, 8};
/* The first fine grid has about FIRST_POINTS. It is at least twice the plan's, unless that has more than
 * LARGE_GRID_POINTS. No later one has more than MOST_POINTS. */
static const double FIRST_POINTS = 1 << 17, LARGE_GRID_POINTS = 1 << 23, MOST_POINTS = 1 << 27;
/* Finer grids follow while the uncertainty is larger, or the extrapolation changes a single modulus by more. */
static const double MOST_UNCERTAINTY = 0.0095, MODULUS_CORRECTION = 0.015;
/* For the exported mesh, which has fewer triangles, and for the solves. */
static const double LEAST_UNCERTAINTY = 0.0015;
/* The extrapolation magnifies the error of the solves, by up to 2.3. */
static const double SHARE_OF_ACCURACY = 0.4;

int submit_part_shares(struct field *shares, const struct part *part, int dim)
{
    if (part->shares)
        return submit_resample(shares, part->shares, dim, DESIGN_ELEMENT);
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

struct grid part_rung(struct grid grid, double factor)
{
    for (int axis = 0; axis < grid.dim; axis++)
        grid.n[axis] = (int)fmax(2, ceil(factor * grid.n[axis]));
    return grid;
}

/* The ladder's lowest rung. A level set's own grid may be finer than any that is solved on. */
static struct grid first_rung(struct grid grid, bool of_level_set)
{
    while (of_level_set && (double)grid_points(&grid) > MOST_POINTS)
        grid = grid_halved(grid, 1);
    return grid;
}

struct grid part_first_rung(const struct grid *grid, const struct part *part)
{
    return first_rung(*grid, part->level_set);
}

bool part_rung_is_allowed(const struct grid *grid)
{
    for (int axis = 0; axis < grid->dim; axis++)
        if (grid->n[axis] > MAX_AXIS_POINTS)
            return false;
    return (double)grid_points(grid) <= MOST_POINTS;
}

static int solve_on(struct part_measurement *measurement, struct grid grid, struct evaluation *result)
{
    struct field *shares = NULL;
    measurement->options.problem.grid = grid;
    TRY(field_create_host(&shares, measurement->context, &grid));
    int status = submit_part_shares(shares, &measurement->part, grid.dim);
    if (status == STARCELL_OK)
        status =
            model_evaluate_once(measurement->context, &measurement->options, shares, measurement->tolerance, result);
    field_destroy(shares);
    return status;
}

static int allocate_shares_and_model(void *closure)
{
    const struct part_measurement *measurement = closure;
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
    struct part_measurement measurement = {.context = context, .options = part_model(plan, &costs)};
    measurement.options.problem.grid = first_rung(plan->grid, true);
    measurement.options.problem.most_solves = 1;
    return allocate_shares_and_model(&measurement);
}

static bool fits(struct part_measurement measurement, struct grid grid)
{
    measurement.options.problem.grid = grid;
    return part_rung_is_allowed(&grid) &&
           context_check_need(measurement.context, allocate_shares_and_model, &measurement, NULL) == STARCELL_OK;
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

static struct part_correction extrapolate(struct evaluation *fine, const struct evaluation *coarse, double ratio,
                                          int dim)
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
    /* Solves only ever leave a cell too stiff, so the two errors do not add up. */
    const double solve_error = fmax((1 + share) * fine->solves.moduli_error, share * coarse->solves.moduli_error);
    solve_report_add(&fine->solves, &coarse->solves);
    fine->solves.moduli_error = solve_error;
    return (struct part_correction){tensor, modulus};
}

bool part_has_empty_void(const struct part_measurement *measurement)
{
    return void_is_empty(&measurement->options.problem.material);
}

/* The error that is left, in corrections. That of a smooth surface falls with the square of the spacing, and the
 * correction then removes most of it. At sharp corners, and beside a void that is a second material, it may
 * fall only in proportion, which leaves twice the correction, and it falls less evenly. */
static double safety_of(const struct part_measurement *measurement)
{
    return measurement->part.has_corners || !part_has_empty_void(measurement) ? 2.5 : 1;
}

/* The first rung with at least that refinement, or the last one above the present one that fits. */
static int climb(const struct part_measurement *measurement, double wanted)
{
    int rung = measurement->rung;
    while (rung + 1 < COUNT_OF(REFINEMENTS) && REFINEMENTS[rung] < wanted &&
           fits(*measurement, part_rung(measurement->grid, REFINEMENTS[rung + 1])))
        rung++;
    return rung;
}

/* Extrapolates from the grid that was solved last and the next rung's. */
static int solve_next(struct part_measurement *measurement, struct evaluation *result)
{
    const struct evaluation coarse = measurement->solved;
    const struct grid coarser = measurement->options.problem.grid;
    measurement->rung = measurement->next;
    const double refinement = REFINEMENTS[measurement->rung];
    const struct grid finer = part_rung(measurement->grid, refinement);
    const double ratio = pow((double)grid_points(&finer) / (double)grid_points(&coarser), 1.0 / finer.dim);
    TRY(solve_on(measurement, finer, &measurement->solved));
    *result = measurement->solved;
    const struct part_correction found = extrapolate(result, &coarse, ratio, finer.dim);
    /* The correction falls with the square of the spacing. If it falls faster, two grids have agreed by chance. */
    struct part_correction *correction = &measurement->correction;
    correction->tensor = fmax(found.tensor, correction->tensor / (ratio * ratio));
    correction->modulus = fmax(found.modulus, correction->modulus / (ratio * ratio));
    const double left = safety_of(measurement) * correction->tensor;
    const double excess = fmax(left / (MOST_UNCERTAINTY - LEAST_UNCERTAINTY), correction->modulus / MODULUS_CORRECTION);
    result->uncertainty = left + LEAST_UNCERTAINTY;
    measurement->next = climb(measurement, refinement * sqrt(excess));
    return STARCELL_OK;
}

int part_estimate(struct part_measurement *measurement, struct context *context, const struct plan *plan,
                  const struct part *part, struct costs *costs, struct evaluation *result)
{
    const struct grid grid = part_first_rung(&plan->grid, part);
    const double points = (double)grid_points(&grid), cheap = pow(FIRST_POINTS / points, 1.0 / plan->grid.dim);
    *measurement = (struct part_measurement){.context = context,
                                             .part = *part,
                                             .grid = grid,
                                             .options = part_model(plan, costs),
                                             .tolerance = plan->solver.tensor_tolerance};
    measurement->options.problem.solver.accuracy *= SHARE_OF_ACCURACY;
    measurement->options.problem.solver.thorough = false; /* the grids leave a far larger error */
    memcpy(measurement->options.problem.solver.cut, part->cut, sizeof part->cut);
    measurement->next = climb(measurement, points > LARGE_GRID_POINTS ? 1 : fmax(2, floor(cheap)));
    TRY(solve_on(measurement, part_rung(grid, REFINEMENTS[measurement->next] / 2), &measurement->solved));
    return solve_next(measurement, result);
}

int part_refine(struct part_measurement *measurement, struct evaluation *result)
{
    while (!part_is_measured(measurement))
        TRY(solve_next(measurement, result));
    return STARCELL_OK;
}
