/* The means of strain, stress and heat flux over one voxel, for both back ends. */
#ifndef STARCELL_CODELETS_OPERATOR_LOCAL_VALUES_FORMULAS_H
#define STARCELL_CODELETS_OPERATOR_LOCAL_VALUES_FORMULAS_H

#include "codelets/operator/element_matrix.h"
#include "runtime/task/points.h"

#include <math.h>

enum { LOCAL_STATES = MAX_STRAINS + 1, TENSOR_COMPONENTS = 6 };
enum { LOCAL_OUT, LOCAL_SCALE, LOCAL_PRESSURE, LOCAL_INPUT, LOCAL_FIRST, LOCAL_OPERANDS = LOCAL_FIRST + LOCAL_STATES };

/* Tensors are 3 x 3 in 2D too, in the order xx, yy, zz, xy, yz, xz. LOCAL_COPY gives the scale as it is. */
enum local_quantity {
    LOCAL_COPY,
    LOCAL_STRAIN,
    LOCAL_STRESS,
    LOCAL_VON_MISES,
    LOCAL_HEAT_FLUX,
    /* These concern the solid in a voxel, and are 0 where there is none. */
    LOCAL_SOLID_VON_MISES,
    LOCAL_SOLID_STRETCH, /* the norm of its stress over its modulus */
    LOCAL_SOLID_STRESS   /* times its share; it fades out in nearly empty voxels, which would buckle first */
};

/* Where such a tensor keeps entry (i, j). */
STARCELL_INLINE int tensor_component(int i, int j)
{
    return i == j ? i : 3 + ((i + 1) % 3 == j ? i : j);
}

struct local_law {
    int dim;
    bool plane_stress;
    double unit;        /* of the results: the solid's Young's modulus or conductivity */
    double lambda, mu;  /* of the first term, in that unit */
    double free_strain; /* by which every voxel would expand; its pressure gives what it would beyond that */
    double pressure_unit;
    bool has_codes; /* the input holds phases, and not densities */
};

struct local_arguments {
    enum local_quantity quantity;
    struct local_law law;
    int temperature;               /* of a heat flux: the component of the state */
    double shares[LOCAL_STATES];   /* of the displacements */
    double mean_gradient[3][3];    /* [component][axis] */
    double slopes[MAX_CORNERS][3]; /* the mean gradient of each corner's shape function */
};

STARCELL_INLINE void add_gradient(double gradient[3][3], const struct plane_table *state, double share,
                                  const struct local_arguments *local, struct grid_point at)
{
    const int dim = local->law.dim;
    for (int c = 0; c < 1 << dim; c++) {
        const int offset = offset_beside(state->shape, at.offset, dim == 3 && c >> 1 & 1, c >> (dim - 1));
        for (int i = 0; i < dim; i++) {
            const double value = share * value_in(state, at.plane + (c & 1), i, offset);
            for (int axis = 0; axis < 3; axis++)
                gradient[i][axis] += local->slopes[c][axis] * value;
        }
    }
}

/* One voxel's Lame constants, and the stress by which it would press on a rigid frame. */
struct voxel_material {
    double lambda, mu, pressure;
};

STARCELL_INLINE struct voxel_material material_at(const struct plane_table *fields, const struct local_law *law,
                                                  struct grid_point at)
{
    const struct plane_table *scale = &fields[LOCAL_SCALE], *pressure = &fields[LOCAL_PRESSURE];
    const double solid = value_in(scale, at.plane, TERM_SOLID, at.offset);
    struct voxel_material voxel = {solid * law->lambda, solid * law->mu, 0};
    if (scale->shape.components > TERM_DILATATION)
        voxel.lambda += value_in(scale, at.plane, TERM_DILATATION, at.offset);
    voxel.pressure = (law->dim * voxel.lambda + 2 * voxel.mu) * law->free_strain;
    if (pressure->segment_count > 0)
        voxel.pressure += law->pressure_unit * value_in(pressure, at.plane, 0, at.offset);
    return voxel;
}

STARCELL_INLINE void find_strain(double strain[TENSOR_COMPONENTS], double gradient[3][3], struct voxel_material voxel,
                                 const struct local_law *law)
{
    for (int i = 0; i < 3; i++) {
        strain[i] = gradient[i][i];
        strain[3 + i] = (gradient[i][(i + 1) % 3] + gradient[(i + 1) % 3][i]) / 2;
    }
    if (law->plane_stress)
        strain[2] = -(strain[0] + strain[1]) * (voxel.mu > 0 ? voxel.lambda / voxel.mu : law->lambda / law->mu) / 2;
}

