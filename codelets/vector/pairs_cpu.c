#include "codelets/vector/vector_lanes.h"

kernel_function ISA_NAME(pair_store_cpu), ISA_NAME(pair_products_cpu), ISA_NAME(pair_combine_cpu);

/* So many values of a plane stay in the first cache while the pairs stream past them, one after the other. */
enum { BLOCK = 1024 };

STARCELL_INLINE float *component(const struct kernel_call *call, int operand, int x, int number)
{
    const struct shape shape = call->operands[operand].shape;
    return (float *)plane_at(&call->operands[operand], x) + (size_t)number * (size_t)(shape.rows * shape.columns);
}

STARCELL_INLINE int block_length(struct vector_plane plane, int start)
{
    return plane.count - start < BLOCK ? plane.count - start : BLOCK;
}

void ISA_NAME(pair_store_cpu)(const struct kernel_call *call)
{
    const struct pair_arguments *pairs = call->arguments;
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct vector_plane to = vector_plane(call, x);
        const struct vector_plane from = {plane_at(&call->operands[VECTOR_U], x),
                                          plane_at(&call->operands[VECTOR_V], x), to.count};
        float *steps = component(call, PAIR_VECTORS, x, pairs->newest);
        float *changes = component(call, PAIR_CHANGES, x, pairs->newest);
        for (int i = 0; i < to.count; i += LANES) {
            const int rest = to.count - i;
            const real design = load_some(to.design + i, rest), gradient = load_some(to.gradient + i, rest);
            const real step = design - load_some(from.design + i, rest);
            const real change = gradient - load_some(from.gradient + i, rest);
            store_floats(steps + i, step, rest);
            store_floats(changes + i, kept_change(change, step, design, gradient), rest);
        }
    }
}

static void multiply_block(real *sums, const float *vector, const real *u, const real *change, int length)
{
    real with_u = {0}, with_change = {0};
    for (int i = 0; i < length; i += LANES) {
        const real values = load_floats(vector + i, length - i);
        with_u += values * u[i / LANES];
        with_change += values * change[i / LANES];
    }
    sums[0] += with_u;
    sums[1] += with_change;
}

void ISA_NAME(pair_products_cpu)(const struct kernel_call *call)
{
    const struct pair_arguments *pairs = call->arguments;
    const int width = 2 * call->operands[PAIR_VECTORS].shape.components;
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct vector_plane plane = vector_plane(call, x);
        const double *u = plane_at(&call->operands[VECTOR_U], x);
        const float *newest = component(call, PAIR_CHANGES, x, pairs->newest);
        const float *vectors = component(call, PAIR_VECTORS, x, 0);
        real sums[2 * MAX_PAIRS], free_u[BLOCK / LANES], change[BLOCK / LANES];
        memset(sums, 0, width * sizeof *sums);
        for (int start = 0; start < plane.count; start += BLOCK) {
            const int length = block_length(plane, start);
            for (int i = 0; i < length; i += LANES) {
                free_u[i / LANES] = keep_free(load_some(u + start + i, length - i), plane, start + i);
                change[i / LANES] = load_floats(newest + start + i, length - i);
            }
            for (int p = 0; p < pairs->filled; p++)
                multiply_block(&sums[2 * p], vectors + (size_t)p * plane.count + start, free_u, change, length);
        }
        double *partial = plane_at(&call->operands[VECTOR_RESULT], x);
        for (int s = 0; s < width; s++)
            partial[s] = sum_lanes(sums[s]);
    }
}

void ISA_NAME(pair_combine_cpu)(const struct kernel_call *call)
{
    const struct pair_arguments *pairs = call->arguments;
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct vector_plane plane = vector_plane(call, x);
        double *u = plane_at(&call->operands[VECTOR_U], x), *result = plane_at(&call->operands[VECTOR_RESULT], x);
        const float *vectors = plane_at(&call->operands[PAIR_VECTORS], x);
        real sum[BLOCK / LANES];
        for (int start = 0; start < plane.count; start += BLOCK) {
            const int length = block_length(plane, start);
            for (int i = 0; i < length; i += LANES)
                sum[i / LANES] = pairs->factors.scale * load_some(u + start + i, length - i);
            for (int p = 0; p < pairs->filled; p++) {
                const double factor = pairs->factors.factor[p];
                const float *vector = vectors + (size_t)p * plane.count + start;
                for (int i = 0; factor != 0 && i < length; i += LANES)
                    sum[i / LANES] += factor * load_floats(vector + i, length - i);
            }
            for (int i = 0; i < length; i += LANES)
                store_some((result ? result : u) + start + i, keep_free(sum[i / LANES], plane, start + i), length - i);
        }
    }
}
