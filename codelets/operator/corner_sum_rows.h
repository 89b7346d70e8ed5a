/* The corner sum on the CPU, in the precision of the file that includes this. */
#ifndef STARCELL_CODELETS_OPERATOR_CORNER_SUM_ROWS_H
#define STARCELL_CODELETS_OPERATOR_CORNER_SUM_ROWS_H

#include "codelets/operator/corner_sum_formulas.h"
#include "codelets/simd/rows.h"

/* Sums over planes and rows first, once for either column of the corners. `second` is the distance to a second
 * component, or 0. */
STARCELL_INLINE void corner_sum_row(scalar *out, const scalar *const in[2][2], const struct corner_sum_arguments *sum,
                                    size_t second, scalar *columns_sums, int columns)
{
    scalar *near = columns_sums + 1, *far = near + padded_length(columns);
    for (int z = 0; z < columns; z += LANES) {
        real sums[2] = {splat(0), splat(0)};
        UNROLL
        for (int corner = 0; corner < 4; corner++) {
            const scalar *values = in[corner / 2][corner % 2] + z;
            real value = load_some(values, columns - z);
            if (second > 0)
                value += (scalar)sum->second_weight * load_some(values + second, columns - z);
            sums[0] += (scalar)sum->weight[corner / 2][corner % 2][0] * value;
            sums[1] += (scalar)sum->weight[corner / 2][corner % 2][1] * value;
        }
        store(near + z, sums[0]);
        store(far + z, sums[1]);
    }
    near[-1] = near[columns - 1];
    far[columns] = far[0];
    for (int z = 0; z < columns; z += LANES)
        store_some(out + z, load(near + z + sum->shift) + load(far + z + sum->shift + 1), columns - z);
}

STARCELL_INLINE void corner_sum_plane(const struct kernel_call *call, int x)
{
    const struct corner_sum_arguments *sum = call->arguments;
    const struct shape shape = call->operands[CORNER_SUM_OUT].shape;
    scalar *buffer = kernel_scratch((2 * padded_length(shape.columns) + 1) * sizeof(scalar));
    const scalar *low = plane_at(&call->operands[CORNER_SUM_IN], x + sum->shift);
    const scalar *high = plane_at(&call->operands[CORNER_SUM_IN], x + sum->shift + 1);
    const size_t second = row_offset(shape, call->operands[CORNER_SUM_IN].shape.components - 1, 0);
    scalar *out = plane_at(&call->operands[CORNER_SUM_OUT], x);
    for (int y = 0; buffer && y < shape.rows; y++) {
        const size_t near = row_offset(shape, 0, wrap_index(y + sum->shift, shape.rows));
        const size_t far = row_offset(shape, 0, wrap_index(y + sum->shift + 1, shape.rows));
        const scalar *const in[2][2] = {{low + near, low + far}, {high + near, high + far}};
        corner_sum_row(out + row_offset(shape, 0, y), in, sum, second, buffer, shape.columns);
    }
}

#endif
