#include "objective/target.h"

#include <math.h>
#include <stdio.h>

bool target_has_tensor(const struct target *target, enum physics physics)
{
    return !isnan(largest_given_entry(tensor_size(target->dim, physics), &target->tensor[physics]));
}

bool target_maximizes(const struct target *target, enum physics physics)
{
    const struct maximum *maximum = &target->maximum;
    return maximum->quantity != MAXIMIZE_NOTHING &&
           (maximum_physics(maximum->quantity) == physics || (physics == ELASTICITY && !isnan(maximum->poisson_ratio)));
}

bool target_concerns(const struct target *target, enum physics physics)
{
    return target_has_tensor(target, physics) || target_maximizes(target, physics) ||
           (physics == ELASTICITY && (target->load_cases.count > 0 || target_concerns_stress(target)));
}

bool target_concerns_stress(const struct target *target)
{
    return target->loading.stresses.count > 0 &&
           (target->loading.allowed_stress > 0 || target->maximum.quantity == MAXIMIZE_STRENGTH);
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

double target_tensor_error(const struct target *target, enum physics physics, const struct voigt_matrix *tensor)
{
    return tensor_error(tensor_size(target->dim, physics), tensor, &target->as_given[physics]);
}

double target_error(const struct target *target, const struct voigt_matrix tensors[PHYSICS_COUNT])
{
    const double error = target_tensor_error(target, ELASTICITY, &tensors[ELASTICITY]);
    return isnan(error) ? target_tensor_error(target, CONDUCTION, &tensors[CONDUCTION]) : error;
}

double target_worst_error(const struct target *target, const struct voigt_matrix tensors[PHYSICS_COUNT])
{
    return fmax(target_tensor_error(target, ELASTICITY, &tensors[ELASTICITY]),
                target_tensor_error(target, CONDUCTION, &tensors[CONDUCTION]));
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

int target_compare(const struct target *target, const struct voigt_matrix tensors[PHYSICS_COUNT],
                   struct compared_constant rows[MAX_COMPARED])
{
    const int dim = target->dim, size = strain_count(dim);
    const struct voigt_matrix *wanted = &target->tensor[ELASTICITY], compliance = compliance_of(size, *wanted);
    const int count = matrix_is_complete(size, &compliance)
                          ? compare_constants(dim, wanted, &tensors[ELASTICITY], rows)
                          : compare_entries("C", size, wanted, &tensors[ELASTICITY], rows);
    return count + compare_entries("kappa", dim, &target->tensor[CONDUCTION], &tensors[CONDUCTION], rows + count);
}

struct compared_constant target_worst_modulus(const struct target *target,
                                              const struct voigt_matrix tensors[PHYSICS_COUNT])
{
    struct compared_constant rows[MAX_COMPARED], worst = {0};
    const int count = target_compare(target, tensors, rows);
    for (struct compared_constant *row = rows; row < rows + count; row++) {
        if (isnan(row->error)) /* a mechanism */
            row->error = -1;
        if (!row->absolute && (!worst.name[0] || fabs(row->error) > fabs(worst.error)))
            worst = *row;
    }
    return worst;
}
