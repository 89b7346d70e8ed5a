#include "base/eigen.h"

#include <math.h>

static void rotate(double *p, double *q, double cosine, double sine)
{
    const double old = *p;
    *p = cosine * old - sine * *q;
    *q = sine * old + cosine * *q;
}

/* Jacobi's method. */
struct voigt_matrix diagonalize(int size, struct voigt_matrix *matrix)
{
    enum { SWEEPS = 12 };
    struct voigt_matrix modes = {0};
    for (int a = 0; a < size; a++)
        modes.at[a][a] = 1;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int p = 0; p < size; p++)
            for (int q = p + 1; q < size; q++) {
                if (matrix->at[p][q] == 0)
                    continue;
                const double angle = atan(2 * matrix->at[p][q] / (matrix->at[q][q] - matrix->at[p][p])) / 2;
                const double cosine = cos(angle), sine = sin(angle);
                for (int a = 0; a < size; a++) {
                    rotate(&matrix->at[a][p], &matrix->at[a][q], cosine, sine);
                    rotate(&modes.at[a][p], &modes.at[a][q], cosine, sine);
                }
                for (int a = 0; a < size; a++)
                    rotate(&matrix->at[p][a], &matrix->at[q][a], cosine, sine);
            }
    return modes;
}

struct voigt_matrix matrix_in_basis(int size, const struct voigt_matrix *matrix, const struct voigt_matrix *basis)
{
    struct voigt_matrix result = {0};
    for (int a = 0; a < size; a++)
        for (int j = 0; j < size; j++) {
            double half = 0;
            for (int i = 0; i < size; i++)
                half += basis->at[i][a] * matrix->at[i][j];
            for (int b = 0; b < size; b++)
                result.at[a][b] += half * basis->at[j][b];
        }
    return result;
}

/* Columns that are orthonormal in K, and zero for the combinations that are left out. */
static struct voigt_matrix orthonormal_basis(int size, const struct voigt_matrix *k, bool kept[MAX_STRAINS])
{
    const double least = 1e-5;
    struct voigt_matrix unit = {0};
    for (int a = 0; a < size; a++)
        unit.at[a][a] = k->at[a][a] > 0 ? 1 / sqrt(k->at[a][a]) : 0;
    struct voigt_matrix values = matrix_in_basis(size, k, &unit), basis = diagonalize(size, &values);
    for (int b = 0; b < size; b++) {
        kept[b] = values.at[b][b] > least;
        for (int a = 0; a < size; a++)
            basis.at[a][b] *= kept[b] ? unit.at[a][a] / sqrt(values.at[b][b]) : 0;
    }
    return basis;
}

double largest_quotient(int size, const struct voigt_matrix *g, const struct voigt_matrix *k, double x[MAX_STRAINS])
{
    bool kept[MAX_STRAINS];
    const struct voigt_matrix basis = orthonormal_basis(size, k, kept);
    struct voigt_matrix values = matrix_in_basis(size, g, &basis);
    const struct voigt_matrix modes = diagonalize(size, &values);
    int best = -1;
    for (int b = 0; b < size; b++)
        if (kept[b] && (best < 0 || values.at[b][b] > values.at[best][best]))
            best = b;
    for (int a = 0; a < size; a++) {
        x[a] = 0;
        for (int b = 0; b < size && best >= 0; b++)
            x[a] += basis.at[a][b] * modes.at[b][best];
    }
    return best < 0 ? 0 : values.at[best][best];
}
