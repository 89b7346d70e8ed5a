#include "solver/cg.h"

#include "base/error.h"
#include "codelets/vector/cg.h"
#include "codelets/vector/linear.h"
#include "runtime/context.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"
#include "solver/v_cycle.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* What one run may take off |r|^2 before float32 lets its residual drift from the true one: usually, and if that ends
 * the solve. */
static const double usual_run_gain = 1e-6, last_run_gain = 1e-8;
enum {
    LONGEST_RUN = 200,
    MAX_STALLS = 2,
    LOOP_BELOW_POINTS = 1 << 16 /* on smaller grids an iteration is too short for a task of its own */
};

enum stage { DONE, STARTING, ITERATING, CHECKING };

struct cg_solver {
    struct context *context;
    const struct linear_operator *matrix; /* in float32 */
    const struct multigrid_level *finest;
    struct v_cycle *cycle;
    struct cg_vectors single, precise; /* the second in float64, made only if float32 stalls */
    const struct cg_vectors *vectors;  /* those in use */
    struct field *preconditioned, *state;
    struct reduction sum;
    bool one_slab, loops, pairs; /* a task may loop to the end of a run, or hold two iterations */

    struct solve *solve;
    enum stage stage;
    double factor;          /* a power of two that brings the residual near 1, for float32 */
    double bb, rr, best_rr; /* |b|^2 and the true |r|^2, times factor^2 */
    int stalls, pending;    /* runs without progress; tasks whose state is still to be collected */
    int last_length;        /* the iterations of the latest task */
    struct cg_run run;
    struct cg_state seen;
};

static struct codelet start_codelet = {.name = "solve_start", .fused = true};
REGISTER_CODELET(start_codelet)
static struct codelet iteration_codelet = {.name = "cg_iteration", .fused = true};
REGISTER_CODELET(iteration_codelet)
static struct codelet product_codelet = {.name = "cg_product", .fused = true};
REGISTER_CODELET(product_codelet)
static struct codelet check_codelet = {.name = "solve_check", .fused = true};
REGISTER_CODELET(check_codelet)

static int create_vectors(struct cg_vectors *vectors, const struct linear_operator *matrix, enum precision precision)
{
    struct field **fields[] = {&vectors->correction, &vectors->residual, &vectors->direction, &vectors->product};
    for (int i = 0; i < COUNT_OF(fields); i++)
        TRY(operator_create_vector(fields[i], matrix, precision));
    /* These are only ever updated, which StarPU does not allow before a first write. */
    TRY(submit_zero(vectors->correction));
    return submit_zero(vectors->direction);
}

static void destroy_vectors(const struct cg_vectors *vectors)
{
    field_destroy(vectors->product);
    field_destroy(vectors->direction);
    field_destroy(vectors->residual);
    field_destroy(vectors->correction);
}

int cg_solver_create(struct cg_solver **solver, const struct linear_operator *matrix, const struct multigrid *multigrid)
{
    struct cg_solver *made = *solver = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a solve");
    const struct field *model = matrix->coefficients;
    made->context = field_context(model);
    made->matrix = matrix;
    made->finest = multigrid->levels;
    made->one_slab = field_is_one_slab(model);
    made->loops = made->one_slab && !context_has_gpu(made->context) && level_points(&matrix->grid) < LOOP_BELOW_POINTS;
    made->pairs = made->one_slab && context_has_gpu(made->context);
    made->vectors = &made->single;
    TRY(create_vectors(&made->single, matrix, PRECISION_SINGLE));
    TRY(operator_create_vector(&made->preconditioned, matrix, PRECISION_SINGLE));
    TRY(field_create_record(&made->state, made->context, sizeof(struct cg_state), ON_DEVICE));
    TRY(reduction_create(&made->sum, model, 1, 0));
    TRY(v_cycle_create(&made->cycle, multigrid));
    return submit_zero(made->state);
}

