#include "physics/phases.h"

#include <math.h>

struct material material_with_phases(struct material material, const struct phases *phases)
{
    material.phases = phases;
    material.simp_exponent = 1;
    material.young_modulus = material.poisson_ratio = material.conductivity = NAN;
    for (const struct phase_material *phase = phases->at; phase < phases->at + phases->count; phase++) {
        material.young_modulus = fmax(material.young_modulus, phase->young_modulus);
        if (phase->conductivity > 0)
            material.conductivity = fmax(material.conductivity, phase->conductivity);
        if (!phase_is_empty(phase))
            material.poisson_ratio = fmin(material.poisson_ratio, phase->poisson_ratio);
    }
    return material;
}

static int phase_count(const struct material *material)
{
    return material->phases ? material->phases->count : 0;
}

static double given_share(const struct material *material, enum physics physics, int phase)
{
    const struct phase_material *own = &material->phases->at[phase];
    return (physics == ELASTICITY ? own->young_modulus : own->conductivity) / material_unit(material, physics);
}

double material_softest_above(const struct material *material, enum physics physics, double floor)
{
    double softest = 1;
    for (int phase = 0; phase < phase_count(material); phase++)
        if (given_share(material, physics, phase) > floor)
            softest = fmin(softest, given_share(material, physics, phase));
    return softest;
}

double material_void_share(const struct material *material, enum physics physics, double least_ratio)
{
    return fmax(material->void_ratio, least_ratio) * material_softest(material, physics);
}

static double share_of_unit(const struct material *material, enum physics physics, int phase)
{
    const double given = given_share(material, physics, phase);
    return given > 0 ? given : material->void_ratio * material_softest(material, physics);
}

bool material_has_gaps(const struct material *material, enum physics physics)
{
    for (int phase = 0; phase < phase_count(material); phase++)
        if (share_of_unit(material, physics, phase) == 0)
            return true;
    return false;
}

bool material_has_pores(const struct material *material, enum physics physics)
{
    bool has_void = !material->phases;
    for (int phase = 0; phase < phase_count(material); phase++) {
        if (!phase_is_empty(&material->phases->at[phase]))
            continue;
        if (given_share(material, physics, phase) > 0)
            return false;
        has_void = true;
    }
    return has_void && void_is_empty(material);
}

bool material_expands(const struct material *material)
{
    for (int phase = 0; phase < phase_count(material); phase++)
        if (!isnan(phase_free_strain(material, phase)))
            return true;
    return false;
}

static double phase_poisson_ratio(const struct material *material, int phase)
{
    const struct phase_material *own = &material->phases->at[phase];
    return phase_is_empty(own) ? material->poisson_ratio : own->poisson_ratio;
}

/* What the phase's bulk modulus has more than that of the unit solid with the same shear modulus, per first
 * coefficient. */
static double dilatation_ratio(const struct material *material, int phase)
{
    const struct isotropic_moduli solid = material_from_young_poisson(material, 1, material->poisson_ratio);
    const struct isotropic_moduli own = material_from_young_poisson(material, 1, phase_poisson_ratio(material, phase));
    return solid.shear * (own.bulk / own.shear - solid.bulk / solid.shear);
}

double material_most_dilatation(const struct material *material)
{
    /* A smaller one is rounding, and no reason to leave the fast path. */
    const double negligible = 1e-12;
    double most = 0;
    for (int phase = 0; phase < phase_count(material); phase++)
        most = fmax(most, dilatation_ratio(material, phase));
    return most > negligible ? most : 0;
}

struct isotropic_moduli phase_moduli(const struct material *material, int phase)
{
    return material_from_young_poisson(material, material->young_modulus * share_of_unit(material, ELASTICITY, phase),
                                       phase_poisson_ratio(material, phase));
}

double phase_free_strain(const struct material *material, int phase)
{
    const struct phase_material *own = &material->phases->at[phase];
    const bool is_held_along_z = material->dim == 2 && material->plane == PLANE_STRAIN;
    return phase_is_empty(own) ? NAN : own->thermal_expansion * (is_held_along_z ? 1 + own->poisson_ratio : 1);
}

struct phase_values phase_coefficients(const struct material *material, enum physics physics, int term)
{
    struct phase_values values = {{0}};
    for (int phase = 0; phase < material->phases->count; phase++) {
        values.at[phase] = physics == ELASTICITY ? phase_moduli(material, phase).shear / solid_moduli(material).shear
                                                 : share_of_unit(material, physics, phase);
        if (term == TERM_DILATATION)
            values.at[phase] *= dilatation_ratio(material, phase);
    }
    return values;
}

double phases_mean(const struct phases *phases, const struct phase_values *shares, const struct phase_values *values)
{
    double mean = 0;
    for (int phase = 0; phase < phases->count; phase++)
        if (shares->at[phase] > 0)
            mean += shares->at[phase] * values->at[phase];
    return mean;
}

struct mixture_bounds phases_bounds(const struct material *material, const struct phase_values *shares)
{
    double bulk = 0, shear = 0, inverse_bulk = 0, inverse_shear = 0;
    for (int phase = 0; phase < material->phases->count; phase++) {
        const struct isotropic_moduli own = phase_moduli(material, phase);
        const double share = shares->at[phase];
        if (share == 0)
            continue;
        bulk += share * own.bulk;
        shear += share * own.shear;
        inverse_bulk += own.bulk > 0 ? share / own.bulk : INFINITY;
        inverse_shear += own.shear > 0 ? share / own.shear : INFINITY;
    }
    return (struct mixture_bounds){material_from_bulk_shear(material, bulk, shear),
                                   material_from_bulk_shear(material, 1 / inverse_bulk, 1 / inverse_shear)};
}
