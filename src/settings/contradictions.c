#include "settings/contradictions.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* Relative differences below these are rounding: of a tensor that was measured or printed, and of a length. */
static const double TARGET_ROUNDING = 1e-4, LENGTH_ROUNDING = 1e-9;

enum { ZERO_CLASS = -1, MOST_CLASSES = MAX_STRAINS * MAX_STRAINS, MOST_STRESSES = MAX_LOAD_CASES * MAX_STRAINS };

const char *symmetry_name(enum symmetry symmetry)
{
    static const char *const names[] = {"none", "orthotropic", "cubic"};
    return names[symmetry];
}

/* Entries of a stiffness or conductivity that the symmetry makes equal share a class. */
static int entry_class(enum symmetry symmetry, int dim, int a, int b)
{
    if (symmetry != SYMMETRY_NONE && a != b && (a >= dim || b >= dim))
        return ZERO_CLASS;
    if (symmetry == SYMMETRY_CUBIC)
        return a != b ? 1 : a < dim ? 0 : 2;
    return a < b ? a * MAX_STRAINS + b : b * MAX_STRAINS + a;
}

static int check_grid(const struct grid *grid)
{
    for (int axis = 1; axis < grid->dim; axis++) {
        if (grid->n[axis] != grid->n[0])
            return fail(STARCELL_ERR_ARGUMENT,
                        "grid.nb_grid_pts has %d points along x and %d along %c; make them equal, or ask for "
                        "\"orthotropic\"",
                        grid->n[0], grid->n[axis], 'x' + axis);
        if (fabs(grid->length[axis] - grid->length[0]) > LENGTH_ROUNDING * grid->length[0])
            return fail(STARCELL_ERR_ARGUMENT,
                        "grid.domain_lengths is %g along x and %g along %c; make them equal, or ask for "
                        "\"orthotropic\"",
                        grid->length[0], grid->length[axis], 'x' + axis);
    }
    return STARCELL_OK;
}

static double largest_entry(const struct given_matrix *matrix)
{
    double largest = 0;
    for (int a = 0; a < matrix->size; a++)
        for (int b = 0; b < matrix->size; b++)
            largest = fmax(largest, fabs(matrix->entries.at[a][b]));
    return largest;
}

static int check_matrix(const char *key, const struct given_matrix *matrix, enum symmetry symmetry, int dim)
{
    const double rounding = TARGET_ROUNDING * largest_entry(matrix);
    const bool is_conductivity = matrix->size == dim;
    struct entry {
        bool given;
        int a, b;
        double value;
    } first[MOST_CLASSES] = {0};
    for (int a = 0; a < matrix->size; a++) {
        for (int b = a; b < matrix->size; b++) {
            const double value = matrix->entries.at[a][b];
            const int class = is_conductivity && a != b ? ZERO_CLASS : entry_class(symmetry, dim, a, b);
            if (class == ZERO_CLASS && fabs(value) > rounding)
                return fail(STARCELL_ERR_ARGUMENT, "%s[%d][%d] is %g, where such a cell has 0", key, a, b, value);
            if (class == ZERO_CLASS || isnan(value))
                continue;
            if (!first[class].given)
                first[class] = (struct entry){true, a, b, value};
            if (fabs(value - first[class].value) > rounding)
                return fail(STARCELL_ERR_ARGUMENT, "%s[%d][%d] is %g and [%d][%d] is %g, which such a cell has equal",
                            key, first[class].a, first[class].b, first[class].value, a, b, value);
        }
    }
    return STARCELL_OK;
}

static int check_cubic_constants(const struct orthotropic_constants *given)
{
    const struct {
        const char *names[2];
        double first, second, scale;
    } pairs[] = {
        {{"E1", "E2"}, given->E1, given->E2, given->E1},      {{"E1", "E3"}, given->E1, given->E3, given->E1},
        {{"G12", "G13"}, given->G12, given->G13, given->G12}, {{"G12", "G23"}, given->G12, given->G23, given->G12},
        {{"nu12", "nu13"}, given->nu12, given->nu13, 1},      {{"nu12", "nu23"}, given->nu12, given->nu23, 1}};
    for (size_t p = 0; p < sizeof pairs / sizeof pairs[0]; p++)
        if (fabs(pairs[p].first - pairs[p].second) > TARGET_ROUNDING * pairs[p].scale)
            return fail(STARCELL_ERR_ARGUMENT, "target.constants.%s is %g and %s is %g, which such a cell has equal",
                        pairs[p].names[0], pairs[p].first, pairs[p].names[1], pairs[p].second);
    return STARCELL_OK;
}

/* The stresses of all load cases in a row: for a 1 in each class of entries, and last the target's. */
struct stress_table {
    double rows[MOST_CLASSES + 1][MOST_STRESSES];
};