void cg_solver_destroy(struct cg_solver *solver)
{
    if (!solver)
        return;
    v_cycle_destroy(solver->cycle);
    reduction_destroy(&solver->sum);
    field_destroy(solver->state);
    field_destroy(solver->preconditioned);
    destroy_vectors(&solver->precise);
    destroy_vectors(&solver->single);
    free(solver);
}

bool cg_solver_is_done(const struct cg_solver *solver)
{
    return solver->stage == DONE;
}

static bool is_precise(const struct cg_solver *solver)
{
    return solver->vectors == &solver->precise;
}

static int submit_steps(struct cg_solver *solver, struct codelet *codelet, task_sequence *sequence)
{
    return solver->one_slab ? submit_fused(solver->context, codelet, sequence, solver) : sequence(solver);
}

/* out = factor (load - K x) in the precision of the solve, and the total of out . out */
static int submit_true_residual(const struct cg_solver *solver, struct field *out, struct load_vector load,
                                const struct field *x)
{
    const struct linear_operator *matrix = solver->solve->matrix;
    TRY(matrix->methods->residual(out, matrix, load, x, solver->factor, &solver->sum));
    if (matrix->grid.octant) {
        TRY(matrix->methods->hold((struct level_vector){out, NULL}, matrix, solver->solve->load_case));
        TRY(submit_inner_product(&solver->sum, out, out)); /* without the reactions on held values */
    }
    return submit_reduction(&solver->sum);
}

/* A warm solve keeps b in a spare vector, in case the guess turns out worse than none. */
static int measure_load(void *closure)
{
    const struct cg_solver *solver = closure;
    if (!solver->solve->warm)
        TRY(submit_zero(solver->solve->x));
    return submit_true_residual(solver, solver->solve->warm ? solver->vectors->product : solver->vectors->residual,
                                solver->solve->load, NULL);
}

static int measure_residual(void *closure)
{
    const struct cg_solver *solver = closure;
    if (solver->seen.iterations > 0)
        TRY(submit_cg_correct(solver->solve->x, solver->vectors->correction, 1 / solver->factor));
    return submit_true_residual(solver, solver->vectors->residual, solver->solve->load, solver->solve->x);
}

/* The next direction, and K times that. */
static int multiply(void *closure)
{
    const struct cg_solver *solver = closure;
    const struct cg_vectors *v = solver->vectors;
    const struct linear_operator *matrix = is_precise(solver) ? solver->solve->matrix : solver->matrix;
    level_overlap(solver->finest, 1);
    TRY(submit_cg_direction(v->direction, solver->preconditioned, solver->state));
    level_overlap(solver->finest, 0);
    TRY(matrix->methods->apply(v->product, matrix, v->direction, &solver->sum));
    return matrix->methods->hold((struct level_vector){v->product, NULL}, matrix, solver->solve->load_case);
}

static int iterate(void *closure)
{
    const struct cg_solver *solver = closure;
    const struct cg_vectors *v = solver->vectors;
    if (is_precise(solver))
        TRY(submit_copy(solver->single.residual, v->residual));
    TRY(submit_v_cycle(solver->cycle, (struct level_vector){solver->preconditioned, NULL},
                       (struct level_vector){solver->single.residual, NULL},
                       (struct level_vector){solver->single.product, NULL}, solver->solve->load_case, &solver->sum));
    TRY(submit_cg_scalars(solver->state, CG_RZ, &solver->sum));
    TRY(submit_on_level(solver->finest, &product_codelet, multiply, closure));
    TRY(submit_cg_scalars(solver->state, CG_PQ, &solver->sum));
    TRY(submit_cg_update(v, solver->state, &solver->sum));
    return submit_cg_scalars(solver->state, CG_RR, &solver->sum);
}

static int iterate_twice(void *closure)
{
    TRY(iterate(closure));
    return iterate(closure);
}

