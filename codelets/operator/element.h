/* The formulas of one voxel, for both back ends. `real` is one number on the GPU and a vector of neighbouring voxels on
 * the CPU, whose source files define it and `scalar` before this header. `dim`, `p1` and `axis` must be constants. */
#ifndef STARCELL_CODELETS_OPERATOR_ELEMENT_H
#define STARCELL_CODELETS_OPERATOR_ELEMENT_H

#include "codelets/operator/element_matrix.h"

/* Corner values to modes, in place, along the first `axes` bits of the index. */
FORMULA void to_modes(real values[][MAX_COMPONENTS], int axes, int dim)
{
    /* The last axis first: neighbouring rows of a GPU thread then share their sums. */
    UNROLL
    for (int axis = axes - 1; axis >= 0; axis--) {
        UNROLL
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): axes > axis >= 0 */
        for (int low = 0; low < 1 << axes; low++) {
            UNROLL
            for (int i = 0; i < dim; i++) {
                if (low >> axis & 1)
                    continue;
                const real a = values[low][i], b = values[low | 1 << axis][i];
                values[low][i] = a + b;
                values[low | 1 << axis][i] = b - a;
            }
        }
    }
}

/* The transpose of to_modes: forces on modes to forces on corners. */
FORMULA void to_corners(real forces[][MAX_COMPONENTS], int axes, int dim)
{
    UNROLL
    for (int axis = 0; axis < axes; axis++) {
        UNROLL
        for (int low = 0; low < 1 << axes; low++) {
            UNROLL
            for (int i = 0; i < dim; i++) {
                if (low >> axis & 1)
                    continue;
                const real sum = forces[low][i], difference = forces[low | 1 << axis][i];
                forces[low][i] = sum - difference;
                forces[low | 1 << axis][i] = sum + difference;
            }
        }
    }
}

FORMULA void add_affine(real modes[][MAX_COMPONENTS], const scalar affine[][MAX_COMPONENTS], int dim)
{
    UNROLL
    for (int axis = 0; axis < dim; axis++) {
        UNROLL
        for (int i = 0; i < dim; i++)
            modes[1 << axis][i] += affine[axis][i];
    }
}

/* Component i of `mode` in K0 modes. In q1, only the modes that differ along axis j give component j a divergence. */
FORMULA real mode_force(const scalar *coupling, real modes[][MAX_COMPONENTS], int mode, int i, int dim, bool p1,
                        bool only_divergence)
{
    real force = coupling[coupling_index(mode, i, i, 0)] * modes[mode][i];
    UNROLL
    for (int term = 0; term < 2 * dim; term++) {
        const int j = term / 2, complement = term % 2, partner = coupled_mode(dim, p1, mode, i, j, complement);
        if (partner != 0 && term != 2 * i && (!only_divergence || partner >> j & 1))
            force += coupling[coupling_index(mode, i, j, complement)] * modes[partner][j];
    }
    return force;
}

/* forces = K0 modes, for every mode but the translation. */
FORMULA void element_forces(real forces[][MAX_COMPONENTS], const scalar *coupling, real modes[][MAX_COMPONENTS],
                            int dim, bool p1)
{
    UNROLL
    for (int mode = 1; mode < 1 << dim; mode++) {
        UNROLL
        for (int i = 0; i < dim; i++)
            forces[mode][i] = mode_force(coupling, modes, mode, i, dim, p1, false);
    }
}

/* Turns the element forces of the first term into the sum of both, each times its coefficient. */
FORMULA void add_dilatation(real forces[][MAX_COMPONENTS], const real coefficients[MAX_TERMS], const scalar *coupling,
                            real modes[][MAX_COMPONENTS], int dim, bool p1)
{
    UNROLL
    for (int mode = 1; mode < 1 << dim; mode++) {
        UNROLL
        for (int i = 0; i < dim; i++) {
            forces[mode][i] *= coefficients[TERM_SOLID];
            if (p1 || mode >> i & 1)
                forces[mode][i] += coefficients[TERM_DILATATION] * mode_force(coupling, modes, mode, i, dim, p1, !p1);
        }
    }
}

/* The work of component i of the forces on component j of the modes. */
FORMULA real component_work(real forces[][MAX_COMPONENTS], int i, real modes[][MAX_COMPONENTS], int j, int dim)
{
    real work = forces[1][i] * modes[1][j];
    UNROLL
    for (int mode = 2; mode < 1 << dim; mode++)
        work += forces[mode][i] * modes[mode][j];
    return work;
}

FORMULA real element_work(real forces[][MAX_COMPONENTS], real modes[][MAX_COMPONENTS], int dim)
{
    real work[MAX_COMPONENTS];
    UNROLL
    for (int i = 0; i < dim; i++)
        work[i] = component_work(forces, i, modes, i, dim);
    return dim == 3 ? work[0] + work[1] + work[2] : work[0] + work[1];
}

#endif
