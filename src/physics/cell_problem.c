#include "physics/cell_problem.h"

#include "base/error.h"
#include "codelets/operator/conduction.h"
#include "codelets/operator/turn.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "solver/cg.h"

#include <math.h>
#include <stdlib.h>

struct cell {
    struct cell_options options;
    int strains, tensor_size;
    int order[MAX_STRAINS]; /* of the solves */
    struct element_matrix element;
    struct states states;
    struct multigrid *multigrid;
    struct lane *lanes[MAX_STRAINS];
    struct reduction tensor;
    const struct field *scale;
    struct solve solves[MAX_STRAINS];

    /* For changes of state. Loads are per lane, and so are the changes unless they are kept. */
    struct field *single_change, *loads[MAX_STRAINS], *changes[MAX_STRAINS];
    bool changes_kept;
};

static struct voxel unit_voxel(const struct cell_options *options)
{
    const struct grid *grid = &options->grid;
    struct voxel voxel = {
        grid->dim,   options->element, options->poisson_ratio, {1, 1, 1}, {grid->n[0], grid->n[1], grid->n[2]},
        options->law};
    /* Through ratios, so that cubic voxels get exactly 1 in any units. */
    double volume = 1;
    for (int axis = 0; axis < grid->dim; axis++)
        volume *= voxel.spacing[axis] = grid_spacing(grid, axis) / grid_spacing(grid, 0);
    for (int axis = 0; axis < grid->dim; axis++)
        voxel.spacing[axis] /= pow(volume, 1.0 / grid->dim);
    return voxel;
}

static int count_states(const struct cell_options *options)
{
    return options->law == LAW_CONDUCTION ? 1 : strain_count(options->grid.dim);
}

static bool has_change_per_state(const struct cell_options *options)
{
    return options->keep_changes || options->cubic;
}

/* In a cubic cell, turning a state gives the one CUBIC_SOLVES places later: 11, 33, 22 and 23, 12, 13. */
static void choose_order(struct cell *cell)
{
    static const int cubic_orders[][MAX_STRAINS] = {{0, 2, 1}, {0, 3, 2, 5, 1, 4}};
    for (int place = 0; place < cell->strains; place++)
        cell->order[place] = cell->options.cubic ? cubic_orders[cell->options.grid.dim - 2][place] : place;
}

double cell_bytes_per_voxel(struct context *context, const struct cell_options *options, const struct tiling *tiling,
                            bool changes)
{
    const struct voxel voxel = unit_voxel(options);
    const bool single = options->precision == PRECISION_SINGLE;
    const int strains = count_states(options), lanes = options->lanes;
    const double levels = multigrid_size(context, &voxel, tiling), word = sizeof(float);
    const double state = voxel.dim * (single ? word : 2 * word);
    const double lane = voxel.dim * word * (LANE_VECTORS + LANE_COARSE_VECTORS * (levels - 1));
    const double for_changes =
        state * (lanes + (has_change_per_state(options) ? strains : lanes)) + (single ? word : 0);
    return strains * state + 2 * word * levels + lanes * lane + (changes ? for_changes : 0);
}

static int create_state(struct field **state, const struct cell *cell, const struct field *model)
{
    return *state ? STARCELL_OK : field_create_like(state, model, cell->element.dim, cell->options.precision);
}

int cell_create(struct cell **cell, const struct cell_options *options, const struct field *model)
{
    struct cell *made = *cell = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the cell problem");
    const struct voxel voxel = unit_voxel(options);
    struct voxel_diagonal diagonal;
    made->options = *options;
    made->strains = count_states(options);
    made->tensor_size = options->law == LAW_CONDUCTION ? voxel.dim : made->strains;
    choose_order(made);
    made->states.element = &made->element;
    voxel_matrix(&made->element, &diagonal, &voxel);
    for (int a = 0; a < made->strains; a++) {
        made->states.strain[a] = voxel_basis_strain(&voxel, a);
        TRY(create_state(&made->states.displacement[a], made, model));
    }
    TRY(multigrid_create(&made->multigrid, &voxel, model));
    for (int lane = 0; lane < options->lanes; lane++)
        TRY(lane_create(&made->lanes[lane], made->multigrid));
    return reduction_create(&made->tensor, model, triangle_index(0, made->tensor_size), 0);
}

void cell_destroy(struct cell *cell)
{
    if (!cell)
        return;
    for (int i = 0; i < MAX_STRAINS; i++) {
        lane_destroy(cell->lanes[i]);
        field_destroy(cell->states.displacement[i]);
        field_destroy(cell->loads[i]);
        field_destroy(cell->changes[i]);
    }
    field_destroy(cell->single_change);
    reduction_destroy(&cell->tensor);
    multigrid_destroy(cell->multigrid);
    free(cell);
}

const struct states *cell_states(const struct cell *cell)
{
    return &cell->states;
}

void cell_mean_gradients(const struct cell *cell, double gradients[MAX_CORNERS][3])
{
    const struct voxel voxel = unit_voxel(&cell->options);
    voxel_mean_gradients(&voxel, gradients);
}

int submit_cell_scale(struct cell *cell, const struct field *scale)
{
    cell->scale = scale;
    return submit_multigrid_setup(cell->multigrid, scale);
}

