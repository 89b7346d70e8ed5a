/* The projection of a filtered density phi towards 0 and 1, for both back ends:
 *     rho / (1 - rho) = odds (phi / (1 - phi))^sharpness
 * It keeps 0 and 1 where they are, and `odds` reaches every volume fraction at every sharpness. */
#ifndef STARCELL_CODELETS_DESIGN_PROJECTION_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_PROJECTION_FORMULAS_H

#include "runtime/task/kernel.h"

struct projection {
    int sharpness; /* at least 1 */
    double odds;
};

struct projected {
    double density, slope; /* rho and d rho / d phi */
    double greyness;       /* rho (1 - rho), which is d rho / d log(odds) */
};

STARCELL_INLINE struct projected project(struct projection projection, double phi)
{
    double solid = projection.odds, empty = 1, solid_factor = phi, empty_factor = 1 - phi;
    for (int power = projection.sharpness - 1; power > 0; power /= 2) {
        if (power % 2) {
            solid *= solid_factor;
            empty *= empty_factor;
        }
        solid_factor *= solid_factor;
        empty_factor *= empty_factor;
    }
    const double inverse = 1 / (solid * phi + empty * (1 - phi)), rate = solid * inverse * empty * inverse;
    const double density = solid * phi * inverse;
    const struct projected values = {density < 1 ? density : 1, projection.sharpness * rate, rate * phi * (1 - phi)};
    return values;
}

struct projection_arguments {
    struct projection projection;
    double offset;
};

enum { PROJECTION_OUT, PROJECTION_FILTERED, PROJECTION_GRADIENT, PROJECTION_SUMS };
enum { PROJECTION_VALUE, PROJECTION_GREYNESS, PROJECTION_SUM_COUNT };

struct projection_terms {
    double out, value, greyness;
};

/* One voxel of submit_projection, or with a gradient of submit_projection_chain. */
STARCELL_INLINE struct projection_terms projection_terms_at(struct projection_arguments arguments, double phi,
                                                            const double *gradient)
{
    const struct projected at = project(arguments.projection, phi);
    const struct projection_terms terms = {gradient ? (*gradient - arguments.offset) * at.slope : at.density,
                                           gradient ? *gradient * at.greyness : at.density, at.greyness};
    return terms;
}

C_LINKAGE kernel_function projection_hip;

#endif
