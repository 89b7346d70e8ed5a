#include "physics/bounds.h"

#include "codelets/operator/local_values_formulas.h"
#include "physics/constants.h"
#include "physics/matrix.h"

#include <math.h>

struct voigt_matrix modulus_weights(int dim, enum mean_modulus modulus)
{
    const int size = strain_count(dim);
    struct voigt_matrix weights = {0};
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++) {
            const double normal[] = {[MEAN_BULK] = 1.0 / (dim * dim),
                                     [MEAN_SHEAR] = ((a == b) - 1.0 / dim) / (2 * (size - 1)),
                                     [MEAN_AXIAL_SHEAR] = 0,
                                     [MEAN_CONDUCTIVITY] = (double)(a == b) / dim};
            weights.at[a][b] = normal[modulus];
        }
    for (int a = dim; a < size && (modulus == MEAN_SHEAR || modulus == MEAN_AXIAL_SHEAR); a++)
        weights.at[a][a] = 1.0 / (modulus == MEAN_SHEAR ? size - 1 : size - dim);
    return weights;
}

/* The solid's modulus, and the mean of its Green operator over the modulus's strains, in the direction of lamination
 * that makes it least. */
struct reference {
    double modulus, green;
};

static struct reference solid_reference(const struct material *material, enum mean_modulus modulus)
{
    const double dim = material->dim, deviators = strain_count((int)dim) - 1;
    const struct isotropic_moduli solid = solid_moduli(material);
    const double longitudinal = solid.bulk + 2 * solid.shear * (dim - 1) / dim;
    switch (modulus) {
    case MEAN_BULK:
        return (struct reference){solid.bulk, 1 / longitudinal};
    case MEAN_SHEAR:
        return (struct reference){solid.shear, (dim - 1) * (2 / (dim * longitudinal) + 1 / solid.shear) / deviators};
    case MEAN_AXIAL_SHEAR:
        return (struct reference){solid.shear, (4 / longitudinal + (2 * dim - 4) / solid.shear) / (dim * dim)};
    default:
        return (struct reference){material->conductivity, 1 / (dim * material->conductivity)};
    }
}

/* Inclusions in a host with `stiffness` times the solid's. */
static double coated(struct reference solid, double stiffness, double inclusion_stiffness, double inclusion_fraction)
{
    const double contrast = (inclusion_stiffness - stiffness) * solid.modulus;
    if (stiffness == 0)
        return inclusion_fraction < 1 ? 0 : contrast;
    return stiffness * solid.modulus +
           inclusion_fraction * contrast / (1 + (1 - inclusion_fraction) * contrast * solid.green / stiffness);
}

struct bounds hashin_shtrikman(const struct material *material, enum mean_modulus modulus, double solid_fraction)
{
    const struct reference solid = solid_reference(material, modulus);
    const double void_ratio = material->void_ratio;
    /* Shear along the axes may be as soft as in a laminate. */
    const struct reference softest =
        modulus == MEAN_AXIAL_SHEAR ? (struct reference){solid.modulus, 1 / solid.modulus} : solid;
    return (struct bounds){coated(softest, void_ratio, 1, solid_fraction),
                           coated(solid, 1, void_ratio, 1 - solid_fraction)};
}

double least_peak_stress(const struct material *material, const double stress[MAX_STRAINS], double solid_fraction)
{
    /* The order of the shear stresses does not matter to von Mises's value. */
    if (material->dim == 3)
        return von_mises_of(stress) / solid_fraction;
    /* Of all stresses along z, this one makes the value least. */
    const double along_z = material->plane == PLANE_STRAIN ? (stress[0] + stress[1]) / 2 : 0;
    return von_mises_of((const double[TENSOR_COMPONENTS]){stress[0], stress[1], along_z, stress[2]}) / solid_fraction;
}

double energy_stress(const struct material *material, const struct voigt_matrix *stiffness,
                     const double stress[MAX_STRAINS], double solid_fraction)
{
    const int size = strain_count(material->dim);
    if (!matrix_is_complete(size, stiffness))
        return NAN;
    const struct voigt_matrix compliance = compliance_of(size, *stiffness);
    struct voigt_matrix products = {0};
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            products.at[a][b] = stress[a] * stress[b];
    return sqrt(material->young_modulus * matrix_contract(size, &products, &compliance) / solid_fraction);
}

double multiaxial_relief(const struct material *material)
{
    /* Equal stresses along two directions, or pure shear. */
    return sqrt(fmax(2 * (1 - material->poisson_ratio), 2 * (1 + material->poisson_ratio) / 3));
}
