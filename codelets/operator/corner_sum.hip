#include "codelets/operator/corner_sum_formulas.h"
#include "runtime/task/launch.h"

template <typename real, bool has_second>
static __global__ void corner_sum_kernel(real *out, plane_runs<const real> in, corner_sum_arguments sum,
                                         column_grid grid)
{
    const column at = grid.mine();
    if (!at.inside)
        return;
    int offset[2][2];
    for (int b = 0; b < 2; b++)
        for (int c = 0; c < 2; c++)
            offset[b][c] = grid.offset(at.y + sum.shift + b, at.z + sum.shift + c);
    real from_below = 0;
    for (int x = at.first - 1; x < at.end; x++) {
        const real *plane = in[x + sum.shift + 1];
        real total = from_below;
        from_below = 0;
        UNROLL
        for (int corner = 0; corner < 4; corner++) {
            const real *values = plane + offset[corner / 2][corner % 2];
            real value = __ldg(values);
            if (has_second)
                value += static_cast<real>(sum.second_weight) * __ldg(values + grid.rows * grid.columns);
            from_below += static_cast<real>(sum.weight[0][corner / 2][corner % 2]) * value;
            total += static_cast<real>(sum.weight[1][corner / 2][corner % 2]) * value;
        }
        /* Only the diagonal is float32. */
        if (x >= at.first)
            out[grid.own_plane(x, 1) + at.offset] = sizeof(real) == sizeof(float) ? guarded_inverse(total) : total;
    }
}

template <typename real, bool has_second>
static void launch_corner_sum(const kernel_call *call)
{
    const auto &sum = *static_cast<const corner_sum_arguments *>(call->arguments);
    const column_grid grid(call, CORNER_SUM_OUT);
    launch(call, corner_sum_kernel<real, has_second>, grid.blocks(), BLOCK_THREADS, own<real>(call, CORNER_SUM_OUT),
           runs_of<const real>(call->operands[CORNER_SUM_IN], grid.first + sum.shift, grid.end + sum.shift + 1), sum,
           grid);
}

void corner_sum_hip(const kernel_call *call)
{
    launch_corner_sum<double, false>(call);
}

void inverse_diagonal_hip(const kernel_call *call)
{
    if (call->operands[CORNER_SUM_IN].shape.components == 1)
        launch_corner_sum<float, false>(call);
    else
        launch_corner_sum<float, true>(call);
}
