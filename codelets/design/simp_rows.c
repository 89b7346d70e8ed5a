#include "codelets/design/simp_formulas.h"
#include "codelets/simd/lanes.h"

static void sum_plane(double *sums, const double *out, const double *in, int count)
{
    real outputs = splat(0), squares = splat(0), inputs = splat(0);
    for (int i = 0; i < count; i += LANES) {
        const real value = load_some(out + i, count - i);
        outputs += value;
        squares += value * value;
        inputs += load_some(in + i, count - i);
    }
    sums[SUM_OF_OUTPUT] = sum_lanes(outputs);
    sums[SUM_OF_SQUARES] = sum_lanes(squares);
    sums[SUM_OF_INPUT] = sum_lanes(inputs);
}

STARCELL_INLINE void simp_plane(const struct kernel_call *call, int x, struct simp_law law)
{
    const int count = (int)shape_plane_values(call->operands[SIMP_SCALE].shape);
    const double *restrict density = plane_at(&call->operands[SIMP_DENSITY], x);
    double *restrict scale = plane_at(&call->operands[SIMP_SCALE], x);
    double *restrict slope = plane_at(&call->operands[SIMP_SLOPE], x);
    double *restrict curvature = plane_at(&call->operands[SIMP_CURVATURE], x);
    for (int i = 0; i < count; i++) {
        const struct simp_values values = simp_at(law, density[i]);
        scale[i] = values.scale;
        if (slope)
            slope[i] = values.slope;
        if (curvature)
            curvature[i] = values.curvature;
    }
    sum_plane(plane_at(&call->operands[SIMP_SUMS], x), scale, density, count);
}

void ISA_NAME(simp_cpu)(const struct kernel_call *call)
{
    const struct simp_law *law = call->arguments;
    /* A constant exponent leaves no pow in the loop, which is then vectorised. */
    for (int x = call->first; x < call->first + call->count; x++)
        if (law->exponent == 2)
            simp_plane(call, x, (struct simp_law){2, law->void_ratio});
        else
            simp_plane(call, x, *law);
}

void ISA_NAME(simp_direction_cpu)(const struct kernel_call *call)
{
    const int count = (int)shape_plane_values(call->operands[SIMP_DIRECTION_CHANGE].shape);
    for (int x = call->first; x < call->first + call->count; x++) {
        double *restrict change = plane_at(&call->operands[SIMP_DIRECTION_CHANGE], x);
        const double *restrict slope = plane_at(&call->operands[SIMP_DIRECTION_SLOPE], x);
        const double *restrict direction = plane_at(&call->operands[SIMP_DIRECTION_IN], x);
        for (int i = 0; i < count; i++)
            change[i] = slope[i] * direction[i];
        sum_plane(plane_at(&call->operands[SIMP_DIRECTION_SUMS], x), change, direction, count);
    }
}
