/* The isotropic materials of a composite. */
#ifndef STARCELL_PHYSICS_PHASES_H
#define STARCELL_PHYSICS_PHASES_H

#include "codelets/design/phase_map_formulas.h"
#include "codelets/operator/element_matrix.h"
#include "physics/constants.h"

/* What is not given is NAN. An empty phase has Young's modulus 0, and needs nothing else. Of the others, all or none
 * have a conductivity, and likewise an expansion. Any may have a yield strength. */
struct phase_material {
    double label, young_modulus, poisson_ratio, conductivity, thermal_expansion, yield_strength;
};

/* At least one is not empty. */
struct phases {
    int count;
    struct phase_material at[MAX_PHASES];
};

static inline bool phase_is_empty(const struct phase_material *phase)
{
    return phase->young_modulus == 0;
}

/* The solid becomes the phases' unit: their largest modulus and conductivity, with their least Poisson's ratio. The
 * void ratio refers to the softest phase. The phases must outlive the result. */
struct material material_with_phases(struct material material, const struct phases *phases);

/* These take any material. */

static inline double material_unit(const struct material *material, enum physics physics)
{
    return physics == ELASTICITY ? material->young_modulus : material->conductivity;
}

/* The least Young's modulus or conductivity above `floor`, in that unit; at most 1. */
double material_softest_above(const struct material *material, enum physics physics, double floor);

static inline double material_softest(const struct material *material, enum physics physics)
{
    return material_softest_above(material, physics, 0);
}

/* The void's, in the same unit, if its ratio is taken as at least `least_ratio`. */
double material_void_share(const struct material *material, enum physics physics, double least_ratio);

/* Whether some phase carries nothing at all. */
bool material_has_gaps(const struct material *material, enum physics physics);
/* Whether it has a void, and that carries next to nothing. */
bool material_has_pores(const struct material *material, enum physics physics);
bool material_expands(const struct material *material);
/* The largest ratio of a phase's second coefficient to its first; 0 if all have one Poisson's ratio. */
double material_most_dilatation(const struct material *material);

/* The others need phases. */

/* In 2D, those in the plane. */
struct isotropic_moduli phase_moduli(const struct material *material, int phase);
/* The strain per kelvin of the phase alone, in 2D in the plane. NAN for an empty one. */
double phase_free_strain(const struct material *material, int phase);
/* Each phase's coefficient of one term of the operator, in the material's unit. */
struct phase_values phase_coefficients(const struct material *material, enum physics physics, int term);
double phases_mean(const struct phases *phases, const struct phase_values *shares, const struct phase_values *values);

/* No cell with these shares is stiffer than Voigt's mean of the moduli, or softer than Reuss's. */
struct mixture_bounds {
    struct isotropic_moduli voigt, reuss;
};

struct mixture_bounds phases_bounds(const struct material *material, const struct phase_values *shares);

#endif
