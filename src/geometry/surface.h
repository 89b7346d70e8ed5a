/* The closed surface of a block's solid, by marching cubes between the voxels' centres and the block's faces. Its
 * parts are those of the voxels: solid voxels that share no face stay apart. */
#ifndef STARCELL_GEOMETRY_SURFACE_H
#define STARCELL_GEOMETRY_SURFACE_H

#include "geometry/block.h"

struct vertex {
    float at[3];
};

/* The corners run anticlockwise, seen from outside. A vertex has the same bits in all of its triangles. */
typedef void triangle_visitor(struct vertex a, struct vertex b, struct vertex c, void *closure);

/* The block holds margins, and `solid` has a truth value for each of its voxels. */
void surface_visit(const struct block *block, const unsigned char *solid, triangle_visitor *visit, void *closure);

#endif
