#include "objective/stress_term.h"

#include <math.h>

/* Half the margin then costs the stiffness an error of about 0.2 %. The penalty turns linear at the knee. */
static const double WEIGHT = 0.3, KNEE = 0.1, INSISTENT_KNEE = 10;

double loading_size(const struct loading *loading)
{
    double largest = 0;
    for (int load = 0; load < loading->stresses.count; load++) {
        double norm = 0;
        for (int a = 0; a < MAX_STRAINS; a++)
            norm = hypot(norm, loading->stresses.at[load][a]);
        largest = fmax(largest, norm);
    }
    return largest;
}

double stress_margin(const struct loading *loading, double peak)
{
    return loading->stresses.count > 0 && loading->allowed_stress > 0 ? loading->allowed_stress / peak - 1 : INFINITY;
}

double add_stress_term(struct evaluation *evaluation, const struct target *target, bool insists)
{
    const double peak = evaluation->peak_stress;
    if (target->maximum.quantity == MAXIMIZE_STRENGTH) {
        evaluation->misfit += log(peak / loading_size(&target->loading));
        return 1;
    }
    const double excess = fmax(0, log((1 + MARGIN_AIM) * peak / target->loading.allowed_stress));
    const double knee = insists ? INSISTENT_KNEE : KNEE, length = hypot(knee, excess);
    evaluation->stress_penalty = 2 * WEIGHT * knee * (length - knee);
    return 2 * WEIGHT * knee * excess / length;
}
