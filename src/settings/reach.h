#ifndef STARCELL_SETTINGS_REACH_H
#define STARCELL_SETTINGS_REACH_H

#include "design/plan.h"

/* Gives a notice for each bound that keeps every cell of solid and void from the target. The bounds are those at
 * constraints.volume_fraction, or else over all fractions. A target far below what the minimum feature allows gets one
 * about units. A safety factor is held against the bounds on the peak stress. Returns whether there is any
 * notice, other than that a factor leaves no room for stress concentration. */
bool explain_unreachable_target(const struct plan *plan);

#endif
