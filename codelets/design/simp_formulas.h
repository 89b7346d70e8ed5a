/* The SIMP law, for both back ends. */
#ifndef STARCELL_CODELETS_DESIGN_SIMP_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_SIMP_FORMULAS_H

#include "runtime/task/kernel.h"

#include <math.h>

struct simp_law {
    double exponent, void_ratio;
};

struct simp_values {
    double scale, slope, curvature;
};

/* Below exponent 2 a derivative is infinite in an empty voxel. There the slope is taken at a density of 1e-12, and the
 * curvature as 0: a huge one holds for no step of any length, and would shrink a trust region to nothing. */
STARCELL_INLINE struct simp_values simp_at(struct simp_law law, double density)
{
    const double p = law.exponent, range = 1 - law.void_ratio, rho = density > 0 ? density : 0;
    if (p == 1) {
        const struct simp_values linear = {law.void_ratio + range * rho, range, 0};
        return linear;
    }
    const double base = p < 2 && rho < 1e-12 ? 1e-12 : rho;
    const double power = p == 2 ? 1 : p == 3 ? rho : pow(base, p - 2);
    const double solid = base == rho ? power * rho * rho : pow(rho, p);
    const struct simp_values values = {law.void_ratio + range * solid, range * p * power * base,
                                       range * p * (p - 1) * (base == rho ? power : 0)};
    return values;
}

enum { SIMP_SCALE, SIMP_SLOPE, SIMP_CURVATURE, SIMP_DENSITY, SIMP_SUMS };
enum { SIMP_DIRECTION_CHANGE, SIMP_DIRECTION_SLOPE, SIMP_DIRECTION_IN, SIMP_DIRECTION_SUMS };
enum { SUM_OF_OUTPUT, SUM_OF_SQUARES, SUM_OF_INPUT, SIMP_SUM_COUNT };

C_LINKAGE kernel_function simp_hip;
C_LINKAGE kernel_function simp_direction_hip;

#endif
