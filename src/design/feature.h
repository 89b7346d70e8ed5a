/* The minimum feature in the voxels of one grid: what the filter, the penalty and the repair make of it. */
#ifndef STARCELL_DESIGN_FEATURE_H
#define STARCELL_DESIGN_FEATURE_H

#include "codelets/design/filter.h"
#include "codelets/design/thinness.h"
#include "codelets/geometry/morphology.h"
#include "settings/settings.h"

struct feature {
    struct ball ball; /* one voxel, or two across, if the settings have no minimum feature */
    struct filter filter;
    struct thinness thinness;
    double thickness, voxels; /* that the penalty asks for: as a length, and in the largest spacings */
};

/* Refuses a minimum feature that the grid cannot resolve, or the cell cannot hold. */
int feature_check(const struct settings *settings, const struct grid *grid);

/* On a grid coarser than the settings' own a feature may be thicker, so that it spans enough voxels. */
struct feature feature_on(const struct settings *settings, const struct grid *grid);

#endif
