#include "physics/cell_problem.h"

#include "base/error.h"
#include "codelets/operator/effective_tensor.h"
#include "codelets/operator/turn.h"
#include "physics/stiffness_operator.h"
#include "runtime/field/parking.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <math.h>
#include <stdlib.h>

struct cell {
    struct cell_options options;
    struct context *context;
    int order[MAX_STRAINS]; /* of the solves */
    struct states states;
    struct stiffness_operator *single; /* K in float32 */
    struct stiffness_operator precise; /* K on the caller's float64 scale */
    struct team *team;
    struct reduction tensor[MAX_TERMS];
    struct solve solves[MAX_STRAINS];
    double booked_bytes; /* of the freed solver's room, what the states that were parked leave empty */

    /* For changes of state. Loads are per solver, and so are the changes unless they are kept. */
    struct field *single_change, *loads[MAX_STRAINS], *changes[MAX_STRAINS];
    bool changes_kept;
};

static struct element unit_element(const struct cell_options *options)
{
    const struct grid *grid = &options->grid;
    struct level_grid unit = {grid->dim, {grid->n[0], grid->n[1], grid->n[2]}, {1, 1, 1}, grid->octant};
    /* Through ratios, so that cubic voxels get exactly 1 in any units. */
    double volume = 1;
    for (int axis = 0; axis < grid->dim; axis++)
        volume *= unit.spacing[axis] = grid_spacing(grid, axis) / grid_spacing(grid, 0);
    for (int axis = 0; axis < grid->dim; axis++)
        unit.spacing[axis] /= pow(volume, 1.0 / grid->dim);
    return (struct element){unit, options->element, linear_law_of(options->law, grid->dim, options->poisson_ratio),
                            options->most_dilatation};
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
    options->parks_states = options->parks_states && cell->states.count > 1;
    const int most = options->cubic ? CUBIC_SOLVES : cell->states.count;
    if (options->team.solvers > most)
        options->team.solvers = most;
    for (int place = 0; place < cell->states.count; place++)
        cell->order[place] = options->cubic ? cubic_orders[options->grid.dim - 2][place] : place;
}

static int create_vectors(struct field **vectors, int count, const struct cell *cell)
{
    for (int i = 0; i < count; i++)
        TRY(operator_create_vector(&vectors[i], &cell->single->base, cell->options.precision));
    return STARCELL_OK;
}

/* So many states stay beside the solver that the others fit into its place. */
static int states_beside_solver(const struct cell *cell)
{
    if (!cell->options.parks_states)
        return cell->states.count;
    const int parked = cell->options.precision == PRECISION_SINGLE ? CG_VECTORS : CG_VECTORS / 2;
    const int others = cell->states.count - parked, least = cell->options.cubic ? 2 : 1;
    return others > least ? others : least;
}

/* `wanted` has a bit for each state that must be on the device. */
static int make_room_for_solver(const struct cell *cell, unsigned wanted)
{
    return fields_make_resident(cell->states.displacement, cell->states.count, wanted, states_beside_solver(cell));
}

static unsigned first_states(int count)
{
    return (1U << count) - 1;
}

/* Any state may be parked later, so each takes its host memory now, where a dry run sees it. */
static int create_states(struct cell *cell)
{
    for (int a = 0; a < cell->states.count; a++) {
        TRY(create_vectors(&cell->states.displacement[a], 1, cell));
        if (cell->options.parks_states)
            TRY(field_park(cell->states.displacement[a]));
    }
    return make_room_for_solver(cell, first_states(states_beside_solver(cell)));
}

static int create_changes(struct cell *cell, const struct field *model)
{
    const int solvers = cell->options.team.solvers;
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
    made->states.element = made->single->matrix;
    for (int a = 0; a < made->states.count; a++)
        made->states.strain[a] = element_basis_strain(&element, a);
    TRY(create_states(made));
    TRY(team_create(&made->team, &made->single->base, &made->options.team));
    if (options->changes)
        TRY(create_changes(made, model));
    for (int term = 0; term < element_terms(&element); term++)
        TRY(reduction_create(&made->tensor[term], model, triangle_index(0, cell_tensor_size(made)), 0));
    return STARCELL_OK;
}

void cell_destroy(struct cell *cell)
{
    if (!cell)
        return;
    device_room_book(cell->context, -cell->booked_bytes);
    team_destroy(cell->team);
    for (int i = 0; i < MAX_STRAINS; i++) {
        field_destroy(cell->states.displacement[i]);
        field_destroy(cell->loads[i]);
        field_destroy(cell->changes[i]);
    }
    field_destroy(cell->single_change);
    for (int term = 0; term < MAX_TERMS; term++)
        reduction_destroy(&cell->tensor[term]);
    operator_destroy((struct linear_operator *)cell->single);
    free(cell);
}

