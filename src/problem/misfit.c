#include "problem/misfit.h"

#include "base/error.h"
#include "base/settings.h"
#include "problem/constants.h"

#include <math.h>
#include <stdlib.h>

static const double STRAIN_MAGNITUDE = 0.01;

/* In Voigt order, with engineering shear strain. */
struct voigt_case {
    double strain[MAX_STRAINS], target[MAX_STRAINS];
    double weight; /* divided by the squared norm of the target */
};

struct misfit {
    int dim, size, case_count;
    bool isotropic;
    struct isotropic_moduli target, solid;
    double void_ratio;
    struct voigt_case cases[MAX_LOAD_CASES];
};

/* How often Voigt entry `a` occurs in its tensor. */
static double multiplicity(const struct misfit *misfit, int a)
{
    return a < misfit->dim ? 1 : 2;
}

static double squared_norm(const struct misfit *misfit, const double *stress)
{
    double sum = 0;
    for (int a = 0; a < misfit->size; a++)
        sum += multiplicity(misfit, a) * stress[a] * stress[a];
    return sum;
}

static void stress_of(const struct misfit *misfit, const struct voigt_matrix *stiffness, const double *strain,
                      double *stress)
{
    for (int a = 0; a < misfit->size; a++) {
        stress[a] = 0;
        for (int b = 0; b < misfit->size; b++)
            stress[a] += stiffness->at[a][b] * strain[b];
    }
}

static void set_isotropic_cases(struct misfit *misfit)
{
    const struct voigt_matrix target = isotropic_stiffness(misfit->dim, misfit->target);
    misfit->case_count = misfit->size;
    for (int c = 0; c < misfit->size; c++) {
        struct voigt_case *load = &misfit->cases[c];
        /* The shear cases run against the Voigt order. */
        load->strain[c < misfit->dim ? c : misfit->size - 1 - (c - misfit->dim)] = STRAIN_MAGNITUDE;
        stress_of(misfit, &target, load->strain, load->target);
        load->weight = 1;
    }
}

static void set_listed_cases(struct misfit *misfit, const struct load_cases *listed)
{
    misfit->case_count = listed->count;
    for (int c = 0; c < listed->count; c++) {
        for (int a = 0; a < misfit->size; a++) {
            int i, j;
            voigt_axes(misfit->dim, a, &i, &j);
            misfit->cases[c].strain[a] = multiplicity(misfit, a) * listed->at[c].strain[i][j];
            misfit->cases[c].target[a] = listed->at[c].stress[i][j];
        }
        misfit->cases[c].weight = listed->at[c].weight;
    }
}

static int normalize_weights(struct misfit *misfit)
{
    double largest = 0;
    for (int c = 0; c < misfit->case_count; c++)
        largest = fmax(largest, squared_norm(misfit, misfit->cases[c].target));
    if (!isnormal(largest))
        return fail(STARCELL_ERR_ARGUMENT,
                    "the largest target stress has the norm %g; the misfit is relative to it, so it must be positive "
                    "and finite",
                    sqrt(largest));
    for (int c = 0; c < misfit->case_count; c++) {
        const double own = squared_norm(misfit, misfit->cases[c].target);
        misfit->cases[c].weight /= isnormal(own) ? own : largest;
    }
    return STARCELL_OK;
}

int misfit_create(struct misfit **misfit, const struct settings *settings)
{
    *misfit = NULL;
    if (settings_target_kind(settings) > TARGET_LOAD_CASES || settings_conduction_target(settings) ||
        settings->target.norm != NORM_STRESS || settings->material.plane != PLANE_STRAIN)
        return fail(STARCELL_ERR_ARGUMENT, "this target is not supported by this version of starcell");
    const int dim = settings->grid.nb_grid_pts.count;
    struct misfit *made = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the misfit");
    made->dim = dim;
    made->size = strain_count(dim);
    made->isotropic = settings_target_kind(settings) != TARGET_LOAD_CASES;
    made->target = settings_target_kind(settings) == TARGET_YOUNG_POISSON
                       ? moduli_from_young_poisson(dim, settings->target.young_modulus, settings->target.poisson_ratio)
                       : moduli_from_bulk_shear(dim, settings->target.bulk_modulus, settings->target.shear_modulus);
    made->solid = moduli_from_young_poisson(dim, settings->material.young_modulus, settings->material.poisson_ratio);
    made->void_ratio = settings->material.void_ratio;
    if (made->isotropic)
        set_isotropic_cases(made);
    else
        set_listed_cases(made, &settings->target.load_cases);

    const int status = normalize_weights(made);
    if (status == STARCELL_OK)
        *misfit = made;
    else
        free(made);
    return status;
}

void misfit_destroy(struct misfit *misfit)
{
    free(misfit);
}

