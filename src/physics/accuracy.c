#include "physics/accuracy.h"

#include "physics/matrix.h"

#include <math.h>

enum { MAX_MODULI = MAX_STRAINS + 1, BISECTIONS = 60 };

/* A modulus is the energy of one strain. At worst, the root of its relative error is the sum of these weights times
 * the roots of the diagonal's errors. */
struct modulus_weights {
    int count;
    double at[MAX_MODULI][MAX_STRAINS];
};

bool entry_is_cut(const struct inexact_tensor *inexact, int a)
{
    int i = a, j = a;
    if (inexact->physics == ELASTICITY)
        voigt_axes(inexact->dim, a, &i, &j);
    return inexact->cut[i] || inexact->cut[j];
}

/* Entries of the strain that are NAN belong to stresses that the cell cannot carry. */
static void add_modulus(struct modulus_weights *weights, int size, const double *strain, double energy)
{
    if (!(energy > 0))
        return;
    for (int b = 0; b < size; b++)
        weights->at[weights->count][b] = isnan(strain[b]) ? 0 : fabs(strain[b]) / sqrt(energy);
    weights->count++;
}

static bool modulus_counts(const struct inexact_tensor *inexact, int a, double compliance)
{
    return !entry_is_cut(inexact, a) || 1 / compliance > inexact->void_like;
}

static struct modulus_weights weights_of(const struct inexact_tensor *inexact)
{
    const int dim = inexact->dim, size = tensor_size(dim, inexact->physics);
    const struct voigt_matrix compliance = compliance_of(size, inexact->tensor);
    struct modulus_weights weights = {0};
    double dilation[MAX_STRAINS] = {0}, energy = 0;
    bool holds = false;
    for (int a = 0; a < size; a++)
        if (modulus_counts(inexact, a, compliance.at[a][a]))
            add_modulus(&weights, size, compliance.at[a], compliance.at[a][a]);
    for (int a = 0; a < dim; a++) {
        dilation[a] = 1;
        holds |= !inexact->cut[a];
        for (int b = 0; b < dim; b++)
            energy += inexact->tensor.at[a][b];
    }
    if (inexact->physics == ELASTICITY && (holds || energy > dim * dim * inexact->void_like))
        add_modulus(&weights, size, dilation, energy);
    return weights;
}

double least_modulus(const struct inexact_tensor *inexact)
{
    const int size = tensor_size(inexact->dim, inexact->physics);
    const struct voigt_matrix compliance = compliance_of(size, inexact->tensor);
    double least = INFINITY;
    for (int a = 0; a < size; a++)
        if (modulus_counts(inexact, a, compliance.at[a][a]))
            least = fmin(least, 1 / compliance.at[a][a]);
    return least;
}

/* With no term counted as more than `cap`. */
static double root_error(const double weights[MAX_STRAINS], const struct inexact_tensor *inexact, double cap)
{
    double sum = 0;
    for (int b = 0; b < tensor_size(inexact->dim, inexact->physics); b++)
        sum += fmin(cap, weights[b] * sqrt(inexact->errors[b]));
    return sum;
}

double moduli_error(const struct inexact_tensor *inexact)
{
    const struct modulus_weights weights = weights_of(inexact);
    double largest = 0;
    for (int m = 0; m < weights.count; m++)
        largest = fmax(largest, root_error(weights.at[m], inexact, INFINITY));
    return largest * largest;
}

/* The largest terms of each modulus are lowered to one level, which leaves the solves behind the others alone. */
void allowed_errors(double allowed[MAX_STRAINS], const struct inexact_tensor *inexact, double wanted)
{
    const struct modulus_weights weights = weights_of(inexact);
    const int size = tensor_size(inexact->dim, inexact->physics);
    for (int b = 0; b < size; b++)
        allowed[b] = inexact->errors[b];
    for (int m = 0; m < weights.count; m++) {
        double low = 0, high = sqrt(wanted);
        for (int step = 0; step < BISECTIONS; step++) {
            const double cap = (low + high) / 2;
            *(root_error(weights.at[m], inexact, cap) > sqrt(wanted) ? &high : &low) = cap;
        }
        for (int b = 0; b < size; b++)
            if (weights.at[m][b] > 0)
                allowed[b] = fmin(allowed[b], pow(low / weights.at[m][b], 2));
    }
}
