/* The penalty of thinness.h at one voxel, for both back ends. */
#ifndef STARCELL_CODELETS_DESIGN_THINNESS_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_THINNESS_FORMULAS_H

#include "codelets/design/star.h"

#include <math.h>

struct thinness {
    double radius[3]; /* R in spacings, along planes, rows and columns */
    double depth, barrier;
    double solid_share, void_share; /* the factors on |phi - 1/2| above and below 1/2: depth over that side's own */
};

enum { THINNESS_OUT, THINNESS_FILTERED, THINNESS_TENSION, THINNESS_SUM, THINNESS_OPERANDS };

struct thinness_arguments {
    struct thinness thinness;
    double weight;
};

STARCELL_INLINE double side_share(const struct thinness *thinness, double phi)
{
    return phi > 0.5 ? thinness->solid_share : thinness->void_share;
}

/* |phi - 1/2| with a rounded kink. */
STARCELL_INLINE double side_height(const struct thinness *thinness, double phi)
{
    const double rise = side_share(thinness, phi) * (phi - 0.5), rounding = 0.11 * thinness->depth;
    return sqrt(rise * rise + rounding * rounding);
}

/* The factor on the square of a difference across two spacings. */
STARCELL_INLINE double steepness(const struct thinness *thinness, int axis)
{
    return thinness->radius[axis] * thinness->radius[axis] / 16;
}

/* Also adds the voxel's penalty to `sum`. */
STARCELL_INLINE double tension_at(const struct thinness *thinness, const struct star *phi, int z, double *sum)
{
    if (side_share(thinness, phi->centre[z]) * fabs(phi->centre[z] - 0.5) >= thinness->depth)
        return 0;
    double reach = side_height(thinness, phi->centre[z]);
    UNROLL
    for (int axis = PLANES; axis <= COLUMNS; axis++) {
        const double difference = star_difference(phi, axis, z);
        reach += steepness(thinness, axis) * difference * difference;
    }
    const double deficit = reach < thinness->depth ? 1 - reach / thinness->depth : 0;
    const double steepening = thinness->barrier * deficit * deficit;
    *sum += deficit * deficit * (1 + steepening);
    return deficit * (1 + 2 * steepening);
}

STARCELL_INLINE double slope_factor(const struct thinness_arguments *arguments)
{
    return -2 * arguments->weight / arguments->thinness.depth;
}

/* The weighted penalty's derivative by the voxel, over slope_factor. The star of phi has the distance 2. */
STARCELL_INLINE double thinness_slope_at(const struct thinness *thinness, const struct star *phi,
                                         const struct star *tension, int z)
{
    const double here = phi->centre[z], share = side_share(thinness, here);
    double sum =
        tension->centre[z] > 0 ? tension->centre[z] * share * share * (here - 0.5) / side_height(thinness, here) : 0;
    UNROLL
    for (int axis = PLANES; axis <= COLUMNS; axis++)
        sum += 2 * steepness(thinness, axis) *
               (star_before(tension, axis, z) * (here - star_before(phi, axis, z)) +
                star_after(tension, axis, z) * (here - star_after(phi, axis, z)));
    return sum;
}

C_LINKAGE kernel_function thinness_hip;
C_LINKAGE kernel_function thinness_gradient_hip;

#endif
