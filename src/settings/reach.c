#include "settings/reach.h"

#include "base/error.h"
#include "physics/bounds.h"

#include <math.h>
#include <stdio.h>

static const double ROUNDING = 1e-9;
/* A target is far too soft below these shares, in 2D and 3D, of what one straight wall or strut gives the cell, and
 * below the last of the solid's own. Searches miss targets that are several times stiffer still. */
static const double SHARE_OF_WALL = 0.03, SHARE_OF_STRUT = 0.2, SHARE_OF_SOLID = 2e-3;

struct reach {
    const struct material *material;
    const struct target *target;
    int dim;
    double least, most; /* volume fractions; the same if one is prescribed */
};

static const char *material_key(enum physics physics)
{
    return physics == ELASTICITY ? "material.young_modulus" : "material.conductivity";
}

/* The least volume fraction whose upper bound admits the value. */
static double needed_fraction(const struct material *material, enum mean_modulus modulus, double value)
{
    double low = 0, high = 1;
    while (high - low > 1e-6) {
        const double middle = (low + high) / 2;
        *(hashin_shtrikman(material, modulus, middle).upper < value ? &low : &high) = middle;
    }
    return high;
}

static bool explain_modulus(const struct reach *reach, enum mean_modulus modulus, const struct voigt_matrix *target)
{
    static const char *const names[] = {"bulk modulus", "shear modulus", "mean shear modulus along the axes",
                                        "mean conductivity"};
    const struct voigt_matrix weights = modulus_weights(reach->dim, modulus);
    const double value = matrix_contract(MAX_STRAINS, &weights, target);
    const double solid = hashin_shtrikman(reach->material, modulus, 1).upper;
    const double upper = hashin_shtrikman(reach->material, modulus, reach->most).upper;
    const double lower = hashin_shtrikman(reach->material, modulus, reach->least).lower;
    const char *key = material_key(modulus == MEAN_CONDUCTIVITY ? CONDUCTION : ELASTICITY);
    if (value > solid * (1 + ROUNDING))
        notice("the target's %s, %g, lies above the Hashin-Shtrikman upper bound at every volume fraction: the solid "
               "itself has %g. No cell reaches it; check that the target has the units of %s, and lower the one or "
               "raise the other",
               names[modulus], value, solid, key);
    else if (value > upper * (1 + ROUNDING))
        notice("the target's %s, %g, lies above the Hashin-Shtrikman upper bound, %g, at the volume fraction %g. No "
               "cell reaches it; lower the target or raise constraints.volume_fraction above %.3f",
               names[modulus], value, upper, reach->most, needed_fraction(reach->material, modulus, value));
    else if (value < lower * (1 - ROUNDING))
        notice("the target's %s, %g, lies below the Hashin-Shtrikman lower bound, %g, which the void sets. No cell "
               "reaches it; check that the target has the units of %s, and raise it or lower material.void_ratio",
               names[modulus], value, lower, key);
    else
        return false;
    return true;
}

/* Voigt's bound: no cell is stiffer in any direction than the mean of its phases. */
static double voigt_share(const struct reach *reach)
{
    return reach->most + (1 - reach->most) * reach->material->void_ratio;
}

static bool explain_directions(const struct reach *reach, enum physics physics, const struct voigt_matrix *target)
{
    struct voigt_matrix solid = {0};
    if (physics == ELASTICITY)
        solid = isotropic_stiffness(reach->dim, solid_moduli(reach->material));
    for (int i = 0; physics == CONDUCTION && i < reach->dim; i++)
        solid.at[i][i] = reach->material->conductivity;
    const struct voigt_matrix room = matrix_blend(voigt_share(reach), &solid, -1, target);
    const bool beyond = least_given_eigenvalue(tensor_size(reach->dim, physics), &room) < -ROUNDING * solid.at[0][0];
    if (beyond)
        notice(
            "in some direction the target's %s exceeds Voigt's bound, which is %g times the solid's. No cell reaches "
            "it; lower the target or raise %s",
            physics == ELASTICITY ? "stiffness" : "conductivity", voigt_share(reach),
            reach->most < 1 ? "constraints.volume_fraction" : material_key(physics));
    return beyond;
}

