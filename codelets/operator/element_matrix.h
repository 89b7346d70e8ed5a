/* The stiffness matrix of one solid voxel, in the basis of sums and differences of its corner values.
 *
 * Corner c lies at offset (c & 1, c >> 1 & 1, c >> 2). Mode m is the difference of the corner values along the axes
 * whose bit is set in m, and their sum along the others. The voxel's symmetry lets component i of mode m meet component
 * j of only one mode, and for p1 of that mode's complement too: 45 entries remain of q1's 24 x 24. */
#ifndef STARCELL_CODELETS_OPERATOR_ELEMENT_MATRIX_H
#define STARCELL_CODELETS_OPERATOR_ELEMENT_MATRIX_H

#include "base/grid.h"
#include "base/inline.h"

#include <stdbool.h>

enum { MAX_CORNERS = 8, MAX_FACE_CORNERS = 4, MAX_COMPONENTS = 3, COUPLINGS = 8 * 3 * 3 * 2 };

/* A voxel's matrix is a sum of terms, each an element matrix times a coefficient of the voxel. One solid needs only the
 * first. Several Poisson's ratios need the second too, which is the matrix of div u div v. */
enum { TERM_SOLID, TERM_DILATATION, MAX_TERMS };

struct element_matrix {
    int dim;
    enum element_type type;
    double coupling[COUPLINGS];
    float coupling_single[COUPLINGS];
};

/* What a homogeneous strain adds to a voxel: at[a][i] goes to component i of the mode that differs along axis a only.
 */
struct affine_modes {
    double at[3][MAX_COMPONENTS];
};

STARCELL_INLINE int coupling_index(int mode, int i, int j, int complement)
{
    return ((mode * MAX_COMPONENTS + i) * MAX_COMPONENTS + j) * 2 + complement;
}

STARCELL_INLINE int mode_order(int mode)
{
    return (mode & 1) + (mode >> 1 & 1) + (mode >> 2);
}

/* The mode whose component j acts on component i of `mode`, or 0, the translation, if there is none. */
STARCELL_INLINE int coupled_mode(int dim, bool p1, int mode, int i, int j, int complement)
{
    const int partner = mode ^ (1 << i) ^ (1 << j);
    if (complement)
        return p1 ? partner ^ ((1 << dim) - 1) : 0;
    return p1 || mode_order(partner) == mode_order(mode) ? partner : 0;
}

#endif
