#include "physics/composite.h"

#include "base/error.h"
#include "codelets/design/phase_map.h"

#include <math.h>

int composite_create(struct composite *composite, const struct material *material, const struct field *codes)
{
    *composite = (struct composite){.material = material, .codes = codes};
    const int terms = material_most_dilatation(material) > 0 ? MAX_TERMS : 1;
    TRY(field_create_like(&composite->scales[ELASTICITY], codes, terms, PRECISION_DOUBLE));
    if (!isnan(material->conductivity))
        TRY(field_create_like(&composite->scales[CONDUCTION], codes, 1, PRECISION_DOUBLE));
    return reduction_create(&composite->counts, codes, material->phases->count, 0);
}

void composite_destroy(struct composite *composite)
{
    reduction_destroy(&composite->counts);
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        field_destroy(composite->scales[physics]);
}

static int terms_of(const struct composite *composite, enum physics physics)
{
    return composite->scales[physics] ? field_shape(composite->scales[physics]).components : 0;
}

int submit_composite_scales(const struct composite *composite)
{
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++) {
        struct phase_values values[MAX_TERMS];
        for (int term = 0; term < terms_of(composite, physics); term++)
            values[term] = phase_coefficients(composite->material, physics, term);
        if (composite->scales[physics])
            TRY(submit_phase_lookup(composite->scales[physics], composite->codes, values));
    }
    TRY(submit_phase_count(&composite->counts, composite->codes));
    return submit_reduction(&composite->counts);
}

static struct scale_sums sums_of(const struct composite *composite, enum physics physics,
                                 const struct phase_values *counts)
{
    struct scale_sums sums = {0};
    for (int term = 0; term < terms_of(composite, physics); term++) {
        const struct phase_values values = phase_coefficients(composite->material, physics, term);
        for (int phase = 0; phase < composite->material->phases->count; phase++) {
            sums.values[term] += counts->at[phase] * values.at[phase];
            sums.squares[term] += counts->at[phase] * values.at[phase] * values.at[phase];
        }
    }
    return sums;
}

int composite_read_sums(const struct composite *composite, struct composite_sums *sums)
{
    const struct phases *phases = composite->material->phases;
    struct phase_values counts = {{0}};
    TRY(reduction_read(&composite->counts, counts.at));
    double voxels = 0, solid = 0;
    for (int phase = 0; phase < phases->count; phase++) {
        voxels += counts.at[phase];
        solid += phase_is_empty(&phases->at[phase]) ? 0 : counts.at[phase];
    }
    *sums = (struct composite_sums){.solid_share = solid / voxels};
    for (int phase = 0; phase < phases->count; phase++)
        sums->shares.at[phase] = counts.at[phase] / voxels;
    for (enum physics physics = 0; physics < PHYSICS_COUNT; physics++)
        sums->scales[physics] = sums_of(composite, physics, &counts);
    return STARCELL_OK;
}
