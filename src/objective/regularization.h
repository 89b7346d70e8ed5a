/* The phase-field regularisation, on the host:
 *     R (eta x'Lx + D(x) / eta),    R = 3 weight / V^((d-1)/d),
 * where x'Lx is the integral of |grad x|^2 and D that of the double well x^2 (1 - x)^2.
 * All fields come from field_create_host on the grid. Every call is collective. */
#ifndef STARCELL_OBJECTIVE_REGULARIZATION_H
#define STARCELL_OBJECTIVE_REGULARIZATION_H

#include "base/grid.h"
#include "runtime/field/field.h"

struct settings;
struct regularization;

/* `grid` stands in for the settings' own; an automatic eta is its largest spacing. Holds no design-sized field. */
int regularization_create(struct regularization **regularization, const struct settings *settings,
                          const struct grid *grid);
/* NULL is allowed. */
void regularization_destroy(struct regularization *regularization);

/* Forms the value and writes the gradient, which may be NULL. Returns before the tasks run. */
int submit_regularization(struct regularization *regularization, const struct field *design, struct field *gradient);
/* Waits for the value of the last submit_regularization, and for the mean of its design. */
int regularization_read(struct regularization *regularization, double *value, double *volume_fraction);

/* Writes the exact Hessian at `design` times `direction`. Returns before the tasks run. */
int submit_regularization_product(const struct regularization *regularization, const struct field *design,
                                  const struct field *direction, struct field *product);

/* About the largest diagonal entry of the Hessian over all designs. Not collective. */
double regularization_diagonal(const struct settings *settings, const struct grid *grid);

#endif
