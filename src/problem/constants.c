#include "problem/constants.h"

#include <math.h>

/* A mode this much softer than the stiffest is lost in the error of the solves. */
static const double FREE_MODE = 1e-11;
/* A unit stress is carried if the free modes hold less than this share of its squared norm. */
static const double FREE_SHARE = 1e-8;

struct isotropic_moduli moduli_from_bulk_shear(int dim, double bulk, double shear)
{
    const double lambda = bulk - 2 * shear / dim;
    const double poisson = lambda + shear != 0 ? lambda / (2 * (lambda + shear)) : NAN;
    return (struct isotropic_moduli){bulk, shear, 2 * shear * (1 + poisson), poisson};
}

struct isotropic_moduli moduli_from_young_poisson(int dim, double young, double poisson)
{
    const double shear = young / (2 * (1 + poisson)), lambda = 2 * shear * poisson / (1 - 2 * poisson);
    return (struct isotropic_moduli){lambda + 2 * shear / dim, shear, young, poisson};
}

struct isotropic_moduli moduli_from_stiffness(int dim, const struct voigt_matrix *stiffness)
{
    double normal = 0, shear = 0;
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++)
            normal += stiffness->at[a][b];
    for (int a = dim; a < strain_count(dim); a++)
        shear += stiffness->at[a][a];
    return moduli_from_bulk_shear(dim, normal / (dim * dim), shear / (strain_count(dim) - dim));
}

struct voigt_matrix isotropic_stiffness(int dim, struct isotropic_moduli moduli)
{
    struct voigt_matrix stiffness = {0};
    const double lambda = moduli.bulk - 2 * moduli.shear / dim;
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++)
            stiffness.at[a][b] = lambda + (a == b ? 2 * moduli.shear : 0);
    for (int a = dim; a < strain_count(dim); a++)
        stiffness.at[a][a] = moduli.shear;
    return stiffness;
}

static void rotate(double *p, double *q, double cosine, double sine)
{
    const double old = *p;
    *p = cosine * old - sine * *q;
    *q = sine * old + cosine * *q;
}

/* Jacobi's method: leaves the eigenvalues on the diagonal, and returns the eigenvectors as columns. */
static struct voigt_matrix diagonalize(int size, struct voigt_matrix *matrix)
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

/* The pseudo-inverse, with NAN in the row and column of each stress that the cell cannot carry. */
static struct voigt_matrix compliance_of(int size, struct voigt_matrix stiffness)
{
    const struct voigt_matrix modes = diagonalize(size, &stiffness);
    double stiffest = 0, free_share[MAX_STRAINS] = {0};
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
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            if (free_share[a] > FREE_SHARE || free_share[b] > FREE_SHARE)
                compliance.at[a][b] = NAN;
    return compliance;
}

struct engineering_constants engineering_constants(int dim, const struct voigt_matrix *stiffness)
{
    const struct voigt_matrix compliance = compliance_of(strain_count(dim), *stiffness);
    struct engineering_constants constants;
    for (int i = 0; i < 3; i++) {
        constants.young[i] = i < dim ? 1 / compliance.at[i][i] : NAN;
        for (int j = 0; j < 3; j++) {
            constants.shear[i][j] = NAN;
            constants.poisson[i][j] = i < dim && j < dim && i != j ? -compliance.at[j][i] / compliance.at[i][i] : NAN;
        }
    }
    for (int a = dim; a < strain_count(dim); a++) {
        int i, j;
        voigt_axes(dim, a, &i, &j);
        constants.shear[i][j] = constants.shear[j][i] = 1 / compliance.at[a][a];
    }
    return constants;
}

double young_modulus_along(int dim, const struct voigt_matrix *stiffness, const double direction[3])
{
    const struct voigt_matrix compliance = compliance_of(strain_count(dim), *stiffness);
    double stress[MAX_STRAINS] = {0}, strain = 0;
    for (int a = 0; a < strain_count(dim); a++) {
        int i, j;
        voigt_axes(dim, a, &i, &j);
        stress[a] = direction[i] * direction[j];
    }
    for (int a = 0; a < strain_count(dim); a++)
        for (int b = 0; b < strain_count(dim); b++)
            if (stress[a] * stress[b] != 0)
                strain += stress[a] * compliance.at[a][b] * stress[b];
    return 1 / strain;
}

/* The traces of a tensor over the spherical and the deviatoric strains. `shear_weight` undoes the engineering shear. */
static void split_trace(int dim, const struct voigt_matrix *matrix, double shear_weight, double traces[2])
{
    traces[0] = traces[1] = 0;
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++)
            traces[0] += matrix->at[a][b] / dim;
    for (int a = 0; a < strain_count(dim); a++)
        traces[1] += matrix->at[a][a] * (a < dim ? 1 : shear_weight);
    traces[1] -= traces[0];
}

/* K_Voigt / K_Reuss + m G_Voigt / G_Reuss - (1 + m), with m = 2 or 5 deviatoric strains. */
double anisotropy_index(int dim, const struct voigt_matrix *stiffness)
{
    const int size = strain_count(dim);
    const struct voigt_matrix compliance = compliance_of(size, *stiffness);
    double stiff[2], soft[2];
    split_trace(dim, stiffness, 2, stiff);
    split_trace(dim, &compliance, 0.5, soft);
    const double index = stiff[0] * soft[0] + stiff[1] * soft[1] / (size - 1) - size;
    return index < 1e-12 ? 0 : index;
}
