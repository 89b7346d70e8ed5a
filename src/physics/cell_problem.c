#include "physics/cell_problem.h"

#include "base/error.h"
#include "codelets/operator/effective_tensor.h"
#include "codelets/operator/turn.h"
#include "physics/stiffness_operator.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "solver/cg.h"

#include <math.h>
#include <stdlib.h>

struct cell {
    struct cell_options options;
    struct context *context;
    int order[MAX_STRAINS]; /* of the solves */
    struct states states;
    struct stiffness_operator *single; /* K in float32 */
    struct stiffness_operator precise; /* K on the caller's float64 scale */
    struct multigrid *multigrid;
    struct cg_solver *solvers[MAX_STRAINS];
    struct reduction tensor;
    struct solve solves[MAX_STRAINS];

    /* For changes of state. Loads are per solver, and so are the changes unless they are kept. */
    struct field *single_change, *loads[MAX_STRAINS], *changes[MAX_STRAINS];
    bool changes_kept;
};

static struct element unit_element(const struct cell_options *options)
{
    const struct grid *grid = &options->grid;
    struct level_grid unit = {grid->dim, {grid->n[0], grid->n[1], grid->n[2]}, {1, 1, 1}};
    /* Through ratios, so that cubic voxels get exactly 1 in any units. */
    double volume = 1;
    for (int axis = 0; axis < grid->dim; axis++)
        volume *= unit.spacing[axis] = grid_spacing(grid, axis) / grid_spacing(grid, 0);
    for (int axis = 0; axis < grid->dim; axis++)
        unit.spacing[axis] /= pow(volume, 1.0 / grid->dim);
    return (struct element){unit, options->element, linear_law_of(options->law, grid->dim, options->poisson_ratio)};
}

static bool has_change_per_state(const struct cell_options *options)
{
    return options->keep_changes || options->cubic;
}

static int cell_tensor_size(const struct cell *cell)
{
    return states_tensor_size(cell->states.count, cell->options.grid.dim);
}

/* In a cubic cell, turning a state gives the one CUBIC_SOLVES places later: 11, 33, 22 and 23, 12, 13. */
static void plan_solves(struct cell *cell)
{
    static const int cubic_orders[][MAX_STRAINS] = {{0, 2, 1}, {0, 3, 2, 5, 1, 4}};
    struct cell_options *options = &cell->options;
    options->cubic = options->cubic && cell->states.count > CUBIC_SOLVES;
    const int most = options->cubic ? CUBIC_SOLVES : cell->states.count;
    if (options->concurrent_solves > most)
        options->concurrent_solves = most;
    for (int place = 0; place < cell->states.count; place++)
        cell->order[place] = options->cubic ? cubic_orders[options->grid.dim - 2][place] : place;
}

static int create_vectors(struct field **vectors, int count, const struct cell *cell)
{
    for (int i = 0; i < count; i++)
        TRY(operator_create_vector(&vectors[i], &cell->single->base, cell->options.precision));
    return STARCELL_OK;
}

static int create_changes(struct cell *cell, const struct field *model)
{
    const int solvers = cell->options.concurrent_solves;
    if (cell->options.precision == PRECISION_SINGLE)
        TRY(field_create_like(&cell->single_change, model, 1, PRECISION_SINGLE));
    TRY(create_vectors(cell->loads, solvers, cell));
    return create_vectors(cell->changes, has_change_per_state(&cell->options) ? cell->states.count : solvers, cell);
}

int cell_create(struct cell **cell, const struct cell_options *options, const struct field *model)
{
    struct cell *made = *cell = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the cell problem");
    const struct element element = unit_element(options);
    made->options = *options;
    made->context = field_context(model);
    made->states.count = element.law.load_cases;
    plan_solves(made);
    TRY(stiffness_operator_create(&made->single, &element, model));
    made->states.element = &made->single->matrix;
    for (int a = 0; a < made->states.count; a++)
        made->states.strain[a] = element_basis_strain(&element, a);
    TRY(create_vectors(made->states.displacement, made->states.count, made));
    TRY(multigrid_create(&made->multigrid, &made->single->base));
    for (int i = 0; i < made->options.concurrent_solves; i++)
        TRY(cg_solver_create(&made->solvers[i], &made->single->base, made->multigrid));
    if (options->changes)
        TRY(create_changes(made, model));
    return reduction_create(&made->tensor, model, triangle_index(0, cell_tensor_size(made)), 0);
}

void cell_destroy(struct cell *cell)
{
    if (!cell)
        return;
    for (int i = 0; i < MAX_STRAINS; i++) {
        cg_solver_destroy(cell->solvers[i]);
        field_destroy(cell->states.displacement[i]);
        field_destroy(cell->loads[i]);
        field_destroy(cell->changes[i]);
    }
    field_destroy(cell->single_change);
    reduction_destroy(&cell->tensor);
    multigrid_destroy(cell->multigrid);
    operator_destroy((struct linear_operator *)cell->single);
    free(cell);
}

const struct states *cell_states(const struct cell *cell)
{
    return &cell->states;
}

void cell_mean_gradients(const struct cell *cell, double gradients[MAX_CORNERS][3])
{
    element_mean_gradients(&cell->single->element, gradients);
}

int submit_cell_scale(struct cell *cell, const struct field *scale)
{
    cell->precise = stiffness_operator_with(cell->single, scale);
    TRY(submit_copy(cell->single->base.coefficients, scale));
    return submit_multigrid_setup(cell->multigrid);
}

