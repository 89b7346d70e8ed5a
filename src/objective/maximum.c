#include "objective/maximum.h"

#include "objective/jet.h"
#include "physics/bounds.h"
#include "physics/constants.h"
#include "physics/matrix.h"

#include <math.h>

/* Without a floor, auxeticity is greatest in a mechanism. It is this share of E times the volume fraction. */
static const double AUXETIC_FLOOR = 0.01;
/* The same for the modulus along each axis of the strongest cell, which would otherwise be loose bars. */
static const double STRONG_FLOOR = 0.1;
static const double FLOOR_WEIGHT = 2;
static const double IMBALANCE_WEIGHT = 5;
/* A cell that falls this far below the floor counts as a mechanism. */
static const double LEAST_SHARE_OF_FLOOR = 0.5;
/* With these the quantity pulls a cell off by well under the limits of maximum.h. */
static const double ANISOTROPY_WEIGHT = 50;
/* Over the solid's own miss of log(K / G), or over the least miss. The ratio gets only a share of the slack. With a
 * lighter weight the full solid would be the best cell. */
static const double RATIO_WEIGHT = 125, LEAST_MISS = 0.1, RATIO_SLACK = 0.6;
/* This share of the ceiling keeps logarithms and inverses finite for a cell in pieces. */
static const double GUARD = 1e-9;
static const struct voigt_matrix NO_CHANGE;

static enum mean_modulus modulus_of(const struct maximum *maximum)
{
    if (maximum->quantity == MAXIMIZE_SHEAR)
        return maximum->isotropic ? MEAN_SHEAR : MEAN_AXIAL_SHEAR;
    return maximum->quantity == MAXIMIZE_BULK ? MEAN_BULK : MEAN_CONDUCTIVITY;
}

/* 1 / E = bulk_share / K + shear_share / G in an isotropic cell, with E from the compliance. */
static double bulk_share(int dim)
{
    return 1.0 / (dim * dim);
}

static double shear_share(int dim)
{
    return (dim - 1.0) / (2 * dim);
}

double maximum_bound(const struct maximum *maximum, double solid_fraction)
{
    const struct material *material = &maximum->material;
    if (maximum->quantity == MAXIMIZE_YOUNG && maximum->isotropic)
        return 1 / (bulk_share(material->dim) / hashin_shtrikman(material, MEAN_BULK, solid_fraction).upper +
                    shear_share(material->dim) / hashin_shtrikman(material, MEAN_SHEAR, solid_fraction).upper);
    if (maximum->quantity == MAXIMIZE_YOUNG || maximum->quantity == MAXIMIZE_AUXETICITY ||
        maximum->quantity == MAXIMIZE_STRENGTH)
        return NAN;
    return hashin_shtrikman(material, modulus_of(maximum), solid_fraction).upper;
}

struct maximum maximum_of(enum maximize quantity, bool isotropic, double poisson_ratio, const struct material *material,
                          double solid_fraction)
{
    const double share = solid_fraction * material->young_modulus;
    struct maximum maximum = {quantity, isotropic || !isnan(poisson_ratio), poisson_ratio, *material,
                              .floor = (quantity == MAXIMIZE_STRENGTH ? STRONG_FLOOR : AUXETIC_FLOOR) * share};
    const double bound = maximum_bound(&maximum, solid_fraction);
    maximum.ceiling = isnan(bound) ? share : bound;
    return maximum;
}

static struct jet voigt_mean(const struct jet_point *at, int dim, enum mean_modulus modulus)
{
    return jet_of_tensor(at, modulus_weights(dim, modulus));
}

/* One over Reuss's mean. Stress and engineering strain differ in the weights of their parts. */
static struct jet reuss_compliance(const struct jet_point *at, int dim, enum mean_modulus modulus)
{
    struct voigt_matrix weights = modulus_weights(dim, modulus);
    const double normal = modulus == MEAN_BULK ? dim * dim : modulus == MEAN_SHEAR ? 4 : 1;
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++)
            weights.at[a][b] *= normal;
    return jet_of_compliance(at, weights);
}

/* The mean of 1 / E over all directions. */
static struct jet mean_compliance(const struct jet_point *at, int dim)
{
    return jet_add(jet_add(jet_constant(0), bulk_share(dim), reuss_compliance(at, dim, MEAN_BULK)), shear_share(dim),
                   reuss_compliance(at, dim, MEAN_SHEAR));
}

static struct jet compliance_entry(const struct jet_point *at, int a, int b)
{
    struct voigt_matrix weights = {0};
    weights.at[a][b] += 0.5;
    weights.at[b][a] += 0.5;
    return jet_of_compliance(at, weights);
}

static struct jet axial_quantity(const struct jet_point *at, const struct maximum *maximum)
{
    const int dim = maximum->material.dim;
    if (maximum->quantity != MAXIMIZE_YOUNG)
        return voigt_mean(at, dim, modulus_of(maximum));
    struct jet mean = {0};
    for (int i = 0; i < dim; i++)
        mean = jet_add(mean, 1.0 / dim, jet_reciprocal(compliance_entry(at, i, i)));
    return mean;
}

