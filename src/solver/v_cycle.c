#include "solver/v_cycle.h"

#include "base/error.h"
#include "runtime/task/copy.h"
#include "runtime/task/task.h"

#include <stdlib.h>

struct level_vectors {
    struct field *solution, *load, *spare;
};

struct v_cycle {
    const struct multigrid *multigrid;
    struct level_vectors levels[MAX_LEVELS]; /* the finest level's are the caller's */
    struct field *gather_buffer;
};

static struct codelet coarse_cycle_codelet = {.name = "coarse_v_cycle", .fused = true, .urgency = URGENCY_CRITICAL};
REGISTER_CODELET(coarse_cycle_codelet)

int v_cycle_create(struct v_cycle **cycle, const struct multigrid *multigrid)
{
    struct v_cycle *made = *cycle = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for a V-cycle");
    made->multigrid = multigrid;
    for (int l = 1; l < multigrid->count; l++) {
        const struct linear_operator *matrix = multigrid->levels[l].matrix;
        TRY(operator_create_vector(&made->levels[l].solution, matrix, PRECISION_SINGLE));
        TRY(operator_create_vector(&made->levels[l].load, matrix, PRECISION_SINGLE));
        TRY(operator_create_vector(&made->levels[l].spare, matrix, PRECISION_SINGLE));
    }
    return multigrid_create_gather_buffer(&made->gather_buffer, multigrid,
                                          made->levels[multigrid->first_gathered].load);
}

void v_cycle_destroy(struct v_cycle *cycle)
{
    if (!cycle)
        return;
    for (int l = 1; l < MAX_LEVELS; l++) {
        field_destroy(cycle->levels[l].solution);
        field_destroy(cycle->levels[l].load);
        field_destroy(cycle->levels[l].spare);
    }
    field_destroy(cycle->gather_buffer);
    free(cycle);
}

/* One level's part in a V-cycle. */
struct visit {
    const struct v_cycle *cycle;
    int level;
    struct field *solution, *spare;
    const struct field *load;
    const struct reduction *sum;
};

/* Two steps, through the spare vector and back. */
static int smooth_twice(const struct visit *visit, int first, int second, const struct reduction *sum)
{
    const struct multigrid_level *level = &visit->cycle->multigrid->levels[visit->level];
    const struct linear_operator *matrix = level->matrix;
    TRY(matrix->methods->smooth(visit->spare, matrix, visit->load, visit->solution, level->roots[first], NULL));
    return matrix->methods->smooth(visit->solution, matrix, visit->load, visit->spare, level->roots[second], sum);
}

static int descend(const struct visit *visit)
{
    const struct v_cycle *cycle = visit->cycle;
    const struct multigrid_level *level = &cycle->multigrid->levels[visit->level];
    const struct linear_operator *matrix = level->matrix;
    const bool buffered = visit->level + 1 == cycle->multigrid->first_gathered && cycle->gather_buffer;
    TRY(matrix->methods->presmooth(visit->solution, matrix, visit->load, level->roots));
    for (int step = 2; step < level->degree; step += 2)
        TRY(smooth_twice(visit, step, step + 1, NULL));
    TRY(matrix->methods->residual(visit->spare, matrix, (struct load_vector){.stored = visit->load}, visit->solution, 1,
                                  NULL));
    return matrix->methods->restrict_vector(buffered ? cycle->gather_buffer : cycle->levels[visit->level + 1].load,
                                            matrix, visit->spare);
}

static int ascend(const struct visit *visit)
{
    const struct multigrid_level *level = &visit->cycle->multigrid->levels[visit->level];
    TRY(level->matrix->methods->prolong(visit->solution, level->matrix,
                                        visit->cycle->levels[visit->level + 1].solution));
    for (int step = level->degree - 1; step > 0; step -= 2)
        TRY(smooth_twice(visit, step, step - 1, step == 1 ? visit->sum : NULL));
    return STARCELL_OK;
}

/* Applies `action` to the coarse levels from `first` towards `end`, which is left out. */
static int each_level(const struct v_cycle *cycle, int first, int end, int (*action)(const struct visit *))
{
    for (int level = first; level != end; level += first < end ? 1 : -1) {
        const struct level_vectors *vectors = &cycle->levels[level];
        TRY(action(&(struct visit){cycle, level, vectors->solution, vectors->spare, vectors->load, NULL}));
    }
    return STARCELL_OK;
}

static int cycle_gathered_levels(void *closure)
{
    const struct v_cycle *cycle = ((const struct visit *)closure)->cycle;
    const int gathered = cycle->multigrid->first_gathered, bottom = cycle->multigrid->count - 1;
    const struct linear_operator *coarsest = cycle->multigrid->levels[bottom].matrix;
    if (cycle->gather_buffer)
        TRY(submit_copy(cycle->levels[gathered].load, cycle->gather_buffer));
    TRY(each_level(cycle, gathered, bottom, descend));
    TRY(coarsest->methods->solve(cycle->levels[bottom].solution, coarsest, cycle->levels[bottom].load));
    return each_level(cycle, bottom - 1, gathered - 1, ascend);
}

int submit_v_cycle(const struct v_cycle *cycle, struct field *solution, const struct field *load, struct field *spare,
                   const struct reduction *sum)
{
    struct visit finest = {cycle, 0, solution, spare, load, sum};
    const int gathered = cycle->multigrid->first_gathered;
    TRY(descend(&finest));
    TRY(each_level(cycle, 1, gathered, descend));
    TRY(submit_fused(field_context(solution), &coarse_cycle_codelet, cycle_gathered_levels, &finest));
    TRY(each_level(cycle, gathered - 1, 0, ascend));
    return ascend(&finest);
}
