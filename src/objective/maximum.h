/* The objectives of target.maximize, as functions of the tensor C that they concern. With v the quantity,
 *
 *     F = log(ceiling / v)                                        the ceiling is v's bound, or else the solid's share
 *     F = 1 - v + weight log^2(floor / C11) below the floor       for auxeticity
 *
 * so F is free of units, and near 0 for a good design. */
#ifndef STARCELL_OBJECTIVE_MAXIMUM_H
#define STARCELL_OBJECTIVE_MAXIMUM_H

#include "settings/settings.h"

struct maximum {
    enum maximize quantity;
    int dim;
    double ceiling;
    double floor; /* on the mean of the normal diagonal, for auxeticity */
};

struct maximum maximum_of(const struct settings *settings);

/* Returns F. Unless NULL, `slope` becomes dF/dC. */
double maximum_objective(const struct maximum *maximum, const struct voigt_matrix *tensor, struct voigt_matrix *slope);
/* The change of that slope with C. */
struct voigt_matrix maximum_curvature(const struct maximum *maximum, const struct voigt_matrix *tensor,
                                      const struct voigt_matrix *change);

/* v. For conductivity it is the trace over the dimension. */
double maximum_quantity(const struct maximum *maximum, const struct voigt_matrix *tensor);
/* The Hashin-Shtrikman bound on v at that volume fraction, or NAN if there is none. */
double maximum_bound(const struct settings *settings, double solid_fraction);

#endif
