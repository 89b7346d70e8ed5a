/* Edge collapses that keep a cell's mesh closed, manifold and tileable, and keep its volume where they happen
 * (Lindstrom and Turk, 1998). An edge on the cell's faces collapses together with its images. */
#ifndef STARCELL_GEOMETRY_COLLAPSE_H
#define STARCELL_GEOMETRY_COLLAPSE_H

#include "geometry/block.h"
#include "geometry/mesh.h"
#include "geometry/quadric.h"

#include <stdbool.h>

/* Removed vertices and triangles stay in the mesh, without patches. */
struct collapser {
    struct mesh *mesh;
    struct quadric *quadrics; /* per vertex, of the original surface that it stands for */
    float *weights;           /* per vertex, of its error; above 1 at thin walls and narrow gaps */
    uint32_t *first, *next;   /* each vertex's list of corners; corner 3 t + c is of triangle t */
    uint32_t triangle_count;  /* of those that remain */
};

/* The caller releases the collapser, also after a failure. */
int collapser_create(struct collapser *collapser, struct mesh *mesh, const struct block *block);
void collapser_release(struct collapser *collapser);

enum { MAX_VALENCE = 24 };

/* The triangles around a vertex, in no order. Each has the corners centre, neighbour and following. */
struct star {
    uint32_t centre;
    int count;
    struct spoke {
        uint32_t triangle, neighbour, following;
        unsigned patch;
        double normal[3];
    } spokes[MAX_VALENCE];
};

void find_star(const struct collapser *collapser, uint32_t vertex, struct star *star);

/* `from` goes, and `to` moves to `at`. */
struct collapse {
    uint32_t from, to;
    double at[3];
    /* The weighted integral over the original surface of its squared distance; infinite if the edge must stay.
     */
    double error;
};

struct collapse collapse_plan(const struct collapser *collapser, const struct star *from, uint32_t to);
/* Returns whether it was done: not if it would spoil the mesh's topology or the shape of a triangle. */
bool collapse_try(struct collapser *collapser, const struct collapse *collapse);

#endif
