/* The minimum feature in the voxels of one grid: what the filter, the penalty and the repair make of it. */
#ifndef STARCELL_DESIGN_FEATURE_H
#define STARCELL_DESIGN_FEATURE_H

#include "base/interval.h"
#include "codelets/design/filter.h"
#include "codelets/design/thinness.h"
#include "codelets/geometry/morphology.h"

/* In voxels: the thinnest wall without a minimum feature, or on a coarse grid. */
static const double THINNEST_WALL = 2;

struct feature_options {
    struct grid finest;
    double minimum, minimum_gap; /* the least wall and gap as the user asks for them, or NAN */
    double diameter, gap;        /* that walls and gaps get: those, or else both from feature_default_diameter */
};

struct feature {
    struct ball ball, gap_ball; /* one voxel, or two across, if there is no minimum feature */
    struct filter filter;
    struct thinness thinness;
    double thickness, voxels; /* that the penalty asks of walls: as a length, and in the largest spacings */
    double gap_voxels;        /* the same for gaps */
};

/* Without a minimum feature, a cell whose volume allows much thicker walls still gets no pinholes or point hinges.
 * Otherwise it is NAN. One `for_stress` may get a larger diameter. */
double feature_default_diameter(const struct grid *finest, struct interval volume_fraction, bool for_stress);

/* On a grid coarser than the finest a feature may be thicker, so that it spans enough voxels. */
struct feature feature_on(const struct feature_options *options, const struct grid *grid);

/* The diameter of a channel that drains a cavity, in voxels. */
static inline double feature_channel(const struct feature *feature)
{
    return feature->gap_voxels + 1;
}

#endif
