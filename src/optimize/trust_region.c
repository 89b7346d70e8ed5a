/* Trust-region Newton-CG on the free variables (Steihaug, 1983), with the step clipped to the bounds. */
#include "base/error.h"
#include "optimize/methods.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_CG_STEPS = 200, MAX_FACES = 4, MAX_REFINEMENTS = 5 };
/* Of the largest radius. */
static const double COLLAPSED_RADIUS = 1e-14;
/* A clipped step stands if it keeps this share of the reduction in the model. */
static const double KEPT_REDUCTION = 0.1;

enum { STEP, RESIDUAL, CONJUGATE, PRODUCT, VECTORS };

struct trust_region {
    struct search *search;
    struct field *vector[VECTORS];
    double radius;            /* root mean square */
    double product_tolerance; /* of the solves in this iteration's products */
    double model;             /* q(step) = gradient.step + step.H step / 2 */
    bool on_boundary;
};

static int trust_region_create(void **state, struct search *search)
{
    struct trust_region *region = calloc(1, sizeof *region);
    *state = region;
    if (!region)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the trust region");
    region->search = search;
    region->radius = fmin(search->options->trust_region.initial_radius, search->options->trust_region.max_radius);
    search->step->radius = region->radius;
    for (int v = 0; v < VECTORS; v++)
        TRY(field_create_like(&region->vector[v], search->here.at.design, 1, PRECISION_DOUBLE));
    return STARCELL_OK;
}

static void trust_region_destroy(void *state)
{
    struct trust_region *region = state;
    for (int v = 0; region && v < VECTORS; v++)
        field_destroy(region->vector[v]);
    free(region);
}

/* Leaves H direction in PRODUCT. */
static int curvature_along(struct trust_region *region, const struct field *direction, double *curvature)
{
    struct search *search = region->search;
    double sums[VECTOR_SUMS];
    TRY(search_multiply(search, direction, region->product_tolerance, region->vector[PRODUCT]));
    TRY(search_products(search, direction, region->vector[PRODUCT], NULL, sums));
    *curvature = sums[VECTOR_UV];
    return STARCELL_OK;
}

/* The length along the conjugate direction p that ends on the boundary, given the products of the step y and p. */
static double length_to_boundary(const double *sums, double radius_squared, double residual_squared, double curvature)
{
    const double yp = sums[VECTOR_UV], pp = sums[VECTOR_VV];
    const double root = sqrt(yp * yp + pp * fmax(radius_squared - sums[VECTOR_UU], 0));
    const double ahead = (root - yp) / pp, behind = -(root + yp) / pp;
    return curvature < 0 && (ahead + behind) * curvature / 2 > residual_squared ? behind : ahead;
}

/* Goes on from STEP, where the model's gradient is -RESIDUAL, over the variables that are free at `at`. Ends on the
 * boundary, or when the squared residual has fallen to `goal`. */
static int steihaug(struct trust_region *region, const struct design_point *at, double goal)
{
    struct search *search = region->search;
    struct field *step = region->vector[STEP], *residual = region->vector[RESIDUAL];
    struct field *conjugate = region->vector[CONJUGATE];
    const double radius_squared = region->radius * region->radius * search->points;
    double sums[VECTOR_SUMS];

    TRY(submit_vector_combine(conjugate, 1, residual, 0, NULL, NULL));
    TRY(search_products(search, residual, NULL, NULL, sums));
    double squares = sums[VECTOR_UU];
    for (int k = 0; k < MAX_CG_STEPS && squares > goal; k++) {
        double curvature;
        TRY(curvature_along(region, conjugate, &curvature));
        TRY(search_products(search, step, conjugate, NULL, sums));
        const double limit = length_to_boundary(sums, radius_squared, squares, curvature);
        const bool leaves = !(curvature > 0 && squares / curvature < limit);
        const double length = leaves ? limit : squares / curvature;
        region->model += length * (length * curvature / 2 - squares);
        TRY(submit_vector_combine(step, 1, step, length, conjugate, NULL));
        if (leaves) {
            region->on_boundary = true;
            break;
        }
        TRY(submit_vector_combine(residual, 1, residual, -length, region->vector[PRODUCT], at));
        TRY(search_products(search, residual, NULL, NULL, sums));
        TRY(submit_vector_combine(conjugate, sums[VECTOR_UU] / squares, conjugate, 1, residual, NULL));
        squares = sums[VECTOR_UU];
    }
    return STARCELL_OK;
}

