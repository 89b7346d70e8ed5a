/* The closed mesh of one cell's solid, in voxels: its surface, and caps where the cell's faces cut it. A 2D cell has
 * only its cap at z = 0, and for each segment of its outline a wall: a triangle whose last corner is MESH_ABOVE. */
#ifndef STARCELL_GEOMETRY_MESH_H
#define STARCELL_GEOMETRY_MESH_H

#include "base/grid.h"
#include "codelets/geometry/vector3.h"

#include <stdint.h>

/* The patches of a mesh, as bits. Bit 2 axis + side is the cap on that face of the cell. */
enum { PATCH_BASE = 1 << 4, PATCH_CAPS = 63, PATCH_SURFACE = 64 };
enum { MESH_ABOVE = 0 }; /* a vertex without a place */

struct mesh_vertex {
    double at[3];
    uint32_t
        image; /* the next in the ring of vertices that coincide when cells are tiled; those within a cap have none */
    uint32_t piece;
    unsigned patches; /* those of its triangles */
};

struct mesh_triangle {
    uint32_t corners[3]; /* anticlockwise from outside */
    unsigned patch;
};

struct mesh {
    struct grid cell;
    struct mesh_vertex *vertices;
    struct mesh_triangle *triangles;
    size_t *piece_voxels; /* of each piece into which the cell's faces cut the solid */
    uint32_t vertex_count, triangle_count, piece_count;
    uint32_t plain_count; /* the triangles that plain marching cubes, which has no fans, gives a 3D cell's surface */
    bool is_graded;       /* the cell is one of a graded block, so its vertices have no images */
};

/* The cells of a graded block are simplified apart from each other, so the vertices that they may share must stay. */
static inline bool mesh_is_pinned(const struct mesh *mesh, uint32_t vertex)
{
    const unsigned patches = mesh->vertices[vertex].patches, faces = (1U << 2 * mesh->cell.dim) - 1;
    return mesh->is_graded && patches & faces && patches & (patches - 1);
}

/* The caps that lie opposite those in `patches`. */
static inline unsigned opposite_caps(unsigned patches)
{
    const unsigned low = 1 | 4 | 16;
    return (patches & low) << 1 | (patches >> 1 & low);
}

/* The image of a vertex that has these patches, or MESH_ABOVE. */
static inline uint32_t mesh_image(const struct mesh *mesh, uint32_t vertex, unsigned patches)
{
    for (uint32_t image = mesh->vertices[vertex].image;; image = mesh->vertices[image].image)
        if (mesh->vertices[image].patches == patches || image == vertex)
            return mesh->vertices[image].patches == patches ? image : MESH_ABOVE;
}

struct position {
    double at[3];
};

/* For qsort and bsearch, on anything that starts with a position. */
static inline int compare_positions(const void *left, const void *right)
{
    const struct position *a = left, *b = right;
    for (int axis = 0; axis < 3; axis++)
        if (a->at[axis] != b->at[axis])
            return a->at[axis] < b->at[axis] ? -1 : 1;
    return 0;
}

#endif
