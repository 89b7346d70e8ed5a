#include "objective/problem.h"

#include "base/clock.h"
#include "base/error.h"
#include "codelets/multigrid/hold.h"
#include "objective/concurrency.h"
#include "objective/response.h"
#include "objective/tensor_solve.h"
#include "physics/composite.h"
#include "runtime/task/task.h"

#include <stdlib.h>
#include <string.h>

/* Split levels are built anew for each design, which an optimiser's short solves repay less readily. */
enum { PATIENCE_FOR_TENSORS = 16, PATIENCE_FOR_DERIVATIVES = 48 };
static const double PORE_LIKE = 3e-4;

struct problem {
    struct problem_options options;
    struct cell *cells[PHYSICS_COUNT];
    struct response *responses[PHYSICS_COUNT + 1]; /* the last may be the peak stress */
    int response_count;

    struct field *input;
    struct simp_fields simp;
    struct field *gradient, *product, *scale_change;
    struct reduction simp_sums;
    struct composite composite; /* in place of the SIMP law, if there are phases */
    struct expansion expansion;
    struct response_terms terms;
    struct evaluation defect; /* its tensors and volume fraction */
    bool evaluated;
};

int problem_field(struct field **field, struct context *context, const struct problem_options *options)
{
    struct tiling *tiling = tiling_split(context_ranks(context), options->grid.n[0], problem_slabs(context, options));
    return field_create_tiled(field, context, tiling, grid_shape(&options->grid, 1, PRECISION_DOUBLE), ON_DEVICE);
}

static int create_fields(struct problem *problem, struct context *context)
{
    const struct problem_options *options = &problem->options;
    const struct {
        struct field **field;
        enum problem_use from;
    } fields[] = {{&problem->simp.scale, USE_TENSORS},   {&problem->simp.slope, USE_GRADIENT},
                  {&problem->gradient, USE_GRADIENT},    {&problem->simp.curvature, USE_HESSIAN},
                  {&problem->scale_change, USE_HESSIAN}, {&problem->product, USE_HESSIAN}};
    TRY(problem_field(&problem->input, context, options));
    if (options->material.phases)
        return composite_create(&problem->composite, &options->material, problem->input);
    for (int i = 0; i < COUNT_OF(fields); i++)
        if (options->use >= fields[i].from)
            TRY(field_create_like(fields[i].field, problem->input, 1, PRECISION_DOUBLE));
    return reduction_create(&problem->simp_sums, problem->input, SIMP_SUM_COUNT, 0);
}

static int create_physics(struct problem *problem, struct context *context, enum physics physics)
{
    const struct problem_options *options = &problem->options;
    const bool responds = options->use > USE_TENSORS && target_concerns(options->target, physics);
    if (!responds && !options->reports[physics])
        return STARCELL_OK;
    const enum voxel_law elastic_law = options->material.plane == PLANE_STRESS ? LAW_PLANE_STRESS : LAW_ELASTIC;
    const bool only_tensors = options->use == USE_TENSORS;
    const double most_dilatation = physics == ELASTICITY ? material_most_dilatation(&options->material) : 0;
    /* Split levels have one Poisson's ratio, which costs more than it gains unless there are pores or nearly so. */
    const bool stays_plain = options->solver.levels == LEVELS_AUTOMATIC && most_dilatation > 0 &&
                             !material_has_pores(&options->material, physics) &&
                             material_softest(&options->material, physics) > PORE_LIKE;
    const struct team_options team = {problem_concurrent_solves(context, options),
                                      stays_plain ? LEVELS_PLAIN : options->solver.levels,
                                      only_tensors ? PATIENCE_FOR_TENSORS : PATIENCE_FOR_DERIVATIVES, only_tensors};
    const struct cell_options cell = {.grid = options->grid,
                                      .element = options->solver.element,
                                      .law = physics == ELASTICITY ? elastic_law : LAW_CONDUCTION,
                                      .poisson_ratio = options->material.poisson_ratio,
                                      .most_dilatation = most_dilatation,
                                      .precision = options->solver.precision,
                                      .max_iterations = options->solver.max_iterations,
                                      .print_iterations = options->solver.print_iterations,
                                      .team = team,
                                      .changes = responds && options->use == USE_HESSIAN,
                                      .keep_changes = options->solver.keep_changes,
                                      .cubic = problem_solves_as_cube(context, options),
                                      .parks_states = options->parks_states};
    TRY(cell_create(&problem->cells[physics], &cell, problem->input));
    if (!responds)
        return STARCELL_OK;
    const struct response_basis basis = {physics,
                                         problem->cells[physics],
                                         material_unit(&options->material, physics),
                                         (double)grid_voxels(&options->grid),
                                         problem->simp,
                                         &problem->terms};
    TRY(tensor_response_create(&problem->responses[problem->response_count++], &basis, options->target, cell.changes));
    if (physics != ELASTICITY || !target_concerns_stress(options->target))
        return STARCELL_OK;
    if (cell.changes)
        return fail(STARCELL_ERR_ARGUMENT, "the peak stress has no Hessian product");
    return stress_response_create(&problem->responses[problem->response_count++], &basis, options->target);
}

