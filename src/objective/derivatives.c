/* The gradient and the Hessian product, as tasks per load case. With w_a the states and A = dF/dC,
 *
 *     g_a = w_a' K0 (sum_b A_ab w_b) / V                 dF/drho = s' sum_a g_a
 *
 * so the adjoints are sums of states and take no solve. A product takes one solve per load case: see energy.h.
 * Conduction adds its share in one task: see conduction.h. */
#include "objective/problem_state.h"

#include "base/clock.h"
#include "base/error.h"
#include "codelets/operator/conduction.h"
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

static int submit_sensitivities(struct problem *problem, bool accumulate)
{
    const struct part *elastic = &problem->parts[ELASTICITY];
    const struct voigt_matrix adjoint = per_voxel(problem, elastic, elastic->slope);
    for (int a = 0; elastic->misfit && a < strain_count(problem->grid.dim); a++) {
        struct field *sensitivity = problem->sensitivities[problem->use == USE_HESSIAN ? a : 0];
        tasks_set_load_case(problem->context, a);
        if (!problem->sensitivities_cached)
            TRY(submit_sensitivity(sensitivity, cell_states(elastic->cell), a, adjoint.at[a]));
        if (accumulate)
            TRY(submit_simp_derivative(problem->gradient_accumulator, problem->simp.slope, sensitivity, a == 0));
    }
    tasks_set_load_case(problem->context, NO_LOAD_CASE);
    problem->sensitivities_cached = problem->use == USE_HESSIAN;
    return STARCELL_OK;
}

/* Conduction's share follows that of elasticity, if there is one. `slope` may be NULL. */
static int submit_conduction_share(const struct problem *problem, struct field *sum, const struct field *slope)
{
    const struct part *part = &problem->parts[CONDUCTION];
    if (!part->misfit)
        return STARCELL_OK;
    const struct conduction_terms terms = {.add = problem->parts[ELASTICITY].misfit != NULL,
                                           .adjoint = per_voxel(problem, part, part->slope),
                                           .slope = slope};
    return submit_conduction_gradient(sum, cell_states(part->cell), &terms);
}

int problem_gradient(struct problem *problem, struct field *gradient)
{
    if (!problem->evaluated || problem->use == USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient needs an evaluated design");
    const double start = clock_seconds();
    TRY(submit_sensitivities(problem, true));
    TRY(submit_conduction_share(problem, problem->gradient_accumulator, problem->simp.slope));
    TRY(submit_from_voxels(&problem->map, gradient, problem->regularization_gradient, problem->gradient_accumulator));
    problem->costs.gradient_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

int problem_voxel_gradient(struct problem *problem, enum voxel_variable variable, struct field *gradient)
{
    if (!problem->evaluated || problem->use != USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient by voxel needs an evaluated density");
    const double start = clock_seconds();
    const struct part *elastic = &problem->parts[ELASTICITY];
    const struct voigt_matrix adjoint = per_voxel(problem, elastic, elastic->slope);
    struct field *by_scale = variable == BY_SCALE ? gradient : problem->gradient_accumulator;
    for (int a = 0; elastic->misfit && a < strain_count(problem->grid.dim); a++) {
        tasks_set_load_case(problem->context, a);
        TRY(submit_sensitivity_sum(by_scale, cell_states(elastic->cell), a, adjoint.at[a]));
    }
    tasks_set_load_case(problem->context, NO_LOAD_CASE);
    TRY(submit_conduction_share(problem, by_scale, NULL));
    if (variable == BY_DENSITY)
        TRY(submit_simp_derivative(gradient, problem->simp.slope, by_scale, true));
    problem->costs.gradient_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

struct product {
    struct problem *problem;
    struct voigt_matrix adjoints[PHYSICS_COUNT], adjoint_changes[PHYSICS_COUNT];
    struct weights scale_change;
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
    TRY(submit_sensitivities(problem, false));
    TRY(reduction_read(&problem->simp_sums, sums));
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (problem->parts[physics].misfit)
            TRY(find_adjoints(product, physics));
    product->scale_change = (struct weights){problem->scale_change, sums[SUM_OF_SQUARES]};
    return STARCELL_OK;
}

static int accumulate_load_case(int a, const struct field *state_change, void *closure)
{
    const struct product *product = closure;
    const struct problem *problem = product->problem;
    const struct hessian_terms terms = {.adjoint = product->adjoints[ELASTICITY].at[a],
                                        .adjoint_change = product->adjoint_changes[ELASTICITY].at[a],
                                        .state_change = state_change,
                                        .sensitivity = problem->sensitivities[a],
                                        .slope = problem->simp.slope,
                                        .curvature = problem->simp.curvature,
                                        .direction = problem->voxels};
    return submit_hessian_accumulate(problem->hessian_accumulator, cell_states(problem->parts[ELASTICITY].cell), a,
                                     &terms);
}

static int accumulate_conduction(int a, const struct field *state_change, void *closure)
{
    (void)a;
    const struct product *product = closure;
    const struct problem *problem = product->problem;
    const struct conduction_terms terms = {.add = problem->parts[ELASTICITY].misfit != NULL,
                                           .adjoint = product->adjoints[CONDUCTION],
                                           .adjoint_change = product->adjoint_changes[CONDUCTION],
                                           .slope = problem->simp.slope,
                                           .state_change = state_change,
                                           .curvature = problem->simp.curvature,
                                           .direction = problem->voxels};
    return submit_conduction_hessian(problem->hessian_accumulator, cell_states(problem->parts[CONDUCTION].cell),
                                     &terms);
}

static int solve_and_accumulate(struct product *product, double tolerance, struct solve_report *solves)
{
    static change_consumer *const consumers[] = {
        [ELASTICITY] = accumulate_load_case, [CONDUCTION] = accumulate_conduction};
    *solves = (struct solve_report){0};
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        const struct part *part = &product->problem->parts[physics];
        struct solve_report own;
        if (!part->misfit)
            continue;
        TRY(cell_solve_changes(part->cell, product->scale_change, tolerance, consumers[physics], product, &own));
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
