#include "objective/target.h"

#include "base/error.h"
#include "physics/constants.h"

#include <math.h>
#include <stdio.h>

/* A singular matrix that was typed with a few digits may have an eigenvalue this far below zero. */
static const double TYPING_ERROR = 1e-4;

static int dimension(const struct settings *settings)
{
    return settings->grid.nb_grid_pts.count;
}

bool target_concerns(const struct settings *settings, enum physics physics)
{
    return physics == ELASTICITY ? settings_elastic_target(settings) : settings_conduction_target(settings);
}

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

static struct voigt_matrix target_stiffness(const struct settings *settings)
{
    const int dim = dimension(settings);
    switch (settings_target_kind(settings)) {
    case TARGET_BULK_SHEAR:
        return isotropic_stiffness(
            dim, material_from_bulk_shear(settings, settings->target.bulk_modulus, settings->target.shear_modulus));
    case TARGET_YOUNG_POISSON:
        return isotropic_stiffness(
            dim, material_from_young_poisson(settings, settings->target.young_modulus, settings->target.poisson_ratio));
    case TARGET_STIFFNESS:
        return mirrored(settings->target.stiffness.entries);
    case TARGET_CONSTANTS:
        return compliance_of(strain_count(dim), orthotropic_compliance(dim, &settings->target.constants));
    default:
        return free_tensor();
    }
}

static struct voigt_matrix target_conductivity(const struct settings *settings)
{
    const struct given_matrix *given = &settings->target.conductivity;
    struct voigt_matrix target = given->size > 0 ? given->entries : free_tensor();
    for (int i = 1; given->size == 1 && i < dimension(settings); i++)
        target.at[i][i] = target.at[0][0];
    return target;
}

bool target_tensor(const struct settings *settings, enum physics physics, struct voigt_matrix *target)
{
    *target = physics == ELASTICITY ? target_stiffness(settings) : target_conductivity(settings);
    return !isnan(largest_given_entry(tensor_size(dimension(settings), physics), target));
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

int target_check(const struct settings *settings)
{
    const int dim = dimension(settings);
    struct voigt_matrix target;
    if (target_tensor(settings, CONDUCTION, &target))
        TRY(check_matrix("target.conductivity", dim, &target));
    target = target_stiffness(settings);
    if (settings_target_kind(settings) == TARGET_STIFFNESS)
        return check_matrix("target.stiffness", strain_count(dim), &target);
    return settings_target_kind(settings) == TARGET_CONSTANTS ? check_constants(dim, &settings->target.constants)
                                                              : STARCELL_OK;
}

struct voigt_matrix target_as_given(const struct settings *settings, enum physics physics)
{
    if (physics == CONDUCTION)
        return target_conductivity(settings);
    return settings->target.stiffness.size > 0 ? settings->target.stiffness.entries : target_stiffness(settings);
}

double tensor_error(int size, const struct voigt_matrix *tensor, const struct voigt_matrix *target)
{
    double error = 0, norm = 0;
    for (int a = 0; a < size; a++)
        for (int b = 0; b < size; b++)
            if (!isnan(target->at[a][b])) {
                error = hypot(error, tensor->at[a][b] - target->at[a][b]);
                norm = hypot(norm, target->at[a][b]);
            }
    return norm > 0 ? error / norm : NAN;
}

double target_tensor_error(const struct settings *settings, enum physics physics, const struct voigt_matrix *tensor)
{
    const struct voigt_matrix target = target_as_given(settings, physics);
    return tensor_error(tensor_size(dimension(settings), physics), tensor, &target);
}

double target_error(const struct settings *settings, const struct voigt_matrix *stiffness,
                    const struct voigt_matrix *conductivity)
{
    const double error = target_tensor_error(settings, ELASTICITY, stiffness);
    return isnan(error) ? target_tensor_error(settings, CONDUCTION, conductivity) : error;
}

double target_worst_error(const struct settings *settings, const struct voigt_matrix *stiffness,
                          const struct voigt_matrix *conductivity)
{
    return fmax(target_tensor_error(settings, ELASTICITY, stiffness),
                target_tensor_error(settings, CONDUCTION, conductivity));
}

/* `j` is -1 for a constant of one axis. An absolute error is divided by `unit`; 0 asks for a relative one. */
static struct compared_constant compare(const char *symbol, int i, int j, double target, double value, double unit)
{
    struct compared_constant row = {
        .target = target, .value = value, .error = (value - target) / (unit > 0 ? unit : target), .absolute = unit > 0};
    const char axes[] = {(char)('1' + i), (char)(j < 0 ? '\0' : '1' + j), '\0'};
    (void)snprintf(row.name, sizeof row.name, "%.5s%s", symbol, axes);
    return row;
}

static int compare_constants(int dim, const struct voigt_matrix *target, const struct voigt_matrix *stiffness,
                             struct compared_constant *rows)
{
    const struct engineering_constants wanted = engineering_constants(dim, target);
    const struct engineering_constants found = engineering_constants(dim, stiffness);
    int count = 0;
    for (int i = 0; i < dim; i++)
        rows[count++] = compare("E", i, -1, wanted.young[i], found.young[i], 0);
    for (int i = 0; i < dim; i++)
        for (int j = i + 1; j < dim; j++)
            rows[count++] = compare("G", i, j, wanted.shear[i][j], found.shear[i][j], 0);
    for (int i = 0; i < dim; i++)
        for (int j = i + 1; j < dim; j++)
            rows[count++] = compare("nu", i, j, wanted.poisson[i][j], found.poisson[i][j], 1);
    return count;
}

static int compare_entries(const char *symbol, int size, const struct voigt_matrix *target,
                           const struct voigt_matrix *tensor, struct compared_constant *rows)
{
    int count = 0;
    for (int a = 0; a < size; a++)
        for (int b = a; b < size; b++) {
            const double wanted = target->at[a][b], diagonal = sqrt(target->at[a][a] * target->at[b][b]);
            const double unit = diagonal > 0 ? diagonal : largest_given_entry(size, target);
            if (!isnan(wanted))
                rows[count++] = compare(symbol, a, b, wanted, tensor->at[a][b], a == b && wanted > 0 ? 0 : unit);
        }
    return count;
}

int target_compare(const struct settings *settings, const struct voigt_matrix *stiffness,
                   const struct voigt_matrix *conductivity, struct compared_constant rows[MAX_COMPARED])
{
    const int dim = dimension(settings), size = strain_count(dim);
    const struct voigt_matrix target = target_stiffness(settings), compliance = compliance_of(size, target);
    const struct voigt_matrix conduction = target_conductivity(settings);
    const int count = matrix_is_complete(size, &compliance) ? compare_constants(dim, &target, stiffness, rows)
                                                            : compare_entries("C", size, &target, stiffness, rows);
    return count + compare_entries("kappa", dim, &conduction, conductivity, rows + count);
}
