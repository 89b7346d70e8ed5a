/* The geometry of a part, in the cell's units. The part is a level set in a float64 host field, with the surface of
 * codelets/geometry/cube.h. Every call is collective, waits for its result, and gives the same one on any tiling. */
#ifndef STARCELL_GEOMETRY_MEASURE_H
#define STARCELL_GEOMETRY_MEASURE_H

#include "runtime/field/field.h"

/* The diameter of the smallest ball that is stuck in the solid, and in the void: one that cannot grow by moving a
 * little. Tips, corners and bumps hold none. INFINITY if there is none. */
struct widths {
    double wall, gap;
};

struct geometry {
    int dim;
    struct widths widths;
    double surface_area; /* in 2D, the length of the outline */
    long pieces;
    bool percolates[3];
    long cavities;      /* closed pieces of void */
    double pore_throat; /* in 3D, the diameter of the largest ball that can travel through the pores; 0 if none can */
};

/* `masks` is NULL, or holds 1 for fixed solid and -1 for fixed void. Places whose width they fix are left out: those
 * within a mask, and those between masks of the other phase. */
int measure_widths(const struct field *level_set, const struct grid *grid, const struct field *masks,
                   struct widths *widths);
/* `known` is NULL, or the widths that have been measured without masks. */
int measure_geometry(const struct field *level_set, const struct grid *grid, const struct widths *known,
                     struct geometry *geometry);

/* For a dry run: creates the fields that widths take, and destroys them again. */
int measure_allocate(struct context *context, const struct grid *grid);

#endif
