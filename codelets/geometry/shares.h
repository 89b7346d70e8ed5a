/* The exact share of each voxel that a part fills. `shares` is a float64 host field on any grid over the cell. */
#ifndef STARCELL_CODELETS_GEOMETRY_SHARES_H
#define STARCELL_CODELETS_GEOMETRY_SHARES_H

#include "runtime/field/field.h"

/* Closed, and anticlockwise from outside. The cell is the unit cube, and what lies outside it is ignored. */
struct triangles {
    size_t count;
    float (*corners)[3][3]; /* [triangle][corner][axis] */
};

/* The part lies inside the periodic surface that cube.h makes of values at the voxels' centres. */
int submit_level_set_shares(struct field *shares, const struct field *level_set);
/* Every rank holds all triangles until the tasks have run. In 2D the part is the section at half height. */
int submit_mesh_shares(struct field *shares, const struct triangles *mesh, int dim);

#endif