/* A GPU idles between two tasks, so one holds two iterations if even those are unlikely to end the run. */
static int submit_iteration(struct cg_solver *solver, double rr, double rate)
{
    const bool twice = solver->pairs && !solver->solve->print_iterations && rr * rate * rate > solver->run.goal;
    solver->last_length = twice ? 2 : 1;
    tasks_set_gate(solver->context, solver->state);
    const int status = solver->loops && !solver->solve->print_iterations
                           ? submit_fused_loop(solver->context, &iteration_codelet, iterate, solver)
                           : submit_steps(solver, &iteration_codelet, twice ? iterate_twice : iterate);
    tasks_set_gate(solver->context, NULL);
    TRY(status);
    solver->pending++;
    return field_request_record(solver->state);
}

/* The test of convergence lags by one task, so that the workers need not wait for it; the gate skips an iteration
 * too many. It does not lag behind one that is likely to be the last, since even skipped tasks cost time. */
static int keep_iterating(struct cg_solver *solver, double rr, double rate)
{
    if (solver->pending == 0)
        TRY(submit_iteration(solver, rr, rate));
    const double expected = rr * pow(rate, solver->last_length);
    if (!solver->loops && solver->pending == 1 && expected > 4 * solver->run.goal)
        TRY(submit_iteration(solver, expected, rate));
    return STARCELL_OK;
}

static int finish(struct cg_solver *solver, enum solve_outcome outcome)
{
    struct solve *solve = solver->solve;
    solve->report.outcome = outcome;
    solve->report.relative_residual = !isfinite(solver->rr) ? INFINITY
                                      : solver->bb > 0      ? sqrt(solver->rr / solver->bb)
                                                            : 0;
    solve->report.ran_out = outcome == SOLVE_FAILED && solve->report.cg_iterations == solve->max_iterations;
    solve->squared_residual = solver->rr / (solver->factor * solver->factor);
    solve->energy_error = solve->flexibility * solve->squared_residual;
    solve->slow = solve->slow && outcome == SOLVE_FAILED;
    solver->stage = DONE;
    return STARCELL_OK;
}

static double epsilon_of(const struct cg_solver *solver)
{
    return field_shape(solver->solve->x).precision == PRECISION_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
}

/* |r|^2 that rounding alone may cause, if x is `size` times its change across one voxel. */
static double rounding_noise(const struct cg_solver *solver, double size)
{
    return pow(size * epsilon_of(solver) * solver->solve->unassembled * solver->factor, 2);
}

/* Whether rounding could explain the residual, with x as large as the cell. */
static bool near_floor(const struct cg_solver *solver)
{
    const struct shape shape = field_shape(solver->solve->x);
    return solver->rr <= rounding_noise(solver, 4.0 * (shape.planes + shape.rows + shape.columns));
}

/* x can be far larger than the cell, where a region is only weakly tied to the rest. Its own size then says
 * whether rounding explains the stall: in the solver's units |K| is below 100. A large residual is a failure anyway. */
static int finish_stalled(struct cg_solver *solver)
{
    double xx = 0;
    TRY(submit_true_residual(solver, solver->vectors->product, (struct load_vector){.stored = solver->solve->x}, NULL));
    TRY(reduction_read(&solver->sum, &xx));
    const bool rounding = solver->rr <= pow(100 * epsilon_of(solver), 2) * xx && solver->rr < 1e-6 * solver->bb;
    return finish(solver, rounding ? SOLVE_AT_FLOOR : SOLVE_FAILED);
}

/* A contrast of a million in the coefficients is beyond float32. Without room for more, the solve goes on as is. */
static int become_precise(struct cg_solver *solver)
{
    const struct shape shape = field_shape(solver->solve->x);
    if (!solver->precise.product) {
        const double bytes =
            4.0 * (double)shape_plane_bytes(shape) * tiling_share(field_ranks(solver->state), shape.planes).count;
        if (context_check_memory(solver->context, (struct memory_amount){0, bytes}) != STARCELL_OK)
            return STARCELL_OK;
        TRY(create_vectors(&solver->precise, solver->solve->matrix, PRECISION_DOUBLE));
    }
    solver->vectors = &solver->precise;
    solver->stalls = 0;
    return submit_copy(solver->precise.residual, solver->single.residual);
}

