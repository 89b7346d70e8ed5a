/* Grids for a part that brings none. Their voxels are nearly cubes, and their counts suit multigrid. */
#ifndef STARCELL_GEOMETRY_SAMPLING_H
#define STARCELL_GEOMETRY_SAMPLING_H

#include "base/grid.h"

/* Both take the dimension and the lengths of `cell`. */

/* For its voxels and solves. */
struct grid sampling_of_voxels(struct grid cell);
/* For a level set that resolves walls of this thickness, as far as a few million samples can. */
struct grid sampling_of_surface(struct grid cell, double thickness);

#endif
