/* Set-up of a problem, and the value of its objective. */
#include "objective/problem_state.h"

#include "base/clock.h"
#include "base/error.h"
#include "objective/budget.h"
#include "objective/misfit.h"
#include "objective/regularization.h"
#include "runtime/task/task.h"

#include <math.h>
#include <stdlib.h>

static int create_objective(struct problem *problem)
{
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (target_concerns(problem->settings, physics))
            TRY(misfit_create_for(&problem->parts[physics].misfit, problem->settings, physics));
    if (problem->parts[CONDUCTION].misfit || problem->use == USE_VOXELS)
        TRY(field_create_like(&problem->conduction_sensitivity, problem->voxels, 1, PRECISION_DOUBLE));
    TRY(field_create_like(&problem->simp.slope, problem->voxels, 1, PRECISION_DOUBLE));
    TRY(field_create_like(&problem->gradient_accumulator, problem->voxels, 1, PRECISION_DOUBLE));
    if (problem->use == USE_VOXELS)
        return STARCELL_OK;
    TRY(regularization_create(&problem->regularization, problem->settings, &problem->grid));
    TRY(field_create_host(&problem->regularization_gradient, problem->context, &problem->grid));
    for (int a = 0; a < (problem->use == USE_HESSIAN ? strain_count(problem->grid.dim) : 1); a++)
        TRY(field_create_like(&problem->sensitivities[a], problem->voxels, 1, PRECISION_DOUBLE));
    if (problem->use != USE_HESSIAN)
        return STARCELL_OK;
    TRY(field_create_like(&problem->simp.curvature, problem->voxels, 1, PRECISION_DOUBLE));
    TRY(field_create_like(&problem->scale_change, problem->voxels, 1, PRECISION_DOUBLE));
    return field_create_like(&problem->hessian_accumulator, problem->voxels, 1, PRECISION_DOUBLE);
}

static int create_cells(struct problem *problem, const struct budget *budget)
{
    const struct cell_options conduction = budget_conduction_cell(budget);
    problem->parts[ELASTICITY].unit = problem->settings->material.young_modulus;
    problem->parts[CONDUCTION].unit = settings_conductivity(problem->settings);
    TRY(cell_create(&problem->parts[ELASTICITY].cell, &budget->cell, problem->voxels));
    return budget->conducts ? cell_create(&problem->parts[CONDUCTION].cell, &conduction, problem->voxels) : STARCELL_OK;
}

static int create_members(struct problem *problem, double host_fields)
{
    const struct grid *grid = &problem->grid;
    struct budget budget;
    TRY(budget_choose(&budget, problem->context, problem->settings, grid, problem->use, host_fields));
    TRY(field_create_tiled(&problem->voxels, problem->context,
                           tiling_split(context_ranks(problem->context), grid->n[0], budget.slabs),
                           grid_shape(grid, 1, PRECISION_DOUBLE), ON_DEVICE));
    TRY(field_create_like(&problem->simp.scale, problem->voxels, 1, PRECISION_DOUBLE));
    TRY(reduction_create(&problem->simp_sums, problem->voxels, SIMP_SUM_COUNT, 0));
    TRY(create_cells(problem, &budget));
    if (problem->use != USE_VOXELS)
        TRY(voxel_map_create(&problem->map, grid, problem->settings->discretization.density,
                             cell_states(problem->parts[ELASTICITY].cell)->element, problem->voxels,
                             problem->use != USE_STIFFNESS));
    return problem->use == USE_STIFFNESS ? STARCELL_OK : create_objective(problem);
}

int problem_create(struct problem **problem, struct context *context, const struct settings *settings,
                   const struct grid *grid, enum problem_use use, double host_fields)
{
    *problem = malloc(sizeof **problem);
    if (!*problem)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a problem");
    **problem = (struct problem){.context = context, .settings = settings, .grid = *grid, .use = use};
    const int status = create_members(*problem, host_fields);
    if (status != STARCELL_OK) {
        problem_destroy(*problem);
        *problem = NULL;
    }
    return status;
}

void problem_destroy(struct problem *problem)
{
    if (!problem)
        return;
    /* Tasks refer to the cell's element matrix, so the cell goes after the fields that they write. */
    voxel_map_destroy(&problem->map);
    struct field *fields[] = {problem->regularization_gradient,
                              problem->voxels,
                              problem->simp.scale,
                              problem->simp.slope,
                              problem->simp.curvature,
                              problem->gradient_accumulator,
                              problem->hessian_accumulator,
                              problem->scale_change,
                              problem->conduction_sensitivity};
    for (int i = 0; i < COUNT_OF(fields); i++)
        field_destroy(fields[i]);
    for (int a = 0; a < MAX_STRAINS; a++)
        field_destroy(problem->sensitivities[a]);
    reduction_destroy(&problem->simp_sums);
    for (int p = 0; p < PHYSICS_COUNT; p++) {
        cell_destroy(problem->parts[p].cell);
        misfit_destroy(problem->parts[p].misfit);
    }
    regularization_destroy(problem->regularization);
    free(problem);
}

const struct grid *problem_grid(const struct problem *problem)
{
    return &problem->grid;
}

struct problem_costs problem_costs(const struct problem *problem)
{
    return problem->costs;
}

void problem_forget_solutions(struct problem *problem)
{
    for (int p = 0; p < PHYSICS_COUNT; p++)
        if (problem->parts[p].cell)
            cell_forget_solutions(problem->parts[p].cell);
}

int part_read_tensor(const struct part *part, struct voigt_matrix *tensor)
{
    TRY(cell_read_tensor(part->cell, tensor));
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            tensor->at[a][b] *= part->unit;
    return STARCELL_OK;
}

