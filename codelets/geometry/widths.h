/* Measures of the surface of a level set, on float64 host fields. Lengths are in the unit of `struct voxel`. */
#ifndef STARCELL_CODELETS_GEOMETRY_WIDTHS_H
#define STARCELL_CODELETS_GEOMETRY_WIDTHS_H

#include "codelets/geometry/distance.h"
#include "runtime/task/reduction.h"

enum { WALLS, GAPS, SIDES };

/* The radii among which to search. A smaller ball does not count; a larger one may be missed. */
struct radii {
    double least, most;
};

/* How far beyond the greatest radius the signed distance must reach. */
enum { DISTANCE_MARGIN = 3 };

/* Reduces SIDES maxima: minus the radius of the smallest stuck ball of stuck_ball.h. `masks` may be NULL. The
 * reduction is for fields like `distance`. */
int submit_smallest_balls(const struct reduction *smallest, const struct field *distance, const struct field *level_set,
                          const struct field *masks, struct voxel voxel, const struct radii radii[SIDES]);
/* Reduces one sum, and is for fields like `level_set`. */
int submit_surface_area(const struct reduction *area, const struct field *level_set, struct voxel voxel);

#endif
