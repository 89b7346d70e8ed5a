/* The CPU kernels of linear.h. The compiler makes vectors of the loops, for which the precisions must be constants. */
#include "codelets/simd/isa.h"
#include "codelets/vector/linear_kernels.h"
#include "runtime/task/points.h"

enum { CHUNK = 512, RUNNING_SUMS = 16 };

STARCELL_INLINE void combine(const struct kernel_call *call, enum precision to, enum precision from)
{
    const struct linear_factors *factors = call->arguments;
    const size_t count = shape_plane_values(call->operands[COMBINATION_OUT].shape) * (size_t)call->count;
    void *out = own_planes(call, COMBINATION_OUT);
    for (size_t first = 0; first < count; first += CHUNK) {
        const size_t length = count - first < CHUNK ? count - first : CHUNK;
        double sums[CHUNK] = {0};
        for (int t = 0; t < factors->count; t++) {
            const void *term = own_planes(call, COMBINATION_FIRST + t);
            for (size_t i = 0; i < length; i++)
                sums[i] += factors->at[t] * stored_value(term, from, first + i);
        }
        for (size_t i = 0; i < length; i++)
            set_stored_value(out, to, first + i, sums[i]);
    }
}

STARCELL_INLINE void combine_into(const struct kernel_call *call, enum precision to)
{
    if (call->operands[COMBINATION_FIRST].shape.precision == PRECISION_SINGLE)
        combine(call, to, PRECISION_SINGLE);
    else
        combine(call, to, PRECISION_DOUBLE);
}

void ISA_NAME(combination_cpu)(const struct kernel_call *call)
{
    if (call->operands[COMBINATION_OUT].shape.precision == PRECISION_SINGLE)
        combine_into(call, PRECISION_SINGLE);
    else
        combine_into(call, PRECISION_DOUBLE);
}

STARCELL_INLINE double product_of(const void *left, const void *right, size_t count, enum precision precision)
{
    double sums[RUNNING_SUMS] = {0}, total = 0;
    size_t i = 0;
    for (; i + RUNNING_SUMS <= count; i += RUNNING_SUMS)
        for (size_t k = 0; k < RUNNING_SUMS; k++)
            sums[k] += stored_value(left, precision, i + k) * stored_value(right, precision, i + k);
    for (; i < count; i++)
        total += stored_value(left, precision, i) * stored_value(right, precision, i);
    for (size_t k = 0; k < RUNNING_SUMS; k++)
        total += sums[k];
    return total;
}

void ISA_NAME(inner_product_cpu)(const struct kernel_call *call)
{
    const struct shape shape = call->operands[INNER_LEFT].shape;
    const size_t count = shape_plane_values(shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        const void *left = plane_at(&call->operands[INNER_LEFT], x);
        double *sums = plane_at(&call->operands[INNER_SUM], x);
        for (int r = 0; r < call->operands[INNER_SUM].shape.columns; r++) {
            const void *right = plane_at(&call->operands[INNER_FIRST + r], x);
            sums[r] = !right                                ? 0
                      : shape.precision == PRECISION_SINGLE ? product_of(left, right, count, PRECISION_SINGLE)
                                                            : product_of(left, right, count, PRECISION_DOUBLE);
        }
    }
}
