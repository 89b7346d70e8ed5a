/* All that CG and multigrid know of a problem: a symmetric, positive semi-definite matrix K on a periodic grid, or on
 * an octant where each load case holds some values at zero. An implementation begins its own struct with a
 * linear_operator. Every call is collective. */
#ifndef STARCELL_SOLVER_OPERATOR_H
#define STARCELL_SOLVER_OPERATOR_H

#include "base/error.h"
#include "codelets/multigrid/level_vector.h"
#include "runtime/task/reduction.h"

struct level_grid {
    int dim;
    int points[3];
    double spacing[3];
    bool octant; /* see octant_of */
};

struct linear_operator {
    const struct operator_methods *methods;
    struct level_grid grid;
    int components;     /* unknowns per node */
    int further_copies; /* that a node of a split level may have; 1 for the imaginary part of a Bloch wave */
    /* What K is made from, in any number of float32 components. The solver only moves them between ranks, and tiles its
     * vectors like them. */
    struct field *coefficients;
    bool direct; /* a coarse operator that is small enough for `solve`; it is neither smoothed nor coarsened */
};

/* A right-hand side as the sum of two parts, of which either may be NULL. */
struct load_vector {
    const struct field *stored;
    const void *implicit; /* in the operator's own terms: it forms this part within a residual, so it takes no memory */
};

enum coarsening {
    COARSEN_PLAIN, /* one coarse node for all that lies round it */
    COARSEN_SPLIT  /* one copy of it for each connected part of that */
};

/* A method with a `sum` also writes the planes of the named sum into it, unless that is NULL. */
struct operator_methods {
    /* Zeroes the held values. The other methods leave that to their caller. On a periodic grid it does nothing. */
    int (*hold)(struct level_vector x, const struct linear_operator *matrix, int load_case);

    /* These two serve CG, on the finest level. */

    /* out = K x, and x . out */
    int (*apply)(struct field *out, const struct linear_operator *matrix, const struct field *x,
                 const struct reduction *sum);
    /* out = factor (load - K x), and out . out. `x` may be NULL, and `out` float32 where the rest is float64. */
    int (*residual)(struct field *out, const struct linear_operator *matrix, struct load_vector load,
                    const struct field *x, double factor, const struct reduction *sum);

    /* The others serve multigrid, in float32. */

    /* After the coefficients have changed: finds the diagonal D, or the inverse of a direct operator. */
    int (*prepare)(const struct linear_operator *matrix);
    /* No eigenvalue of D^-1 K is larger, whatever the coefficients. */
    double (*eigenvalue_bound)(const struct linear_operator *matrix);
    /* The Jacobi step out = x + D^-1 (load - K x) / root, and on the finest level load . out */
    int (*smooth)(struct level_vector out, const struct linear_operator *matrix, struct level_vector load,
                  struct level_vector x, double root, const struct reduction *sum);
    /* Two such steps from zero. */
    int (*presmooth)(struct level_vector out, const struct linear_operator *matrix, struct level_vector load,
                     const double roots[2]);
    /* out = load - K x */
    int (*defect)(struct level_vector out, const struct linear_operator *matrix, struct level_vector load,
                  struct level_vector x);
    /* out = K^-1 load */
    int (*solve)(struct level_vector out, const struct linear_operator *matrix, struct level_vector load,
                 int load_case);

    /* Creates the operator of the next level. It must be destroyed even after a failure, unless it is NULL. */
    int (*coarsen)(struct linear_operator **coarse, const struct linear_operator *matrix, const struct level_grid *grid,
                   const struct tiling *tiling, enum coarsening coarsening);

    /* These three are those of the coarser of two levels. */

    /* Writes its coefficients. */
    int (*restrict_coefficients)(struct field *coarse, const struct linear_operator *matrix, const struct field *fine);
    /* coarse = P' fine and fine += P coarse, with P the interpolation. */
    int (*restrict_vector)(struct level_vector coarse, const struct linear_operator *matrix, struct level_vector fine);
    int (*prolong)(struct level_vector fine, const struct linear_operator *matrix, struct level_vector coarse);

    /* Waits for the tasks that use the operator. */
    void (*destroy)(struct linear_operator *matrix);
};

static inline int operator_create_vector(struct field **vector, const struct linear_operator *matrix,
                                         enum precision precision)
{
    return field_create_like(vector, matrix->coefficients, matrix->components, precision);
}

/* It must be destroyed even after a failure, if it was zeroed. */
static inline int level_vector_create(struct level_vector *vector, const struct linear_operator *matrix)
{
    const int status = operator_create_vector(&vector->nodes, matrix, PRECISION_SINGLE);
    if (status != STARCELL_OK || matrix->further_copies == 0)
        return status;
    return field_create_like(&vector->copies, vector->nodes, matrix->further_copies * matrix->components,
                             PRECISION_SINGLE);
}

static inline void level_vector_destroy(struct level_vector vector)
{
    field_destroy(vector.nodes);
    field_destroy(vector.copies);
}

static inline void operator_destroy(struct linear_operator *matrix)
{
    if (matrix)
        matrix->methods->destroy(matrix);
}

static inline size_t level_points(const struct level_grid *grid)
{
    return (size_t)grid->points[0] * (size_t)grid->points[1] * (size_t)grid->points[2];
}

#endif
