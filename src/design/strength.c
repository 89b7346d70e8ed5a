#include "design/strength.h"

#include <stdlib.h>

void strength_release(struct strength *strength)
{
    for (int load = 0; load < strength->count; load++)
        free(strength->at[load].by_phase);
    free(strength->map.values);
    strength->map.values = NULL;
    strength->count = 0;
}

int strength_worst_yield(const struct strength *strength)
{
    int worst = 0;
    for (int load = 1; load < strength->count; load++) {
        const struct load_strength *own = &strength->at[load], *other = &strength->at[worst];
        if (own->yield_factor == 0     ? other->yield_factor != 0
            : isnan(own->yield_factor) ? own->peak.von_mises > other->peak.von_mises
                                       : own->yield_factor < other->yield_factor)
            worst = load;
    }
    return worst;
}

double strength_highest_peak(const struct strength *strength)
{
    double highest = 0;
    for (int load = 0; load < strength->count; load++) {
        const double peak = strength->at[load].peak.von_mises;
        highest = isnan(peak) ? INFINITY : fmax(highest, peak);
    }
    return highest;
}

int strength_worst_buckling(const struct strength *strength)
{
    int worst = -1;
    for (int load = 0; load < strength->count; load++)
        if (strength->at[load].buckling.factor < (worst < 0 ? INFINITY : strength->at[worst].buckling.factor))
            worst = load;
    return worst;
}
