/* Takes from a cell's mesh the triangles that its shape does not need. */
#ifndef STARCELL_GEOMETRY_DECIMATE_H
#define STARCELL_GEOMETRY_DECIMATE_H

#include "geometry/block.h"
#include "geometry/mesh.h"

/* `block` holds the margins that were meshed. */
int decimate(struct mesh *mesh, const struct block *block);

#endif
