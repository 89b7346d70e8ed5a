#include "solver/cg.h"

#include "base/error.h"
#include "codelets/vector/cg.h"
#include "runtime/context.h"
#include "runtime/machine/ranks.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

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

struct lane {
    const struct multigrid *multigrid;
    struct cycle *cycle;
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
static struct codelet check_codelet = {.name = "solve_check", .fused = true};
REGISTER_CODELET(check_codelet)

static int create_vectors(struct cg_vectors *vectors, struct stiffness stiffness, enum precision precision)
{
    struct field **fields[] = {&vectors->correction, &vectors->residual, &vectors->direction, &vectors->product};
    for (int i = 0; i < COUNT_OF(fields); i++)
        TRY(field_create_like(fields[i], stiffness.scale, stiffness.element->dim, precision));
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

int lane_create(struct lane **lane, const struct multigrid *multigrid)
{
    struct lane *made = *lane = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a solve");
    const struct stiffness stiffness = multigrid_stiffness(multigrid);
    const struct shape shape = field_shape(stiffness.scale);
    made->multigrid = multigrid;
    made->one_slab = ranks_count(field_ranks(stiffness.scale)) == 1 && field_tiling(stiffness.scale)->count == 1;
    made->loops = made->one_slab && !context_has_gpu(field_context(stiffness.scale)) &&
                  shape_plane_values(shape) * (size_t)shape.planes < LOOP_BELOW_POINTS;
    made->pairs = made->one_slab && context_has_gpu(field_context(stiffness.scale));
    made->vectors = &made->single;
    TRY(create_vectors(&made->single, stiffness, PRECISION_SINGLE));
    TRY(field_create_like(&made->preconditioned, stiffness.scale, stiffness.element->dim, PRECISION_SINGLE));
    TRY(field_create_record(&made->state, field_context(stiffness.scale), sizeof(struct cg_state), ON_DEVICE));
    TRY(reduction_create(&made->sum, stiffness.scale, 1, 0));
    TRY(cycle_create(&made->cycle, multigrid));
    return submit_zero(made->state);
}

void lane_destroy(struct lane *lane)
{
    if (!lane)
        return;
    cycle_destroy(lane->cycle);
    reduction_destroy(&lane->sum);
    field_destroy(lane->state);
    field_destroy(lane->preconditioned);
    destroy_vectors(&lane->precise);
    destroy_vectors(&lane->single);
    free(lane);
}

bool lane_is_done(const struct lane *lane)
{
    return lane->stage == DONE;
}

static bool is_precise(const struct lane *lane)
{
    return lane->vectors == &lane->precise;
}

static int submit_steps(struct lane *lane, struct codelet *codelet, task_sequence *sequence)
{
    return lane->one_slab ? submit_fused(field_context(lane->state), codelet, sequence, lane) : sequence(lane);
}

static int submit_true_residual(const struct lane *lane, struct field *out, const struct field *x)
{
    const struct residual_terms terms = {lane->solve->load, x, lane->solve->strain, lane->factor};
    TRY(submit_residual(out, lane->solve->stiffness, terms, &lane->sum));
    return submit_reduction(&lane->sum);
}

/* A warm solve keeps b in a spare vector, in case the guess turns out worse than none. */
static int measure_load(void *closure)
{
    const struct lane *lane = closure;
    if (!lane->solve->warm)
        TRY(submit_zero(lane->solve->x));
    return submit_true_residual(lane, lane->solve->warm ? lane->vectors->product : lane->vectors->residual, NULL);
}

static int measure_residual(void *closure)
{
    const struct lane *lane = closure;
    if (lane->seen.iterations > 0)
        TRY(submit_cg_correct(lane->solve->x, lane->vectors->correction, 1 / lane->factor));
    return submit_true_residual(lane, lane->vectors->residual, lane->solve->x);
}

static int iterate(void *closure)
{
    const struct lane *lane = closure;
    const struct cg_vectors *v = lane->vectors;
    if (is_precise(lane))
        TRY(submit_copy(lane->single.residual, v->residual));
    TRY(submit_v_cycle(lane->cycle, lane->preconditioned, lane->single.residual, lane->single.product, &lane->sum));
    TRY(submit_cg_scalars(lane->state, CG_RZ, &lane->sum));
    TRY(submit_cg_direction(v->direction, lane->preconditioned, lane->state));
    TRY(submit_product(v->product, is_precise(lane) ? lane->solve->stiffness : multigrid_stiffness(lane->multigrid),
                       v->direction, &lane->sum));
    TRY(submit_cg_scalars(lane->state, CG_PQ, &lane->sum));
    TRY(submit_cg_update(v, lane->state, &lane->sum));
    return submit_cg_scalars(lane->state, CG_RR, &lane->sum);
}

static int iterate_twice(void *closure)
{
    TRY(iterate(closure));
    return iterate(closure);
}

/* A GPU idles between two tasks, so one holds two iterations if even those are unlikely to end the run. */
static int submit_iteration(struct lane *lane, double rr, double rate)
{
    const bool twice = lane->pairs && !lane->solve->print_iterations && rr * rate * rate > lane->run.goal;
    lane->last_length = twice ? 2 : 1;
    tasks_set_gate(field_context(lane->state), lane->state);
    const int status = lane->loops && !lane->solve->print_iterations
                           ? submit_fused_loop(field_context(lane->state), &iteration_codelet, iterate, lane)
                           : submit_steps(lane, &iteration_codelet, twice ? iterate_twice : iterate);
    tasks_set_gate(field_context(lane->state), NULL);
    TRY(status);
    lane->pending++;
    return field_request_record(lane->state);
}

/* The test of convergence lags by one task, so that the workers need not wait for it; the gate skips an iteration
 * too many. It does not lag behind one that is likely to be the last, since even skipped tasks cost time. */
static int keep_iterating(struct lane *lane, double rr, double rate)
{
    if (lane->pending == 0)
        TRY(submit_iteration(lane, rr, rate));
    const double expected = rr * pow(rate, lane->last_length);
    if (!lane->loops && lane->pending == 1 && expected > 4 * lane->run.goal)
        TRY(submit_iteration(lane, expected, rate));
    return STARCELL_OK;
}

static int finish(struct lane *lane, enum solve_outcome outcome)
{
    struct solve *solve = lane->solve;
    solve->report.outcome = outcome;
    solve->report.relative_residual = !isfinite(lane->rr) ? INFINITY : lane->bb > 0 ? sqrt(lane->rr / lane->bb) : 0;
    solve->report.ran_out = outcome == SOLVE_FAILED && solve->report.cg_iterations == solve->max_iterations;
    solve->energy_error = solve->flexibility * lane->rr / (lane->factor * lane->factor);
    lane->stage = DONE;
    return STARCELL_OK;
}

static double epsilon_of(const struct lane *lane)
{
    return field_shape(lane->solve->x).precision == PRECISION_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
}

/* |r|^2 that rounding alone may cause, if x is `size` times the displacement across one voxel. */
static double rounding_noise(const struct lane *lane, double size)
{
    return pow(size * epsilon_of(lane) * lane->solve->unassembled * lane->factor, 2);
}

/* Whether rounding could explain the residual, with x as large as the cell. */
static bool near_floor(const struct lane *lane)
{
    const struct shape shape = field_shape(lane->solve->x);
    return lane->rr <= rounding_noise(lane, 4.0 * (shape.planes + shape.rows + shape.columns));
}

/* A change of state can be far larger than the cell, where a stiff part hangs in the void. Its own size then says
 * whether rounding explains the stall: in the solver's units |K| is below 100. A large residual is a failure anyway. */
static int finish_stalled(struct lane *lane)
{
    double xx = 0;
    const struct residual_terms just_x = {lane->solve->x, NULL, NULL, lane->factor};
    TRY(submit_residual(lane->vectors->product, lane->solve->stiffness, just_x, &lane->sum));
    TRY(submit_reduction(&lane->sum));
    TRY(reduction_read(&lane->sum, &xx));
    const bool rounding = lane->rr <= pow(100 * epsilon_of(lane), 2) * xx && lane->rr < 1e-6 * lane->bb;
    return finish(lane, rounding ? SOLVE_AT_FLOOR : SOLVE_FAILED);
}

/* Parts that hang in a void a million times softer are beyond float32. Without room for more, the solve goes on as is.
 */
static int become_precise(struct lane *lane)
{
    const struct shape shape = field_shape(lane->solve->x);
    if (!lane->precise.product) {
        const double bytes =
            4.0 * (double)shape_plane_bytes(shape) * tiling_share(field_ranks(lane->state), shape.planes).count;
        if (context_check_memory(field_context(lane->state), (struct memory_amount){0, bytes}) != STARCELL_OK)
            return STARCELL_OK;
        TRY(create_vectors(&lane->precise, lane->solve->stiffness, PRECISION_DOUBLE));
    }
    lane->vectors = &lane->precise;
    lane->stalls = 0;
    return submit_copy(lane->precise.residual, lane->single.residual);
}

static struct cg_run next_run(const struct lane *lane, double goal, bool restart)
{
    const int done = lane->solve->report.cg_iterations, left = lane->solve->max_iterations - done;
    /* After the first run, a goal well below the residual tells a stall from a near miss. */
    const double wanted = done > 0 ? fmin(goal, lane->rr / 8) : goal;
    const double reachable = wanted >= last_run_gain * lane->rr ? wanted : usual_run_gain * lane->rr;
    /* Rounding gives the residual a mean, which no step removes: a run that aims below it diverges. */
    const double above_noise = fmax(reachable, fmin(rounding_noise(lane, 1), lane->rr / 8));
    const int longest = is_precise(lane) && !near_floor(lane) ? left : LONGEST_RUN;
    return (struct cg_run){above_noise, left < longest ? left : longest, restart};
}

static int decide(struct lane *lane, bool restart)
{
    const struct solve *solve = lane->solve;
    const double goal = solve->tolerance * solve->tolerance * lane->bb;
    if (lane->rr <= goal)
        return finish(lane, SOLVE_CONVERGED);
    if (lane->stalls > 0 && near_floor(lane))
        return finish(lane, SOLVE_AT_FLOOR);
    if (solve->report.cg_iterations == solve->max_iterations)
        return finish(lane, SOLVE_FAILED);
    if (lane->stalls == MAX_STALLS)
        return finish_stalled(lane);
    const bool was_precise = is_precise(lane);
    if (lane->stalls > 0 && !was_precise && field_shape(solve->x).precision == PRECISION_DOUBLE)
        TRY(become_precise(lane));
    lane->run = next_run(lane, goal, restart || is_precise(lane) != was_precise);
    lane->stage = ITERATING;
    TRY(submit_cg_begin(lane->state, lane->run));
    return keep_iterating(lane, lane->rr, 0.1);
}

static int after_start(struct lane *lane)
{
    TRY(field_collect_record(lane->sum.total, &lane->bb, sizeof lane->bb));
    lane->rr = lane->bb;
    if (lane->solve->warm)
        TRY(field_collect_record(lane->sum.total, &lane->rr, sizeof lane->rr));
    /* CG would diverge on a load that is only noise, as in a uniform cell. */
    const bool unloaded = lane->bb <= rounding_noise(lane, 100);
    if (lane->solve->warm && (unloaded || !(lane->rr <= lane->bb))) {
        TRY(submit_zero(lane->solve->x));
        TRY(submit_copy(lane->vectors->residual, lane->vectors->product));
        lane->rr = lane->bb;
    }
    if (unloaded)
        lane->rr = lane->bb = 0;
    lane->best_rr = lane->rr;
    return isfinite(lane->rr) ? decide(lane, true) : finish(lane, SOLVE_FAILED);
}

static int after_iteration(struct lane *lane)
{
    struct solve *solve = lane->solve;
    const struct cg_state *seen = &lane->seen;
    TRY(field_collect_record(lane->state, &lane->seen, sizeof lane->seen));
    lane->pending--;
    const double earlier_rr = seen->iterations > 1 ? seen->earlier_rr : lane->rr;
    if (solve->print_iterations && !seen->broke_down)
        notice("load case %d, CG iteration %d: |r|/|b| = %.3e", solve->load_case + 1,
               solve->report.cg_iterations + seen->iterations, sqrt(seen->rr / lane->bb));
    if (!seen->closed)
        return keep_iterating(lane, seen->rr, seen->rr / earlier_rr);
    /* A step lowers the error's energy by alpha r.z, which is most of what was left. */
    if (!seen->broke_down)
        solve->flexibility = seen->alpha * seen->rz / earlier_rr;
    solve->report.cg_iterations += seen->iterations;
    /* A run that only chased noise is dropped. */
    if (near_floor(lane) && !(seen->rr < lane->rr))
        lane->seen.iterations = 0;
    lane->stage = CHECKING;
    TRY(submit_steps(lane, &check_codelet, measure_residual));
    return field_request_record(lane->sum.total);
}

static int after_check(struct lane *lane)
{
    struct cg_state skipped;
    for (; lane->pending > 0; lane->pending--)
        TRY(field_collect_record(lane->state, &skipped, sizeof skipped));
    TRY(field_collect_record(lane->sum.total, &lane->rr, sizeof lane->rr));
    if (!isfinite(lane->rr)) {
        lane->rr = lane->bb;
        TRY(submit_zero(lane->solve->x));
        return finish(lane, SOLVE_FAILED);
    }
    lane->stalls = lane->rr < lane->best_rr / 4 ? 0 : lane->stalls + 1;
    lane->best_rr = fmin(lane->best_rr, lane->rr);
    /* The old direction serves on only if the residual it belongs to was nearly the true one. */
    return decide(lane, lane->seen.broke_down || lane->rr > 1.5 * lane->seen.rr);
}

int lane_start(struct lane *lane, struct solve *solve)
{
    const struct shape shape = field_shape(solve->x);
    const double typical = solve->unassembled / sqrt((double)shape_plane_values(shape) * shape.planes);
    lane->solve = solve;
    lane->factor = isnormal(typical) ? ldexp(1, -ilogb(typical)) : 1;
    lane->vectors = &lane->single;
    lane->stalls = 0;
    lane->seen = (struct cg_state){0};
    lane->stage = STARTING;
    solve->report = (struct solve_report){0};
    tasks_set_load_case(field_context(lane->state), solve->load_case);
    TRY(submit_steps(lane, &start_codelet, measure_load));
    TRY(field_request_record(lane->sum.total));
    if (!solve->warm)
        return STARCELL_OK;
    TRY(submit_steps(lane, &check_codelet, measure_residual));
    return field_request_record(lane->sum.total);
}

int lane_advance(struct lane *lane)
{
    if (lane->stage == DONE)
        return STARCELL_OK;
    tasks_set_load_case(field_context(lane->state), lane->solve->load_case);
    return lane->stage == STARTING    ? after_start(lane)
           : lane->stage == ITERATING ? after_iteration(lane)
                                      : after_check(lane);
}
