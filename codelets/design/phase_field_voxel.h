/* The phase-field energy of a vector of voxels, from their corner values. `dim` and `product` must be constants. */
#ifndef STARCELL_CODELETS_DESIGN_PHASE_FIELD_VOXEL_H
#define STARCELL_CODELETS_DESIGN_PHASE_FIELD_VOXEL_H

#include "codelets/design/phase_field.h"
#include "codelets/simd/lanes.h"

/* The design, and for a Hessian product the direction, at one point. */
struct sample {
    real x, y;
};

STARCELL_INLINE struct sample blend(struct sample a, double weight_a, struct sample b, double weight_b)
{
    return (struct sample){weight_a * a.x + weight_b * b.x, weight_a * a.y + weight_b * b.y};
}

/* Adds weight W(x) to the energy, and returns weight W'(x), or for a product weight W''(x) y. */
STARCELL_INLINE real well_at(bool product, struct sample at, double weight, real *energy)
{
    const real grey = at.x - at.x * at.x;
    if (product)
        return (2 * weight - 12 * weight * grey) * at.y;
    const real weighted = weight * grey;
    *energy += weighted * grey;
    return weighted * (2 - 4 * at.x);
}

/* Three Gauss points on [0, 1] integrate the well exactly along an axis. */
enum { GAUSS_POINTS = 3 };
static const double GAUSS_POSITION[GAUSS_POINTS] = {0.1127016653792583115, 0.5, 0.8872983346207416885};
static const double GAUSS_WEIGHT[GAUSS_POINTS] = {5.0 / 18, 8.0 / 18, 5.0 / 18};

/* Interpolates the `count` samples of one face towards the `count` that follow them. */
STARCELL_INLINE void to_gauss_point(struct sample *inner, const struct sample *outer, int count, int point)
{
    UNROLL
    for (int c = 0; c < count; c++)
        inner[c] = blend(outer[c], 1, blend(outer[count + c], 1, outer[c], -1), GAUSS_POSITION[point]);
}

/* Its transpose, which adds to `outer`. */
STARCELL_INLINE void from_gauss_point(real *outer, const real *inner, int count, int point)
{
    UNROLL
    for (int c = 0; c < count; c++) {
        outer[c] += (1 - GAUSS_POSITION[point]) * inner[c];
        outer[count + c] += GAUSS_POSITION[point] * inner[c];
    }
}

STARCELL_INLINE void add_square_well(bool product, const struct sample *corner, double weight, real *force,
                                     real *energy)
{
    UNROLL
    for (int p = 0; p < GAUSS_POINTS; p++) {
        struct sample end[2];
        real end_force[2] = {0};
        to_gauss_point(end, corner, 2, p);
        UNROLL
        for (int q = 0; q < GAUSS_POINTS; q++) {
            struct sample at;
            to_gauss_point(&at, end, 1, q);
            const real slope = well_at(product, at, weight * GAUSS_WEIGHT[p] * GAUSS_WEIGHT[q], energy);
            from_gauss_point(end_force, &slope, 1, q);
        }
        from_gauss_point(force, end_force, 2, p);
    }
}

STARCELL_INLINE void add_cube_well(bool product, const struct sample *corner, double weight, real *force, real *energy)
{
    UNROLL
    for (int p = 0; p < GAUSS_POINTS; p++) {
        struct sample square[4];
        real square_force[4] = {0};
        to_gauss_point(square, corner, 4, p);
        add_square_well(product, square, weight * GAUSS_WEIGHT[p], square_force, energy);
        from_gauss_point(force, square_force, 4, p);
    }
}

/* The rule of Grundmann and Moeller of degree 5. Its points are the weighted means of the vertices in which two, one
 * or no vertices, repeats allowed, count twice more. */
STARCELL_INLINE void add_simplex_well(int dim, bool product, const struct sample *vertex, double weight, real *force,
                                      real *energy)
{
    const double far = 1.0 / (dim + 5), near = 1.0 / (dim + 3), centre = 1.0 / (dim + 1);
    const double unit = weight * centre / (16 * (dim + 2));
    const double far_weight = unit * near / ((dim + 4) * far * far * far * far);
    const double near_weight = -unit / ((dim + 4) * near * near * near * near);
    const double centre_weight = unit * near / (2 * centre * centre * centre * centre * centre);

    struct sample sum = vertex[0];
    UNROLL
    for (int i = 1; i <= dim; i++)
        sum = blend(sum, 1, vertex[i], 1);
    real shared = centre * well_at(product, blend(sum, centre, sum, 0), centre_weight, energy);
    UNROLL
    for (int i = 0; i <= dim; i++) {
        const struct sample once = blend(sum, 1, vertex[i], 2);
        const real near_slope = near * well_at(product, blend(sum, near, vertex[i], 2 * near), near_weight, energy);
        shared += near_slope;
        force[i] += 2 * near_slope;
        UNROLL
        for (int j = i; j <= dim; j++) {
            const real far_slope = far * well_at(product, blend(once, far, vertex[j], 2 * far), far_weight, energy);
            shared += far_slope;
            force[i] += 2 * far_slope;
            force[j] += 2 * far_slope;
        }
    }
    UNROLL
    for (int i = 0; i <= dim; i++)
        force[i] += shared;
}

STARCELL_INLINE void add_simplices_well(int dim, bool product, const struct phase_field *law,
                                        const struct sample *corner, real *force, real *energy)
{
    for (int s = 0; s < law->simplex_count; s++) {
        const struct simplex *simplex = &law->simplices[s];
        struct sample vertex[4];
        real vertex_force[4] = {0};
        UNROLL
        for (int i = 0; i <= dim; i++)
            vertex[i] = corner[simplex->corners[i]];
        add_simplex_well(dim, product, vertex, law->well * simplex->share, vertex_force, energy);
        UNROLL
        for (int i = 0; i <= dim; i++)
            force[simplex->corners[i]] += vertex_force[i];
    }
}

/* Returns the energy and writes its derivative by each corner value, or writes the Hessian product. */
STARCELL_INLINE real voxel_energy(int dim, bool product, enum well_rule rule, const struct phase_field *law,
                                  const struct sample *corner, real *force)
{
    real energy = {0};
    UNROLL
    for (int i = 0; i < 1 << dim; i++)
        force[i] = splat(0);
    UNROLL
    for (int i = 0; i < 1 << dim; i++) {
        UNROLL
        for (int j = i + 1; j < 1 << dim; j++) {
            const real rise = product ? corner[j].y - corner[i].y : corner[j].x - corner[i].x;
            force[j] += law->edge[i][j] * rise;
            force[i] -= law->edge[i][j] * rise;
        }
    }
    UNROLL
    for (int i = 0; i < 1 << dim; i++) {
        energy += force[i] * (corner[i].x - corner[0].x);
        force[i] *= 2;
    }

    if (rule == WELL_LUMPED)
        force[0] += well_at(product, corner[0], law->well, &energy);
    else if (rule == WELL_SIMPLICES)
        add_simplices_well(dim, product, law, corner, force, &energy);
    else if (dim == 2)
        add_square_well(product, corner, law->well, force, &energy);
    else
        add_cube_well(product, corner, law->well, force, &energy);
    return energy;
}

#endif
