/* The gradient and the Hessian product, as tasks per load case. With w_a the states and A = dF/dC,
 *
 *     g_a = w_a' K0 (sum_b A_ab w_b) / V                 dF/drho = s' sum_a g_a
 *
 * so the adjoints are sums of states and take no solve. A product takes one solve per load case. */
#include "objective/problem_state.h"

#include "base/clock.h"
#include "base/error.h"
#include "codelets/hessian_accumulate/hessian_accumulate.h"
#include "codelets/sensitivity/sensitivity.h"
#include "codelets/simp_derivative/simp_derivative.h"
#include "objective/misfit.h"
#include "objective/regularization.h"
#include "runtime/task/task.h"

/* A derivative with respect to C, as one with respect to the sums of s q_ab that the kernels form. */
static struct voigt_matrix per_voxel(const struct problem *problem, const struct part *part,
                                     struct voigt_matrix derivative)
{
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            derivative.at[a][b] = derivative.at[a][b] * part->unit / (double)grid_points(&problem->grid);
    return derivative;
}

static struct field *sensitivity_of(const struct problem *problem, enum physics physics, int a)
{
    if (physics == CONDUCTION || problem->use == USE_VOXELS)
        return problem->conduction_sensitivity;
    return problem->sensitivities[problem->use == USE_HESSIAN ? a : 0];
}

/* `sum` may be NULL. */
static int submit_sensitivities(struct problem *problem, struct field *sum, const struct field *slope)
{
    bool first = true;
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        const struct part *part = &problem->parts[physics];
        const struct voigt_matrix adjoint = per_voxel(problem, part, part->slope);
        for (int a = 0; part->misfit && a < cell_states(part->cell)->count; a++, first = false) {
            tasks_set_load_case(problem->context, a);
            if (!problem->sensitivities_cached)
                TRY(submit_sensitivity(sensitivity_of(problem, physics, a), cell_states(part->cell), a, &adjoint));
            if (sum)
                TRY(submit_simp_derivative(sum, slope, sensitivity_of(problem, physics, a), first));
        }
    }
    tasks_set_load_case(problem->context, NO_LOAD_CASE);
    problem->sensitivities_cached = problem->use == USE_HESSIAN;
    return STARCELL_OK;
}

int problem_gradient(struct problem *problem, struct field *gradient)
{
    if (!problem->evaluated || problem->use == USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient needs an evaluated design");
    const double start = clock_seconds();
    TRY(submit_sensitivities(problem, problem->gradient_accumulator, problem->simp.slope));
    TRY(submit_from_voxels(&problem->map, gradient, problem->regularization_gradient, problem->gradient_accumulator));
    problem->costs.gradient_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

int problem_voxel_gradient(struct problem *problem, enum voxel_variable variable, struct field *gradient)
{
    if (!problem->evaluated || problem->use != USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient by voxel needs an evaluated density");
    const double start = clock_seconds();
    /* The law s = rho has the slope 1. */
    if (variable == BY_SCALE) {
        TRY(submit_simp((struct simp_fields){problem->conduction_sensitivity, problem->gradient_accumulator, NULL},
                        problem->simp.scale, (struct simp_law){1, 0}, &problem->simp_sums));
    }
    TRY(submit_sensitivities(problem, gradient,
                             variable == BY_SCALE ? problem->gradient_accumulator : problem->simp.slope));
    problem->costs.gradient_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

struct product {
    struct problem *problem;
    struct voigt_matrix adjoints[PHYSICS_COUNT], adjoint_changes[PHYSICS_COUNT];
    struct weights scale_change;
    enum physics physics;
    bool started;
};

static int find_adjoints(struct product *product, enum physics physics)
{
    const struct part *part = &product->problem->parts[physics];
    struct voigt_matrix tensor_change, slope_change;
    TRY(part_read_tensor(part, &tensor_change));
    misfit_curvature(part->misfit, &part->tensor, &tensor_change, &slope_change);
    product->adjoints[physics] = per_voxel(product->problem, part, part->slope);
    product->adjoint_changes[physics] = per_voxel(product->problem, part, slope_change);
    return STARCELL_OK;
}

/* Everything that precedes the solves: t = s' y, and dA from the dC that it causes. */
static int prepare_product(struct product *product)
{
    struct problem *problem = product->problem;
    double sums[SIMP_SUM_COUNT];
    TRY(submit_simp_direction(problem->scale_change, problem->simp.slope, problem->voxels, &problem->simp_sums));
    TRY(submit_reduction(&problem->simp_sums));
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (problem->parts[physics].misfit)
            TRY(submit_cell_tensor(problem->parts[physics].cell, problem->scale_change));
    TRY(submit_sensitivities(problem, NULL, NULL));
    TRY(reduction_read(&problem->simp_sums, sums));
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (problem->parts[physics].misfit)
            TRY(find_adjoints(product, physics));
    product->scale_change = (struct weights){problem->scale_change, sums[SUM_OF_SQUARES]};
    return STARCELL_OK;
}

static int accumulate_load_case(int a, const struct field *state_change, void *closure)
{
    struct product *product = closure;
    const struct problem *problem = product->problem;
    const struct hessian_terms terms = {.first = !product->started,
                                        .adjoint = &product->adjoints[product->physics],
                                        .adjoint_change = &product->adjoint_changes[product->physics],
                                        .state_change = state_change,
                                        .sensitivity = sensitivity_of(problem, product->physics, a),
                                        .slope = problem->simp.slope,
                                        .curvature = problem->simp.curvature,
                                        .direction = problem->voxels};
    product->started = true;
    return submit_hessian_accumulate(problem->hessian_accumulator, cell_states(problem->parts[product->physics].cell),
                                     a, &terms);
}

static int solve_and_accumulate(struct product *product, double tolerance, struct solve_report *solves)
{
    *solves = (struct solve_report){0};
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        const struct part *part = &product->problem->parts[physics];
        struct solve_report own;
        if (!part->misfit)
            continue;
        product->physics = physics;
        TRY(cell_solve_changes(part->cell, product->scale_change, tolerance, accumulate_load_case, product, &own));
        solve_report_add(solves, &own);
    }
    return STARCELL_OK;
}

int problem_hessian_product(struct problem *problem, const struct field *design, const struct field *direction,
                            double tolerance, struct field *product, struct solve_report *solves)
{
    if (!problem->evaluated || problem->use != USE_HESSIAN)
        return fail(STARCELL_ERR_ARGUMENT, "a Hessian product needs an evaluated design, in a problem made for it");
    struct product parts = {.problem = problem};
    const double start = clock_seconds();
    TRY(submit_to_voxels(&problem->map, problem->voxels, direction));
    TRY(submit_regularization_product(problem->regularization, design, direction, product));
    TRY(prepare_product(&parts));
    const double prepared = clock_seconds();
    TRY(solve_and_accumulate(&parts, tolerance, solves));
    TRY(submit_from_voxels(&problem->map, product, product, problem->hessian_accumulator));
    problem->costs.hessian_products++;
    problem->costs.cg_iterations += solves->cg_iterations;
    problem->costs.hessian_other_seconds += prepared - start;
    problem->costs.hessian_solve_seconds += clock_seconds() - prepared;
    return STARCELL_OK;
}
