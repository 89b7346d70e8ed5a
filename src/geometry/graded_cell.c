#include "geometry/graded_cell.h"

#include "base/text.h"

#include <stdlib.h>

static bool changes_along(const struct grading *grading, int axis)
{
    const int *cells = grading->cells;
    for (int i = 0; i < cells[0]; i++)
        for (int j = 0; j < cells[1]; j++)
            for (int k = 0; k < cells[2]; k++)
                if (grading_cell_value(grading, i, j, k) !=
                    grading_cell_value(grading, i + (axis == 0), j + (axis == 1), k + (axis == 2)))
                    return true;
    return false;
}

static void choose_strides(const struct grading *grading, size_t strides[3])
{
    size_t stride = 1;
    for (int changes = 0; changes < 2; changes++)
        for (int axis = 2; axis >= 0; axis--)
            if (changes_along(grading, axis) == changes) {
                strides[axis] = stride;
                stride *= (size_t)grading->cells[axis];
            }
}

int graded_cell_create(struct graded_cell *cell, const struct block *whole)
{
    const struct grid rimmed = rimmed_grid(&whole->cell);
    *cell = (struct graded_cell){.whole = whole,
                                 .block = {.cell = whole->cell,
                                           .repeat = {1, 1, 1},
                                           .values = calloc(grid_points(&whole->cell), sizeof(double)),
                                           .rimmed = calloc(grid_points(&rimmed), sizeof(double)),
                                           .has_margins = true},
                                 .around = {NAN}};
    choose_strides(whole->grading, cell->strides);
    return cell->block.values && cell->block.rimmed ? STARCELL_OK : fail_memory();
}

void graded_cell_release(struct graded_cell *cell)
{
    free(cell->block.values);
    free(cell->block.rimmed);
}

static void fill(struct graded_cell *cell)
{
    const int *n = cell->block.cell.n, *at = cell->at, rim = cell->block.cell.dim == 3;
    double *values = cell->block.values, *row = cell->block.rimmed;
    for (int i = -1; i <= n[0]; i++)
        for (int j = -1; j <= n[1]; j++, row += n[2] + 2 * rim) {
            block_graded_row(cell->whole, (const int[]){at[0] * n[0] + i, at[1] * n[1] + j, at[2] * n[2] - rim},
                             n[2] + 2 * rim, row);
            for (int k = 0; k < n[2] && i >= 0 && i < n[0] && j >= 0 && j < n[1]; k++)
                *values++ = row[k + rim];
        }
}

bool graded_cell_move(struct graded_cell *cell, size_t step)
{
    const struct grading *grading = cell->whole->grading;
    int *at = cell->at;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int)(step / cell->strides[axis] % (size_t)grading->cells[axis]);
    bool differs = false;
    for (int a = 0; a < 27; a++) {
        const double value = grading_cell_value(grading, at[0] + a / 9 - 1, at[1] + a / 3 % 3 - 1, at[2] + a % 3 - 1);
        differs |= value != cell->around[a];
        cell->around[a] = value;
    }
    if (differs)
        fill(cell);
    return differs;
}
