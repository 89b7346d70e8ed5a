/* The statistics of a density, and its image on another grid. Fields come from field_create_host. Every call is
 * collective, and its result depends on neither the tiling nor the number of ranks. */
#ifndef STARCELL_GEOMETRY_DENSITY_H
#define STARCELL_GEOMETRY_DENSITY_H

#include "runtime/field/field.h"

struct density_spread {
    double mean, deviation; /* of the population */
};
int density_spread(const struct field *density, struct density_spread *spread);
/* Shifts and scales a density to this spread, and then clips it to [0, 1]. A uniform one is only shifted. */
int density_set_spread(struct field *density, struct density_spread spread);

/* Writes `from` on another grid with `dim` axes: a periodic linear interpolant along the axes that are refined, and a
 * local mean along those that are coarsened, so the values stay within the range of `from`. A value lies on its node or
 * at its voxel's centre, according to the design space. Returns before the tasks run. */
int submit_resample(struct field *to, const struct field *from, int dim, enum design_space space);

/* Samples a smooth function of the voxels' centres, such as a level set, at those of another grid. */
int submit_interpolation(struct field *to, const struct field *from, int dim);

#endif
