/* The shares that the union of overlapping shells fills of voxels. */
#ifndef STARCELL_GEOMETRY_SHELL_SHARES_H
#define STARCELL_GEOMETRY_SHELL_SHARES_H

#include "codelets/geometry/shares.h"

/* submit_mesh_shares counts an overlap once for each shell. This replaces its shares in the voxels that hold one, by
 * samples along rays. Collective. */
int shells_unite_shares(struct field *shares, const struct triangles *mesh, int dim);

#endif