static struct cg_run next_run(const struct cg_solver *solver, double goal, bool restart)
{
    const int done = solver->solve->report.cg_iterations, left = solver->solve->max_iterations - done;
    /* After the first run, a goal well below the residual tells a stall from a near miss. */
    const double wanted = done > 0 ? fmin(goal, solver->rr / 8) : goal;
    const double reachable = wanted >= last_run_gain * solver->rr ? wanted : usual_run_gain * solver->rr;
    /* Rounding gives the residual a mean, which no step removes: a run that aims below it diverges. */
    const double above_noise = fmax(reachable, fmin(rounding_noise(solver, 1), solver->rr / 8));
    const int longest = is_precise(solver) && !near_floor(solver) ? left : LONGEST_RUN;
    return (struct cg_run){.goal = above_noise,
                           .last_goal = goal,
                           .energy = energy_goal_scaled(solver->solve->energy, solver->factor * solver->factor),
                           .limit = left < longest ? left : longest,
                           .patience = solver->solve->patience,
                           .restart = restart};
}

static int decide(struct cg_solver *solver, bool restart)
{
    const struct solve *solve = solver->solve;
    const double goal = solve->tolerance * solve->tolerance * solver->bb;
    /* The estimate of the error is only as good as the residual that the run believed in. */
    const bool accurate = is_accurate(solve->energy, &solve->history) && solver->rr <= 4 * solver->seen.rr;
    if (solver->rr <= goal || accurate)
        return finish(solver, SOLVE_CONVERGED);
    if (solve->slow)
        return finish(solver, SOLVE_FAILED);
    if (solver->stalls > 0 && near_floor(solver))
        return finish(solver, SOLVE_AT_FLOOR);
    if (solve->report.cg_iterations == solve->max_iterations)
        return finish(solver, SOLVE_FAILED);
    if (solver->stalls == MAX_STALLS)
        return finish_stalled(solver);
    const bool was_precise = is_precise(solver);
    if (solver->stalls > 0 && !was_precise && field_shape(solve->x).precision == PRECISION_DOUBLE)
        TRY(become_precise(solver));
    solver->run = next_run(solver, goal, restart || is_precise(solver) != was_precise);
    solver->stage = ITERATING;
    const struct cg_history history = history_scaled(solve->history, solver->factor * solver->factor);
    TRY(submit_cg_begin(solver->state, solver->run, &history));
    return keep_iterating(solver, solver->rr, 0.1);
}

static bool has_foreign_history(const struct cg_solver *solver)
{
    const double expected = solver->solve->squared_residual * solver->factor * solver->factor;
    return expected > 0 && !(fabs(solver->rr - expected) <= 0.01 * expected + rounding_noise(solver, 100));
}

static int after_start(struct cg_solver *solver)
{
    TRY(field_collect_record(solver->sum.total, &solver->bb, sizeof solver->bb));
    solver->rr = solver->bb;
    if (solver->solve->warm)
        TRY(field_collect_record(solver->sum.total, &solver->rr, sizeof solver->rr));
    /* CG would diverge on a load that is only noise, as in a uniform cell. */
    const bool unloaded = solver->bb <= rounding_noise(solver, 100);
    const bool foreign = solver->solve->warm && has_foreign_history(solver);
    const bool needs_energy = solver->solve->energy.relative > 0;
    /* A guess from a known history has a lower energy than zero, even if its residual is larger. */
    const bool worse = !(solver->rr <= solver->bb) && (foreign || solver->solve->squared_residual == 0);
    if (foreign)
        solver->solve->history = (struct cg_history){0};
    if (solver->solve->warm && (unloaded || worse || (foreign && needs_energy))) {
        TRY(submit_zero(solver->solve->x));
        TRY(submit_copy(solver->vectors->residual, solver->vectors->product));
        solver->rr = solver->bb;
    }
    if (unloaded)
        solver->rr = solver->bb = 0;
    solver->best_rr = solver->seen.rr = solver->rr;
    return isfinite(solver->rr) ? decide(solver, true) : finish(solver, SOLVE_FAILED);
}

