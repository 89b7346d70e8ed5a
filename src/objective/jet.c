#include "objective/jet.h"

#include "physics/matrix.h"

#include <math.h>

/* Minus the symmetric part of left middle right. */
static struct voigt_matrix sandwich(int size, const struct voigt_matrix *left, const struct voigt_matrix *middle,
                                    const struct voigt_matrix *right)
{
    struct voigt_matrix inner = {0}, product = {0};
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            for (int c = 0; c < size; c++)
                inner.at[a][b] += middle->at[a][c] * right->at[c][b];
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            for (int c = 0; c < size; c++)
                product.at[a][b] -= (left->at[a][c] * inner.at[c][b] + left->at[b][c] * inner.at[c][a]) / 2;
    return product;
}

struct jet_point jet_point_at(int size, const struct voigt_matrix *tensor, const struct voigt_matrix *change)
{
    const struct voigt_matrix compliance = compliance_of(size, *tensor);
    return (struct jet_point){size, *tensor, *change, compliance, sandwich(size, &compliance, change, &compliance)};
}

struct jet jet_of_tensor(const struct jet_point *at, struct voigt_matrix weights)
{
    return (struct jet){.value = matrix_contract(at->size, &weights, &at->tensor),
                        .change = matrix_contract(at->size, &weights, &at->change),
                        .slope = weights};
}

/* From dS = -S dC S. */
struct jet jet_of_compliance(const struct jet_point *at, struct voigt_matrix weights)
{
    const struct voigt_matrix half = sandwich(at->size, &at->compliance_change, &weights, &at->compliance);
    return (struct jet){matrix_contract(at->size, &weights, &at->compliance),
                        matrix_contract(at->size, &weights, &at->compliance_change),
                        sandwich(at->size, &at->compliance, &weights, &at->compliance), matrix_scaled(2, &half)};
}

struct jet jet_add(struct jet x, double share, struct jet y)
{
    return (struct jet){x.value + share * y.value, x.change + share * y.change,
                        matrix_blend(1, &x.slope, share, &y.slope),
                        matrix_blend(1, &x.slope_change, share, &y.slope_change)};
}

struct jet jet_product(struct jet x, struct jet y)
{
    const struct voigt_matrix first = matrix_blend(y.value, &x.slope_change, x.value, &y.slope_change);
    const struct voigt_matrix second = matrix_blend(y.change, &x.slope, x.change, &y.slope);
    return (struct jet){x.value * y.value, x.change * y.value + x.value * y.change,
                        matrix_blend(y.value, &x.slope, x.value, &y.slope), matrix_blend(1, &first, 1, &second)};
}

struct jet jet_square(struct jet x)
{
    return jet_product(x, x);
}

/* f(inner), from f and its first two derivatives there. */
static struct jet compose(struct jet inner, double value, double first, double second)
{
    return (struct jet){value, first * inner.change, matrix_scaled(first, &inner.slope),
                        matrix_blend(first, &inner.slope_change, second * inner.change, &inner.slope)};
}

struct jet jet_reciprocal(struct jet x)
{
    return compose(x, 1 / x.value, -1 / (x.value * x.value), 2 / pow(x.value, 3));
}

struct jet jet_log(struct jet x)
{
    return compose(x, log(x.value), 1 / x.value, -1 / (x.value * x.value));
}
