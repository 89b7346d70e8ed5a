/* The phase-field regularisation, which stays on the host:
 *     R (eta x'Lx + D(x) / eta),    R = 3 weight / V^((d-1)/d),
 * where x'Lx is the integral of |grad x|^2 and D that of the double well x^2 (1 - x)^2. */
#ifndef STARCELL_OBJECTIVE_REGULARIZATION_H
#define STARCELL_OBJECTIVE_REGULARIZATION_H

#include "codelets/design/phase_field.h"

struct regularization {
    double weight;
    double interface_width; /* eta */
    enum design_space space;
    enum element_type element;
    bool lumped; /* the double well is summed over the design's values, not integrated */
};

/* What one voxel of `grid` adds, for submit_phase_field and submit_phase_field_product. */
struct phase_field regularization_energy(const struct regularization *regularization, const struct grid *grid);
/* About the largest diagonal entry of the Hessian over all designs. */
double regularization_diagonal(const struct phase_field *energy);

#endif