static int after_iteration(struct cg_solver *solver)
{
    struct solve *solve = solver->solve;
    const struct cg_state *seen = &solver->seen;
    TRY(field_collect_record(solver->state, &solver->seen, sizeof solver->seen));
    solver->pending--;
    const double earlier_rr = seen->iterations > 1 ? seen->earlier_rr : solver->rr;
    solve->history = history_scaled(seen->history, 1 / (solver->factor * solver->factor));
    solve->slow = seen->slow;
    if (solve->print_iterations && !seen->broke_down)
        notice("load case %d, CG iteration %d: |r|/|b| = %.3e", solve->load_case + 1,
               solve->report.cg_iterations + seen->iterations, sqrt(seen->rr / solver->bb));
    if (!seen->closed)
        return keep_iterating(solver, seen->rr, seen->rr / earlier_rr);
    /* A step lowers the error's energy by alpha r.z, which is most of what was left. */
    if (!seen->broke_down)
        solve->flexibility = seen->alpha * seen->rz / earlier_rr;
    solve->report.cg_iterations += seen->iterations;
    /* A run that only chased noise is dropped. */
    if (near_floor(solver) && !(seen->rr < solver->rr))
        solver->seen.iterations = 0;
    solver->stage = CHECKING;
    TRY(submit_steps(solver, &check_codelet, measure_residual));
    return field_request_record(solver->sum.total);
}

static int after_check(struct cg_solver *solver)
{
    struct cg_state skipped;
    for (; solver->pending > 0; solver->pending--)
        TRY(field_collect_record(solver->state, &skipped, sizeof skipped));
    TRY(field_collect_record(solver->sum.total, &solver->rr, sizeof solver->rr));
    if (!isfinite(solver->rr)) {
        solver->rr = solver->bb;
        TRY(submit_zero(solver->solve->x));
        return finish(solver, SOLVE_FAILED);
    }
    solver->stalls = solver->rr < solver->best_rr / 4 ? 0 : solver->stalls + 1;
    solver->best_rr = fmin(solver->best_rr, solver->rr);
    /* The old direction serves on only if the residual it belongs to was nearly the true one. */
    return decide(solver, solver->seen.broke_down || solver->rr > 1.5 * solver->seen.rr);
}

int cg_solver_start(struct cg_solver *solver, struct solve *solve)
{
    const struct shape shape = field_shape(solve->x);
    const double typical = solve->unassembled / sqrt((double)shape_plane_values(shape) * shape.planes);
    solver->solve = solve;
    solver->factor = isnormal(typical) ? ldexp(1, -ilogb(typical)) : 1;
    solver->vectors = &solver->single;
    solver->stalls = 0;
    solver->seen = (struct cg_state){0};
    solver->stage = STARTING;
    solve->report = (struct solve_report){0};
    solve->slow = false;
    tasks_set_load_case(solver->context, solve->load_case);
    TRY(submit_steps(solver, &start_codelet, measure_load));
    TRY(field_request_record(solver->sum.total));
    if (!solve->warm)
        return STARCELL_OK;
    TRY(submit_steps(solver, &check_codelet, measure_residual));
    return field_request_record(solver->sum.total);
}

int cg_solver_advance(struct cg_solver *solver)
{
    if (solver->stage == DONE)
        return STARCELL_OK;
    tasks_set_load_case(solver->context, solver->solve->load_case);
    return solver->stage == STARTING    ? after_start(solver)
           : solver->stage == ITERATING ? after_iteration(solver)
                                        : after_check(solver);
}
