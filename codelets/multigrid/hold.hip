#include "codelets/multigrid/hold_formulas.h"
#include "runtime/task/points_launch.h"

struct hold_parameters {
    plane_table fields[HOLD_OPERANDS];
    held values;
    int first, count;
};

/* Each face has its own layer of blocks. Where two meet, both write the same zeros. */
static __global__ void hold_kernel(GRID_CONSTANT const hold_parameters p, const int *gate)
{
    const shape nodes = p.fields[HOLD_NODES].shape;
    const int axis = blockIdx.y / 2, last = blockIdx.y % 2;
    const int counts[] = {axis == 0 ? 1 : p.count, axis == 1 ? 1 : nodes.rows, axis == 2 ? 1 : nodes.columns};
    if (is_closed(gate) || (axis == 1 && nodes.rows == 1))
        return;
    FOR_EACH_VALUE (i, static_cast<size_t>(counts[0]) * counts[1] * counts[2]) {
        const int x = axis == 0 ? last * (nodes.planes - 1) : p.first + static_cast<int>(i / counts[2] / counts[1]);
        const int y = axis == 1 ? last * (nodes.rows - 1) : static_cast<int>(i / counts[2] % counts[1]);
        const int z = axis == 2 ? last * (nodes.columns - 1) : static_cast<int>(i % counts[2]);
        if (x >= p.first && x < p.first + p.count)
            hold_components(p.fields, table_plane(&p.fields[HOLD_NODES], x), table_plane(&p.fields[HOLD_COPIES], x),
                            y * nodes.columns + z, held_components(&p.values, nodes, x, y, z));
    }
}

void hold_hip(const kernel_call *call)
{
    hold_parameters p = {{}, *static_cast<const held *>(call->arguments), call->first, call->count};
    if (!tables_of(p.fields, call, HOLD_OPERANDS))
        return;
    const shape nodes = p.fields[HOLD_NODES].shape;
    const size_t largest_face =
        std::max<size_t>(plane_points(nodes), static_cast<size_t>(p.count) * std::max(nodes.rows, nodes.columns));
    launch(call, hold_kernel, dim3(striding_blocks(4 * largest_face), 6), BLOCK_THREADS, p, call->gate);
}
