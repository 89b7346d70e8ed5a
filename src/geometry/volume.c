/* The volume fraction. A search minimises f(R(x)), where R(x) = x + mu w restores the mean along w = x (1 - x). That
 * function has bounds but no other constraint, and needs neither a penalty nor a multiplier to be carried along. At a
 * design that has its mean, with W the sum of w and Q = I - w 1' / W,
 *
 *     gradient   G = Q' g
 *     Hessian    Q' H Q - (1 b' + b 1') / W,    b = G dw/dx
 *
 * A range of means is an active set of one constraint: R acts while the gradient pushes against an end of the range.
 */
#include "geometry/constraints_state.h"

#include "base/error.h"
#include "codelets/geometry/balance.h"

#include <float.h>
#include <math.h>

static const double MEAN_ROUNDING = 1e-13;
/* With a smaller mean of w the design holds only 0 and 1, and R has no derivatives. A uniform w stands in. */
static const double LEAST_MEAN_WEIGHT = 1e-9;

static bool limits_volume(const struct constraints *constraints)
{
    return constraints && !interval_is_free(constraints->options.volume_fraction);
}

static bool fixes_volume(const struct constraints *constraints)
{
    return constraints && interval_is_point(constraints->volume_in_force);
}

static double points_of(const struct field *design)
{
    const struct shape shape = field_shape(design);
    return (double)shape_plane_values(shape) * shape.planes;
}

static int sum_up(const struct constraints *constraints, const struct field *u, struct balance_point at, double *sums)
{
    const struct reduction *reduction = &fields_beside(constraints, u)->sums;
    TRY(submit_balance_sums(reduction, u, at));
    return reduction_read(reduction, sums);
}

static bool has_grey(const double *sums)
{
    return sums[BALANCE_W] > LEAST_MEAN_WEIGHT * sums[BALANCE_FREE];
}

static double weighted_mean(const double *sums)
{
    return has_grey(sums) ? sums[BALANCE_WU] / sums[BALANCE_W] : sums[BALANCE_U] / fmax(sums[BALANCE_FREE], 1);
}

static int restore(struct constraints *constraints, struct field *design, double rounding)
{
    if (!limits_volume(constraints))
        return STARCELL_OK;
    const struct balance_point at = {.design = design, .pins = fields_beside(constraints, design)->pins};
    const double points = points_of(design);
    double sums[BALANCE_SUMS];
    TRY(sum_up(constraints, design, at, sums));
    const double missing =
        interval_clamp(constraints->volume_in_force, sums[BALANCE_ALL] / points) * points - sums[BALANCE_ALL];
    if (fabs(missing) <= rounding * points)
        return STARCELL_OK;
    if (fabs(missing) <= sums[BALANCE_W])
        return submit_balance_combine(design, design,
                                      (struct balance_terms){.scale = 1, .along_w = missing / sums[BALANCE_W]}, at);

    /* A larger mu would leave the bounds. */
    const double room = (missing > 0 ? sums[BALANCE_FREE] - sums[BALANCE_U] : sums[BALANCE_U]) - sums[BALANCE_W];
    const double rest = fabs(missing) - sums[BALANCE_W], share = rest < room ? rest / room : 1;
    const struct balance_terms terms = {1 - share, .along_w = copysign(1, missing), .shift = missing > 0 ? share : 0};
    return submit_balance_combine(design, design, terms, at);
}

int constraints_restore_volume(struct constraints *constraints, struct field *design)
{
    return restore(constraints, design, MEAN_ROUNDING);
}

int constraints_restore_stored_volume(struct constraints *constraints, struct field *design)
{
    if (!constraints)
        return STARCELL_OK;
    constraints->volume_in_force = constraints->options.volume_fraction;
    return restore(constraints, design, constraints->options.stored_as_single ? FLT_EPSILON : MEAN_ROUNDING);
}

static struct interval volume_in_force(struct interval allowed, double mean, double slope)
{
    if (slope < 0 && mean >= allowed.high - FLT_EPSILON)
        return interval_at(allowed.high);
    return slope > 0 && mean <= allowed.low + FLT_EPSILON ? interval_at(allowed.low) : allowed;
}

int constraints_reduce_gradient(struct constraints *constraints, struct field *gradient, const struct field *design)
{
    TRY(constraints_confine(constraints, gradient));
    if (!limits_volume(constraints))
        return STARCELL_OK;
    const struct balance_point at = {.design = design, .pins = fields_beside(constraints, design)->pins};
    double sums[BALANCE_SUMS];
    TRY(sum_up(constraints, gradient, at, sums));
    constraints->volume_in_force = volume_in_force(constraints->options.volume_fraction,
                                                   sums[BALANCE_ALL] / points_of(design), weighted_mean(sums));
    if (!fixes_volume(constraints))
        return STARCELL_OK;
    return submit_balance_combine(gradient, gradient, (struct balance_terms){.scale = 1, .shift = -weighted_mean(sums)},
                                  at);
}

int constraints_multiply(struct constraints *constraints, const struct constrained_product *request,
                         struct field *product)
{
    if (!fixes_volume(constraints)) {
        TRY(request->multiply(request->direction, product, request->closure));
        return constraints_confine(constraints, product);
    }
    const struct constraint_fields *fields = fields_beside(constraints, product);
    const struct balance_point at = {request->design, fields->pins, request->gradient};
    double along[BALANCE_SUMS], sums[BALANCE_SUMS];
    TRY(sum_up(constraints, request->direction, at, along));
    const double per_weight = has_grey(along) ? 1 / along[BALANCE_W] : 0, mu = -along[BALANCE_U] * per_weight;
    const struct balance_terms tangent = {.scale = 1, mu, .shift = has_grey(along) ? 0 : -weighted_mean(along)};
    TRY(submit_balance_combine(fields->spare, request->direction, tangent, at));
    TRY(request->multiply(fields->spare, product, request->closure));
    TRY(constraints_confine(constraints, product));
    TRY(sum_up(constraints, product, at, sums));
    const double shift = -weighted_mean(sums) - along[BALANCE_BU] * per_weight;
    return submit_balance_combine(product, product,
                                  (struct balance_terms){.scale = 1, .shift = shift, .along_bend = mu}, at);
}
