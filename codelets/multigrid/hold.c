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

static struct codelet hold_codelet = {.name = "hold", .cpu = hold_cpu, .hip = IF_HIP(hold_hip)};
REGISTER_CODELET(hold_codelet)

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