/* The misfit against `share` times the target stresses. Its slope at share 0 is linear in the stiffness: it is F''. */
static double sum_cases(const struct misfit *misfit, const struct voigt_matrix *stiffness, double share,
                        struct voigt_matrix *slope)
{
    double value = 0;
    struct voigt_matrix sum = {0};
    for (int c = 0; c < misfit->case_count; c++) {
        const struct voigt_case *load = &misfit->cases[c];
        double excess[MAX_STRAINS];
        stress_of(misfit, stiffness, load->strain, excess);
        for (int a = 0; a < misfit->size; a++) {
            excess[a] -= share * load->target[a];
            for (int b = 0; b < misfit->size; b++)
                sum.at[a][b] += load->weight * multiplicity(misfit, a) * excess[a] * load->strain[b];
        }
        value += load->weight * squared_norm(misfit, excess);
    }
    for (int a = 0; slope && a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            slope->at[a][b] = sum.at[a][b] + sum.at[b][a];
    return value;
}

double misfit_value(const struct misfit *misfit, const struct voigt_matrix *stiffness, struct voigt_matrix *slope)
{
    return sum_cases(misfit, stiffness, 1, slope);
}

void misfit_curvature(const struct misfit *misfit, const struct voigt_matrix *stiffness_change,
                      struct voigt_matrix *slope_change)
{
    sum_cases(misfit, stiffness_change, 0, slope_change);
}

int misfit_case_count(const struct misfit *misfit)
{
    return misfit->case_count;
}

static struct tensor tensor_of(const struct misfit *misfit, const double *voigt, double shear_factor)
{
    struct tensor tensor = {0};
    for (int a = 0; a < misfit->size; a++) {
        int i, j;
        voigt_axes(misfit->dim, a, &i, &j);
        tensor.at[i][j] = tensor.at[j][i] = (i == j ? 1 : shear_factor) * voigt[a];
    }
    return tensor;
}

struct tensor misfit_case_strain(const struct misfit *misfit, int load_case)
{
    return tensor_of(misfit, misfit->cases[load_case].strain, 0.5);
}

struct tensor misfit_case_stress(const struct misfit *misfit, int load_case, const struct voigt_matrix *stiffness)
{
    double stress[MAX_STRAINS];
    stress_of(misfit, stiffness, misfit->cases[load_case].strain, stress);
    return tensor_of(misfit, stress, 1);
}

bool misfit_target(const struct misfit *misfit, struct voigt_matrix *target)
{
    if (misfit->isotropic)
        *target = isotropic_stiffness(misfit->dim, misfit->target);
    return misfit->isotropic;
}

double misfit_target_error(const struct misfit *misfit, const struct voigt_matrix *stiffness)
{
    struct voigt_matrix target;
    if (!misfit_target(misfit, &target))
        return NAN;
    double error = 0, norm = 0;
    for (int a = 0; a < misfit->size; a++)
        for (int b = 0; b < misfit->size; b++) {
            error = hypot(error, stiffness->at[a][b] - target.at[a][b]);
            norm = hypot(norm, target.at[a][b]);
        }
    return error / norm;
}

/* The volume fraction is free, so the bounds over all fractions are the two phases themselves. */
static void explain_modulus(const struct misfit *misfit, const char *name, double target, double solid)
{
    const double phases[2] = {misfit->void_ratio * solid, solid};
    const double low = fmin(phases[0], phases[1]), high = fmax(phases[0], phases[1]);
    if (target > high * (1 + 1e-12))
        notice("the target's %s, %g, lies above the Hashin-Shtrikman upper bound at every volume fraction: the solid "
               "itself has %g. No cell reaches it; lower the target or raise material.young_modulus",
               name, target, high);
    else if (target < low * (1 - 1e-12))
        notice("the target's %s, %g, lies below the Hashin-Shtrikman lower bound at every volume fraction: the void "
               "itself has %g. No cell reaches it; raise the target%s",
               name, target, low, target > 0 ? " or lower material.void_ratio" : "");
}

static void explain_case(const struct misfit *misfit, int load_case)
{
    const struct voigt_case *load = &misfit->cases[load_case];
    const struct voigt_matrix solid = isotropic_stiffness(misfit->dim, misfit->solid);
    double solid_stress[MAX_STRAINS], solid_work = 0, target_work = 0;
    stress_of(misfit, &solid, load->strain, solid_stress);
    for (int a = 0; a < misfit->size; a++) {
        solid_work += load->strain[a] * solid_stress[a];
        target_work += load->strain[a] * load->target[a];
    }
    if (target_work < 0 || target_work > fmax(1, misfit->void_ratio) * solid_work * (1 + 1e-12))
        notice("target.load_cases[%d] asks for strain:stress = %g, but the Hashin-Shtrikman bounds keep every cell "
               "between 0 and the solid's %g. No cell reaches it",
               load_case, target_work, solid_work);
}

void misfit_explain_bounds(const struct misfit *misfit)
{
    if (misfit->isotropic) {
        explain_modulus(misfit, "bulk modulus", misfit->target.bulk, misfit->solid.bulk);
        explain_modulus(misfit, "shear modulus", misfit->target.shear, misfit->solid.shear);
        return;
    }
    for (int c = 0; c < misfit->case_count; c++)
        explain_case(misfit, c);
}
