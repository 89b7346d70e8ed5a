#include "design/repair.h"

#include "base/error.h"
#include "geometry/pieces.h"

#include <math.h>

/* The error of the volume fraction that is aimed at, and the one that is promised. */
static const double VOLUME_AIM = 5e-4, VOLUME_PROMISE = 5e-3;
static const double FIRST_LEVEL_STEP = 0.005, LEVEL_RESOLUTION = 1e-5;

static double excess_of(const struct model *model, double volume_fraction)
{
    return interval_excess(model->options.constraints.volume_fraction, volume_fraction);
}

static int repair_at_level(const struct model *model, struct field *cell, const struct field *function,
                           struct field *spare, struct repair *repair)
{
    const struct ball ball = model->options.feature.ball, gap_ball = model->options.feature.gap_ball;
    const int dim = model->options.problem.grid.dim;
    TRY(submit_dilation(spare, function, repair->level, gap_ball));
    TRY(submit_erosion(cell, spare, 0.5, gap_ball));
    TRY(constraints_pin(model->constraints, cell));
    TRY(submit_erosion(spare, cell, 0.5, ball));
    TRY(submit_dilation(cell, spare, 0.5, ball));
    TRY(constraints_pin(model->constraints, cell));

    struct pieces pieces, cavities;
    TRY(pieces_keep_largest(cell, dim, &pieces));
    if (model->options.constraints.open_pores)
        TRY(pieces_fill_cavities(cell, dim, &cavities));
    TRY(constraints_pin(model->constraints, cell));
    if (pieces.count > 1 || model->options.constraints.open_pores)
        TRY(pieces_count(cell, dim, PHASE_SOLID, &pieces));

    repair->volume_fraction = pieces.fraction;
    repair->flaw = fabs(excess_of(model, pieces.fraction)) > VOLUME_PROMISE ? FLAW_VOLUME : FLAW_NONE;
    for (int axis = 0; axis < dim; axis++) {
        repair->percolates[axis] = pieces.percolates[axis];
        if (!pieces.percolates[axis] || pieces.count != 1)
            repair->flaw = FLAW_PERCOLATION;
    }
    return STARCELL_OK;
}

/* The volume falls with the level, in steps. Brackets the one that is asked for, and then interpolates. */
static int find_level(const struct model *model, struct field *cell, const struct field *function, struct field *spare,
                      struct repair *repair)
{
    struct repair best = *repair;
    double low = 0, high = 1, step = FIRST_LEVEL_STEP;
    for (;;) {
        const double excess = excess_of(model, repair->volume_fraction);
        if (fabs(excess) <= fabs(excess_of(model, best.volume_fraction)))
            best = *repair;
        *(excess > 0 ? &low : &high) = repair->level;
        if (fabs(excess) <= VOLUME_AIM || high - low < LEVEL_RESOLUTION)
            break;
        repair->level += copysign(fmin(step, (high - low) / 2), excess);
        step *= 2;
        TRY(repair_at_level(model, cell, function, spare, repair));
    }
    if (best.level == repair->level)
        return STARCELL_OK;
    repair->level = best.level;
    return repair_at_level(model, cell, function, spare, repair);
}

int repair_cell(const struct model *model, struct field *cell, const struct field *function, struct field *spare,
                struct repair *repair)
{
    TRY(repair_at_level(model, cell, function, spare, repair));
    return find_level(model, cell, function, spare, repair);
}
