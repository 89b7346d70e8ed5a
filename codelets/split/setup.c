#include "codelets/multigrid/transfer.h"
#include "codelets/split/setup_formulas.h"
#include "codelets/split/split.h"

static void split_labels_cpu(const struct kernel_call *call)
{
    struct plane_table fields[LABELS_OPERANDS];
    if (tables_of(fields, call, LABELS_OPERANDS))
        FOR_EACH_POINT (at, call)
            label_node(fields, call->arguments, at);
}

static void split_cells_cpu(const struct kernel_call *call)
{
    struct plane_table fields[CELLS_OPERANDS];
    if (tables_of(fields, call, CELLS_OPERANDS))
        FOR_EACH_POINT (at, call)
            coarsen_cell(fields, call->arguments, at);
}

static void split_diagonal_cpu(const struct kernel_call *call)
{
    struct plane_table fields[DIAGONAL_OPERANDS];
    if (tables_of(fields, call, DIAGONAL_OPERANDS))
        FOR_EACH_POINT (at, call)
            find_diagonal(fields, call->arguments, at);
}

static struct codelet labels_codelet = {
    .name = "split_labels", .cpu = split_labels_cpu, .hip = IF_HIP(split_labels_hip)};
REGISTER_CODELET(labels_codelet)
static struct codelet cells_codelet = {.name = "split_cells", .cpu = split_cells_cpu, .hip = IF_HIP(split_cells_hip)};
REGISTER_CODELET(cells_codelet)
static struct codelet diagonal_codelet = {
    .name = "split_diagonal", .cpu = split_diagonal_cpu, .hip = IF_HIP(split_diagonal_hip)};
REGISTER_CODELET(diagonal_codelet)

int submit_split_labels(struct field *labels, const struct field *fine, struct split_levels levels)
{
    const struct operand operands[] = {
        [LABELS_OUT] = {labels, ACCESS_WRITE, 0, 0}, [LABELS_FINE] = fine_operand(fine, 2)};
    return submit_tasks(&labels_codelet, operands, COUNT_OF(operands), &levels, sizeof levels);
}

int submit_split_cells(struct field *cells, const struct field *labels, const struct field *fine,
                       struct split_levels levels)
{
    const struct operand operands[] = {[CELLS_OUT] = {cells, ACCESS_WRITE, 0, 0},
                                       [CELLS_LABELS] = {labels, ACCESS_READ, 0, 1},
                                       [CELLS_FINE] = fine_operand(fine, 2)};
    return submit_tasks(&cells_codelet, operands, COUNT_OF(operands), &levels, sizeof levels);
}

int submit_split_diagonal(const struct split_matrix *matrix)
{
    const struct operand operands[] = {[DIAGONAL_SCALE] = {matrix->scale, ACCESS_WRITE, 0, 0},
                                       [DIAGONAL_INVERSE] = {matrix->inverse_diagonal, ACCESS_WRITE, 0, 0},
                                       [DIAGONAL_LINKS] = {matrix->links, ACCESS_WRITE, 0, 0},
                                       [DIAGONAL_CELLS] = {matrix->cells, ACCESS_READ, 1, 0}};
    return submit_tasks(&diagonal_codelet, operands, COUNT_OF(operands), &matrix->element->matrix->dim, sizeof(int));
}