static bool explain_case(const struct reach *reach, int index)
{
    const struct load_case *load = &reach->target->load_cases.at[index];
    const struct isotropic_moduli solid = solid_moduli(reach->material);
    double trace = 0, squares = 0, work = 0;
    for (int i = 0; i < reach->dim; i++) {
        trace += load->strain[i][i];
        for (int j = 0; j < reach->dim; j++) {
            squares += load->strain[i][j] * load->strain[i][j];
            work += load->strain[i][j] * load->stress[i][j];
        }
    }
    const double most =
        voigt_share(reach) * (solid.bulk * trace * trace + 2 * solid.shear * (squares - trace * trace / reach->dim));
    const bool beyond = work < 0 || work > most * (1 + ROUNDING);
    if (beyond)
        notice("target.load_cases[%d] asks for strain:stress = %g, but Voigt's and the Hashin-Shtrikman bounds keep "
               "every cell between 0 and %g. No cell reaches it; check its signs, and that it has the units of "
               "material.young_modulus",
               index, work, most);
    return beyond;
}

static bool is_isotropic(int dim, const struct voigt_matrix *conductivity)
{
    bool isotropic = true;
    for (int i = 0; i < dim; i++)
        for (int j = 0; j < dim; j++)
            isotropic = isotropic && conductivity->at[i][j] == (i == j ? conductivity->at[0][0] : 0);
    return isotropic;
}

/* What carries load also conducts. The bound is Gibiansky and Torquato's, for an isotropic cell with empty pores. */
static bool explain_cross_property(const struct reach *reach)
{
    const struct material *material = reach->material;
    const double bulk = reach->target->moduli.bulk, conductivity = reach->target->tensor[CONDUCTION].at[0][0];
    if (isnan(bulk) || !is_isotropic(reach->dim, &reach->target->tensor[CONDUCTION]))
        return false;
    const struct isotropic_moduli solid = solid_moduli(material);
    const double factor = reach->dim == 2 ? (solid.bulk + solid.shear) / (2 * solid.shear)
                                          : (1 - fabs(solid.poisson)) / (1 - 2 * solid.poisson);
    const double most = solid.bulk / (1 + factor * (material->conductivity / conductivity - 1));
    const bool beyond = conductivity < material->conductivity && bulk > most + 2 * material->void_ratio * solid.bulk;
    if (beyond)
        notice("a cell with the conductivity %g has a bulk modulus of at most %g, by the cross-property bound, but the "
               "target's is %g. No cell reaches both; raise target.conductivity or lower the stiffness",
               conductivity, most, bulk);
    return beyond;
}

/* The largest entry of the target, or stress per strain. NAN if it has none. */
static double target_size(const struct target *target, enum physics physics)
{
    double size = largest_given_entry(tensor_size(target->dim, physics), &target->tensor[physics]);
    for (int c = 0; physics == ELASTICITY && c < target->load_cases.count; c++) {
        double stress = 0, strain = 0;
        for (int k = 0; k < 9; k++) {
            stress = hypot(stress, target->load_cases.at[c].stress[k / 3][k % 3]);
            strain = hypot(strain, target->load_cases.at[c].strain[k / 3][k % 3]);
        }
        size = fmax(size, stress / strain);
    }
    return size;
}

/* No bound says this, since a meander can be very soft. But such a target is nearly always a slip in the units. */
static bool explain_softness(const struct plan *plan, enum physics physics)
{
    const int dim = plan->grid.dim;
    const double solid = physics == ELASTICITY ? plan->material.young_modulus : plan->material.conductivity;
    const double member = pow(plan->feature.diameter / pow(grid_volume(&plan->grid), 1.0 / dim), dim - 1);
    const double size = target_size(&plan->target, physics);
    const bool soft =
        size < solid * member * (dim == 2 ? SHARE_OF_WALL : SHARE_OF_STRUT) && size < solid * SHARE_OF_SOLID;
    if (soft)
        notice("the target's %s is at most %g, but %s is %g, and a single straight %s of the minimum feature gives the "
               "cell about %.2g. Check that the target and the solid have the same units, such as MPa; so soft a cell "
               "needs a much smaller constraints.minimum_feature",
               physics == ELASTICITY ? "stiffness" : "conductivity", size, material_key(physics), solid,
               dim == 2 ? "wall" : "strut", solid * member);
    return soft;
}

