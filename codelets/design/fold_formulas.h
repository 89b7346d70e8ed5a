/* One voxel of fold.h, for both back ends. In 2D a plane has one row, which is its own mirror image. */
#ifndef STARCELL_CODELETS_DESIGN_FOLD_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_FOLD_FORMULAS_H

#include "runtime/task/kernel.h"

enum { FOLD_TO, FOLD_LOWER, FOLD_UPPER, FOLD_OPERANDS };

/* Voxel (x, y, z) of the octant, from two planes of the whole cell that are each other's images. */
STARCELL_INLINE double folded(const double *lower, const double *upper, struct shape whole, int x, int y, int z)
{
    if (2 * x == whole.planes || 2 * y == whole.rows || 2 * z == whole.columns)
        return 0;
    const int rows[] = {y * whole.columns, (whole.rows - 1 - y) * whole.columns}, far = whole.columns - 1 - z;
    double sums[2];
    for (int r = 0; r < 2; r++)
        sums[r] = (lower[rows[r] + z] + upper[rows[r] + z]) + (lower[rows[r] + far] + upper[rows[r] + far]);
    return (sums[0] + sums[1]) / 8;
}

STARCELL_INLINE double unfolded(const double *octant, int octant_columns, struct shape whole, int y, int z)
{
    return octant[lower_image(y, whole.rows) * octant_columns + lower_image(z, whole.columns)];
}

/* `plane` is NULL if it lies outside. */
STARCELL_INLINE double reframed(const double *plane, struct shape from, int y, int z)
{
    return plane && y < from.rows && z < from.columns ? plane[y * from.columns + z] : 0;
}

C_LINKAGE kernel_function fold_hip;
C_LINKAGE kernel_function unfold_hip;
C_LINKAGE kernel_function reframe_hip;

#endif
