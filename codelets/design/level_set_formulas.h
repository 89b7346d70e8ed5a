/* The maps of level_set.h at one voxel, for both back ends. */
#ifndef STARCELL_CODELETS_DESIGN_LEVEL_SET_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_LEVEL_SET_FORMULAS_H

#include "codelets/design/star.h"

#include <math.h>

/* S(u) = 3 u^2 - 2 u^3, for u from 0 to 1, and its slope. They take numbers or lanes. */
#define SMOOTH_STEP(u) ((u) * (u) * (3 - 2 * (u)))
#define SMOOTH_STEP_SLOPE(u) (6 * (u) * (1 - (u)))

/* In voxels. A narrower ramp would let the surface feel the grid, and a wider one would bridge gaps. */
#define RAMP_WIDTH 1.5

enum { DISPLACED, DISPLACEMENT_OFFSET, DISPLACEMENT_ORIGIN, FIXED_SOLID, FIXED_VOID, DISPLACEMENT_OPERANDS };
enum { RAMP_OUT, RAMP_LEVEL_SET, RAMP_BY_DENSITY, RAMP_OPERANDS };

struct displacement_arguments {
    double range, rounding;
    bool chain;
};

/* A task's own planes. */
struct displacement_values {
    double *out;
    const double *offset, *origin, *solid, *empty;
    struct displacement_arguments arguments;
};

static inline struct displacement_values displacement_values_of(const struct kernel_call *call)
{
    const struct displacement_values values = {(double *)own_planes(call, DISPLACED),
                                               (const double *)own_planes(call, DISPLACEMENT_OFFSET),
                                               (const double *)own_planes(call, DISPLACEMENT_ORIGIN),
                                               (const double *)own_planes(call, FIXED_SOLID),
                                               (const double *)own_planes(call, FIXED_VOID),
                                               *(const struct displacement_arguments *)call->arguments};
    return values;
}

/* max(value, least) with a rounded kink. Multiplies `slope` by its own. */
STARCELL_INLINE double at_least(double value, double least, double rounding, double *slope)
{
    const double share = fmin(fmax((value - least + rounding) / (2 * rounding), 0.0), 1.0);
    *slope *= share;
    return share == 1 ? value : least + rounding * share * share;
}

STARCELL_INLINE void displace_value(const struct displacement_values *values, size_t i)
{
    double slope = values->arguments.range, phi = values->origin[i] + slope * (values->offset[i] - 0.5);
    if (values->solid)
        phi = at_least(phi, values->solid[i], values->arguments.rounding, &slope);
    if (values->empty)
        phi = -at_least(-phi, values->empty[i], values->arguments.rounding, &slope);
    values->out[i] = values->arguments.chain ? slope * values->out[i] : phi;
}

struct on_ramp {
    double position;               /* from 0 to 1 */
    double difference[3], squares; /* of the voxel's star, and the sum of their squares */
};

STARCELL_INLINE struct on_ramp place_on_ramp(const struct star *phi, int z)
{
    const double here = phi->centre[z];
    struct on_ramp at = {here > 0 ? 1.0 : 0.0, {0, 0, 0}, 0};
    UNROLL
    for (int axis = PLANES; axis <= COLUMNS; axis++) {
        at.difference[axis] = star_difference(phi, axis, z);
        at.squares += at.difference[axis] * at.difference[axis];
    }
    if (!(16 * here * here >= RAMP_WIDTH * RAMP_WIDTH * at.squares))
        at.position = 0.5 + 2 * here / (RAMP_WIDTH * sqrt(at.squares));
    return at;
}

STARCELL_INLINE bool is_off_ramp(const struct on_ramp *at)
{
    return at->position <= 0 || at->position >= 1;
}

struct ramp_slopes {
    double by_value, by_difference[3];
};

/* What a derivative by the density of a voxel on the ramp makes of those by its star. */
STARCELL_INLINE struct ramp_slopes ramp_slopes_of(const struct on_ramp *at, double by_density)
{
    const double by_position = by_density * SMOOTH_STEP_SLOPE(at->position);
    const double factor = by_position * (0.5 - at->position) / at->squares;
    const struct ramp_slopes slopes = {
        2 * by_position / (RAMP_WIDTH * sqrt(at->squares)),
        {at->difference[PLANES] * factor, at->difference[ROWS] * factor, at->difference[COLUMNS] * factor}};
    return slopes;
}

C_LINKAGE kernel_function displacement_hip;
C_LINKAGE kernel_function ramp_hip;
C_LINKAGE kernel_function ramp_chain_hip;

#endif
