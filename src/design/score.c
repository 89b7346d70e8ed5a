#include "design/score.h"

#include "base/error.h"
#include "geometry/pieces.h"
#include "objective/misfit.h"

#include <math.h>

enum flaw score_flaw(const struct part_score *score, const struct plan *plan, double volume_fraction)
{
    for (int axis = 0; axis < plan->grid.dim; axis++)
        if (!score->percolates[axis] || score->pieces != 1)
            return FLAW_PERCOLATION;
    if (score->widths.wall < WIDTH_PROMISE * plan->feature.minimum ||
        score->widths.gap < WIDTH_PROMISE * plan->feature.minimum_gap)
        return FLAW_THIN;
    if (plan->constraints.open_pores && score->cavities > 0)
        return FLAW_CAVITY;
    const double excess = interval_excess(plan->constraints.volume_fraction, volume_fraction);
    return fabs(excess) > VOLUME_PROMISE ? FLAW_VOLUME : FLAW_NONE;
}

int score_shape(struct part_score *score, const struct plan *plan, const struct field *level_set,
                const struct field *cell, const struct field *masks)
{
    const int dim = plan->grid.dim;
    struct pieces solid, voids = {0};
    TRY(pieces_count(cell, dim, PHASE_SOLID, &solid));
    if (plan->constraints.open_pores)
        TRY(pieces_count(cell, dim, PHASE_VOID, &voids));
    *score = (struct part_score){.pieces = solid.count, .cavities = voids.closed};
    TRY(measure_widths(level_set, &plan->grid, masks, &score->widths));
    for (int axis = 0; axis < dim; axis++)
        score->percolates[axis] = solid.percolates[axis];
    score->flaw = score_flaw(score, plan, NAN);
    return STARCELL_OK;
}

int score_value(struct part_score *score, const struct plan *plan)
{
    struct evaluation *value = &score->value;
    value->misfit = 0;
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        struct misfit *misfit = NULL;
        if (!target_concerns(&plan->target, physics))
            continue;
        TRY(misfit_create(&misfit, &plan->target, physics));
        value->misfit += misfit_value(misfit, &value->tensors[physics], NULL);
        misfit_destroy(misfit);
    }
    value->objective = value->misfit;
    score->grade = goal_grade(&plan->target, value);
    score->flaw = score_flaw(score, plan, value->volume_fraction);
    return STARCELL_OK;
}

/* A full block is worse than a part with a thin place, though only its volume is wrong. */
static double gravity(const struct part_score *score)
{
    const bool is_block = score->flaw == FLAW_VOLUME && score->value.volume_fraction > 1 - VOLUME_PROMISE;
    return is_block ? FLAW_THIN + 0.5 : score->flaw;
}

bool score_is_better(const struct part_score *score, const struct part_score *other)
{
    if (gravity(score) != gravity(other))
        return gravity(score) < gravity(other);
    return score->grade != other->grade ? score->grade > other->grade : score->value.misfit < other->value.misfit;
}
