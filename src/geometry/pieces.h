/* The connected pieces of a 0/1 cell. A voxel is solid if its value is above 0.5. Pieces connect through faces,
 * periodically. Fields come from field_create_host. Every call is collective, waits for its result, and gives the same
 * one on any tiling. */
#ifndef STARCELL_GEOMETRY_PIECES_H
#define STARCELL_GEOMETRY_PIECES_H

#include "runtime/field/field.h"

enum phase { PHASE_VOID, PHASE_SOLID };

struct pieces {
    long count;
    long closed;        /* those that join none of their periodic images: islands of solid, or cavities of void */
    bool percolates[3]; /* some piece joins one of its images further along this axis */
    double fraction, largest_fraction; /* of the cell's voxels, in the phase and in its largest piece */
};

/* For the solid of an octant, they are those of the whole cell. */
int pieces_count(const struct field *voxels, int dim, enum phase phase, struct pieces *pieces);

/* These report the pieces as they were before, unless `before` is NULL. */

/* Sets all solid but the largest piece to 0. Of equal pieces the first in C order stays. */
int pieces_keep_largest(struct field *voxels, int dim, struct pieces *before);
/* Sets the closed pieces of void to 1. */
int pieces_fill_cavities(struct field *voxels, int dim, struct pieces *before);
/* Sets them to 1 in `marks` instead, which is tiled like the voxels: those of up to `most_voxels`, or with 0 all. */
int pieces_mark_cavities(struct field *marks, const struct field *voxels, int dim, double most_voxels,
                         struct pieces *before);
int pieces_mark_largest_cavity(struct field *marks, const struct field *voxels, int dim, struct pieces *before);

#endif
