/* Exact volumes of a closed surface in the voxels of one slab. Coordinates count voxels along planes, rows and columns.
 * Each facet adds the change of the share from one column to the next, and raster_finish sums those up. */
#ifndef STARCELL_CODELETS_GEOMETRY_RASTER_H
#define STARCELL_CODELETS_GEOMETRY_RASTER_H

#include "runtime/field/planes.h"

struct raster {
    double *values;
    int first, count, rows, columns;
};

enum { MAX_FACET_POINTS = 12 }; /* a quadrangle, and one more for each cut */

/* Flat, convex, and anticlockwise from outside. It has at most four points when it is added. */
struct facet {
    int count;
    double at[MAX_FACET_POINTS][3];
};

/* Clears the task's slab of its first operand. */
struct raster raster_of(const struct kernel_call *call);
void raster_add(const struct raster *raster, const struct facet *facet);
void raster_finish(const struct raster *raster);

#endif