static struct jet shortfall(const struct jet_point *at, const struct maximum *maximum)
{
    const int dim = maximum->material.dim;
    const struct jet ceiling = jet_constant(log(maximum->ceiling));
    if (!maximum->isotropic)
        return jet_add(ceiling, -1, jet_log(axial_quantity(at, maximum)));
    return jet_add(ceiling, 1,
                   jet_log(maximum->quantity == MAXIMIZE_YOUNG ? mean_compliance(at, dim)
                                                               : reuss_compliance(at, dim, modulus_of(maximum))));
}

/* The mean of the normal block of S, on its diagonal or beside it. */
static struct jet mean_normal_compliance(const struct jet_point *at, int dim, bool diagonal)
{
    struct voigt_matrix weights = {0};
    for (int a = 0; a < dim; a++)
        for (int b = 0; b < dim; b++)
            weights.at[a][b] = (a == b) == diagonal ? 1.0 / (diagonal ? dim : dim * (dim - 1)) : 0;
    return jet_of_compliance(at, weights);
}

static struct jet plus_floor(struct jet objective, const struct maximum *maximum, struct jet compliance)
{
    const struct jet softness = jet_add(jet_constant(log(maximum->floor)), 1, jet_log(compliance));
    return softness.value > 0 ? jet_add(objective, FLOOR_WEIGHT, jet_square(softness)) : objective;
}

/* The imbalance is 0 if tensile tests along all axes give the same strains, and no shear. Without it, one ratio grows
 * at the cost of the others, or the cell shears. */
static struct jet auxetic_objective(const struct jet_point *at, const struct maximum *maximum)
{
    const int dim = maximum->material.dim;
    const struct jet along = mean_normal_compliance(at, dim, true), across = mean_normal_compliance(at, dim, false);
    const struct jet modulus = jet_reciprocal(along);
    struct jet objective = jet_add(jet_constant(1), -1, jet_product(across, modulus));
    for (int i = 0; i < dim; i++)
        for (int a = i; a < at->size; a++) {
            const struct jet excess = jet_add(compliance_entry(at, i, a), a < dim ? -1 : 0, a == i ? along : across);
            objective =
                jet_add(objective, IMBALANCE_WEIGHT / (1 + maximum->slack), jet_square(jet_product(excess, modulus)));
        }
    return plus_floor(objective, maximum, mean_compliance(at, dim));
}

static struct jet voigt_over_reuss(const struct jet_point *at, int dim, enum mean_modulus modulus)
{
    return jet_log(jet_product(voigt_mean(at, dim, modulus), reuss_compliance(at, dim, modulus)));
}

/* Before the slack divides all penalties. `wanted` is the K / G that is asked for. */
static double ratio_weight(const struct maximum *maximum, double wanted)
{
    const struct isotropic_moduli solid = solid_moduli(&maximum->material);
    const double miss = fmax(fabs(log(wanted * solid.shear / solid.bulk)), LEAST_MISS);
    return RATIO_WEIGHT / miss * (1 + maximum->slack) / (1 + RATIO_SLACK * maximum->slack);
}

static struct jet isotropy_penalty(const struct jet_point *at, const struct maximum *maximum, enum physics physics)
{
    const int dim = maximum->material.dim;
    if (physics == CONDUCTION)
        return jet_add(jet_constant(0), ANISOTROPY_WEIGHT * dim, voigt_over_reuss(at, dim, MEAN_CONDUCTIVITY));
    const struct jet anisotropy =
        jet_add(voigt_over_reuss(at, dim, MEAN_BULK), at->size - 1, voigt_over_reuss(at, dim, MEAN_SHEAR));
    const struct jet penalty = jet_add(jet_constant(0), ANISOTROPY_WEIGHT, anisotropy);
    if (isnan(maximum->poisson_ratio))
        return penalty;
    const struct isotropic_moduli wanted = material_from_young_poisson(&maximum->material, 1, maximum->poisson_ratio);
    const struct jet ratio =
        jet_product(reuss_compliance(at, dim, MEAN_SHEAR), jet_reciprocal(reuss_compliance(at, dim, MEAN_BULK)));
    return jet_add(penalty, ratio_weight(maximum, wanted.bulk / wanted.shear),
                   jet_square(jet_add(jet_constant(log(wanted.shear / wanted.bulk)), 1, jet_log(ratio))));
}

