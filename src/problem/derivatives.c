/* The gradient and the Hessian product, as tasks per load case. With w_a the states and A = dF/dC,
 *
 *     g_a = w_a' K0 (sum_b A_ab w_b) / V                 dF/drho = s' sum_a g_a
 *
 * so the adjoints are sums of states and take no solve. A product takes one solve per load case: see energy.h. */
#include "problem/state.h"

#include "base/clock.h"
#include "base/error.h"
#include "problem/misfit.h"
#include "problem/regularization.h"
#include "runtime/task.h"

/* A derivative with respect to C, as one with respect to the sums of s q_ab that the kernels form. */
static struct voigt_matrix per_voxel(const struct problem *problem, struct voigt_matrix derivative)
{
    problem_apply_units(problem, &derivative);
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            derivative.at[a][b] /= (double)grid_points(&problem->grid);
    return derivative;
}

static int submit_sensitivities(struct problem *problem, bool accumulate)
{
    const struct voigt_matrix adjoint = per_voxel(problem, problem->slope);
    for (int a = 0; a < strain_count(problem->grid.dim); a++) {
        struct field *sensitivity = problem->sensitivities[problem->use == USE_HESSIAN ? a : 0];
        tasks_set_load_case(a);
        if (!problem->sensitivities_cached)
            TRY(submit_sensitivity(sensitivity, cell_states(problem->cell), a, adjoint.at[a]));
        if (accumulate)
            TRY(submit_simp_derivative(problem->gradient_accumulator, problem->simp.slope, sensitivity, a == 0));
    }
    tasks_set_load_case(NO_LOAD_CASE);
    problem->sensitivities_cached = problem->use == USE_HESSIAN;
    return STARCELL_OK;
}

int problem_gradient(struct problem *problem, struct field *gradient)
{
    if (!problem->evaluated || problem->use == USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient needs an evaluated design");
    const double start = clock_seconds();
    TRY(submit_sensitivities(problem, true));
    TRY(submit_from_voxels(&problem->map, gradient, problem->regularization_gradient, problem->gradient_accumulator));
    problem->costs.gradient_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

int problem_voxel_gradient(struct problem *problem, enum voxel_variable variable, struct field *gradient)
{
    if (!problem->evaluated || problem->use != USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient by voxel needs an evaluated density");
    const double start = clock_seconds();
    const struct voigt_matrix adjoint = per_voxel(problem, problem->slope);
    struct field *by_scale = variable == BY_SCALE ? gradient : problem->gradient_accumulator;
    for (int a = 0; a < strain_count(problem->grid.dim); a++) {
        tasks_set_load_case(a);
        TRY(submit_sensitivity_sum(by_scale, cell_states(problem->cell), a, adjoint.at[a]));
    }
    tasks_set_load_case(NO_LOAD_CASE);
    if (variable == BY_DENSITY)
        TRY(submit_simp_derivative(gradient, problem->simp.slope, by_scale, true));
    problem->costs.gradient_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

struct product {
    struct problem *problem;
    struct voigt_matrix adjoint, adjoint_change;
    struct weights scale_change;
};

/* Everything that precedes the solves: t = s' y, and dA from the dC that it causes. */
static int prepare_product(struct product *product)
{
    struct problem *problem = product->problem;
    struct voigt_matrix stiffness_change, slope_change;
    double sums[SIMP_SUM_COUNT];
    TRY(submit_simp_direction(problem->scale_change, problem->simp.slope, problem->voxels, &problem->simp_sums));
    TRY(submit_reduction(&problem->simp_sums));
    TRY(submit_cell_tensor(problem->cell, problem->scale_change));
    TRY(submit_sensitivities(problem, false));
    TRY(reduction_read(&problem->simp_sums, sums));
    TRY(cell_read_tensor(problem->cell, &stiffness_change));
    problem_apply_units(problem, &stiffness_change);
    misfit_curvature(problem->misfit, &stiffness_change, &slope_change);
    product->adjoint = per_voxel(problem, problem->slope);
    product->adjoint_change = per_voxel(problem, slope_change);
    product->scale_change = (struct weights){problem->scale_change, sums[SUM_OF_SQUARES]};
    return STARCELL_OK;
}

static int accumulate_load_case(int a, const struct field *state_change, void *context)
{
    const struct product *product = context;
    const struct problem *problem = product->problem;
    const struct hessian_terms terms = {.adjoint = product->adjoint.at[a],
                                        .adjoint_change = product->adjoint_change.at[a],
                                        .state_change = state_change,
                                        .sensitivity = problem->sensitivities[a],
                                        .slope = problem->simp.slope,
                                        .curvature = problem->simp.curvature,
                                        .direction = problem->voxels};
    return submit_hessian_accumulate(problem->hessian_accumulator, cell_states(problem->cell), a, &terms);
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
    TRY(cell_solve_changes(problem->cell, parts.scale_change, tolerance, accumulate_load_case, &parts, solves));
    TRY(submit_from_voxels(&problem->map, product, product, problem->hessian_accumulator));
    problem->costs.hessian_products++;
    problem->costs.cg_iterations += solves->cg_iterations;
    problem->costs.hessian_other_seconds += prepared - start;
    problem->costs.hessian_solve_seconds += clock_seconds() - prepared;
    return STARCELL_OK;
}
