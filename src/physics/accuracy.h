/* What the errors of the solves mean for the moduli that are reported. The tensor is an energy, so its error is the
 * matrix e_a' K e_b of the states' errors, of which CG estimates the diagonal. */
#ifndef STARCELL_PHYSICS_ACCURACY_H
#define STARCELL_PHYSICS_ACCURACY_H

#include "physics/material.h"

#include <stdbool.h>

struct inexact_tensor {
    int dim;
    enum physics physics;
    struct voigt_matrix tensor;
    double errors[MAX_STRAINS]; /* of its diagonal */
    bool cut[3];                /* axes along which only the void connects */
    double void_like;           /* a modulus along those does not count unless it is larger than this */
};

bool entry_is_cut(const struct inexact_tensor *inexact, int a);

/* The least of the moduli that count; infinite if none does. */
double least_modulus(const struct inexact_tensor *inexact);
/* The largest relative error of a Young's, shear or bulk modulus, or of the conductivity along an axis. */
double moduli_error(const struct inexact_tensor *inexact);
/* The errors of the diagonal with which that would be at most `wanted`. None exceeds the present one. */
void allowed_errors(double allowed[MAX_STRAINS], const struct inexact_tensor *inexact, double wanted);

#endif
