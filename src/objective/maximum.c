#include "objective/maximum.h"

#include "physics/bounds.h"
#include "physics/matrix.h"

#include <math.h>

/* Without a floor, auxeticity is greatest in a mechanism. It is this share of E times the volume fraction. */
static const double AUXETIC_FLOOR = 0.05, FLOOR_WEIGHT = 2;
/* This share of the ceiling keeps logarithms and inverses finite for a cell in pieces. */
static const double GUARD = 1e-9;
static const struct voigt_matrix NO_CHANGE;

static enum mean_modulus modulus_of(enum maximize quantity)
{
    return quantity == MAXIMIZE_BULK ? MEAN_BULK : quantity == MAXIMIZE_SHEAR ? MEAN_AXIAL_SHEAR : MEAN_CONDUCTIVITY;
}

double maximum_bound(enum maximize quantity, const struct material *material, double solid_fraction)
{
    if (quantity == MAXIMIZE_YOUNG || quantity == MAXIMIZE_AUXETICITY)
        return NAN;
    return hashin_shtrikman(material, modulus_of(quantity), solid_fraction).upper;
}

struct maximum maximum_of(enum maximize quantity, const struct material *material, double solid_fraction)
{
    const double bound = maximum_bound(quantity, material, solid_fraction);
    const double share = solid_fraction * material->young_modulus;
    return (struct maximum){quantity, material->dim, isnan(bound) ? share : bound, AUXETIC_FLOOR * share};
}

/* A function of C with its slope, and the changes of both along some dC. */
struct jet {
    double value, change;
    struct voigt_matrix slope, slope_change;
};

/* What a jet is taken at. */
struct point {
    int dim, size;
    const struct voigt_matrix *tensor, *change;
    double guard;
};

static struct jet linear(const struct point *at, struct voigt_matrix weights, double offset)
{
    return (struct jet){.value = offset + matrix_contract(at->size, &weights, at->tensor),
                        .change = matrix_contract(at->size, &weights, at->change),
                        .slope = weights};
}

/* f(inner), from f and its first two derivatives there. */
static struct jet compose(struct jet inner, double value, double first, double second)
{
    return (struct jet){value, first * inner.change, matrix_scaled(first, &inner.slope),
                        matrix_blend(first, &inner.slope_change, second * inner.change, &inner.slope)};
}

static struct jet logarithm(struct jet x)
{
    return compose(x, log(x.value), 1 / x.value, -1 / (x.value * x.value));
}

static struct jet reciprocal(struct jet x)
{
    return compose(x, 1 / x.value, -1 / (x.value * x.value), 2 / pow(x.value, 3));
}

static struct jet add_scaled(struct jet x, double share, struct jet y)
{
    return (struct jet){x.value + share * y.value, x.change + share * y.change,
                        matrix_blend(1, &x.slope, share, &y.slope),
                        matrix_blend(1, &x.slope_change, share, &y.slope_change)};
}

static struct jet multiply(struct jet x, struct jet y)
{
    const struct voigt_matrix first = matrix_blend(y.value, &x.slope_change, x.value, &y.slope_change);
    const struct voigt_matrix second = matrix_blend(y.change, &x.slope, x.change, &y.slope);
    return (struct jet){x.value * y.value, x.change * y.value + x.value * y.change,
                        matrix_blend(y.value, &x.slope, x.value, &y.slope), matrix_blend(1, &first, 1, &second)};
}

/* S_ii, from S = C^-1 and dS = -S dC S. */
static struct jet compliance_entry(const struct point *at, const struct voigt_matrix *compliance, int i)
{
    const double *column = compliance->at[i];
    double column_change[MAX_STRAINS] = {0};
    for (int a = 0; a < at->size; a++)
        for (int b = 0; b < at->size; b++)
            for (int c = 0; c < at->size; c++)
                column_change[a] -= compliance->at[a][b] * at->change->at[b][c] * column[c];
    struct jet entry = {.value = column[i], .change = column_change[i]};
    for (int a = 0; a < at->size; a++)
        for (int b = 0; b < at->size; b++) {
            entry.slope.at[a][b] = -column[a] * column[b];
            entry.slope_change.at[a][b] = -(column_change[a] * column[b] + column[a] * column_change[b]);
        }
    return entry;
}

static struct jet mean_young_modulus(const struct point *at)
{
    struct voigt_matrix guarded = *at->tensor;
    for (int a = 0; a < at->size; a++)
        guarded.at[a][a] += at->guard;
    const struct voigt_matrix compliance = compliance_of(at->size, guarded);
    struct jet mean = {0};
    for (int i = 0; i < at->dim; i++)
        mean = add_scaled(mean, 1.0 / at->dim, reciprocal(compliance_entry(at, &compliance, i)));
    return mean;
}

static struct jet mean_normal_entry(const struct point *at, bool diagonal)
{
    struct voigt_matrix weights = {0};
    for (int a = 0; a < at->dim; a++)
        for (int b = 0; b < at->dim; b++)
            weights.at[a][b] = (a == b) == diagonal ? 1.0 / (diagonal ? at->dim : at->dim * (at->dim - 1)) : 0;
    return linear(at, weights, diagonal ? at->guard : 0);
}

static struct jet quantity_at(const struct point *at, enum maximize quantity)
{
    if (quantity == MAXIMIZE_YOUNG)
        return mean_young_modulus(at);
    if (quantity == MAXIMIZE_AUXETICITY)
        return add_scaled((struct jet){0}, -1,
                          multiply(mean_normal_entry(at, false), reciprocal(mean_normal_entry(at, true))));
    return linear(at, modulus_weights(at->dim, modulus_of(quantity)), at->guard);
}

static struct jet objective_at(const struct maximum *maximum, const struct voigt_matrix *tensor,
                               const struct voigt_matrix *change)
{
    const struct point at = {maximum->dim, strain_count(maximum->dim), tensor, change, GUARD * maximum->ceiling};
    const struct jet quantity = quantity_at(&at, maximum->quantity);
    if (maximum->quantity != MAXIMIZE_AUXETICITY)
        return add_scaled((struct jet){.value = log(maximum->ceiling)}, -1, logarithm(quantity));
    const struct jet ratio = add_scaled((struct jet){.value = 1}, -1, quantity);
    const struct jet shortfall =
        add_scaled((struct jet){.value = log(maximum->floor)}, -1, logarithm(mean_normal_entry(&at, true)));
    return shortfall.value > 0 ? add_scaled(ratio, FLOOR_WEIGHT, multiply(shortfall, shortfall)) : ratio;
}

double maximum_objective(const struct maximum *maximum, const struct voigt_matrix *tensor, struct voigt_matrix *slope)
{
    const struct jet objective = objective_at(maximum, tensor, &NO_CHANGE);
    if (slope)
        *slope = objective.slope;
    return objective.value;
}

struct voigt_matrix maximum_curvature(const struct maximum *maximum, const struct voigt_matrix *tensor,
                                      const struct voigt_matrix *change)
{
    return objective_at(maximum, tensor, change).slope_change;
}

double maximum_quantity(const struct maximum *maximum, const struct voigt_matrix *tensor)
{
    const struct point at = {maximum->dim, strain_count(maximum->dim), tensor, &NO_CHANGE, 0};
    return quantity_at(&at, maximum->quantity).value;
}
