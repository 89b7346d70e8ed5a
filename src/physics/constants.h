/* Elastic constants of a stiffness matrix. */
#ifndef STARCELL_PHYSICS_CONSTANTS_H
#define STARCELL_PHYSICS_CONSTANTS_H

#include "physics/material.h"

/* The bulk modulus is lambda + 2 mu / d, so the area modulus in 2D. Young's modulus and Poisson's ratio are the 3D
 * constants of lambda and mu, in 2D too, and NAN where lambda + mu is 0. */
struct isotropic_moduli {
    double bulk, shear, young, poisson;
};

struct isotropic_moduli moduli_from_bulk_shear(int dim, double bulk, double shear);
struct isotropic_moduli moduli_from_young_poisson(int dim, double young, double poisson);
/* What muTopOpt reports: K is the mean of the normal block, and G that of the shear diagonal. */
struct isotropic_moduli moduli_from_stiffness(int dim, const struct voigt_matrix *stiffness);
struct voigt_matrix isotropic_stiffness(int dim, struct isotropic_moduli moduli);

/* The same three for a material. In plane stress, Young's modulus and Poisson's ratio are those of the sheet. */
struct isotropic_moduli material_from_bulk_shear(const struct material *material, double bulk, double shear);
struct isotropic_moduli material_from_young_poisson(const struct material *material, double young, double poisson);
struct isotropic_moduli material_from_stiffness(const struct material *material, const struct voigt_matrix *stiffness);
struct isotropic_moduli solid_moduli(const struct material *material);

/* From the compliance. Entries are NAN where the cell gives way freely, and for axes that a 2D cell lacks. */
struct engineering_constants {
    double young[3];
    double shear[3][3];   /* [i][j] = [j][i] for i != j */
    double poisson[3][3]; /* [i][j] = -strain_j / strain_i under a stress along i */
};

struct engineering_constants engineering_constants(int dim, const struct voigt_matrix *stiffness);

/* Along a unit vector. NAN if the cell gives way freely under any stress that it takes. */
double young_modulus_along(int dim, const struct voigt_matrix *stiffness, const double direction[3]);
/* The greatest Young's modulus or conductivity in any direction over the least, minus 1. NAN as above. */
double directional_spread(int dim, enum physics physics, const struct voigt_matrix *tensor);
/* The universal anisotropy index, from the Voigt and Reuss moduli: 0 for an isotropic cell, and positive otherwise. */
double anisotropy_index(int dim, const struct voigt_matrix *stiffness);

#endif
