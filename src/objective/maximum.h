/* The objectives that maximise a quantity, as functions of one effective tensor C. With v the quantity,
 *
 *     F = log(ceiling / v)                                the ceiling is v's bound, or else the solid's share
 *     F = 1 - v + imbalance + log^2(floor / E) below the floor        for auxeticity
 *
 * so F is free of units, and near 0 for a good design. Among isotropic cells v is Reuss's mean over all directions, and
 * F gains penalties. With m the number of deviatoric strains, and each term times its weight, they are
 *
 *     log(K_Voigt / K_Reuss) + m log(G_Voigt / G_Reuss)   0 only if C is isotropic, and quadratic near that
 *     log^2(K / G over the value that a prescribed Poisson's ratio gives it) */
#ifndef STARCELL_OBJECTIVE_MAXIMUM_H
#define STARCELL_OBJECTIVE_MAXIMUM_H

#include "objective/evaluation.h"

enum maximize {
    MAXIMIZE_NOTHING = -1,
    MAXIMIZE_BULK,
    MAXIMIZE_SHEAR,
    MAXIMIZE_YOUNG,
    MAXIMIZE_AUXETICITY,
    MAXIMIZE_CONDUCTIVITY,
    MAXIMIZE_STRENGTH /* no function of C: see stress_term.h */
};

struct maximum {
    enum maximize quantity;
    bool isotropic;       /* in every tensor that the maximum concerns */
    double poisson_ratio; /* NAN if it is free; otherwise the cell is isotropic too */

    struct material material;
    double ceiling;
    double floor; /* on Young's modulus: for auxeticity on Reuss's mean, and for strength along each axis */
    double slack; /* the penalties are divided by 1 + this, so that a search can tighten them in stages */
};

/* `poisson_ratio` may be NAN. The cell has at most that much solid. */
struct maximum maximum_of(enum maximize quantity, bool isotropic, double poisson_ratio, const struct material *material,
                          double solid_fraction);

static inline enum physics maximum_physics(enum maximize quantity)
{
    return quantity == MAXIMIZE_CONDUCTIVITY ? CONDUCTION : ELASTICITY;
}

/* Returns that tensor's share of F. Unless NULL, `slope` becomes dF/dC. */
double maximum_objective(const struct maximum *maximum, enum physics physics, const struct voigt_matrix *tensor,
                         struct voigt_matrix *slope);
/* The change of that slope with C. */
struct voigt_matrix maximum_curvature(const struct maximum *maximum, enum physics physics,
                                      const struct voigt_matrix *tensor, const struct voigt_matrix *change);

/* What is reported of v: its mean along the axes, for auxeticity the least -nu_ij, and for strength the yield factor,
 * which takes a yield strength of 1 if there is none. */
double maximum_quantity(const struct maximum *maximum, const struct evaluation *evaluation);
/* The Hashin-Shtrikman bound on v at that volume fraction, or NAN if there is none. */
double maximum_bound(const struct maximum *maximum, double solid_fraction);

/* How far a cell is from those among which the maximum is sought. What is not asked for is NAN. */
struct maximum_conditions {
    double spread;        /* the greatest Young's modulus or conductivity in any direction over the least, minus 1 */
    double poisson_ratio; /* the one along the axes that lies farthest from the prescribed one */
    bool met;             /* both are within their limits, or an auxetic cell is auxetic and no mechanism */
};
static const double LARGEST_SPREAD = 0.02, LARGEST_RATIO_ERROR = 0.01;

struct maximum_conditions maximum_conditions(const struct maximum *maximum,
                                             const struct voigt_matrix tensors[PHYSICS_COUNT]);

#endif
