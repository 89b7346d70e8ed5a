#include "objective/misfit.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double STRAIN_MAGNITUDE = 0.01;
/* Under the energy norm, an entry below this share of its diagonal entries is measured against those. */
static const double NEARLY_ZERO = 0.01;
/* The weight of a prescribed conductivity beside a maximum, which would otherwise pull it tens of percent off. */
static const double WEIGHT_BESIDE_MAXIMUM = 25;

/* In Voigt order, with engineering shear strain. A free stress is NAN. */
struct voigt_case {
    double strain[MAX_STRAINS], target[MAX_STRAINS];
    double weight;
};

/* Adds weight (left' C right - target)^2 to F. */
struct term {
    double left[MAX_STRAINS], right[MAX_STRAINS];
    double target, weight;
};

struct misfit {
    int dim, size, case_count, term_count;
    enum physics physics;
    bool has_tensor, maximizes;
    struct voigt_matrix target;
    struct maximum maximum;
    struct voigt_case cases[MAX_LOAD_CASES];
    struct term terms[MAX_LOAD_CASES * MAX_STRAINS];
};

/* How often Voigt entry `a` occurs in its tensor. */
static double multiplicity(const struct misfit *misfit, int a)
{
    return a < misfit->dim ? 1 : 2;
}

static double dot(const struct misfit *misfit, const double *left, const double *right)
{
    double sum = 0;
    for (int a = 0; a < misfit->size; a++)
        sum += left[a] * right[a];
    return sum;
}

static void stress_of(const struct misfit *misfit, const struct voigt_matrix *stiffness, const double *strain,
                      double *stress)
{
    for (int a = 0; a < misfit->size; a++) {
        stress[a] = 0;
        for (int b = 0; b < misfit->size; b++)
            if (strain[b] != 0)
                stress[a] += stiffness->at[a][b] * strain[b];
    }
}

/* The shear cases run against the Voigt order. */
static int basis_strain_of(const struct misfit *misfit, int load_case)
{
    return load_case < misfit->dim ? load_case : misfit->size - 1 - (load_case - misfit->dim);
}

