/* The surface that cube.h defines, cut at the cell's faces. */
#ifndef STARCELL_GEOMETRY_SURFACE_H
#define STARCELL_GEOMETRY_SURFACE_H

#include "geometry/block.h"
#include "geometry/mesh.h"

/* Meshes one cell of a block that holds margins. The caller releases the mesh, also after a failure. */
int surface_mesh(struct mesh *mesh, const struct block *block);
void surface_release(struct mesh *mesh);

#endif
