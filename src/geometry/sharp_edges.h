/* Finds the edges of a mesh at which the stress has no bound. */
#ifndef STARCELL_GEOMETRY_SHARP_EDGES_H
#define STARCELL_GEOMETRY_SHARP_EDGES_H

#include "base/grid.h"
#include "codelets/geometry/shares.h"

/* Whether a concave edge, at which the surface turns by 25 degrees or more, passes within two voxels of `point`. That
 * is in the grid's units, and in 2D lies at half the mesh's height. */
bool mesh_has_sharp_edge_at(const struct triangles *mesh, const struct grid *grid, const double point[3]);

#endif
