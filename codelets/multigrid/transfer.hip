#include "codelets/multigrid/transfer_formulas.h"
#include "runtime/task/launch.h"

template <int components>
static __global__ void restrict_kernel(float *out, plane_runs<const float> in, shape fine, level_pair pair, bool voxels,
                                       column_grid grid, const int *gate)
{
    const column at = grid.mine();
    if (!at.inside || is_closed(gate))
        return;
    const taps rows = coarse_taps(at.y, pair.along[1], voxels);
    const taps columns = coarse_taps(at.z, pair.along[2], voxels);
    int row_at[MAX_TAPS], column_at[MAX_TAPS];
    UNROLL
    for (int k = 0; k < MAX_TAPS; k++) {
        row_at[k] = wrap_index(rows.first + k, fine.rows) * fine.columns;
        column_at[k] = wrap_index(columns.first + k, fine.columns);
    }
    /* Neighbouring coarse planes share fine ones, so the sum over the last is kept. */
    float sheet[components] = {};
    int sheet_plane = -2;
    for (int x = at.first; x < at.end; x++) {
        const taps sources = coarse_taps(x, pair.along[0], voxels);
        float total[components] = {};
        UNROLL
        for (int k = 0; k < MAX_TAPS; k++) {
            if (sources.weight[k] > 0 && sources.first + k != sheet_plane) {
                sheet_plane = sources.first + k;
                UNROLL
                for (int i = 0; i < components; i++) {
                    const float *values = in[sheet_plane] + i * fine.rows * fine.columns;
                    sheet[i] = 0;
                    UNROLL
                    for (int tap = 0; tap < MAX_TAPS * MAX_TAPS; tap++) {
                        const float weight = rows.weight[tap / MAX_TAPS] * columns.weight[tap % MAX_TAPS];
                        sheet[i] +=
                            weight *
                            (weight > 0 ? __ldg(values + (row_at[tap / MAX_TAPS] + column_at[tap % MAX_TAPS])) : 0);
                    }
                }
            }
            UNROLL
            for (int i = 0; i < components; i++)
                total[i] += sources.weight[k] * sheet[i];
        }
        UNROLL
        for (int i = 0; i < components; i++)
            out[grid.own_plane(x, components) + (i * grid.rows * grid.columns + at.offset)] = total[i];
    }
}

void restrict_hip(const kernel_call *call)
{
    const shape coarse = call->operands[TRANSFER_OUT].shape, fine = call->operands[TRANSFER_IN].shape;
    const column_grid grid(call, TRANSFER_OUT);
    const level_pair pair = level_pair_of(fine, coarse);
    const int first = coarse_taps(grid.first, pair.along[0], false).first;
    const int end =
        std::min(fine.planes, divide_up(static_cast<size_t>(grid.end) * pair.along[0].fine, pair.along[0].coarse));
    const auto kernel = fine.components == 3   ? restrict_kernel<3>
                        : fine.components == 2 ? restrict_kernel<2>
                                               : restrict_kernel<1>;
    launch(call, kernel, grid.blocks(), BLOCK_THREADS, own<float>(call, TRANSFER_OUT),
           runs_of<const float>(call->operands[TRANSFER_IN], first, end), fine, pair,
           *static_cast<const bool *>(call->arguments), grid, call->gate);
}

template <int components>
static __global__ void prolong_kernel(float *out, plane_runs<const float> in, shape coarse, level_pair pair,
                                      column_grid grid, const int *gate)
{
    const column at = grid.mine();
    if (!at.inside || is_closed(gate))
        return;
    const between row = fine_place(at.y, pair.along[1]), place = fine_place(at.z, pair.along[2]);
    const int near = row.low * coarse.columns, far = wrap_index(row.low + 1, coarse.rows) * coarse.columns;
    const int next = wrap_index(place.low + 1, coarse.columns);
    const auto in_plane = [&](int x, int i) {
        const float *values = in[x] + i * coarse.rows * coarse.columns;
        const float first = INTERPOLATE(__ldg(values + near + place.low), __ldg(values + near + next), place.share);
        const float second = INTERPOLATE(__ldg(values + far + place.low), __ldg(values + far + next), place.share);
        return INTERPOLATE(first, second, row.share);
    };
    int low_plane = fine_place(at.first, pair.along[0]).low - 1;
    float low[components] = {}, high[components];
    UNROLL
    for (int i = 0; i < components; i++)
        high[i] = in_plane(low_plane + 1, i);
    for (int x = at.first; x < at.end; x++) {
        const between plane = fine_place(x, pair.along[0]);
        float *node = out + grid.own_plane(x, components) + at.offset, earlier[components];
        UNROLL
        for (int i = 0; i < components; i++) {
            earlier[i] = node[i * grid.rows * grid.columns];
            if (x + 2 < at.end)
                prefetch(node + (2 * components + i) * grid.rows * grid.columns);
            if (plane.low != low_plane) {
                low[i] = high[i];
                high[i] = in_plane(plane.low + 1, i);
            }
        }
        low_plane = plane.low;
        UNROLL
        for (int i = 0; i < components; i++)
            node[i * grid.rows * grid.columns] = earlier[i] + INTERPOLATE(low[i], high[i], plane.share);
    }
}

void prolong_hip(const kernel_call *call)
{
    const shape fine = call->operands[TRANSFER_OUT].shape, coarse = call->operands[TRANSFER_IN].shape;
    const column_grid grid(call, TRANSFER_OUT);
    const level_pair pair = level_pair_of(fine, coarse);
    const int first = fine_place(grid.first, pair.along[0]).low;
    const int last = fine_place(grid.end - 1, pair.along[0]).low + 1;
    const auto kernel = fine.components == 3 ? prolong_kernel<3> : prolong_kernel<2>;
    launch(call, kernel, grid.blocks(), BLOCK_THREADS, own<float>(call, TRANSFER_OUT),
           runs_of<const float>(call->operands[TRANSFER_IN], first, last + 1), coarse, pair, grid, call->gate);
}
