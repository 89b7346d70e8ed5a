#include "solver/v_cycle.h"

#include "base/error.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <stdlib.h>

struct level_vectors {
    struct level_vector solution, load, spare;
};

struct v_cycle {
    const struct multigrid *multigrid;
    struct level_vectors levels[MAX_LEVELS]; /* the finest level's are the caller's */
    struct level_vector gather_buffer;
};

static struct codelet coarse_cycle_codelet = {.name = "coarse_v_cycle", .fused = true, .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(coarse_cycle_codelet)
static struct codelet visit_codelet = {.name = "level_visit", .fused = true};
REGISTER_CODELET(visit_codelet)

int v_cycle_create(struct v_cycle **cycle, const struct multigrid *multigrid)
{
    struct v_cycle *made = *cycle = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a V-cycle");
    made->multigrid = multigrid;
    for (int l = 1; l < multigrid->count; l++) {
        const struct linear_operator *matrix = multigrid->levels[l].matrix;
        TRY(level_vector_create(&made->levels[l].solution, matrix));
        TRY(level_vector_create(&made->levels[l].load, matrix));
        TRY(level_vector_create(&made->levels[l].spare, matrix));
    }
    const struct level_vector gathered = made->levels[multigrid->first_gathered].load;
    if (gathered.copies)
        TRY(multigrid_create_gather_buffer(&made->gather_buffer.copies, multigrid, gathered.copies));
    return multigrid_create_gather_buffer(&made->gather_buffer.nodes, multigrid, gathered.nodes);
}

void v_cycle_destroy(struct v_cycle *cycle)
{
    if (!cycle)
        return;
    for (int l = 1; l < MAX_LEVELS; l++) {
        level_vector_destroy(cycle->levels[l].solution);
        level_vector_destroy(cycle->levels[l].load);
        level_vector_destroy(cycle->levels[l].spare);
    }
    level_vector_destroy(cycle->gather_buffer);
    free(cycle);
}

/* One level's part in a V-cycle. */
struct visit {
    const struct v_cycle *cycle;
    int level;
    struct level_vector solution, spare, load;
    const struct reduction *sum;
    int load_case;
};

static int hold(const struct visit *visit, struct level_vector x)
{
    const struct linear_operator *matrix = visit->cycle->multigrid->levels[visit->level].matrix;
    return matrix->methods->hold(x, matrix, visit->load_case);
}

/* Two steps, through the spare vector and back. The second has that overlap. */
static int smooth_twice(const struct visit *visit, int first, int second, int overlap, const struct reduction *sum)
{
    const struct multigrid_level *level = &visit->cycle->multigrid->levels[visit->level];
    const struct linear_operator *matrix = level->matrix;
    level_overlap(level, overlap + 1);
    TRY(matrix->methods->smooth(visit->spare, matrix, visit->load, visit->solution, level->roots[first], NULL));
    TRY(hold(visit, visit->spare));
    level_overlap(level, overlap);
    TRY(matrix->methods->smooth(visit->solution, matrix, visit->load, visit->spare, level->roots[second], sum));
    return hold(visit, visit->solution);
}

static int descend(void *closure)
{
    const struct visit *visit = closure;
    const struct v_cycle *cycle = visit->cycle;
    const struct multigrid_level *level = &cycle->multigrid->levels[visit->level];
    const struct linear_operator *matrix = level->matrix, *coarse = level[1].matrix;
    const bool buffered = visit->level + 1 == cycle->multigrid->first_gathered && cycle->gather_buffer.nodes;
    const int widest = level->overlap + 2 * level->degree - 2;
    level_overlap(level, widest);
    TRY(matrix->methods->presmooth(visit->solution, matrix, visit->load, level->roots));
    TRY(hold(visit, visit->solution));
    for (int step = 2; step < level->degree; step += 2)
        TRY(smooth_twice(visit, step, step + 1, widest - step, NULL));
    level_overlap(level, level->defect_overlap);
    TRY(matrix->methods->defect(visit->spare, matrix, visit->load, visit->solution));
    level_overlap(level, 0);
    const struct level_vector load = buffered ? cycle->gather_buffer : cycle->levels[visit->level + 1].load;
    TRY(coarse->methods->restrict_vector(load, coarse, visit->spare));
    return coarse->methods->hold(load, coarse, visit->load_case);
}

static int ascend(void *closure)
{
    const struct visit *visit = closure;
    const struct multigrid_level *level = &visit->cycle->multigrid->levels[visit->level];
    const struct linear_operator *coarse = level[1].matrix;
    level_overlap(level, level->overlap + level->degree);
    TRY(coarse->methods->prolong(visit->solution, coarse, visit->cycle->levels[visit->level + 1].solution));
    for (int step = level->degree - 1; step > 0; step -= 2)
        TRY(smooth_twice(visit, step, step - 1, level->overlap + step - 1, step == 1 ? visit->sum : NULL));
    return STARCELL_OK;
}

static int pay_visit(struct visit visit, task_sequence *action)
{
    return submit_on_level(&visit.cycle->multigrid->levels[visit.level], &visit_codelet, action, &visit);
}

/* Applies `action` to the coarse levels from `first` towards `end`, which is left out. */
static int each_level(const struct visit *finest, int first, int end, task_sequence *action)
{
    const struct v_cycle *cycle = finest->cycle;
    for (int level = first; level != end; level += first < end ? 1 : -1) {
        const struct level_vectors *vectors = &cycle->levels[level];
        TRY(pay_visit(
            (struct visit){cycle, level, vectors->solution, vectors->spare, vectors->load, NULL, finest->load_case},
            action));
    }
    return STARCELL_OK;
}

static int cycle_gathered_levels(void *closure)
{
    const struct visit *finest = closure;
    const struct v_cycle *cycle = finest->cycle;
    const int gathered = cycle->multigrid->first_gathered, bottom = cycle->multigrid->count - 1;
    const struct linear_operator *coarsest = cycle->multigrid->levels[bottom].matrix;
    if (cycle->gather_buffer.nodes)
        TRY(submit_copy(cycle->levels[gathered].load.nodes, cycle->gather_buffer.nodes));
    if (cycle->gather_buffer.copies)
        TRY(submit_copy(cycle->levels[gathered].load.copies, cycle->gather_buffer.copies));
    TRY(each_level(finest, gathered, bottom, descend));
    TRY(coarsest->methods->solve(cycle->levels[bottom].solution, coarsest, cycle->levels[bottom].load,
                                 finest->load_case));
    return each_level(finest, bottom - 1, gathered - 1, ascend);
}

int submit_v_cycle(const struct v_cycle *cycle, struct level_vector solution, struct level_vector load,
                   struct level_vector spare, int load_case, const struct reduction *sum)
{
    struct visit finest = {cycle, 0, solution, spare, load, sum, load_case};
    const int gathered = cycle->multigrid->first_gathered;
    TRY(pay_visit(finest, descend));
    TRY(each_level(&finest, 1, gathered, descend));
    TRY(submit_fused(field_context(solution.nodes), &coarse_cycle_codelet, cycle_gathered_levels, &finest));
    TRY(each_level(&finest, gathered - 1, 0, ascend));
    return pay_visit(finest, ascend);
}
