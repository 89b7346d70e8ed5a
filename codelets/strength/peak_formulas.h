/* The formulas of peak.h at one voxel, for both back ends. */
#ifndef STARCELL_CODELETS_STRENGTH_PEAK_FORMULAS_H
#define STARCELL_CODELETS_STRENGTH_PEAK_FORMULAS_H

#include "codelets/design/phase_map_formulas.h"
#include "codelets/operator/local_values_formulas.h"

enum { SURFACE_OUT, SURFACE_STRESS, SURFACE_SHARES, SURFACE_OPERANDS };
enum { CENSUS_VALUES, CENSUS_INPUT, CENSUS_OPERANDS };

/* The fit takes the voxels within FIT_RADIUS of a point, and their centroids need one more. */
enum { FIT_RADIUS = 2, SURFACE_HALO = FIT_RADIUS + 1, FIT_TERMS = 4 };

/* A voxel beside the one that is being computed, along planes, rows and columns. */
struct shift {
    int along[3];
};

STARCELL_INLINE double value_beside(const struct plane_table *field, struct grid_point at, struct shift shift)
{
    return value_in(field, at.plane + shift.along[0], 0,
                    offset_beside(field->shape, at.offset, shift.along[1], shift.along[2]));
}

STARCELL_INLINE struct shift moved(struct shift shift, int axis, int by)
{
    for (int a = 0; a < 3; a++)
        shift.along[a] += a == axis ? by : 0;
    return shift;
}

/* Of the solid in a voxel that a plane cuts. */
STARCELL_INLINE void find_centroid(double centroid[3], const struct plane_table *shares, struct grid_point at,
                                   struct shift shift, double share)
{
    double slope[3], squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        slope[axis] = share < 1 ? value_beside(shares, at, moved(shift, axis, 1)) -
                                      value_beside(shares, at, moved(shift, axis, -1))
                                : 0;
        squares += slope[axis] * slope[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        centroid[axis] = shift.along[axis] + (squares > 0 ? (1 - share) / 2 * slope[axis] / sqrt(squares) : 0);
}

/* The last unknown of the normal equations, whose last column is their right side. The slopes are damped, since a thin
 * wall or a 2D cell leaves some of them open. */
STARCELL_INLINE double fitted_constant(double normal[FIT_TERMS][FIT_TERMS + 1])
{
    const double damping = 1e-3 * normal[FIT_TERMS - 1][FIT_TERMS - 1];
    for (int k = 0; k < FIT_TERMS - 1; k++)
        for (int i = k + 1; i < FIT_TERMS; i++) {
            const double factor = normal[i][k] / (normal[k][k] + damping);
            for (int j = k + 1; j <= FIT_TERMS; j++)
                normal[i][j] -= factor * normal[k][j];
        }
    return normal[FIT_TERMS - 1][FIT_TERMS] / normal[FIT_TERMS - 1][FIT_TERMS - 1];
}

/* The value at `point` of the plane that fits the stresses near it. */
STARCELL_INLINE double fit_at(const struct plane_table *fields, struct grid_point at, const double point[3], int dim)
{
    const int span = 2 * FIT_RADIUS + 1, rows = dim == 3 ? span : 1;
    double normal[FIT_TERMS][FIT_TERMS + 1] = {{0}};
    for (int k = 0; k < span * rows * span; k++) {
        const struct shift shift = {
            {k / (rows * span) - FIT_RADIUS, k / span % rows - rows / 2, k % span - FIT_RADIUS}};
        double terms[FIT_TERMS + 1], distance = 0;
        for (int axis = 0; axis < 3; axis++)
            distance +=
                (shift.along[axis] - point[axis]) * (shift.along[axis] - point[axis]) / (FIT_RADIUS * FIT_RADIUS);
        const double share = distance < 1 ? value_beside(&fields[SURFACE_SHARES], at, shift) : 0;
        if (!(share > 0))
            continue;
        find_centroid(terms, &fields[SURFACE_SHARES], at, shift, share);
        for (int axis = 0; axis < 3; axis++)
            terms[axis] -= point[axis];
        terms[FIT_TERMS - 1] = 1;
        terms[FIT_TERMS] = value_beside(&fields[SURFACE_STRESS], at, shift);
        for (int i = 0; i < FIT_TERMS; i++)
            for (int j = 0; j <= FIT_TERMS; j++)
                normal[i][j] += share * (1 - distance) * (1 - distance) * terms[i] * terms[j];
    }
    return fitted_constant(normal);
}

struct surface_arguments {
    int dim;
    bool smooth;
};

STARCELL_INLINE void find_surface_stress(const struct plane_table *fields, const struct surface_arguments *arguments,
                                         struct grid_point at)
{
    const struct shift here = {{0, 0, 0}};
    const double share = value_beside(&fields[SURFACE_SHARES], at, here);
    double largest = -1;
    for (int face = 0; face < 6 && share >= 0.5 && arguments->smooth; face++) {
        const struct shift next = moved(here, face / 2, face % 2 ? 1 : -1);
        const double beyond = value_beside(&fields[SURFACE_SHARES], at, next), reach = share + beyond - 0.5;
        const double point[3] = {reach * next.along[0], reach * next.along[1], reach * next.along[2]};
        if (beyond < 0.5)
            largest = fmax(largest, fmax(0.0, fit_at(fields, at, point, arguments->dim)));
    }
    if (largest < 0)
        largest = share >= 0.5 ? value_beside(&fields[SURFACE_STRESS], at, here) : 0;
    set_value_in(&fields[SURFACE_OUT], at, 0, largest);
}

/* The sums: the solid's volume with a value of at least each level; then the maxima. */
enum {
    CENSUS_LEVELS = 16,
    CENSUS_LARGEST = CENSUS_LEVELS,
    CENSUS_LAST,
    CENSUS_SUMS,
    CENSUS_MAXIMA = CENSUS_SUMS - CENSUS_LEVELS
};

struct census_arguments {
    int phase;        /* the only one that counts, or NO_PHASE */
    double low, step; /* of the levels */
};

STARCELL_INLINE void count_stress(const struct plane_table *fields, const struct census_arguments *census,
                                  struct grid_point at, double *sums)
{
    const double value = value_in(&fields[CENSUS_VALUES], at.plane, 0, at.offset);
    if (value < census->low)
        return;
    const double input = value_in(&fields[CENSUS_INPUT], at.plane, 0, at.offset), share = solid_share(input);
    if (!(share > 0) || (census->phase != NO_PHASE && coded_phase(input) != census->phase))
        return;
    UNROLL
    for (int level = 0; level < CENSUS_LEVELS; level++)
        sums[level] += value >= census->low + level * census->step ? share : 0;
    if (share < 0.5)
        return;
    sums[CENSUS_LARGEST] = fmax(sums[CENSUS_LARGEST], value);
    sums[CENSUS_LAST] =
        fmax(sums[CENSUS_LAST], 1 + (double)at.plane * plane_points(fields[CENSUS_VALUES].shape) + at.offset);
}

C_LINKAGE kernel_function surface_stress_hip;
C_LINKAGE kernel_function stress_census_hip;

#endif
