/* The solid of a block, as copies of one cell's mesh. A 2D block is extruded along z. */
#ifndef STARCELL_GEOMETRY_BODY_H
#define STARCELL_GEOMETRY_BODY_H

#include "geometry/block.h"
#include "geometry/parts.h"

struct body {
    const struct block *block;
    struct mesh mesh;
    struct parts parts;
};

/* The block holds margins, and must outlive the body. The caller releases the body, also after a failure. */
int body_create(struct body *body, const struct block *block, bool keep_fragments);
void body_release(struct body *body);

/* Positions are in the block's units, and a point has the same bits wherever it occurs. */

/* Anticlockwise, seen from outside. There are fewer than 2^32. */
typedef void triangle_visitor(const struct position corners[3], void *closure);
void body_visit_triangles(const struct body *body, triangle_visitor *visit, void *closure);

/* The outline of a 2D block, in no order. The solid lies to the left. */
typedef void segment_visitor(struct position from, struct position to, void *closure);
void body_visit_outline(const struct body *body, segment_visitor *visit, void *closure);

#endif
