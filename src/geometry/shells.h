/* The solid within the closed shells of a mesh, whose cell is the unit cube. It lies where their winding number is
 * positive, so shells may overlap, and one that faces inwards is a cavity. In 2D it is the section at half height. */
#ifndef STARCELL_GEOMETRY_SHELLS_H
#define STARCELL_GEOMETRY_SHELLS_H

#include "codelets/geometry/shares.h"

/* What is nearer than this to a face of the cell lies on it. Text files round their coordinates. */
static const double FACE_TOLERANCE = 2e-4;

/* Makes a triangle face the other way. */
void triangle_flip(float corners[3][3]);

/* Of a mesh within the unit cube: the area of its holes and of twice the triangles that face the wrong way, as seen
 * from one direction. Cracks of the width of rounding do not count. */
int shells_open_area(const struct triangles *mesh, double *area);

/* Estimates from a sample of rays. */
struct shell_survey {
    double solid, overlap, inside_out; /* shares of the cell with a winding number above 0, above 1 and below 0 */
    double thickness;                  /* of the walls, or of the gaps if those take less room; in the grid's units */
    /* The shares of a face at which there is solid on both sides, and on one side only, once cells are tiled. */
    double joined[3], unmatched[3];
    bool has_unmatched_patch[3]; /* and not just slivers */
};
int shells_survey(const struct triangles *mesh, const struct grid *cell, struct shell_survey *survey);

/* Planes [first, first + count) of the solid at a grid's voxel centres: 1 within it, and else 0. */
int shells_voxels(const struct triangles *mesh, const struct grid *grid, double *values, int first, int count);

/* These replace the corners, which the caller frees also after a failure. */

/* Swaps solid and void. */
int shells_invert(struct triangles *mesh);
/* Appends the mirror image along an axis, and shrinks both into the cell, from which the mesh must not stick out. */
int shells_mirror(struct triangles *mesh, int axis);

#endif
