#include "settings/plan_target.h"

#include "base/error.h"

#include <math.h>

/* A singular matrix that was typed with a few digits may have an eigenvalue this far below zero. */
static const double TYPING_ERROR = 1e-4;

static struct voigt_matrix orthotropic_compliance(int dim, const struct orthotropic_constants *given)
{
    const struct voigt_matrix moduli = {
        {{given->E1, given->G12, given->G13}, {0, given->E2, given->G23}, {0, 0, given->E3}}};
    const struct voigt_matrix poisson = {{{0, given->nu12, given->nu13}, {0, 0, given->nu23}}};
    struct voigt_matrix compliance = {0};
    for (int a = 0; a < strain_count(dim); a++) {
        int i, j;
        voigt_axes(dim, a, &i, &j);
        compliance.at[a][a] = 1 / moduli.at[i][j];
        if (i != j)
            compliance.at[i][j] = compliance.at[j][i] = -poisson.at[i][j] / moduli.at[i][i];
    }
    return compliance;
}

/* An entry may be given on one side of the diagonal only. */
static struct voigt_matrix mirrored(struct voigt_matrix matrix)
{
    for (int a = 0; a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            if (isnan(matrix.at[a][b]))
                matrix.at[a][b] = matrix.at[b][a];
    return matrix;
}

static struct isotropic_moduli given_moduli(const struct settings *settings, const struct material *material)
{
    switch (settings_target_kind(settings)) {
    case TARGET_BULK_SHEAR:
        return material_from_bulk_shear(material, settings->target.bulk_modulus, settings->target.shear_modulus);
    case TARGET_YOUNG_POISSON:
        return material_from_young_poisson(material, settings->target.young_modulus, settings->target.poisson_ratio);
    default:
        return (struct isotropic_moduli){NAN, NAN, NAN, NAN};
    }
}

static struct voigt_matrix given_stiffness(const struct settings *settings, int dim, struct isotropic_moduli moduli)
{
    switch (settings_target_kind(settings)) {
    case TARGET_BULK_SHEAR:
    case TARGET_YOUNG_POISSON:
        return isotropic_stiffness(dim, moduli);
    case TARGET_STIFFNESS:
        return settings->target.stiffness.entries;
    case TARGET_CONSTANTS:
        return compliance_of(strain_count(dim), orthotropic_compliance(dim, &settings->target.constants));
    default:
        return free_tensor();
    }
}

static struct voigt_matrix given_conductivity(const struct given_matrix *given, int dim)
{
    struct voigt_matrix tensor = given->size > 0 ? given->entries : free_tensor();
    for (int i = 1; given->size == 1 && i < dim; i++)
        tensor.at[i][i] = tensor.at[0][0];
    return tensor;
}

static struct loading loading_of(const struct settings *settings)
{
    if (settings->strength.stress.count == 0)
        return (struct loading){.safety_factor = NAN};
    return (struct loading){settings->strength.stress, settings->strength.buckling, settings->strength.safety_factor,
                            settings->material.yield_strength / settings->strength.safety_factor};
}

void plan_target(struct target *target, const struct settings *settings, const struct material *material)
{
    const int dim = material->dim;
    *target = (struct target){.dim = dim,
                              .moduli = given_moduli(settings, material),
                              .load_cases = settings->target.load_cases,
                              .maximum = {.quantity = MAXIMIZE_NOTHING, .poisson_ratio = NAN},
                              .loading = loading_of(settings),
                              .norm = settings->target.norm,
                              .tolerance = settings->target.tolerance};
    /* A printable cell must meet those entries all the same. */
    target->frees_couplings = !isnan(target->moduli.bulk) && !settings_printable(settings);
    target->as_given[ELASTICITY] = given_stiffness(settings, dim, target->moduli);
    target->tensor[ELASTICITY] = mirrored(target->as_given[ELASTICITY]);
    target->tensor[CONDUCTION] = target->as_given[CONDUCTION] = given_conductivity(&settings->target.conductivity, dim);
    if (settings->target.maximize != MAXIMIZE_NOTHING)
        target->maximum =
            maximum_of(settings->target.maximize, settings->constraints.isotropic, settings->constraints.poisson_ratio,
                       material, fmin(settings->constraints.volume_fraction.high, 1));
}

static int check_matrix(const char *key, int size, const struct voigt_matrix *matrix)
{
    const double largest = largest_given_entry(size, matrix), least = least_given_eigenvalue(size, matrix);
    if (!(largest > 0))
        return fail(STARCELL_ERR_ARGUMENT,
                    "every entry of %s is null or 0; errors are relative to it, so at least one must not be", key);
    if (least < -TYPING_ERROR * largest)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s has the eigenvalue %.3g, and no material has a negative one: it must be positive semidefinite. "
                    "Raise the diagonal, or make the entries beside it smaller",
                    key, least);
    return STARCELL_OK;
}

static int check_constants(int dim, const struct orthotropic_constants *constants)
{
    const struct voigt_matrix compliance = orthotropic_compliance(dim, constants);
    const struct voigt_matrix stiffness = compliance_of(strain_count(dim), compliance);
    if (least_given_eigenvalue(dim, &compliance) > 0 && matrix_is_complete(strain_count(dim), &stiffness))
        return STARCELL_OK;
    return fail(STARCELL_ERR_ARGUMENT,
                "no material has target.constants: their compliance is not positive definite. Each nu_ij^2 must be "
                "below E_i / E_j%s; bring the Poisson's ratios closer to 0",
                dim == 3 ? ", and nu12 nu21 + nu13 nu31 + nu23 nu32 + 2 nu21 nu32 nu13 below 1" : "");
}

int check_target_tensors(const struct settings *settings, const struct target *target)
{
    if (target_has_tensor(target, CONDUCTION))
        TRY(check_matrix("target.conductivity", target->dim, &target->tensor[CONDUCTION]));
    const enum target_kind kind = settings_target_kind(settings);
    if (kind == TARGET_STIFFNESS)
        return check_matrix("target.stiffness", strain_count(target->dim), &target->tensor[ELASTICITY]);
    return kind == TARGET_CONSTANTS ? check_constants(target->dim, &settings->target.constants) : STARCELL_OK;
}
