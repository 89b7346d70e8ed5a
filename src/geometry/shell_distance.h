/* The level set of a mesh's solid. */
#ifndef STARCELL_GEOMETRY_SHELL_DISTANCE_H
#define STARCELL_GEOMETRY_SHELL_DISTANCE_H

#include "codelets/geometry/shares.h"

/* As shells_voxels, but gives the signed distance from the periodic surface, up to a few voxels. */
int shells_level_set(const struct triangles *mesh, const struct grid *grid, double *values, int first, int count);

#endif
