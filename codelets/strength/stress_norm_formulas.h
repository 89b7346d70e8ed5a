/* The formulas of stress_norm.h at one voxel or node, for both back ends. */
#ifndef STARCELL_CODELETS_STRENGTH_STRESS_NORM_FORMULAS_H
#define STARCELL_CODELETS_STRENGTH_STRESS_NORM_FORMULAS_H

#include "codelets/operator/local_values_formulas.h"

enum { NORM_SCALE, NORM_STATE, NORM_BY_STRAIN, NORM_BY_SCALE, NORM_OPERANDS };
enum { ADJOINT_LOAD, ADJOINT_BY_STRAIN, ADJOINT_OPERANDS };

/* The sums of J_e, of the squared norm of its derivative by the strain, and of that derivative. */
enum { NORM_SUM, NORM_SQUARES, NORM_MEAN, NORM_SUMS = NORM_MEAN + TENSOR_COMPONENTS };

struct norm_arguments {
    struct local_arguments local; /* its law, slopes and mean gradient */
    double factor, stress_power, weight_power, void_ratio;
};

/* Turns the stress into the derivative of half its squared von Mises value by the strain. */
STARCELL_INLINE void differentiate_von_mises(double tensor[TENSOR_COMPONENTS], const struct local_law *law)
{
    const double mean = (tensor[0] + tensor[1] + tensor[2]) / 3;
    const double trace = law->plane_stress ? mean : 0; /* of the deviator, along the axes that the law strains */
    for (int k = 0; k < TENSOR_COMPONENTS; k++)
        tensor[k] = 1.5 * law->unit *
                    (k < 3 ? 2 * law->mu * (tensor[k] - mean) + law->lambda * trace : 2 * law->mu * tensor[k]);
}

STARCELL_INLINE void add_stress_power(const struct plane_table *fields, const struct norm_arguments *norm,
                                      struct grid_point at, double *sums)
{
    const struct local_law *law = &norm->local.law;
    const double weight = value_in(&fields[NORM_SCALE], at.plane, 0, at.offset) - norm->void_ratio, least = 1e-9;
    double tensor[TENSOR_COMPONENTS] = {0}, term = 0, slope = 0;
    if (weight > least) {
        const struct voxel_material solid = {law->lambda, law->mu, 0};
        double gradient[3][3];
        for (int k = 0; k < 9; k++)
            gradient[k / 3][k % 3] = norm->local.mean_gradient[k / 3][k % 3];
        add_gradient(gradient, &fields[NORM_STATE], 1, &norm->local, at);
        find_strain(tensor, gradient, solid, law);
        strain_to_stress(tensor, solid, law);
        const double stress = von_mises_of(tensor);
        if (stress > least) {
            term = norm->factor * exp(norm->weight_power * log(weight) + norm->stress_power * log(stress));
            slope = norm->stress_power * term / (stress * stress);
        }
        differentiate_von_mises(tensor, law);
    }
    sums[NORM_SUM] += term;
    if (fields[NORM_BY_STRAIN].segment_count == 0)
        return;
    UNROLL
    for (int k = 0; k < TENSOR_COMPONENTS; k++) {
        set_value_in(&fields[NORM_BY_STRAIN], at, k, slope * tensor[k]);
        sums[NORM_SQUARES] += slope * tensor[k] * slope * tensor[k];
        sums[NORM_MEAN + k] += slope * tensor[k];
    }
    set_value_in(&fields[NORM_BY_SCALE], at, 0, term > 0 ? norm->weight_power * term / weight : 0);
}

/* The transpose of add_gradient. */
STARCELL_INLINE void gather_adjoint_load(const struct plane_table *fields, const struct local_arguments *local,
                                         struct grid_point at)
{
    const struct plane_table *by_strain = &fields[ADJOINT_BY_STRAIN];
    const int dim = local->law.dim;
    double load[3] = {0};
    for (int c = 0; c < 1 << dim; c++) {
        const int offset = offset_beside(by_strain->shape, at.offset, -(dim == 3 && c >> 1 & 1), -(c >> (dim - 1)));
        double tensor[TENSOR_COMPONENTS];
        for (int k = 0; k < TENSOR_COMPONENTS; k++)
            tensor[k] = value_in(by_strain, at.plane - (c & 1), k, offset);
        UNROLL
        for (int k = 0; k < 9; k++)
            load[k / 3] += tensor[tensor_component(k / 3, k % 3)] * local->slopes[c][k % 3];
    }
    for (int i = 0; i < dim; i++)
        set_value_in(&fields[ADJOINT_LOAD], at, i, load[i]);
}

C_LINKAGE kernel_function stress_norm_hip;
C_LINKAGE kernel_function adjoint_load_hip;

#endif
