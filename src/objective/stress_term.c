#include "objective/stress_term.h"

#include <math.h>

/* The penalty turns linear at the knee. In the last stage, using up half the margin costs the stiffness about 0.2 %. */
static const struct penalty {
    double margin, weight, knee;
} FINAL = {MARGIN_AIM, 0.08, 0.4}, INSISTENT = {0.3, 0.3, 10};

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
    const struct penalty penalty = insists ? INSISTENT : FINAL;
    const double excess = fmax(0, log((1 + penalty.margin) * peak / target->loading.allowed_stress));
    const double length = hypot(penalty.knee, excess);
    evaluation->stress_penalty = 2 * penalty.weight * penalty.knee * (length - penalty.knee);
    return 2 * penalty.weight * penalty.knee * excess / length;
}