/* The solves of one call. The solve at place p of the order goes to solver p mod concurrent_solves. */
struct round {
    struct cell *cell;
    struct solve *solves;
    const struct field *change; /* of the scale, in the states' precision; NULL when the states are solved for */
    change_consumer *consume;
    void *closure;
};

static int start_solve(const struct round *round, int place)
{
    struct cell *cell = round->cell;
    const int a = cell->order[place], solver = place % cell->options.concurrent_solves;
    struct solve *solve = &round->solves[a];
    tasks_set_load_case(cell->context, a);
    if (cell->options.cubic && place >= CUBIC_SOLVES) {
        const struct solve *image = &round->solves[cell->order[place - CUBIC_SOLVES]];
        TRY(submit_turn(solve->x, image->x));
        solve->warm = true;
        solve->flexibility = image->flexibility;
    }
    if (round->change) {
        const struct residual_terms terms = {NULL, cell->states.displacement[a], &cell->states.strain[a], 1};
        TRY(submit_residual(cell->loads[solver], (struct stiffness){cell->states.element, round->change}, terms, NULL));
    }
    return cg_solver_start(cell->solvers[solver], solve);
}

/* Solves retire in order, so that sums over load cases do not depend on the number of solvers. */
static int run_round(const struct round *round, struct solve_report *report)
{
    const struct cell *cell = round->cell;
    const int solvers = cell->options.concurrent_solves;
    *report = (struct solve_report){0};
    for (int place = 0; place < solvers; place++)
        TRY(start_solve(round, place));
    for (int place = 0; place < cell->states.count; place++) {
        const int a = cell->order[place];
        while (!cg_solver_is_done(cell->solvers[place % solvers]))
            for (int turn = 0; turn < solvers; turn++)
                TRY(cg_solver_advance(cell->solvers[(place + turn) % solvers]));
        solve_report_add(report, &round->solves[a].report);
        tasks_set_load_case(cell->context, a);
        if (round->consume)
            TRY(round->consume(a, round->solves[a].x, round->closure));
        if (place + solvers < cell->states.count)
            TRY(start_solve(round, place + solvers));
    }
    tasks_set_load_case(cell->context, NO_LOAD_CASE);
    return STARCELL_OK;
}

static struct solve solve_of(const struct cell *cell, int a, double squares, double tolerance)
{
    const bool single = cell->options.precision == PRECISION_SINGLE;
    return (struct solve){.load_case = a,
                          .matrix = single ? &cell->single->base : &cell->precise.base,
                          .unassembled = sqrt(squares) * element_load(cell->states.element, &cell->states.strain[a]),
                          .tolerance = tolerance,
                          .max_iterations = cell->options.max_iterations,
                          .print_iterations = cell->options.print_iterations};
}

int cell_solve(struct cell *cell, double squares, double tolerance, struct solve_report *report)
{
    for (int a = 0; a < cell->states.count; a++) {
        struct solve solve = solve_of(cell, a, squares, tolerance);
        solve.x = cell->states.displacement[a];
        solve.warm = cell->solves[a].x != NULL;
        solve.load.implicit = &cell->states.strain[a];
        solve.flexibility = cell->solves[a].flexibility;
        cell->solves[a] = solve;
    }
    return run_round(&(struct round){.cell = cell, .solves = cell->solves}, report);
}

void cell_forget_solutions(struct cell *cell)
{
    for (int a = 0; a < cell->states.count; a++)
        cell->solves[a] = (struct solve){0};
    cell->changes_kept = false;
}

double cell_error(const struct cell *cell, int a)
{
    return cell->solves[term_load_case(cell->states.count, a)].energy_error / (double)grid_points(&cell->options.grid);
}

int submit_cell_tensor(struct cell *cell, const struct field *weight)
{
    TRY(submit_effective_tensor(&cell->tensor, &cell->states, weight));
    return submit_reduction(&cell->tensor);
}

int cell_read_tensor(const struct cell *cell, struct voigt_matrix *tensor)
{
    double sums[MAX_STRAINS * MAX_STRAINS];
    TRY(reduction_read(&cell->tensor, sums));
    *tensor = (struct voigt_matrix){0};
    for (int b = 0; b < cell_tensor_size(cell); b++)
        for (int a = 0; a <= b; a++)
            tensor->at[a][b] = tensor->at[b][a] = sums[triangle_index(a, b)] / (double)grid_points(&cell->options.grid);
    return STARCELL_OK;
}

int cell_solve_changes(struct cell *cell, struct weights change, double tolerance, change_consumer *consume,
                       void *closure, struct solve_report *report)
{
    struct solve solves[MAX_STRAINS];
    struct round round = {cell, solves, change.field, consume, closure};
    if (!cell->options.changes)
        return fail(STARCELL_ERR_ARGUMENT, "this cell problem was not made for changes of state");
    if (cell->single_change) {
        TRY(submit_copy(cell->single_change, change.field));
        round.change = cell->single_change;
    }
    for (int place = 0; place < cell->states.count; place++) {
        const int a = cell->order[place], solver = place % cell->options.concurrent_solves;
        solves[a] = solve_of(cell, a, change.squares, tolerance);
        solves[a].x = cell->changes[has_change_per_state(&cell->options) ? a : solver];
        solves[a].warm = cell->changes_kept;
        solves[a].load.stored = cell->loads[solver];
    }
    cell->changes_kept = cell->options.keep_changes;
    return run_round(&round, report);
}
