/* Mean moduli that are linear in an effective tensor, and their Hashin-Shtrikman bounds for a solid and its
 * void. The bounds hold for every cell of those two phases, isotropic or not. Also bounds on its peak stress. */
#ifndef STARCELL_PHYSICS_BOUNDS_H
#define STARCELL_PHYSICS_BOUNDS_H

#include "physics/material.h"

enum mean_modulus {
    MEAN_BULK,
    MEAN_SHEAR,       /* over all directions */
    MEAN_AXIAL_SHEAR, /* the mean of the shear diagonal, which may exceed the bound for an isotropic cell */
    MEAN_CONDUCTIVITY
};

/* The modulus is the sum of these times the tensor's entries. */
struct voigt_matrix modulus_weights(int dim, enum mean_modulus modulus);

struct bounds {
    double lower, upper;
};

struct bounds hashin_shtrikman(const struct material *material, enum mean_modulus modulus, double solid_fraction);

/* The next three are for one solid beside an empty void, under a mean stress in Voigt order. */

/* No cell with at most this much solid has a lower peak von Mises stress, since the solid's mean stress is the cell's
 * over the fraction. In plane strain only the part in the plane counts. */
double least_peak_stress(const struct material *material, const double stress[MAX_STRAINS], double solid_fraction);
/* The root-mean-square stress with which the solid holds the strain energy of a cell of this stiffness, if it is
 * stressed along one direction at each point. NAN if the stiffness has free entries, or cannot carry the stress. */
double energy_stress(const struct material *material, const struct voigt_matrix *stiffness,
                     const double stress[MAX_STRAINS], double solid_fraction);
/* The most by which stress in several directions divides the von Mises value at the same energy, at a free surface or
 * in plane stress. */
double multiaxial_relief(const struct material *material);

#endif
