/* Takes from a cell's mesh the triangles that its shape does not need. */
#ifndef STARCELL_GEOMETRY_DECIMATE_H
#define STARCELL_GEOMETRY_DECIMATE_H

#include "geometry/mesh.h"

int decimate(struct mesh *mesh);

#endif
