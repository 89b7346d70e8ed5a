#include "objective/stress_term.h"

#include <math.h>
#include <stdlib.h>
double knob(const char *name, double usual);
double knob(const char *name, double usual)
{
    return getenv(name) ? atof(getenv(name)) : usual;
}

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

double add_stress_term(struct evaluation *evaluation, const struct target *target, double slack)
{
    const double peak = evaluation->peak_stress;
    if (target->maximum.quantity == MAXIMIZE_STRENGTH) {
        evaluation->misfit += log(peak / loading_size(&target->loading));
        return 1;
    }
    const double excess = fmax(0, log((1 + MARGIN_AIM) * peak / target->loading.allowed_stress));
    const double weight = knob("W", 0.3) / (1 + knob("SL", 0) * slack);
    evaluation->stress_penalty = weight * excess * excess;
    return 2 * weight * excess;
}
