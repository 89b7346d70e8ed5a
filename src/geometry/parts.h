/* The solid voxels of a block, less the fragments that the block's faces cut loose. */
#ifndef STARCELL_GEOMETRY_PARTS_H
#define STARCELL_GEOMETRY_PARTS_H

#include "geometry/block.h"

struct parts {
    unsigned char *kept; /* per voxel of the block, in C order: whether it is solid and stays */
    size_t count, dropped, dropped_voxels, kept_voxels;
};

/* The block holds margins. Voxels connect through faces. The cell's periodic pieces fall into parts within the block,
 * and a part is a fragment if it is less than half of the largest one of its piece. The caller frees `kept`, also after
 * a failure. */
int parts_find(struct parts *parts, const struct block *block);

#endif