static void set_basis_cases(struct misfit *misfit)
{
    misfit->case_count = misfit->size;
    for (int c = 0; c < misfit->size; c++) {
        struct voigt_case *load = &misfit->cases[c];
        load->strain[basis_strain_of(misfit, c)] = STRAIN_MAGNITUDE;
        stress_of(misfit, &misfit->target, load->strain, load->target);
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

/* The caller sets its left vector. */
static struct term *add_term(struct misfit *misfit, const double *right, double target, double weight)
{
    struct term *term = &misfit->terms[misfit->term_count++];
    *term = (struct term){.target = target, .weight = weight};
    memcpy(term->right, right, sizeof term->right);
    return term;
}

static double squared_target(const struct misfit *misfit, const struct voigt_case *load, enum target_norm norm)
{
    if (norm == NORM_ENERGY)
        return pow(dot(misfit, load->strain, load->target), 2);
    double sum = 0;
    for (int a = 0; a < misfit->size; a++)
        if (!isnan(load->target[a]))
            sum += multiplicity(misfit, a) * load->target[a] * load->target[a];
    return sum;
}

/* A case without a size of its own is measured against the largest. So is a column whose diagonal entry is free, since
 * what remains of it may be near zero. */
static int add_case_terms(struct misfit *misfit, enum target_norm norm)
{
    double largest = 0;
    for (int c = 0; c < misfit->case_count; c++)
        largest = fmax(largest, squared_target(misfit, &misfit->cases[c], norm));
    if (!isnormal(largest))
        return fail(STARCELL_ERR_ARGUMENT,
                    "the largest target %s %g; the misfit is relative to it, so it must be positive and finite",
                    norm == NORM_ENERGY ? "energy, strain:stress, is" : "stress has the norm", sqrt(largest));
    for (int c = 0; c < misfit->case_count; c++) {
        const struct voigt_case *load = &misfit->cases[c];
        const double own = squared_target(misfit, load, norm);
        const bool lacks_diagonal = misfit->has_tensor && isnan(load->target[basis_strain_of(misfit, c)]);
        const double weight = load->weight / (isnormal(own) && !lacks_diagonal ? own : largest);
        if (norm == NORM_ENERGY)
            memcpy(add_term(misfit, load->strain, dot(misfit, load->strain, load->target), weight)->left, load->strain,
                   sizeof load->strain);
        for (int a = 0; norm == NORM_STRESS && a < misfit->size; a++)
            if (!isnan(load->target[a]))
                add_term(misfit, load->strain, load->target[a], multiplicity(misfit, a) * weight)->left[a] = 1;
    }
    return STARCELL_OK;
}

/* muTopOpt's terms are the diagonal and the normal block. It has none for the other entries of an isotropic target. */
static void add_entry_terms(struct misfit *misfit, bool frees_couplings)
{
    const struct voigt_matrix *target = &misfit->target;
    const double largest = largest_given_entry(misfit->size, target);
    for (int b = 0; b < misfit->size; b++)
        for (int a = 0; a <= b; a++) {
            const bool coupling = a != b && (b >= misfit->dim || misfit->size == misfit->dim);
            const double entry = target->at[a][b], diagonal = sqrt(target->at[a][a] * target->at[b][b]);
            const double beside = diagonal > 0 ? diagonal : largest;
            const double unit = coupling || fabs(entry) < NEARLY_ZERO * beside ? beside : entry;
            double right[MAX_STRAINS] = {0};
            right[b] = 1;
            if (!isnan(entry) && !(coupling && frees_couplings))
                add_term(misfit, right, entry, 1 / (unit * unit))->left[a] = 1;
        }
}

static int add_terms(struct misfit *misfit, const struct target *target, enum physics physics)
{
    if (physics == ELASTICITY && target->load_cases.count > 0) {
        set_listed_cases(misfit, &target->load_cases);
        return add_case_terms(misfit, target->norm);
    }
    set_basis_cases(misfit);
    if (misfit->has_tensor && target->norm == NORM_STRESS)
        TRY(add_case_terms(misfit, NORM_STRESS));
    else if (misfit->has_tensor)
        add_entry_terms(misfit, physics == ELASTICITY && target->frees_couplings);
    for (int t = 0; target->maximum.quantity != MAXIMIZE_NOTHING && t < misfit->term_count; t++)
        misfit->terms[t].weight *= WEIGHT_BESIDE_MAXIMUM;
    return STARCELL_OK;
}

int misfit_create(struct misfit **misfit, const struct target *target, enum physics physics)
{
    *misfit = NULL;
    struct misfit *made = calloc(1, sizeof *made);
    if (!made)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the misfit");
    made->dim = target->dim;
    made->physics = physics;
    made->size = tensor_size(made->dim, physics);
    made->has_tensor = target_has_tensor(target, physics);
    made->target = target->tensor[physics];
    made->maximizes = target_maximizes(target, physics);
    made->maximum = target->maximum;

    const int status = add_terms(made, target, physics);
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

void misfit_set_slack(struct misfit *misfit, double slack)
{
    misfit->maximum.slack = slack;
}

/* The misfit against `share` times the targets. Its slope at share 0 is linear in the tensor: it is F''. */
static double sum_terms(const struct misfit *misfit, const struct voigt_matrix *tensor, double share,
                        struct voigt_matrix *slope)
{
    double value = 0;
    struct voigt_matrix sum = {0};
    for (const struct term *term = misfit->terms; term < misfit->terms + misfit->term_count; term++) {
        double stress[MAX_STRAINS];
        stress_of(misfit, tensor, term->right, stress);
        const double excess = dot(misfit, term->left, stress) - share * term->target;
        for (int a = 0; a < misfit->size; a++)
            for (int b = 0; b < misfit->size; b++)
                sum.at[a][b] += term->weight * excess * term->left[a] * term->right[b];
        value += term->weight * excess * excess;
    }
    for (int a = 0; slope && a < MAX_STRAINS; a++)
        for (int b = 0; b < MAX_STRAINS; b++)
            slope->at[a][b] = sum.at[a][b] + sum.at[b][a];
    return value;
}

double misfit_value(const struct misfit *misfit, const struct voigt_matrix *tensor, struct voigt_matrix *slope)
{
    return misfit->maximizes ? maximum_objective(&misfit->maximum, misfit->physics, tensor, slope)
                             : sum_terms(misfit, tensor, 1, slope);
}

void misfit_curvature(const struct misfit *misfit, const struct voigt_matrix *tensor, const struct voigt_matrix *change,
                      struct voigt_matrix *slope_change)
{
    if (misfit->maximizes)
        *slope_change = maximum_curvature(&misfit->maximum, misfit->physics, tensor, change);
    else
        sum_terms(misfit, change, 0, slope_change);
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
