#include "codelets/split/setup_formulas.h"
#include "runtime/task/points_launch.h"

void split_labels_hip(const kernel_call *call)
{
    launch_points<LABELS_OPERANDS, split_levels, label_node>(call);
}

void split_cells_hip(const kernel_call *call)
{
    launch_points<CELLS_OPERANDS, split_levels, coarsen_cell>(call);
}

void split_diagonal_hip(const kernel_call *call)
{
    launch_points<DIAGONAL_OPERANDS, int, find_diagonal>(call);
}
