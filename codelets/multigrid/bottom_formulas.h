/* The dense solve, for both back ends. `workers` threads call each function together, numbered by `worker`. */
#ifndef STARCELL_CODELETS_MULTIGRID_BOTTOM_FORMULAS_H
#define STARCELL_CODELETS_MULTIGRID_BOTTOM_FORMULAS_H

#include "codelets/multigrid/bottom.h"
#include "codelets/operator/element.h"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define AWAIT_WORKERS() __syncthreads()
#else
#define AWAIT_WORKERS() ((void)0)
#endif

struct invert_arguments {
    const struct element_matrix *element;
    struct held held;
};

struct bottom_element {
    int dim;
    double coupling[MAX_TERMS][COUPLINGS];
};

static inline struct bottom_element bottom_element_of(const struct element_matrix *element, int terms)
{
    struct bottom_element copy = {element->dim, {{0}}};
    for (int k = 0; k < terms * COUPLINGS; k++)
        copy.coupling[k / COUPLINGS][k % COUPLINGS] = element[k / COUPLINGS].coupling[k % COUPLINGS];
    return copy;
}

enum { INVERT_INVERSE, INVERT_SCALE };
enum { SOLVE_SOLUTION, SOLVE_INVERSE, SOLVE_LOAD };

STARCELL_INLINE int corner_unknown(struct shape shape, int dim, int voxel, int corner, int i)
{
    const int x = voxel / (shape.rows * shape.columns), y = voxel / shape.columns % shape.rows;
    const int plane = (x + (corner & 1)) % shape.planes, row = (y + (corner >> 1 & 1)) % shape.rows;
    const int column = (voxel + (corner >> (dim - 1) & 1)) % shape.columns;
    return ((plane * dim + i) * shape.rows + row) * shape.columns + column;
}

STARCELL_INLINE int unknown_component(struct shape shape, int dim, int unknown)
{
    return unknown / (shape.rows * shape.columns) % dim;
}

STARCELL_INLINE bool unknown_is_held(const struct held *held, struct shape shape, int dim, int unknown)
{
    const int x = unknown / (dim * plane_points(shape)), y = unknown / shape.columns % shape.rows;
    return held_components(held, shape, x, y, unknown % shape.columns) >> unknown_component(shape, dim, unknown) & 1;
}

/* K times unit vector j. `shape` is that of the scale. */
STARCELL_INLINE void assemble_column(double *column, int j, struct shape shape, const float *scale,
                                     const struct bottom_element *element, int dim)
{
    const int points = plane_points(shape), voxels = shape.planes * points;
    for (int i = 0; i < voxels * dim; i++)
        column[i] = 0;
    for (int voxel = 0; voxel < voxels; voxel++) {
        double modes[MAX_CORNERS][MAX_COMPONENTS] = {{0}}, forces[MAX_CORNERS][MAX_COMPONENTS] = {{0}};
        int unknowns[MAX_CORNERS][MAX_COMPONENTS];
        for (int c = 0; c < 1 << dim; c++)
            for (int i = 0; i < dim; i++) {
                unknowns[c][i] = corner_unknown(shape, dim, voxel, c, i);
                modes[c][i] = unknowns[c][i] == j;
            }
        to_modes(modes, dim, dim);
        element_forces(forces, element->coupling[TERM_SOLID], modes, dim, false);
        const float *own = scale + (voxel / points * shape.components * points + voxel % points);
        const double coefficients[MAX_TERMS] = {own[0], shape.components > 1 ? own[points] : 0};
        add_dilatation(forces, coefficients, element->coupling[TERM_DILATATION], modes, dim, false);
        to_corners(forces, dim, dim);
        for (int c = 0; c < 1 << dim; c++)
            for (int i = 0; i < dim; i++)
                column[unknowns[c][i]] += forces[c][i];
    }
}

/* Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting. */
STARCELL_INLINE void invert_in_place(struct bottom_inverse *matrix, int n, int worker, int workers)
{
    for (int k = 0; k < n; k++) {
        const double pivot = 1 / matrix->at[k][k];
        for (int i = worker; i < n; i += workers) {
            const double factor = matrix->at[i][k] * pivot;
            for (int j = 0; j < n && i != k; j++)
                matrix->at[i][j] = j == k ? -factor : matrix->at[i][j] - factor * matrix->at[k][j];
        }
        AWAIT_WORKERS();
        for (int j = worker; j < n; j += workers)
            matrix->at[k][j] = j == k ? pivot : matrix->at[k][j] * pivot;
        AWAIT_WORKERS();
    }
}

/* Translations, or else the held values, are given the mean stiffness, and a slight shift covers nodes that no material
 * holds. */
STARCELL_INLINE void invert_bottom(struct bottom_inverse *matrix, struct shape shape, const float *scale,
                                   const struct bottom_element *element, const struct held *held, int worker,
                                   int workers)
{
    const int dim = element->dim, nodes = shape.planes * shape.rows * shape.columns, n = nodes * dim;
    for (int j = worker; j < n; j += workers)
        if (dim == 3)
            assemble_column(matrix->at[j], j, shape, scale, element, 3);
        else
            assemble_column(matrix->at[j], j, shape, scale, element, 2);
    AWAIT_WORKERS();
    double mean = 0;
    for (int i = 0; i < n; i++)
        mean += matrix->at[i][i] / n;
    mean = mean > 1e-30 ? mean : 1e30;
    AWAIT_WORKERS();
    for (int i = worker; i < n; i += workers)
        for (int j = 0; j < n; j++)
            if (unknown_is_held(held, shape, dim, i) || unknown_is_held(held, shape, dim, j))
                matrix->at[i][j] = i == j ? mean : 0;
            else if (unknown_component(shape, dim, i) == unknown_component(shape, dim, j))
                matrix->at[i][j] += (shape.octant ? 0 : mean / nodes) + (i == j ? 1e-7 * mean : 0);
    AWAIT_WORKERS();
    invert_in_place(matrix, n, worker, workers);
}

STARCELL_INLINE void solve_bottom(float *solution, const struct bottom_inverse *inverse, const float *load, int n,
                                  int worker, int workers)
{
    for (int i = worker; i < n; i += workers) {
        double sum = 0;
        for (int j = 0; j < n; j++)
            sum += inverse->at[j][i] * load[j];
        solution[i] = (float)sum;
    }
}

C_LINKAGE kernel_function bottom_invert_hip;
C_LINKAGE kernel_function bottom_solve_hip;

#endif
