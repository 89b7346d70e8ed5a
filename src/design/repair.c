#include "design/repair.h"

#include "base/error.h"
#include "geometry/pieces.h"

int repair_pieces(const struct model *model, struct field *cell)
{
    const int dim = model->options.problem.grid.dim;
    bool changed = false;
    if (model->options.constraints.open_pores)
        TRY(constraints_open_pores(model->constraints, cell, feature_channel(&model->options.feature), &changed));
    TRY(pieces_keep_largest(cell, dim, NULL));
    return constraints_pin(model->constraints, cell);
}

int repair_cell(const struct model *model, struct field *cell, const struct field *filtered, struct field *spare)
{
    const struct ball ball = model->options.feature.ball, gap_ball = model->options.feature.gap_ball;
    TRY(submit_dilation(spare, filtered, 0.5, gap_ball));
    TRY(submit_erosion(cell, spare, 0.5, gap_ball));
    TRY(constraints_pin(model->constraints, cell));
    TRY(submit_erosion(spare, cell, 0.5, ball));
    TRY(submit_dilation(cell, spare, 0.5, ball));
    TRY(constraints_pin(model->constraints, cell));
    return repair_pieces(model, cell);
}
