#ifndef STARCELL_SETTINGS_REACH_H
#define STARCELL_SETTINGS_REACH_H

#include "design/plan.h"

/* Gives a notice for each bound that keeps every cell of solid and void from the target. The bounds are those at
 * constraints.volume_fraction, or else over all fractions. A target far below what the minimum feature allows gets one
 * about units. Returns whether there is any. */
bool explain_unreachable_target(const struct plan *plan);

#endif
