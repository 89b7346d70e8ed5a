/* An STL file as a cell. */
#ifndef STARCELL_IO_VOLUME_STL_CELL_H
#define STARCELL_IO_VOLUME_STL_CELL_H

#include "base/input.h"
#include "codelets/geometry/shares.h"

#include <stdbool.h>

struct stl_cell {
    struct triangles mesh;
    bool sticks_out;    /* of the cell */
    bool overlaps;      /* some of its shells do */
    double thickness;   /* of its typical wall or gap */
    unsigned unmatched; /* a bit for each axis along which opposite faces differ */
};

/* The cell lies around the centre of the mesh's bounding box, and takes the lengths of that unless `has_lengths`.
 * Refuses a mesh that bounds no definite solid. The caller frees the corners, also after a failure. */
int stl_cell_read(struct stl_cell *read, const struct input *input, struct grid *cell, bool has_lengths);

#endif
