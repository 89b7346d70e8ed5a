#include "codelets/multigrid/hold.h"

#include "runtime/task/task.h"

static void hold_cpu(const struct kernel_call *call)
{
    struct plane_table fields[HOLD_OPERANDS];
    if (!tables_of(fields, call, HOLD_OPERANDS))
        return;
    const struct held *held = call->arguments;
    const struct shape shape = fields[HOLD_NODES].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        void *nodes = table_plane(&fields[HOLD_NODES], x), *copies = table_plane(&fields[HOLD_COPIES], x);
        for (int y = 0; y < shape.rows; y++) {
            const bool on_face = held_along(held, 0, x, shape.planes) | held_along(held, 1, y, shape.rows);
            for (int z = 0; z < shape.columns; z += on_face ? 1 : shape.columns - 1)
                hold_components(fields, nodes, copies, y * shape.columns + z, held_components(held, shape, x, y, z));
        }
    }
}

static void squares_cpu(const struct kernel_call *call)
{
    enum { RUNNING_SUMS = 4 };
    const struct shape shape = call->operands[SQUARES_IN].shape;
    for (int x = call->first; x < call->first + call->count; x++) {
        const void *values = plane_at(&call->operands[SQUARES_IN], x);
        double sums[RUNNING_SUMS] = {0};
        for (size_t i = 0; i < shape_plane_values(shape); i++) {
            const double value =
                shape.precision == PRECISION_SINGLE ? ((const float *)values)[i] : ((const double *)values)[i];
            sums[i % RUNNING_SUMS] += value * value;
        }
        *(double *)plane_at(&call->operands[SQUARES_SUM], x) = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

static struct codelet hold_codelet = {.name = "hold", .cpu = hold_cpu, .hip = IF_HIP(hold_hip)};
REGISTER_CODELET(hold_codelet)
static struct codelet squares_codelet = {.name = "squares", .cpu = squares_cpu, .hip = IF_HIP(squares_hip)};
REGISTER_CODELET(squares_codelet)

int submit_hold(struct field *nodes, struct field *copies, struct held held)
{
    const struct operand operands[] = {
        [HOLD_NODES] = {nodes, ACCESS_UPDATE, 0, 0}, [HOLD_COPIES] = {copies, ACCESS_UPDATE, 0, 0}};
    return submit_tasks(&hold_codelet, operands, COUNT_OF(operands), &held, sizeof held);
}

int submit_clear_outside(struct field *voxels)
{
    return submit_hold(voxels, NULL, (struct held){{{0, 1}, {0, 1}, {0, 1}}});
}

int submit_squares(const struct reduction *sum, const struct field *field)
{
    const struct operand operands[] = {
        [SQUARES_SUM] = {sum->partial, ACCESS_WRITE, 0, 0}, [SQUARES_IN] = {field, ACCESS_READ, 0, 0}};
    return submit_tasks(&squares_codelet, operands, COUNT_OF(operands), NULL, 0);
}