static void fill_table(struct stress_table *table, const struct load_cases *cases, enum symmetry symmetry)
{
    const int dim = cases->dim, size = strain_count(dim);
    for (int c = 0; c < cases->count; c++) {
        const struct load_case *load = &cases->at[c];
        for (int b = 0; b < size && load->weight > 0; b++) {
            int i, j;
            voigt_axes(dim, b, &i, &j);
            table->rows[MOST_CLASSES][c * size + b] = load->stress[i][j];
            for (int a = 0; a < size; a++) {
                const int class = entry_class(symmetry, dim, a, b);
                if (class != ZERO_CLASS)
                    table->rows[class][c * size + a] += (i == j ? 1 : 2) * load->strain[i][j];
            }
        }
    }
}

static double dot(const double *u, const double *v)
{
    double sum = 0;
    for (int i = 0; i < MOST_STRESSES; i++)
        sum += u[i] * v[i];
    return sum;
}

/* The share of the target stresses that no stiffness of this symmetry gives, by Gram-Schmidt. */
static int unreached_share(const struct load_cases *cases, enum symmetry symmetry, double *share)
{
    struct stress_table *table = calloc(1, sizeof *table);
    if (!table)
        return fail(STARCELL_ERR_RUNTIME, "out of memory for the load cases");
    fill_table(table, cases, symmetry);
    double squares[MOST_CLASSES + 1];
    for (int r = 0; r <= MOST_CLASSES; r++)
        squares[r] = dot(table->rows[r], table->rows[r]);
    for (int r = 0; r < MOST_CLASSES; r++) {
        const double left = dot(table->rows[r], table->rows[r]);
        for (int later = r + 1; later <= MOST_CLASSES && left > 1e-20 * squares[r]; later++) {
            const double factor = dot(table->rows[later], table->rows[r]) / left;
            for (int i = 0; i < MOST_STRESSES; i++)
                table->rows[later][i] -= factor * table->rows[r][i];
        }
    }
    *share = sqrt(dot(table->rows[MOST_CLASSES], table->rows[MOST_CLASSES]) / squares[MOST_CLASSES]);
    free(table);
    return STARCELL_OK;
}

/* Load cases may ask for a compromise that no stiffness meets. Only what the symmetry adds to that counts. */
static int check_load_cases(const struct load_cases *cases, enum symmetry symmetry)
{
    double by_any, by_symmetric;
    TRY(unreached_share(cases, SYMMETRY_NONE, &by_any));
    TRY(unreached_share(cases, symmetry, &by_symmetric));
    if (by_symmetric > by_any + TARGET_ROUNDING)
        return fail(STARCELL_ERR_ARGUMENT,
                    "every such cell misses the stresses of target.load_cases by %.2g %% or more", 100 * by_symmetric);
    return STARCELL_OK;
}

static int check_target(const struct settings *settings, int dim)
{
    const enum symmetry symmetry = settings->constraints.symmetry;
    TRY(check_matrix("target.stiffness", &settings->target.stiffness, symmetry, dim));
    TRY(check_matrix("target.conductivity", &settings->target.conductivity, symmetry, dim));
    if (symmetry == SYMMETRY_CUBIC)
        TRY(check_cubic_constants(&settings->target.constants));
    return settings->target.load_cases.count > 0 ? check_load_cases(&settings->target.load_cases, symmetry)
                                                 : STARCELL_OK;
}

static int check_other_side(const struct settings *settings, const struct grid *grid)
{
    if (settings->discretization.element == ELEMENT_P1)
        return fail(STARCELL_ERR_ARGUMENT,
                    "discretization.element is \"p1\", which splits each voxel without mirror symmetry; use \"q1\"");
    if (settings->constraints.symmetry == SYMMETRY_CUBIC)
        TRY(check_grid(grid));
    const int status = check_target(settings, grid->dim);
    return status == STARCELL_ERR_ARGUMENT ? fail(status, "%s; change the target or the symmetry", error_message())
                                           : status;
}

/* A target of two moduli is isotropic already, and gets a note among the unused keys. */
int isotropy_check(const struct settings *settings)
{
    const enum target_kind kind = settings_target_kind(settings);
    if (kind == TARGET_MAXIMIZE)
        return STARCELL_OK;
    if (!isnan(settings->constraints.poisson_ratio))
        return fail(STARCELL_ERR_ARGUMENT,
                    "constraints.poisson_ratio limits a maximum, but target.maximize is not set. Set it, to "
                    "\"young_modulus\" say, or else give the ratio as target.poisson_ratio, with target.young_modulus");
    if (settings->constraints.isotropic && kind != TARGET_BULK_SHEAR && kind != TARGET_YOUNG_POISSON)
        return fail(STARCELL_ERR_ARGUMENT, "constraints.isotropic limits a maximum, but target.maximize is not set. "
                                           "Set it, or else remove the constraint and give an isotropic target");
    return STARCELL_OK;
}

int symmetry_check(const struct settings *settings, const struct grid *grid)
{
    const enum symmetry symmetry = settings->constraints.symmetry;
    const int status = symmetry == SYMMETRY_NONE ? STARCELL_OK : check_other_side(settings, grid);
    if (status == STARCELL_ERR_ARGUMENT)
        return fail(status, "constraints.symmetry is \"%s\", but %s", symmetry_name(symmetry), error_message());
    return status;
}
