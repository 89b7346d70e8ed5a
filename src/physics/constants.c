#include "physics/constants.h"

#include "physics/matrix.h"

#include <math.h>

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

struct isotropic_moduli material_from_bulk_shear(const struct material *material, double bulk, double shear)
{
    if (material->plane == PLANE_STRAIN)
        return moduli_from_bulk_shear(material->dim, bulk, shear);
    return (struct isotropic_moduli){bulk, shear, 4 * bulk * shear / (bulk + shear), (bulk - shear) / (bulk + shear)};
}

struct isotropic_moduli material_from_young_poisson(const struct material *material, double young, double poisson)
{
    if (material->plane == PLANE_STRAIN)
        return moduli_from_young_poisson(material->dim, young, poisson);
    return (struct isotropic_moduli){young / (2 * (1 - poisson)), young / (2 * (1 + poisson)), young, poisson};
}

struct isotropic_moduli material_from_stiffness(const struct material *material, const struct voigt_matrix *stiffness)
{
    const struct isotropic_moduli moduli = moduli_from_stiffness(material->dim, stiffness);
    return material_from_bulk_shear(material, moduli.bulk, moduli.shear);
}

struct isotropic_moduli solid_moduli(const struct material *material)
{
    return material_from_young_poisson(material, material->young_modulus, material->poisson_ratio);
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

static double strain_along(int dim, const struct voigt_matrix *compliance, const double direction[3])
{
    double stress[MAX_STRAINS] = {0}, strain = 0;
    for (int a = 0; a < strain_count(dim); a++) {
        int i, j;
        voigt_axes(dim == 3 ? 3 : 2, a, &i, &j);
        stress[a] = direction[i] * direction[j];
    }
    for (int a = 0; a < strain_count(dim); a++)
        for (int b = 0; b < strain_count(dim); b++)
            if (stress[a] * stress[b] != 0)
                strain += stress[a] * compliance->at[a][b] * stress[b];
    return strain;
}

double young_modulus_along(int dim, const struct voigt_matrix *stiffness, const double direction[3])
{
    const struct voigt_matrix compliance = compliance_of(strain_count(dim), *stiffness);
    return 1 / strain_along(dim, &compliance, direction);
}

double directional_spread(int dim, enum physics physics, const struct voigt_matrix *tensor)
{
    enum { STEPS = 72 }; /* in half a turn; the extremes are then right to 1 % of their difference */
    const struct voigt_matrix inverse = compliance_of(tensor_size(dim, physics), *tensor);
    if (!matrix_is_complete(tensor_size(dim, physics), &inverse))
        return NAN;
    if (physics == CONDUCTION)
        return 1 / (least_given_eigenvalue(dim, tensor) * least_given_eigenvalue(dim, &inverse)) - 1;
    double least = INFINITY, most = 0;
    for (int tilt = 0; tilt < (dim == 3 ? STEPS : 1); tilt++)
        for (int turn = 0; turn < STEPS; turn++) {
            const double latitude = M_PI * tilt / STEPS, longitude = M_PI * turn / STEPS;
            const double direction[3] = {cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
            const double strain = strain_along(dim, &inverse, direction);
            least = fmin(least, strain);
            most = fmax(most, strain);
        }
    return most / least - 1;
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
