/* The parts into which the pieces of a cell's mesh join in a block, less the fragments that its faces cut loose. */
#ifndef STARCELL_GEOMETRY_PARTS_H
#define STARCELL_GEOMETRY_PARTS_H

#include "geometry/mesh.h"

#include <stdbool.h>

struct parts {
    bool *kept; /* [copy of the cell, in C order][piece] */
    size_t count, dropped, dropped_voxels, kept_voxels;
};

/* A part is a fragment if it has less than half the voxels of the largest one that it would join in further cells.
 * `dropped` does not count the flakes that hold no voxel's centre. The caller frees `kept`, also after a failure. */
int parts_find(struct parts *parts, const struct mesh *mesh, const int repeat[3], bool keep_fragments);

#endif
