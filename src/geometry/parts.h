/* The parts into which the pieces of a cell's mesh join in a block, less the fragments that its faces cut loose. */
#ifndef STARCELL_GEOMETRY_PARTS_H
#define STARCELL_GEOMETRY_PARTS_H

#include "geometry/block.h"
#include "geometry/mesh.h"

#include <stdbool.h>

struct parts {
    bool *kept; /* [cell, in C order or that of graded_cell.h][piece] */
    size_t count, dropped, dropped_voxels, kept_voxels;
};

/* A part is a fragment if it has less than half the voxels of the largest one that it would join in further cells.
 * `dropped` does not count the flakes that hold no voxel's centre. The caller frees `kept`, also after a failure. */
int parts_find(struct parts *parts, const struct mesh *mesh, const int repeat[3], bool keep_fragments);
/* The same for a graded block, which has no further cells: all parts that touch its faces are taken to join there. */
int parts_find_graded(struct parts *parts, const struct block *block, bool keep_fragments);

#endif
