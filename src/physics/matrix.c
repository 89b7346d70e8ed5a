#include "physics/matrix.h"

#include "base/eigen.h"

#include <math.h>

/* A mode this much softer than the stiffest is lost in the error of the solves. */
static const double FREE_MODE = 1e-11;
/* A unit stress is carried if the free modes hold less than this share of its squared norm. */
static const double FREE_SHARE = 1e-8;

struct voigt_matrix free_tensor(void)
{
    struct voigt_matrix tensor;
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            tensor.at[a][b] = NAN;
    return tensor;
}

double largest_given_entry(int size, const struct voigt_matrix *matrix)
{
    double largest = NAN;
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            largest = fmax(largest, fabs(matrix->at[a][b]));
    return largest;
}

struct voigt_matrix matrix_of_stress(int dim, const double stress[MAX_STRAINS])
{
    struct voigt_matrix matrix = {0};
    for (int a = 0; a < strain_count(dim); a++) {
        int i, j;
        voigt_axes(dim, a, &i, &j);
        matrix.at[i][j] = matrix.at[j][i] = stress[a];
    }
    return matrix;
}

struct voigt_matrix matrix_scaled(double factor, const struct voigt_matrix *matrix)
{
    return matrix_blend(factor, matrix, 0, matrix);
}

struct voigt_matrix matrix_blend(double left_share, const struct voigt_matrix *left, double right_share,
                                 const struct voigt_matrix *right)
{
    struct voigt_matrix sum;
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            sum.at[a][b] = left_share * left->at[a][b] + right_share * right->at[a][b];
    return sum;
}

double matrix_contract(int size, const struct voigt_matrix *weights, const struct voigt_matrix *matrix)
{
    double sum = 0;
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            if (weights->at[a][b] != 0)
                sum += weights->at[a][b] * matrix->at[a][b];
    return sum;
}

bool matrix_is_complete(int size, const struct voigt_matrix *matrix)
{
    return !isnan(matrix_contract(size, matrix, matrix));
}

/* Also adds up how much of each unit stress lies in the free modes. */
static struct voigt_matrix invert_held_modes(int size, struct voigt_matrix stiffness, double free_share[MAX_STRAINS])
{
    const struct voigt_matrix modes = diagonalize(size, &stiffness);
    double stiffest = 0;
    for (int k = 0; k < size; k++)
        stiffest = fmax(stiffest, stiffness.at[k][k]);

    struct voigt_matrix compliance = {0};
    for (int k = 0; k < size; k++)
        for (int a = 0; a < size; a++) {
            if (stiffness.at[k][k] > FREE_MODE * stiffest)
                for (int b = 0; b < size; b++)
                    compliance.at[a][b] += modes.at[a][k] * modes.at[b][k] / stiffness.at[k][k];
            else
                free_share[a] += modes.at[a][k] * modes.at[a][k];
        }
    return compliance;
}

struct voigt_matrix pseudo_inverse_of(int size, struct voigt_matrix stiffness)
{
    return invert_held_modes(size, stiffness, (double[MAX_STRAINS]){0});
}

struct voigt_matrix compliance_of(int size, struct voigt_matrix stiffness)
{
    if (!matrix_is_complete(size, &stiffness))
        return free_tensor();
    double free_share[MAX_STRAINS] = {0};
    struct voigt_matrix compliance = invert_held_modes(size, stiffness, free_share);
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            if (free_share[a] > FREE_SHARE || free_share[b] > FREE_SHARE)
                compliance.at[a][b] = NAN;
    return compliance;
}

struct voigt_matrix matrix_without_soft_modes(int size, const struct voigt_matrix *matrix, double least)
{
    struct voigt_matrix values = *matrix, kept = {0};
    const struct voigt_matrix modes = diagonalize(size, &values);
    int dropped = 0;
    for (int k = 0; k < size; k++) {
        const bool soft = values.at[k][k] < least;
        dropped += soft;
        for (int a = 0; a < size && !soft; a++)
            for (int b = 0; b < size; b++)
                kept.at[a][b] += modes.at[a][k] * modes.at[b][k] * values.at[k][k];
    }
    return dropped ? kept : *matrix;
}

double least_given_eigenvalue(int size, const struct voigt_matrix *matrix)
{
    double least = INFINITY;
    for (unsigned chosen = 1; chosen < 1U << size; chosen++) {
        int rows[MAX_STRAINS], count = 0;
        for (int a = 0; a < size; a++)
            if (chosen >> a & 1)
                rows[count++] = a;
        struct voigt_matrix block = {0};
        for (int a = 0; a < count; a++)
            for (int b = 0; b < count; b++)
                block.at[a][b] = matrix->at[rows[a]][rows[b]];
        if (!matrix_is_complete(count, &block))
            continue;
        diagonalize(count, &block);
        for (int a = 0; a < count; a++)
            least = fmin(least, block.at[a][a]);
    }
    return least;
}
