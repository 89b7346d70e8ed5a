#include "codelets/operator/turn_formulas.h"
#include "runtime/task/launch.h"

/* Writes are contiguous. The rows of a block's patch read neighbouring values, which the cache then holds. */
template <typename real>
static __global__ void turn_kernel(real *to, segment from, shape extent, column_grid grid)
{
    const column at = grid.mine();
    if (!at.inside || at.z < from.first || at.z >= from.first + from.count)
        return;
    const real *source = reinterpret_cast<const real *>(from.data) + (at.z - from.first) * shape_plane_values(extent);
    for (int x = at.first; x < at.end; x++)
        for (int i = 0; i < extent.components; i++)
            to[grid.own_plane(x, extent.components) + i * grid.rows * grid.columns + at.offset] =
                __ldg(source + turned_offset(extent, x, i, at.y));
}

void turn_hip(const kernel_call *call)
{
    const column_grid grid(call, TURN_TO);
    const planes &from = call->operands[TURN_FROM];
    with_precision(call, TURN_TO, [&](auto zero) {
        for (int s = 0; s < from.segment_count; s++)
            launch(call, turn_kernel<decltype(zero)>, grid.blocks(), BLOCK_THREADS, own<decltype(zero)>(call, TURN_TO),
                   from.segments[s], from.shape, grid);
    });
}