int problem_create(struct problem **problem, struct context *context, const struct problem_options *options)
{
    *problem = malloc(sizeof **problem);
    if (!*problem)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a problem");
    **problem = (struct problem){.options = *options, .terms.material = &(*problem)->options.material};
    TRY(create_fields(*problem, context));
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        TRY(create_physics(*problem, context, physics));
    if (!material_expands(&options->material))
        return STARCELL_OK;
    return expansion_create(&(*problem)->expansion, &(*problem)->options.material, (*problem)->cells[ELASTICITY]);
}

void problem_destroy(struct problem *problem)
{
    if (!problem)
        return;
    /* Tasks refer to a cell's element matrix, so the cells go after the fields that those tasks write. */
    for (int r = 0; r < problem->response_count; r++)
        if (problem->responses[r])
            problem->responses[r]->destroy(problem->responses[r]);
    struct field *fields[] = {problem->input,    problem->simp.scale, problem->simp.slope,  problem->simp.curvature,
                              problem->gradient, problem->product,    problem->scale_change};
    for (int i = 0; i < COUNT_OF(fields); i++)
        field_destroy(fields[i]);
    reduction_destroy(&problem->simp_sums);
    composite_destroy(&problem->composite);
    expansion_destroy(&problem->expansion);
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        cell_destroy(problem->cells[physics]);
    free(problem);
}

struct field *problem_input(const struct problem *problem)
{
    return problem->input;
}

static const struct field *scale_of(const struct problem *problem, enum physics physics)
{
    return problem->options.material.phases ? problem->composite.scales[physics] : problem->simp.scale;
}

struct solved_cell problem_solution(const struct problem *problem)
{
    return (struct solved_cell){&problem->options.material,
                                problem->input,
                                {problem->cells[ELASTICITY], problem->cells[CONDUCTION]},
                                {scale_of(problem, ELASTICITY), scale_of(problem, CONDUCTION)},
                                problem->expansion.cell ? &problem->expansion : NULL};
}

void problem_set_void_ratio(struct problem *problem, double void_ratio)
{
    problem->options.material.void_ratio = void_ratio;
}

void problem_set_slack(struct problem *problem, double slack)
{
    problem->terms.slack = slack;
}

void problem_set_stress_terms(struct problem *problem, struct stress_terms terms)
{
    problem->terms.stress = terms;
}

void problem_set_exponent(struct problem *problem, double simp_exponent)
{
    problem->options.material.simp_exponent = simp_exponent;
}

void problem_correct(struct problem *problem, const struct evaluation *truth, const struct evaluation *seen)
{
    struct evaluation *defect = &problem->defect;
    if (!truth) {
        *defect = (struct evaluation){0};
        problem->terms.peak_defect = 0;
        return;
    }
    if (isnormal(truth->peak_stress) && isnormal(seen->peak_stress))
        problem->terms.peak_defect += log(truth->peak_stress / seen->peak_stress);
    defect->volume_fraction += truth->volume_fraction - seen->volume_fraction;
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        const struct voigt_matrix lack = matrix_blend(1, &truth->tensors[physics], -1, &seen->tensors[physics]);
        defect->tensors[physics] = matrix_blend(1, &defect->tensors[physics], 1, &lack);
    }
}

void problem_set_cut_axes(struct problem *problem, const bool cut[3])
{
    for (int axis = 0; axis < 3; axis++)
        problem->options.solver.cut[axis] = cut[axis];
}

void problem_forget_solutions(struct problem *problem)
{
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (problem->cells[physics])
            cell_forget_solutions(problem->cells[physics]);
}

static int set_up_solvers(struct problem *problem)
{
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (problem->cells[physics])
            TRY(submit_cell_scale(problem->cells[physics], scale_of(problem, physics)));
    return STARCELL_OK;
}

/* The solvers are set up while the sums are on their way to the host. */
static int take_densities(struct problem *problem, struct scale_sums scales[PHYSICS_COUNT], struct evaluation *result)
{
    const struct material *material = &problem->options.material;
    const struct simp_law law = {material->simp_exponent, material->void_ratio};
    TRY(submit_simp(problem->simp, problem->input, law, &problem->simp_sums));
    const struct grid *grid = &problem->options.grid;
    if (grid->octant)
        TRY(submit_clear_outside(problem->simp.scale));
    TRY(submit_reduction(&problem->simp_sums));
    TRY(field_request_record(problem->simp_sums.total));
    TRY(set_up_solvers(problem));
    double sums[SIMP_SUM_COUNT];
    TRY(field_collect_record(problem->simp_sums.total, sums, sizeof sums));
    sums[SUM_OF_OUTPUT] -= law.void_ratio * (double)(grid_points(grid) - grid_voxels(grid));
    scales[ELASTICITY] = scales[CONDUCTION] = (struct scale_sums){{sums[SUM_OF_OUTPUT]}, {sums[SUM_OF_SQUARES]}};
    result->volume_fraction = sums[SUM_OF_INPUT] / (double)grid_voxels(grid) + problem->defect.volume_fraction;
    return STARCELL_OK;
}