/* The highest of a bound over all stresses; 0 if none has one. */
struct worst_stress {
    double value;
    char name[32];
};

static void keep_worst(struct worst_stress *worst, const struct mean_stresses *stresses, int index, double value)
{
    if (!(value > worst->value))
        return;
    worst->value = value;
    (void)snprintf(worst->name, sizeof worst->name, stresses->count > 1 ? "strength.stress[%d]" : "strength.stress",
                   index);
}

static bool explain_strength(const struct reach *reach)
{
    const struct material *material = reach->material;
    const struct mean_stresses *stresses = &reach->target->loading.stresses;
    const double factor = reach->target->loading.safety_factor, yield = material->yield_strength;
    const double allowed = yield / factor, relief = multiaxial_relief(material);
    /* A void that is a second material takes a share of the load. */
    if (isnan(allowed) || !void_is_empty(material))
        return false;
    struct worst_stress mean = {0}, energy = {0};
    for (int s = 0; s < stresses->count; s++) {
        keep_worst(&mean, stresses, s, least_peak_stress(material, stresses->at[s], reach->most));
        keep_worst(&energy, stresses, s,
                   energy_stress(material, &reach->target->tensor[ELASTICITY], stresses->at[s], reach->most));
    }
    const double least = fmax(mean.value, energy.value / relief);
    const bool beyond = least > allowed * (1 + ROUNDING);
    const char *more_solid = reach->most < 1 ? "raise constraints.volume_fraction, " : "";
    if (beyond && least == mean.value)
        notice("strength.safety_factor = %g is ruled out: it allows a peak stress of %.4g, but to carry %s at a volume "
               "fraction of at most %g the solid needs a von Mises stress of %.4g. No cell has a factor above %.3g; "
               "%slower the load or the factor, or check that the load has the units of material.yield_strength",
               factor, allowed, mean.name, reach->most, least, yield / least, more_solid);
    else if (beyond)
        notice(
            "strength.safety_factor = %g is ruled out: it allows a peak stress of %.4g, but a cell as soft as the "
            "target stores so much energy under %s that, at a volume fraction of at most %g, the solid needs a von "
            "Mises stress of %.4g, and %.4g in struts. No such cell has a factor above %.3g; make the target stiffer, "
            "%sor lower the load or the factor",
            factor, allowed, energy.name, reach->most, least, energy.value, yield / least, more_solid);
    else if (energy.value > allowed * (1 + ROUNDING))
        notice("strength.safety_factor = %g leaves no room for any stress concentration: it allows a peak stress of "
               "%.4g, but at the target's stiffness and a volume fraction of at most %g, even struts that share %s "
               "evenly bear %.4g, which is a factor of %.3g. The run will probably miss it; make the target stiffer, "
               "%sor lower the load or the factor",
               factor, allowed, reach->most, energy.name, energy.value, yield / energy.value, more_solid);
    return beyond;
}

bool explain_unreachable_target(const struct plan *plan)
{
    const struct target *target = &plan->target;
    const struct voigt_matrix *stiffness = &target->tensor[ELASTICITY], *conductivity = &target->tensor[CONDUCTION];
    const struct interval fraction = plan->constraints.volume_fraction;
    const struct reach reach = {&plan->material, target, target->dim, fmax(fraction.low, 0), fmin(fraction.high, 1)};
    bool beyond = false;
    if (target_has_tensor(target, ELASTICITY)) {
        const bool bulk = explain_modulus(&reach, MEAN_BULK, stiffness);
        beyond = explain_modulus(&reach, MEAN_SHEAR, stiffness) ||
                 explain_modulus(&reach, MEAN_AXIAL_SHEAR, stiffness) || bulk ||
                 explain_directions(&reach, ELASTICITY, stiffness);
    }
    if (target_has_tensor(target, CONDUCTION))
        beyond |= explain_modulus(&reach, MEAN_CONDUCTIVITY, conductivity) ||
                  explain_directions(&reach, CONDUCTION, conductivity);
    for (int c = 0; c < target->load_cases.count; c++)
        beyond |= explain_case(&reach, c);
    for (enum physics physics = 0; physics < PHYSICS_COUNT && !beyond; physics++)
        beyond = explain_softness(plan, physics);
    beyond |= explain_cross_property(&reach);
    return explain_strength(&reach) || beyond;
}
