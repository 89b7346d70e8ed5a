/* The objectives that maximise a quantity, as functions of the tensor C that they concern. With v the quantity,
 *
 *     F = log(ceiling / v)                                        the ceiling is v's bound, or else the solid's share
 *     F = 1 - v + weight log^2(floor / C11) below the floor       for auxeticity
 *
 * so F is free of units, and near 0 for a good design. */
#ifndef STARCELL_OBJECTIVE_MAXIMUM_H
#define STARCELL_OBJECTIVE_MAXIMUM_H

#include "physics/material.h"

enum maximize {
    MAXIMIZE_NOTHING = -1,
    MAXIMIZE_BULK,
    MAXIMIZE_SHEAR,
    MAXIMIZE_YOUNG,
    MAXIMIZE_AUXETICITY,
    MAXIMIZE_CONDUCTIVITY
};

struct maximum {
    enum maximize quantity;
    int dim;
    double ceiling;
    double floor; /* on the mean of the normal diagonal, for auxeticity */
};

struct maximum maximum_of(enum maximize quantity, const struct material *material, double solid_fraction);

static inline enum physics maximum_physics(enum maximize quantity)
{
    return quantity == MAXIMIZE_CONDUCTIVITY ? CONDUCTION : ELASTICITY;
}

/* Returns F. Unless NULL, `slope` becomes dF/dC. */
double maximum_objective(const struct maximum *maximum, const struct voigt_matrix *tensor, struct voigt_matrix *slope);
/* The change of that slope with C. */
struct voigt_matrix maximum_curvature(const struct maximum *maximum, const struct voigt_matrix *tensor,
                                      const struct voigt_matrix *change);

/* v. For conductivity it is the trace over the dimension. */
double maximum_quantity(const struct maximum *maximum, const struct voigt_matrix *tensor);
/* The Hashin-Shtrikman bound on v at that volume fraction, or NAN if there is none. */
double maximum_bound(enum maximize quantity, const struct material *material, double solid_fraction);

#endif