const struct states *cell_states(const struct cell *cell)
{
    return &cell->states;
}

const struct element *cell_element(const struct cell *cell)
{
    return &cell->single->element;
}

static int cell_terms(const struct cell *cell)
{
    return element_terms(cell_element(cell));
}

int submit_cell_scale(struct cell *cell, const struct field *scale)
{
    cell->precise = stiffness_operator_with(cell->single, scale);
    TRY(submit_copy(cell->single->base.coefficients, scale));
    return submit_team_setup(cell->team);
}

bool cell_has_split_levels(const struct cell *cell)
{
    return team_has_split_levels(cell->team);
}

/* The solves of one call, by load case. */
struct load_cases {
    struct cell *cell;
    struct solve *solves;
    bool may_split;
    const struct field *change; /* of the scale, in the states' precision; NULL when the states are solved for */
    change_consumer *consume;
    void *closure;
};

static int begin_solve(int place, void *closure)
{
    const struct load_cases *cases = closure;
    struct cell *cell = cases->cell;
    const int a = cell->order[place];
    struct solve *solve = &cases->solves[a];
    const int turned_from = cell->options.cubic && place >= CUBIC_SOLVES ? cell->order[place - CUBIC_SOLVES] : a;
    TRY(make_room_for_solver(cell, 1U << a | 1U << turned_from));
    if (turned_from != a) {
        const struct solve *image = &cases->solves[turned_from];
        TRY(submit_turn(solve->x, image->x));
        solve->warm = true;
        solve->flexibility = image->flexibility;
        solve->history = image->history;
        solve->squared_residual = image->squared_residual;
        solve->energy.start = image->energy.start;
    }
    if (!cases->change)
        return STARCELL_OK;
    const struct residual_terms terms = {NULL, cell->states.displacement[a], &cell->states.strain[a], 1};
    return submit_residual(cell->loads[place % cell->options.team.solvers],
                           (struct stiffness){cell->states.element, cases->change}, terms, NULL);
}

static int end_solve(int place, void *closure)
{
    const struct load_cases *cases = closure;
    const int a = cases->cell->order[place];
    return cases->consume ? cases->consume(a, cases->solves[a].x, cases->closure) : STARCELL_OK;
}

/* Takes back the room that was kept for the solver. */
static int solve_round(struct cell *cell, const struct round *round, struct solve_report *report)
{
    device_room_book(cell->context, -cell->booked_bytes);
    cell->booked_bytes = 0;
    TRY(make_room_for_solver(cell, 1U << cell->order[0]));
    return team_solve(cell->team, round, report);
}

static int solve_cases(struct load_cases *cases, struct solve_report *report)
{
    struct cell *cell = cases->cell;
    struct round round = {.count = cell->states.count,
                          .begin = begin_solve,
                          .end = end_solve,
                          .closure = cases,
                          .may_split = cases->may_split};
    for (int place = 0; place < round.count; place++)
        round.solves[place] = &cases->solves[cell->order[place]];
    return solve_round(cell, &round, report);
}

/* In the precision of the states. */
static const struct linear_operator *states_operator(const struct cell *cell)
{
    return cell->options.precision == PRECISION_SINGLE ? &cell->single->base : &cell->precise.base;
}

static void complete_solve(struct solve *solve, const struct cell *cell)
{
    solve->matrix = states_operator(cell);
    solve->max_iterations = cell->options.max_iterations;
    solve->print_iterations = cell->options.print_iterations;
}

static struct solve solve_of(const struct cell *cell, int a, const double squares[MAX_TERMS], double tolerance)
{
    struct solve solve = {.load_case = a, .tolerance = tolerance};
    for (int term = 0; term < cell_terms(cell); term++)
        solve.unassembled += sqrt(squares[term]) * element_load(&cell->states.element[term], &cell->states.strain[a]);
    complete_solve(&solve, cell);
    return solve;
}

static double voxel_count(const struct cell *cell)
{
    return (double)grid_voxels(&cell->options.grid);
}

int cell_solve(struct cell *cell, struct scale_sums sums, const struct state_goals *goals, struct solve_report *report)
{
    for (int a = 0; a < cell->states.count; a++) {
        struct solve solve = solve_of(cell, a, sums.squares, goals->tolerance);
        solve.x = cell->states.displacement[a];
        /* Only a start from zero has a known energy. */
        solve.warm = cell->solves[a].x != NULL && goals->share == 0;
        solve.load.implicit = &cell->states.strain[a];
        solve.flexibility = cell->solves[a].flexibility;
        solve.energy.absolute = goals->errors[a] * voxel_count(cell);
        solve.energy.relative = goals->share;
        solve.energy.thorough = goals->thorough;
        for (int term = 0; term < cell_terms(cell) && !solve.warm; term++)
            solve.energy.start +=
                sums.values[term] * element_energy(&cell->states.element[term], &cell->states.strain[a]);
        cell->solves[a] = solve;
    }
    return solve_cases(&(struct load_cases){.cell = cell, .solves = cell->solves, .may_split = true}, report);
}

