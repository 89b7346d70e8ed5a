/* The solid, and the void beside it; or several phases. */
#ifndef STARCELL_PHYSICS_MATERIAL_H
#define STARCELL_PHYSICS_MATERIAL_H

#include "base/grid.h"

#include <stdbool.h>

enum physics { ELASTICITY, CONDUCTION, PHYSICS_COUNT };
enum plane { PLANE_STRAIN, PLANE_STRESS };

struct material {
    int dim;
    enum plane plane;
    double young_modulus, poisson_ratio;
    double conductivity; /* NAN unless conduction is asked for */
    double simp_exponent, void_ratio;
    double yield_strength;       /* NAN if it is not known; phases have their own */
    const struct phases *phases; /* NULL for one solid; else see material_with_phases */
};

/* Of the effective stiffness or conductivity. */
static inline int tensor_size(int dim, enum physics physics)
{
    return physics == ELASTICITY ? strain_count(dim) : dim;
}

/* Otherwise the void is a second material. */
static inline bool void_is_empty(const struct material *material)
{
    return material->void_ratio <= 1e-5;
}

#endif