/* In place. */
STARCELL_INLINE void strain_to_stress(double tensor[TENSOR_COMPONENTS], struct voxel_material voxel,
                                      const struct local_law *law)
{
    const double normal = voxel.lambda * (tensor[0] + tensor[1] + (law->dim == 3 ? tensor[2] : 0)) - voxel.pressure;
    for (int k = 0; k < TENSOR_COMPONENTS; k++)
        tensor[k] = law->unit * (2 * voxel.mu * tensor[k] + (k < 3 ? normal : 0));
    if (law->plane_stress)
        tensor[2] = 0;
}

STARCELL_INLINE double von_mises_of(const double stress[TENSOR_COMPONENTS])
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const double difference = stress[i] - stress[(i + 1) % 3];
        sum += difference * difference / 2 + 3 * stress[3 + i] * stress[3 + i];
    }
    return sqrt(sum);
}

STARCELL_INLINE int local_components(enum local_quantity quantity)
{
    return quantity == LOCAL_STRAIN || quantity == LOCAL_STRESS || quantity == LOCAL_SOLID_STRESS ? TENSOR_COMPONENTS
           : quantity == LOCAL_HEAT_FLUX                                                          ? 3
                                                                                                  : 1;
}

/* Of the voxel, from a density or a phase's code. */
STARCELL_INLINE double solid_share(double input)
{
    return input < 0 ? 0 : input > 1 ? 1 : input;
}

/* Turns a voxel's mean stress into what is asked of its solid. A grey solid carries the voxel's stress on its share,
 * and none is strained more than its voxel. */
STARCELL_INLINE void take_solid_part(double stress[TENSOR_COMPONENTS], const struct local_arguments *local,
                                     double share, double scale)
{
    const double carrying = local->law.has_codes ? 1 : fmax(share, scale);
    const double faint = 0.05, fading = share < faint ? share * share / (faint * faint) : 1;
    double squares = 0;
    for (int k = 0; k < TENSOR_COMPONENTS; k++)
        squares += (k < 3 ? 1 : 2) * stress[k] * stress[k];
    if (local->quantity == LOCAL_SOLID_VON_MISES)
        stress[0] = von_mises_of(stress) / carrying;
    else if (local->quantity == LOCAL_SOLID_STRETCH)
        stress[0] = sqrt(squares) / (scale * local->law.unit);
    else
        for (int k = 0; k < TENSOR_COMPONENTS; k++)
            stress[k] *= share / carrying * fading;
}

STARCELL_INLINE void find_quantity(double values[TENSOR_COMPONENTS], const struct plane_table *fields,
                                   const struct local_arguments *local, struct grid_point at)
{
    const bool of_solid = local->quantity >= LOCAL_SOLID_VON_MISES;
    const double scale = value_in(&fields[LOCAL_SCALE], at.plane, 0, at.offset);
    const double share = of_solid ? solid_share(value_in(&fields[LOCAL_INPUT], at.plane, 0, at.offset)) : 1;
    if (of_solid && !(share > 0 && scale > 0))
        return;
    double gradient[3][3];
    for (int k = 0; k < 9; k++)
        gradient[k / 3][k % 3] = local->mean_gradient[k / 3][k % 3];
    for (int b = 0; b < LOCAL_STATES; b++)
        if (local->shares[b] != 0)
            add_gradient(gradient, &fields[LOCAL_FIRST + b], local->shares[b], local, at);
    if (local->quantity == LOCAL_COPY) {
        values[0] = scale;
    } else if (local->quantity == LOCAL_HEAT_FLUX) {
        for (int axis = 0; axis < 3; axis++)
            values[axis] = -local->law.unit * scale * gradient[local->temperature][axis];
    } else {
        const struct voxel_material voxel = material_at(fields, &local->law, at);
        find_strain(values, gradient, voxel, &local->law);
        if (local->quantity != LOCAL_STRAIN)
            strain_to_stress(values, voxel, &local->law);
        if (local->quantity == LOCAL_VON_MISES)
            values[0] = von_mises_of(values);
        if (of_solid)
            take_solid_part(values, local, share, scale);
    }
}

STARCELL_INLINE void find_local_values(const struct plane_table *fields, const struct local_arguments *local,
                                       struct grid_point at)
{
    double values[TENSOR_COMPONENTS] = {0};
    find_quantity(values, fields, local, at);
    for (int k = 0; k < TENSOR_COMPONENTS; k++)
        if (k < fields[LOCAL_OUT].shape.components)
            set_value_in(&fields[LOCAL_OUT], at, k, k < local_components(local->quantity) ? values[k] : 0);
}

C_LINKAGE kernel_function local_values_hip;

#endif