int cell_solve_further(struct cell *cell, const double errors[MAX_STRAINS], bool may_split, struct solve_report *report)
{
    for (int a = 0; a < cell->states.count; a++) {
        struct solve *solve = &cell->solves[a];
        solve->warm = true;
        solve->max_iterations -= solve->report.cg_iterations;
        solve->energy.absolute = errors[a] * voxel_count(cell);
        solve->energy.relative = 0;
    }
    return solve_cases(&(struct load_cases){.cell = cell, .solves = cell->solves, .may_split = may_split}, report);
}

int cell_solve_load(struct cell *cell, struct solve *solve, struct solve_report *report)
{
    complete_solve(solve, cell);
    return solve_round(cell, &(struct round){.count = 1, .solves = {solve}}, report);
}

int submit_cell_imbalance(const struct cell *cell, struct field *out, int a)
{
    const struct linear_operator *matrix = states_operator(cell);
    return matrix->methods->residual(out, matrix, (struct load_vector){.implicit = &cell->states.strain[a]},
                                     cell->states.displacement[a], 1, NULL);
}

void cell_forget_solutions(struct cell *cell)
{
    for (int a = 0; a < cell->states.count; a++)
        cell->solves[a] = (struct solve){0};
    cell->changes_kept = false;
}

double cell_error(const struct cell *cell, int a)
{
    return cell->solves[term_load_case(cell->states.count, a)].energy_error / voxel_count(cell);
}

double cell_whole_error(const struct cell *cell, int a)
{
    const struct cg_history *history = &cell->solves[term_load_case(cell->states.count, a)].history;
    return history->iterations >= FEWEST_GAINS ? history->error / voxel_count(cell) : cell_error(cell, a);
}

int cell_recall_states(struct cell *cell)
{
    if (!cell->options.parks_states)
        return STARCELL_OK;
    const int count = cell->states.count;
    const double for_solves = device_room_in_use(cell->context);
    team_free_vectors(cell->team);
    TRY(fields_make_resident(cell->states.displacement, count, first_states(count), count));
    const double left = fmax(0, for_solves - device_room_in_use(cell->context));
    device_room_book(cell->context, left);
    cell->booked_bytes += left;
    return STARCELL_OK;
}

int submit_cell_tensor(struct cell *cell, const struct field *weight)
{
    TRY(cell_recall_states(cell));
    for (int term = 0; term < cell_terms(cell); term++) {
        TRY(submit_effective_tensor(&cell->tensor[term], &cell->states, weight, term));
        TRY(submit_reduction(&cell->tensor[term]));
    }
    return STARCELL_OK;
}

/* Across mirror planes only the normal strains meet each other. An octant's other sums cancel in the whole cell. */
bool cell_couples(const struct cell *cell, int a, int b)
{
    const int normals = cell->states.count > 1 ? cell->options.grid.dim : 0;
    return !cell->options.grid.octant || a == b || (a < normals && b < normals);
}

int cell_read_tensor(const struct cell *cell, struct voigt_matrix *tensor)
{
    *tensor = (struct voigt_matrix){0};
    for (int term = 0; term < cell_terms(cell); term++) {
        double sums[MAX_STRAINS * MAX_STRAINS];
        TRY(reduction_read(&cell->tensor[term], sums));
        for (int b = 0; b < cell_tensor_size(cell); b++)
            for (int a = 0; a <= b; a++)
                if (cell_couples(cell, a, b))
                    tensor->at[b][a] = tensor->at[a][b] += sums[triangle_index(a, b)] / voxel_count(cell);
    }
    return STARCELL_OK;
}

int cell_solve_changes(struct cell *cell, struct weights change, double tolerance, change_consumer *consume,
                       void *closure, struct solve_report *report)
{
    struct solve solves[MAX_STRAINS];
    struct load_cases cases = {cell, solves, false, change.field, consume, closure};
    if (!cell->options.changes)
        return fail(STARCELL_ERR_ARGUMENT, "this cell problem was not made for changes of state");
    if (cell->single_change) {
        TRY(submit_copy(cell->single_change, change.field));
        cases.change = cell->single_change;
    }
    for (int place = 0; place < cell->states.count; place++) {
        const int a = cell->order[place], solver = place % cell->options.team.solvers;
        solves[a] = solve_of(cell, a, (double[MAX_TERMS]){change.squares}, tolerance);
        solves[a].x = cell->changes[has_change_per_state(&cell->options) ? a : solver];
        solves[a].warm = cell->changes_kept;
        solves[a].load.stored = cell->loads[solver];
    }
    cell->changes_kept = cell->options.keep_changes;
    return solve_cases(&cases, report);
}