static struct jet objective_at(const struct maximum *maximum, enum physics physics, const struct voigt_matrix *tensor,
                               const struct voigt_matrix *change)
{
    const int size = tensor_size(maximum->material.dim, physics);
    const bool has_quantity = physics == maximum_physics(maximum->quantity);
    struct voigt_matrix guarded = *tensor;
    for (int a = 0; a < size; a++)
        guarded.at[a][a] += GUARD * (has_quantity ? maximum->ceiling : maximum->material.young_modulus);
    const struct jet_point at = jet_point_at(size, &guarded, change);
    struct jet objective = {0};
    for (int axis = 0; has_quantity && maximum->quantity == MAXIMIZE_STRENGTH && axis < maximum->material.dim; axis++)
        objective = plus_floor(objective, maximum, compliance_entry(&at, axis, axis));
    if (has_quantity && maximum->quantity != MAXIMIZE_STRENGTH)
        objective =
            maximum->quantity == MAXIMIZE_AUXETICITY ? auxetic_objective(&at, maximum) : shortfall(&at, maximum);
    return maximum->isotropic ? jet_add(objective, 1 / (1 + maximum->slack), isotropy_penalty(&at, maximum, physics))
                              : objective;
}

double maximum_objective(const struct maximum *maximum, enum physics physics, const struct voigt_matrix *tensor,
                         struct voigt_matrix *slope)
{
    const struct jet objective = objective_at(maximum, physics, tensor, &NO_CHANGE);
    if (slope)
        *slope = objective.slope;
    return objective.value;
}

struct voigt_matrix maximum_curvature(const struct maximum *maximum, enum physics physics,
                                      const struct voigt_matrix *tensor, const struct voigt_matrix *change)
{
    return objective_at(maximum, physics, tensor, change).slope_change;
}

/* Of the Poisson's ratios along the axes, the one that lies farthest from `ratio`. */
static double farthest_ratio(int dim, const struct voigt_matrix *stiffness, double ratio)
{
    const struct engineering_constants constants = engineering_constants(dim, stiffness);
    double farthest = constants.poisson[0][1];
    for (int i = 0; i < dim; i++)
        for (int j = 0; j < dim; j++)
            if (i != j && fabs(constants.poisson[i][j] - ratio) > fabs(farthest - ratio))
                farthest = constants.poisson[i][j];
    return farthest;
}

static double auxeticity_of(int dim, const struct voigt_matrix *stiffness)
{
    return -farthest_ratio(dim, stiffness, -1e6);
}

double maximum_quantity(const struct maximum *maximum, const struct evaluation *evaluation)
{
    const int dim = maximum->material.dim;
    const struct voigt_matrix *tensor = &evaluation->tensors[maximum_physics(maximum->quantity)];
    const double yield = isnan(maximum->material.yield_strength) ? 1 : maximum->material.yield_strength;
    if (maximum->quantity == MAXIMIZE_STRENGTH)
        return evaluation->peak_stress > 0 ? yield / evaluation->peak_stress : NAN;
    if (maximum->quantity == MAXIMIZE_AUXETICITY)
        return auxeticity_of(dim, tensor);
    const struct jet_point at = jet_point_at(tensor_size(dim, maximum_physics(maximum->quantity)), tensor, &NO_CHANGE);
    return axial_quantity(&at, maximum).value;
}

/* In plane strain, a ratio is that of the 3D material, and the compliance shows nu / (1 - nu). */
static double farthest_prescribed_ratio(const struct maximum *maximum, const struct voigt_matrix *stiffness)
{
    const double wanted = maximum->poisson_ratio;
    if (maximum->material.dim == 3 || maximum->material.plane == PLANE_STRESS)
        return farthest_ratio(maximum->material.dim, stiffness, wanted);
    const double in_plane = farthest_ratio(2, stiffness, wanted / (1 - wanted));
    return in_plane / (1 + in_plane);
}

static bool is_sound_auxetic(const struct maximum *maximum, const struct voigt_matrix *stiffness)
{
    const int dim = maximum->material.dim;
    const struct jet_point at = jet_point_at(strain_count(dim), stiffness, &NO_CHANGE);
    return auxeticity_of(dim, stiffness) > 0 &&
           1 / mean_compliance(&at, dim).value >= LEAST_SHARE_OF_FLOOR * maximum->floor;
}

struct maximum_conditions maximum_conditions(const struct maximum *maximum,
                                             const struct voigt_matrix tensors[PHYSICS_COUNT])
{
    struct maximum_conditions found = {NAN, NAN, true};
    const bool has_ratio = !isnan(maximum->poisson_ratio);
    for (enum physics physics = 0; maximum->isotropic && physics < PHYSICS_COUNT; physics++)
        if (physics == maximum_physics(maximum->quantity) || (physics == ELASTICITY && has_ratio)) {
            const double spread = directional_spread(maximum->material.dim, physics, &tensors[physics]);
            found.spread = fmax(found.spread, spread);
            found.met = found.met && spread <= LARGEST_SPREAD;
        }
    if (has_ratio) {
        found.poisson_ratio = farthest_prescribed_ratio(maximum, &tensors[ELASTICITY]);
        found.met = found.met && fabs(found.poisson_ratio - maximum->poisson_ratio) <= LARGEST_RATIO_ERROR;
    }
    if (maximum->quantity == MAXIMIZE_AUXETICITY)
        found.met = found.met && is_sound_auxetic(maximum, &tensors[ELASTICITY]);
    return found;
}