static int submit_material(struct problem *problem, const struct field *density)
{
    const struct simp_law law = {problem->settings->material.simp_exponent, problem->settings->material.void_ratio};
    problem->evaluated = problem->sensitivities_cached = false;
    TRY(submit_simp(problem->simp, density, law, &problem->simp_sums));
    TRY(submit_reduction(&problem->simp_sums));
    return field_request_record(problem->simp_sums.total);
}

static int submit_design(struct problem *problem, const struct field *design)
{
    if (problem->use == USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "this problem was made for voxel densities on the device");
    TRY(submit_to_voxels(&problem->map, problem->voxels, design));
    return submit_material(problem, problem->voxels);
}

static struct voigt_matrix *tensor_in(struct evaluation *result, enum physics physics)
{
    return physics == ELASTICITY ? &result->stiffness : &result->conductivity;
}

/* Which parts a call solves for. */
enum { IN_OBJECTIVE = 1, BESIDE_OBJECTIVE = 2 };

static bool is_chosen(const struct part *part, unsigned choice)
{
    return part->cell && choice & (part->misfit ? IN_OBJECTIVE : BESIDE_OBJECTIVE);
}

static int prepare_parts(struct problem *problem, unsigned choice)
{
    for (struct part *part = problem->parts; part < problem->parts + PHYSICS_COUNT; part++)
        if (is_chosen(part, choice))
            TRY(submit_cell_scale(part->cell, problem->simp.scale));
    return STARCELL_OK;
}

static int solve_parts(struct problem *problem, unsigned choice, double tolerance, struct evaluation *result)
{
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        struct part *part = &problem->parts[physics];
        struct solve_report solves;
        if (!is_chosen(part, choice))
            continue;
        TRY(cell_solve(part->cell, problem->scale_squares, tolerance, &solves));
        TRY(submit_cell_tensor(part->cell, problem->simp.scale));
        TRY(part_read_tensor(part, &part->tensor));
        *tensor_in(result, physics) = part->tensor;
        solve_report_add(&result->solves, &solves);
        problem->costs.cg_iterations += solves.cg_iterations;
    }
    return STARCELL_OK;
}

static int find_tensors(struct problem *problem, unsigned choice, double tolerance, struct evaluation *result)
{
    double sums[SIMP_SUM_COUNT];
    *result = (struct evaluation){.stiffness = free_tensor(), .conductivity = free_tensor()};
    TRY(prepare_parts(problem, choice));
    TRY(field_collect_record(problem->simp_sums.total, sums, sizeof sums));
    result->volume_fraction = sums[SUM_OF_INPUT] / (double)grid_points(&problem->grid);
    problem->scale_squares = sums[SUM_OF_SQUARES];
    problem->costs.evaluations++;
    return solve_parts(problem, choice, tolerance, result);
}

int problem_homogenize(struct problem *problem, const struct field *design, double tolerance, struct evaluation *result)
{
    const double start = clock_seconds();
    TRY(submit_design(problem, design));
    TRY(find_tensors(problem, IN_OBJECTIVE | BESIDE_OBJECTIVE, tolerance, result));
    problem->costs.state_solve_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

int problem_complete(struct problem *problem, double tolerance, struct evaluation *result)
{
    if (!problem->evaluated)
        return fail(STARCELL_ERR_ARGUMENT, "there is no evaluation to complete");
    const double start = clock_seconds();
    TRY(prepare_parts(problem, BESIDE_OBJECTIVE));
    TRY(solve_parts(problem, BESIDE_OBJECTIVE, tolerance, result));
    problem->costs.state_solve_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

/* The error in C_ab is the energy product of the errors of two states, and at most the root of their own two. */
static double objective_error(const struct part *part, int size)
{
    double error = 0;
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            error += fabs(part->slope.at[a][b]) * sqrt(cell_error(part->cell, a) * cell_error(part->cell, b));
    return error * part->unit;
}

static void find_objective(struct problem *problem, struct evaluation *result)
{
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        struct part *part = &problem->parts[physics];
        if (!part->misfit)
            continue;
        result->misfit += misfit_value(part->misfit, &part->tensor, &part->slope);
        result->objective_error += objective_error(part, tensor_size(problem->grid.dim, physics));
    }
    result->objective = result->misfit + result->regularization;
    problem->evaluated = true;
}

struct field *problem_voxels(struct problem *problem)
{
    return problem->voxels;
}

int problem_evaluate_voxels(struct problem *problem, const struct field *density, double tolerance,
                            struct evaluation *result)
{
    if (problem->use != USE_VOXELS)
        return fail(STARCELL_ERR_ARGUMENT, "this problem was not made for voxel densities on the device");
    const double start = clock_seconds();
    TRY(submit_material(problem, density));
    TRY(find_tensors(problem, IN_OBJECTIVE, tolerance, result));
    find_objective(problem, result);
    problem->costs.state_solve_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

int problem_evaluate(struct problem *problem, const struct field *design, double tolerance, struct evaluation *result)
{
    if (problem->use == USE_STIFFNESS)
        return fail(STARCELL_ERR_ARGUMENT, "this problem was made to homogenise only, and has no objective");
    const double start = clock_seconds();
    TRY(submit_design(problem, design));
    TRY(submit_regularization(problem->regularization, design, problem->regularization_gradient));
    TRY(find_tensors(problem, IN_OBJECTIVE, tolerance, result));
    TRY(regularization_read(problem->regularization, &result->regularization, &result->volume_fraction));
    find_objective(problem, result);
    problem->costs.state_solve_seconds += clock_seconds() - start;
    return STARCELL_OK;
}
