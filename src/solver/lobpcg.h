/* LOBPCG (Knyazev, 2001) with one vector, for the largest x' G x / x' K x. K is positive, and a V-cycle for it is the
 * preconditioner. Vectors are float32, and may have a second part in their `copies`. Every call is collective. */
#ifndef STARCELL_SOLVER_LOBPCG_H
#define STARCELL_SOLVER_LOBPCG_H

#include "base/grid.h"
#include "solver/multigrid.h"

enum { MAX_BORDER = 3 };

/* A few more unknowns c, which border both matrices. They add c' k c to x' K x, and c' g c + 2 sum_i c_i couplings_i .
 * x to x' G x. The vectors then have no second part. */
struct border {
    int count;
    struct voigt_matrix k, g;
    struct field *couplings[MAX_BORDER];
};

struct pencil {
    const struct multigrid *multigrid; /* of K */
    /* k = K x and g = G x */
    int (*multiply)(struct level_vector k, struct level_vector g, struct level_vector x, void *closure);
    void *closure;
};

struct eigen_goal {
    double tolerance; /* on the relative gain that is still to come */
    double floor;     /* it gives up once the quotient is unlikely to reach this; positive */
    int max_iterations;
};

struct eigenpair {
    double value;              /* the quotient of the vector, and so a lower bound on the largest */
    double border[MAX_BORDER]; /* c, for x' K x = 1 */
    double border_share;       /* c' k c */
    int iterations;
    bool ran_out;
};

struct lobpcg;

/* It must be destroyed even after a failure. */
int lobpcg_create(struct lobpcg **lobpcg, const struct pencil *pencil);
void lobpcg_destroy(struct lobpcg *lobpcg);

/* Before the first solve the caller writes forces here, and the search starts from the displacement that they cause. */
struct level_vector lobpcg_start_forces(const struct lobpcg *lobpcg);
/* A further solve starts from the last one's vector. */
int lobpcg_solve(struct lobpcg *lobpcg, const struct border *border, struct eigen_goal goal, struct eigenpair *result);
struct level_vector lobpcg_vector(const struct lobpcg *lobpcg);

#endif