/* The solves of one call. The solve at place p of the order runs in lane p mod lanes. */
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
    const int a = cell->order[place], lane = place % cell->options.lanes;
    struct solve *solve = &round->solves[a];
    tasks_set_load_case(field_context(round->cell->tensor.total), a);
    if (cell->options.cubic && place >= CUBIC_SOLVES) {
        const struct solve *image = &round->solves[cell->order[place - CUBIC_SOLVES]];
        TRY(submit_turn(solve->x, image->x));
        solve->warm = true;
        solve->flexibility = image->flexibility;
    }
    if (round->change) {
        const struct residual_terms terms = {NULL, cell->states.displacement[a], &cell->states.strain[a], 1};
        TRY(submit_residual(cell->loads[lane], (struct stiffness){&cell->element, round->change}, terms, NULL));
    }
    return lane_start(cell->lanes[lane], solve);
}

/* Solves retire in order, so that sums over load cases do not depend on the number of lanes. */
static int run_round(const struct round *round, struct solve_report *report)
{
    const struct cell *cell = round->cell;
    const int lanes = cell->options.lanes;
    *report = (struct solve_report){0};
    for (int place = 0; place < lanes; place++)
        TRY(start_solve(round, place));
    for (int place = 0; place < cell->strains; place++) {
        const int a = cell->order[place];
        while (!lane_is_done(cell->lanes[place % lanes]))
            for (int turn = 0; turn < lanes; turn++)
                TRY(lane_advance(cell->lanes[(place + turn) % lanes]));
        solve_report_add(report, &round->solves[a].report);
        tasks_set_load_case(field_context(round->cell->tensor.total), a);
        if (round->consume)
            TRY(round->consume(a, round->solves[a].x, round->closure));
        if (place + lanes < cell->strains)
            TRY(start_solve(round, place + lanes));
    }
    tasks_set_load_case(field_context(round->cell->tensor.total), NO_LOAD_CASE);
    return STARCELL_OK;
}

static struct solve solve_of(const struct cell *cell, int a, double squares, double tolerance)
{
    const bool single = cell->options.precision == PRECISION_SINGLE;
    return (struct solve){.load_case = a,
                          .stiffness = single ? multigrid_stiffness(cell->multigrid)
                                              : (struct stiffness){&cell->element, cell->scale},
                          .unassembled = sqrt(squares) * voxel_load(&cell->element, &cell->states.strain[a]),
                          .tolerance = tolerance,
                          .max_iterations = cell->options.max_iterations,
                          .print_iterations = cell->options.print_iterations};
}

int cell_solve(struct cell *cell, double squares, double tolerance, struct solve_report *report)
{
    for (int a = 0; a < cell->strains; a++) {
        struct solve solve = solve_of(cell, a, squares, tolerance);
        solve.x = cell->states.displacement[a];
        solve.warm = cell->solves[a].x != NULL;
        solve.strain = &cell->states.strain[a];
        solve.flexibility = cell->solves[a].flexibility;
        cell->solves[a] = solve;
    }
    return run_round(&(struct round){.cell = cell, .solves = cell->solves}, report);
}

void cell_forget_solutions(struct cell *cell)
{
    for (int a = 0; a < cell->strains; a++)
        cell->solves[a] = (struct solve){0};
    cell->changes_kept = false;
}

double cell_error(const struct cell *cell, int a)
{
    return cell->solves[cell->options.law == LAW_CONDUCTION ? 0 : a].energy_error /
           (double)grid_points(&cell->options.grid);
}

int submit_cell_tensor(struct cell *cell, const struct field *weight)
{
    TRY(cell->options.law == LAW_CONDUCTION ? submit_conduction_tensor(&cell->tensor, &cell->states, weight)
                                            : submit_effective_tensor(&cell->tensor, &cell->states, weight));
    return submit_reduction(&cell->tensor);
}

int cell_read_tensor(const struct cell *cell, struct voigt_matrix *tensor)
{
    double sums[MAX_STRAINS * MAX_STRAINS];
    TRY(reduction_read(&cell->tensor, sums));
    *tensor = (struct voigt_matrix){0};
    for (int b = 0; b < cell->tensor_size; b++)
        for (int a = 0; a <= b; a++)
            tensor->at[a][b] = tensor->at[b][a] = sums[triangle_index(a, b)] / (double)grid_points(&cell->options.grid);
    return STARCELL_OK;
}

int cell_solve_changes(struct cell *cell, struct weights change, double tolerance, change_consumer *consume,
                       void *closure, struct solve_report *report)
{
    struct solve solves[MAX_STRAINS];
    struct round round = {cell, solves, change.field, consume, closure};
    if (cell->options.precision == PRECISION_SINGLE) {
        if (!cell->single_change)
            TRY(field_create_like(&cell->single_change, change.field, 1, PRECISION_SINGLE));
        TRY(submit_copy(cell->single_change, change.field));
        round.change = cell->single_change;
    }
    for (int place = 0; place < cell->strains; place++) {
        const int a = cell->order[place], lane = place % cell->options.lanes;
        struct field **state_change = &cell->changes[has_change_per_state(&cell->options) ? a : lane];
        TRY(create_state(&cell->loads[lane], cell, change.field));
        TRY(create_state(state_change, cell, change.field));
        solves[a] = solve_of(cell, a, change.squares, tolerance);
        solves[a].x = *state_change;
        solves[a].warm = cell->changes_kept;
        solves[a].load = cell->loads[lane];
    }
    cell->changes_kept = cell->options.keep_changes;
    return run_round(&round, report);
}
