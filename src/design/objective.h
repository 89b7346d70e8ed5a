/* The smooth objective of the stages that find the shape:
 *     design x -- filter, on the host --> phi -- projection, on the device --> rho
 *     f(x) = misfit(rho) + weight thinness(phi) + the price of rho's material + the settings' regularisation of phi
 * Under a volume fraction the projection's odds are set so that rho has it. Every call is collective. */
#ifndef STARCELL_DESIGN_OBJECTIVE_H
#define STARCELL_DESIGN_OBJECTIVE_H

#include "codelets/design/projection.h"
#include "design/model.h"
#include "optimize/search.h"

enum { GREY_HOST_FIELDS = 4 };

struct grey_terms {
    int sharpness;
    double thinness_weight, barrier;
    double material_weight; /* unless the volume fraction is fixed */
};

struct grey {
    struct model *model;
    struct projection projection;
    struct grey_terms terms;
    struct thinness thinness;

    /* Of the design last evaluated. */
    struct field *filtered, *tension, *by_filtered; /* on the host */
    struct field *device_filtered, *device_gradient;
    double volume_fraction;
    double greyness; /* the sum of rho (1 - rho) */

    struct regularization *regularization; /* NULL at weight 0 */
    struct field *regularization_gradient;
    struct reduction projection_sums, thinness_sum;
};

/* It must be destroyed even after a failure; a zeroed struct may be. */
int grey_create(struct grey *grey, struct model *model, struct grey_terms terms);
void grey_destroy(struct grey *grey);

struct objective grey_objective(struct grey *grey);
/* Writes rho of the design last evaluated into a host field. */
int grey_density(const struct grey *grey, struct field *density);

#endif
