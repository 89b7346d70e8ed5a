/* Mean moduli that are linear in an effective tensor, and their Hashin-Shtrikman bounds for a solid and its
 * void. The bounds hold for every cell of those two phases, isotropic or not. */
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

#endif
