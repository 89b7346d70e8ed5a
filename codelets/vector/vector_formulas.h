/* The formulas of vector.h and pairs.h, for both back ends. */
#ifndef STARCELL_CODELETS_VECTOR_VECTOR_FORMULAS_H
#define STARCELL_CODELETS_VECTOR_VECTOR_FORMULAS_H

#include "codelets/vector/vector_kernels.h"

#ifdef __cplusplus
STARCELL_INLINE double choose(bool condition, double yes, double no)
{
    return condition ? yes : no;
}
#else
#include "codelets/simd/lanes.h"
#endif

/* Z of vector.h, at the design x with the gradient g. */
FORMULA real unless_held(real value, real x, real g)
{
    const double on_bound = 1e-12;
    const real zero = {0};
    return choose(((x <= on_bound) & (g >= 0)) | ((x >= 1 - on_bound) & (g <= 0)), zero, value);
}

/* A NaN is not seen here, but in the sum of squares beside it. */
FORMULA real larger_magnitude(real largest, real value)
{
    const real magnitude = choose(value < 0, -value, value);
    return choose(magnitude > largest, magnitude, largest);
}

FORMULA void add_products(real *sums, real u, real v)
{
    sums[VECTOR_UU] += u * u;
    sums[VECTOR_UV] += u * v;
    sums[VECTOR_VV] += v * v;
    sums[VECTOR_LARGEST] = larger_magnitude(sums[VECTOR_LARGEST], u);
}

/* Returns `aim` within the bounds. */
FORMULA real add_step(real *sums, real from, real aim, real gradient)
{
    const real zero = {0}, to = choose(aim > 0, choose(aim < 1, aim, zero + 1), zero), step = to - from;
    sums[STEP_SQUARES] += step * step;
    sums[STEP_SLOPE] += step * gradient;
    sums[STEP_CLIPPED_SQUARES] += (aim - to) * (aim - to);
    sums[STEP_LARGEST] = larger_magnitude(sums[STEP_LARGEST], step);
    return to;
}

/* What a pair keeps of the gradient's change, for a step that ends at x with the gradient g. */
FORMULA real kept_change(real change, real step, real x, real g)
{
    const real zero = {0};
    return unless_held(choose(step != 0, change, zero), x, g);
}

#endif