static int take_phases(struct problem *problem, struct scale_sums scales[PHYSICS_COUNT], struct evaluation *result)
{
    struct composite_sums sums;
    TRY(submit_composite_scales(&problem->composite));
    TRY(set_up_solvers(problem));
    TRY(composite_read_sums(&problem->composite, &sums));
    memcpy(scales, sums.scales, sizeof sums.scales);
    result->volume_fraction = sums.solid_share;
    result->shares = sums.shares;
    return STARCELL_OK;
}

static int find_tensor(struct problem *problem, enum physics physics, struct scale_sums sums, double tolerance,
                       struct evaluation *result)
{
    const struct problem_options *options = &problem->options;
    const struct tensor_request request = {.cell = problem->cells[physics],
                                           .physics = physics,
                                           .options = options,
                                           .scale = scale_of(problem, physics),
                                           .sums = sums,
                                           .tolerance = tolerance};
    struct solved_tensor solved;
    TRY(solve_tensor(&request, &solved));
    result->tensors[physics] =
        matrix_blend(material_unit(&options->material, physics), &solved.tensor, 1, &problem->defect.tensors[physics]);
    solve_report_add(&result->solves, &solved.solves);
    if (physics != ELASTICITY)
        return STARCELL_OK;
    result->least_resolved = solved.least_resolved;
    return problem->expansion.cell ? solve_expansion(&problem->expansion, problem->input, &request, &solved, result)
                                   : STARCELL_OK;
}

int problem_evaluate(struct problem *problem, double tolerance, struct evaluation *result)
{
    const double start = clock_seconds();
    struct scale_sums sums[PHYSICS_COUNT];
    problem->evaluated = false;
    problem->terms.tolerance = tolerance;
    *result = (struct evaluation){.tensors = {free_tensor(), free_tensor()}};
    TRY((problem->options.material.phases ? take_phases : take_densities)(problem, sums, result));
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        if (problem->cells[physics])
            TRY(find_tensor(problem, physics, sums[physics], tolerance, result));
    for (int r = 0; r < problem->response_count; r++)
        TRY(problem->responses[r]->evaluate(problem->responses[r], result));
    result->objective = result->misfit + result->stress_penalty;
    problem->evaluated = true;

    struct costs *costs = problem->options.costs;
    costs->evaluations++;
    costs->cg_iterations += result->solves.cg_iterations;
    costs->state_solve_seconds += clock_seconds() - start;
    return STARCELL_OK;
}

int problem_gradient(struct problem *problem, struct field **gradient)
{
    if (!problem->evaluated || problem->options.use < USE_GRADIENT)
        return fail(STARCELL_ERR_ARGUMENT, "a gradient needs an evaluated design, in a problem made for it");
    struct accumulator accumulator = {.sum = problem->gradient};
    for (int r = 0; r < problem->response_count; r++)
        TRY(problem->responses[r]->add_gradient(problem->responses[r], &accumulator));
    problem->options.costs->cg_iterations += accumulator.cg_iterations;
    *gradient = problem->gradient;
    return STARCELL_OK;
}

int problem_hessian_product(struct problem *problem, double tolerance, struct field **product,
                            struct solve_report *solves)
{
    if (!problem->evaluated || problem->options.use < USE_HESSIAN)
        return fail(STARCELL_ERR_ARGUMENT, "a Hessian product needs an evaluated design, in a problem made for it");
    const double start = clock_seconds();
    double sums[SIMP_SUM_COUNT];
    TRY(submit_simp_direction(problem->scale_change, problem->simp.slope, problem->input, &problem->simp_sums));
    TRY(submit_reduction(&problem->simp_sums));
    TRY(reduction_read(&problem->simp_sums, sums));
    struct product_request request = {.direction = problem->input,
                                      .scale_change = {problem->scale_change, sums[SUM_OF_SQUARES]},
                                      .tolerance = tolerance,
                                      .accumulator.sum = problem->product};
    for (int r = 0; r < problem->response_count; r++)
        TRY(problem->responses[r]->add_product(problem->responses[r], &request));
    *product = problem->product;
    *solves = request.solves;

    struct costs *costs = problem->options.costs;
    costs->hessian_products++;
    costs->cg_iterations += solves->cg_iterations;
    costs->hessian_solve_seconds += request.solve_seconds;
    costs->hessian_other_seconds += clock_seconds() - start - request.solve_seconds;
    return STARCELL_OK;
}
