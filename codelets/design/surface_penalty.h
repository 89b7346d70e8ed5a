/* The penalty that keeps the walls and gaps of a level set wide, and its surface smooth. Take two points of the surface
 * at a distance L, with the unit normals v_i and v_j, and the unit vector u from the first to the second. Then
 * c = (v_i - v_j) . u / 2 is 1 across a wall and -1 across a gap. With d the least width of that, S the smooth step,
 * D the dimension, and w the area that a point stands for,
 *
 *     P = sum over pairs of w_i w_j d^(1-D) [barrier max(0, S(|c| / 0.95) - L/d)^2
 *                                            + bending max(0, 1 - L/d)^2 |v_i - v_j|^2]
 *         + sum over points of w flatness log^2 |grad phi|
 *         + integral of barrier / (10 b) [max(0, 1 - (phi / b)^2) max(0, 1 - |grad phi|^2 / 0.6^2)]^2
 *
 * over the area of the cell's mean face. The bending term takes the lesser d. The flatness term keeps phi a distance
 * near the surface, which otherwise gets notches. The last term, with b about a voxel, is on shoals: places where phi
 * nears 0 but has no surface. They would act as cracks that the part does not have, and P would jump when one opens. */
#ifndef STARCELL_CODELETS_DESIGN_SURFACE_PENALTY_H
#define STARCELL_CODELETS_DESIGN_SURFACE_PENALTY_H

#include "runtime/task/reduction.h"

struct surface_penalty {
    double wall, gap; /* the least widths */
    double barrier, bending, flatness;
    double sampling; /* the distance between the points, unless a voxel is larger */
};

/* Reduces P, and writes its derivative by phi. On float64 host fields with that grid. P is that of the whole cell
 * also if they hold its octant. */
int submit_surface_penalty(const struct reduction *sum, struct field *gradient, const struct field *level_set,
                           const struct grid *grid, const struct surface_penalty *penalty);

#endif
