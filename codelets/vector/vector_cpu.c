#include "codelets/vector/vector_lanes.h"

#include <assert.h>

kernel_function ISA_NAME(vector_combine_cpu), ISA_NAME(vector_products_cpu), ISA_NAME(vector_step_cpu);

/* A NaN is not seen here, but in the sum of squares beside it. */
STARCELL_INLINE real larger_magnitude(real largest, real values)
{
    const real magnitude = (real)((lane_numbers)values & INT64_MAX);
    return choose(magnitude > largest, magnitude, largest);
}

STARCELL_INLINE void store_sums(double *to, const real *sums)
{
    for (int s = 0; s < VECTOR_LARGEST; s++)
        to[s] = sum_lanes(sums[s]);
    to[VECTOR_LARGEST] = 0;
    for (int lane = 0; lane < LANES; lane++)
        if (sums[VECTOR_LARGEST][lane] > to[VECTOR_LARGEST])
            to[VECTOR_LARGEST] = sums[VECTOR_LARGEST][lane];
}

void ISA_NAME(vector_combine_cpu)(const struct kernel_call *call)
{
    const double *factors = call->arguments, a = factors[0], b = factors[1];
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct vector_plane plane = vector_plane(call, x);
        double *u = plane_at(&call->operands[VECTOR_U], x), *result = plane_at(&call->operands[VECTOR_RESULT], x);
        const double *v = plane_at(&call->operands[VECTOR_V], x);
        for (int i = 0; i < plane.count; i += LANES) {
            real sum = a * load_some(u + i, plane.count - i);
            if (v)
                sum += b * load_some(v + i, plane.count - i);
            store_some((result ? result : u) + i, keep_free(sum, plane, i), plane.count - i);
        }
    }
}

void ISA_NAME(vector_products_cpu)(const struct kernel_call *call)
{
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct vector_plane plane = vector_plane(call, x);
        const double *u = plane_at(&call->operands[VECTOR_U], x), *v = plane_at(&call->operands[VECTOR_V], x);
        real sums[VECTOR_SUMS] = {0};
        for (int i = 0; i < plane.count; i += LANES) {
            const real free_u = keep_free(load_some(u + i, plane.count - i), plane, i);
            const real free_v = v ? keep_free(load_some(v + i, plane.count - i), plane, i) : splat(0);
            sums[VECTOR_UU] += free_u * free_u;
            sums[VECTOR_UV] += free_u * free_v;
            sums[VECTOR_VV] += free_v * free_v;
            sums[VECTOR_LARGEST] = larger_magnitude(sums[VECTOR_LARGEST], free_u);
        }
        store_sums(plane_at(&call->operands[VECTOR_RESULT], x), sums);
    }
}

void ISA_NAME(vector_step_cpu)(const struct kernel_call *call)
{
    const double length = *(const double *)call->arguments;
    for (int x = call->first; x < call->first + call->count; x++) {
        const struct vector_plane plane = vector_plane(call, x);
        assert(plane.design && plane.gradient);
        const double *direction = plane_at(&call->operands[VECTOR_U], x);
        double *trial = plane_at(&call->operands[VECTOR_V], x);
        real sums[VECTOR_SUMS] = {0};
        for (int i = 0; i < plane.count; i += LANES) {
            const int rest = plane.count - i;
            const real from = load_some(plane.design + i, rest), aim = from + length * load_some(direction + i, rest);
            const real to = choose(aim > 0, choose(aim < 1, aim, splat(1)), splat(0)), step = to - from;
            store_some(trial + i, to, rest);
            sums[STEP_SQUARES] += step * step;
            sums[STEP_SLOPE] += step * load_some(plane.gradient + i, rest);
            sums[STEP_CLIPPED_SQUARES] += (aim - to) * (aim - to);
            sums[STEP_LARGEST] = larger_magnitude(sums[STEP_LARGEST], step);
        }
        store_sums(plane_at(&call->operands[VECTOR_RESULT], x), sums);
    }
}
