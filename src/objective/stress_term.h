/* What the peak stress adds to the objective:
 *
 *     log(peak / the size of the loads)          for the strongest cell
 *     weight log^2(peak / aim) above the aim     under a safety factor; the aim lies below the allowed stress
 *
 * Nothing here needs the runtime. */
#ifndef STARCELL_OBJECTIVE_STRESS_TERM_H
#define STARCELL_OBJECTIVE_STRESS_TERM_H

#include "objective/target.h"

/* What a stage chooses. */
struct stress_terms {
    double power; /* of the norm that stands in for the peak */
    /* The penalty aims lower and may outweigh the misfit, so that it shapes the design. Otherwise it grows only
     * linearly far above the aim, and a part that cannot be strong enough still meets its target. */
    bool insists;
};

/* The largest norm of a mean stress. */
double loading_size(const struct loading *loading);

/* By which share the peak may still rise before it breaks the safety factor; infinite without one. */
double stress_margin(const struct loading *loading, double peak);
/* The margin that the last stage aims at, which covers the error of a measured peak. */
#define MARGIN_AIM 0.12

/* Adds the term for the evaluation's peak to its misfit or its penalty, and returns the derivative by log(peak). */
double add_stress_term(struct evaluation *evaluation, const struct target *target, bool insists);

#endif
