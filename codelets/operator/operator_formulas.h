/* The operator's formulas, for both back ends. It marches along one axis, and keeps the modes of the face between two
 * voxels and the forces on it. See element.h for `real`. */
#ifndef STARCELL_CODELETS_OPERATOR_OPERATOR_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_OPERATOR_FORMULAS_H

#include "codelets/operator/element.h"
#include "codelets/operator/operator_arguments.h"

/* The voxel's mode that sums `face_mode` along `axis`. */
STARCELL_INLINE int summed_mode(int face_mode, int axis)
{
    return (face_mode >> axis << (axis + 1)) | (face_mode & ((1 << axis) - 1));
}

/* Marches through one voxel. `face` and `carried` come as the modes of its near face and the forces of the previous
 * voxel on it, and leave as those of its far face. `far` comes as the values at the far corners, and leaves as the
 * forces of both voxels on the near corners. `affine` may be NULL, and `terms` must be a constant. */
FORMULA void march(real face[][MAX_COMPONENTS], real carried[][MAX_COMPONENTS], real far[][MAX_COMPONENTS],
                   const real *scale, const scalar *const *coupling, int terms, const scalar (*affine)[MAX_COMPONENTS],
                   int dim, bool p1, int axis)
{
    real modes[MAX_CORNERS][MAX_COMPONENTS], forces[MAX_CORNERS][MAX_COMPONENTS];
    to_modes(far, dim - 1, dim);
    UNROLL
    for (int f = 0; f < 1 << (dim - 1); f++) {
        UNROLL
        for (int i = 0; i < dim; i++) {
            modes[summed_mode(f, axis)][i] = far[f][i] + face[f][i];
            modes[summed_mode(f, axis) | 1 << axis][i] = far[f][i] - face[f][i];
            face[f][i] = far[f][i];
        }
    }
    if (affine)
        add_affine(modes, affine, dim);
    element_forces(forces, coupling[TERM_SOLID], modes, dim, p1);
    if (terms > 1)
        add_dilatation(forces, scale, coupling[TERM_DILATATION], modes, dim, p1);
    UNROLL
    for (int f = 0; f < 1 << (dim - 1); f++) {
        UNROLL
        for (int i = 0; i < dim; i++) {
            const int mode = summed_mode(f, axis);
            const real difference = forces[mode | 1 << axis][i];
            const real behind = f == 0 ? -difference : forces[mode][i] - difference;
            const real ahead = f == 0 ? difference : forces[mode][i] + difference;
            /* A single coefficient is cheapest here, where it joins an addition. */
            far[f][i] = terms > 1 ? carried[f][i] + behind : carried[f][i] + scale[TERM_SOLID] * behind;
            carried[f][i] = terms > 1 ? ahead : scale[TERM_SOLID] * ahead;
        }
    }
    to_corners(far, dim - 1, dim);
}

FORMULA real first_iterate(real load, real inverse_diagonal, scalar weight)
{
    return weight * inverse_diagonal * load;
}

/* What a node's component becomes, given (K x) there. */
FORMULA real operator_result(enum operator_mode mode, real product, real x, real load, real inverse_diagonal,
                             scalar weight)
{
    if (mode == OPERATOR_PRODUCT)
        return product;
    if (mode == OPERATOR_RESIDUAL)
        return weight * (load - product);
    return x + weight * inverse_diagonal * (load - product);
}

FORMULA real operator_summand(enum operator_mode mode, real result, real x, real load)
{
    return result * (mode == OPERATOR_PRODUCT ? x : mode == OPERATOR_RESIDUAL ? result : load);
}

#endif
