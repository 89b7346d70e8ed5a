#include "design/score.h"

#include "base/error.h"
#include "design/part.h"
#include "design/strength.h"
#include "geometry/density.h"
#include "geometry/pieces.h"
#include "objective/misfit.h"
#include "objective/stress_term.h"

#include <math.h>

double score_least_width(const struct part_score *score, const struct plan *plan)
{
    return fmin(score->widths.wall / plan->feature.minimum, score->widths.gap / plan->feature.minimum_gap);
}

enum flaw score_flaw(const struct part_score *score, const struct plan *plan, const struct evaluation *value)
{
    for (int axis = 0; axis < plan->grid.dim; axis++)
        if (!score->percolates[axis] || score->pieces != 1)
            return FLAW_PERCOLATION;
    if (score_least_width(score, plan) < WIDTH_PROMISE)
        return FLAW_THIN;
    if (plan->constraints.open_pores && score->cavities > 0)
        return FLAW_CAVITY;
    if (value && fabs(interval_excess(plan->constraints.volume_fraction, value->volume_fraction)) > VOLUME_PROMISE)
        return FLAW_VOLUME;
    return value && stress_margin(&plan->target.loading, value->peak_stress) < 0 ? FLAW_WEAK : FLAW_NONE;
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
    score->flaw = score_flaw(score, plan, NULL);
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
    if (target_concerns_stress(&plan->target))
        (void)add_stress_term(value, &plan->target, false);
    value->objective = value->misfit + value->stress_penalty;
    score->grade = goal_grade(&plan->target, value);
    score->flaw = score_flaw(score, plan, value);
    return STARCELL_OK;
}

int score_peak(struct part_score *score, const struct plan *plan, const struct field *level_set, struct costs *costs)
{
    if (!target_concerns_stress(&plan->target))
        return STARCELL_OK;
    struct strength strength = {0};
    const int status = strength_of_part(&strength, &(struct strength_request){.plan = plan, .costs = costs},
                                        field_context(level_set), &(struct part){.level_set = level_set});
    score->value.peak_stress = strength_highest_peak(&strength);
    strength_release(&strength);
    return status;
}

int score_part(struct part_score *score, const struct plan *plan, const struct field *level_set, struct field *cell,
               const struct field *masks, struct costs *costs)
{
    struct part_measurement measurement;
    TRY(submit_dilation(cell, level_set, 0, ONE_VOXEL));
    TRY(score_shape(score, plan, level_set, cell, masks));
    TRY(part_estimate(&measurement, field_context(level_set), plan, &(struct part){.level_set = level_set}, costs,
                      &score->value));
    if (score->flaw != FLAW_PERCOLATION)
        TRY(part_refine(&measurement, &score->value));
    TRY(score_peak(score, plan, level_set, costs));
    return score_value(score, plan);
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
    return score->grade != other->grade ? score->grade > other->grade : score->value.objective < other->value.objective;
}
