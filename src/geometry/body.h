/* The solid of a block, as copies of one cell's mesh, or if it is graded as one mesh after another. A 2D block is
 * extruded along z. */
#ifndef STARCELL_GEOMETRY_BODY_H
#define STARCELL_GEOMETRY_BODY_H

#include "geometry/block.h"
#include "geometry/parts.h"

struct body {
    const struct block *block;
    struct mesh mesh; /* empty if the block is graded */
    struct parts parts;
};

/* The block holds margins, and must outlive the body. The caller releases the body, also after a failure. */
int body_create(struct body *body, const struct block *block, bool keep_fragments);
void body_release(struct body *body);

/* Positions are in the block's units, and a point has the same bits wherever it occurs. */
struct body_visitor {
    /* Anticlockwise, seen from outside. May be NULL. */
    void (*triangle)(const struct position corners[3], void *closure);
    /* The outline of a 2D block, in no order within a cell. The solid lies to the left. May be NULL. */
    void (*segment)(struct position from, struct position to, void *closure);
    /* A failure ends the visit. */
    int (*end_cell)(void *closure);
    void *closure;
};

/* Each visit meshes a graded block anew. */
int body_visit(const struct body *body, const struct body_visitor *visit);
/* For a graded block, from the meshes of a few cells. */
int body_estimate_triangles(const struct block *block, double *triangles);

#endif
