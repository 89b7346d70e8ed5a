#include "codelets/vector/vector_lanes.h"

#include <assert.h>

kernel_function ISA_NAME(vector_combine_cpu), ISA_NAME(vector_products_cpu), ISA_NAME(vector_step_cpu);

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
            add_products(sums, free_u, free_v);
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
            store_some(trial + i, add_step(sums, from, aim, load_some(plane.gradient + i, rest)), rest);
        }
        store_sums(plane_at(&call->operands[VECTOR_RESULT], x), sums);
    }
}