/* Places the trial point. If that clips the step, STEP and the model follow, and PRODUCT becomes H STEP. */
static int clip_step(struct trust_region *region, bool *clipped)
{
    struct search *search = region->search;
    double sums[VECTOR_SUMS], curvature;
    TRY(search_place_trial(search, 1, region->vector[STEP], sums));
    *clipped = sums[STEP_CLIPPED_SQUARES] > 0;
    if (!*clipped)
        return STARCELL_OK;
    TRY(submit_vector_combine(region->vector[STEP], 1, search->trial.at.design, -1, search->here.at.design, NULL));
    TRY(curvature_along(region, region->vector[STEP], &curvature));
    region->model = sums[STEP_SLOPE] + curvature / 2;
    return STARCELL_OK;
}

/* Goes on from a clipped step, with the variables held that it left on a bound (Lin and More, 1999). */
static int resume_on_face(struct trust_region *region, double goal)
{
    const struct design_point *face = &region->search->trial.at;
    TRY(submit_vector_combine(face->gradient, -1, region->vector[STEP], 0, NULL, NULL));
    TRY(submit_vector_combine(region->vector[RESIDUAL], -1, region->search->here.at.gradient, -1,
                              region->vector[PRODUCT], face));
    return steihaug(region, face, goal);
}

/* Places the trial point, and leaves the model's value there. */
static int propose(struct trust_region *region)
{
    struct search *search = region->search;
    const struct design_point *at = &search->here.at;
    const double forcing = fmin(0.5, sqrt(search->here.gamma / search->first_gamma));
    const double fixed_tolerance = search->options->trust_region.hessian_tolerance;
    region->product_tolerance = isnan(fixed_tolerance) ? fmax(1e-4, fmin(0.1 * forcing, 1e-2)) : fixed_tolerance;
    region->model = 0;
    region->on_boundary = false;

    double sums[VECTOR_SUMS];
    TRY(submit_vector_combine(region->vector[STEP], 0, at->gradient, 0, NULL, NULL));
    TRY(submit_vector_combine(region->vector[RESIDUAL], -1, at->gradient, 0, NULL, at));
    TRY(search_products(search, region->vector[RESIDUAL], NULL, NULL, sums));
    const double goal = forcing * forcing * sums[VECTOR_UU];
    TRY(steihaug(region, at, goal));
    for (int face = 0;; face++) {
        const double unclipped = region->model;
        bool clipped;
        TRY(clip_step(region, &clipped));
        if (!clipped || region->model < KEPT_REDUCTION * unclipped || face == MAX_FACES)
            return STARCELL_OK;
        TRY(resume_on_face(region, goal));
    }
}

/* Evaluates the trial point, with solves that are tight enough to tell the predicted reduction from their error. */
static int resolve_trial(struct search *search, double predicted)
{
    double last_error = INFINITY;
    TRY(search_try(search));
    for (int round = 0; round < MAX_REFINEMENTS; round++) {
        const double error = fmax(fabs(search->trial.value.objective_error), fabs(search->here.value.objective_error));
        if (!(error > predicted / 4 && error < 0.9 * last_error) ||
            !search_tighten(search, search->tolerance * sqrt(predicted / (4 * error)) / 2))
            break;
        last_error = error;
        TRY(search_refresh(search));
        TRY(search_try(search));
    }
    return STARCELL_OK;
}

static int trust_region_advance(void *state)
{
    struct trust_region *region = state;
    struct search *search = region->search;
    const double max_radius = search->options->trust_region.max_radius;
    if (region->radius < COLLAPSED_RADIUS * max_radius) {
        search->ending = ENDED_STALLED;
        return STARCELL_OK;
    }
    if (!search->evaluated_here)
        TRY(search_refresh(search));

    TRY(propose(region));
    const double predicted = -region->model;
    double ratio = -INFINITY;
    if (predicted > 0) {
        TRY(resolve_trial(search, predicted));
        const double actual = search->here.value.objective - search->trial.value.objective;
        const double resolution = search_resolution(search);
        ratio = predicted <= resolution && -actual <= resolution ? 1 : actual / predicted;
    }

    const bool accepted = ratio >= search->options->trust_region.acceptance_threshold;
    /* From the length of the step, since a smaller region that still holds it would give the same step again. */
    if (!accepted || ratio < 0.25)
        region->radius = fmin(region->radius, 2 * search->step->step_size) / 4;
    else if (ratio > 0.75 && region->on_boundary)
        region->radius = fmin(2 * region->radius, max_radius);
    search->step->radius = region->radius;
    return accepted ? search_accept(search) : STARCELL_OK;
}

const struct method trust_region_method = {
    .name = "trust-region Newton-CG",
    .stall_message = "NO CONVERGENCE: trust region collapsed",
    .uses_products = true,
    .create = trust_region_create,
    .destroy = trust_region_destroy,
    .advance = trust_region_advance,
};
