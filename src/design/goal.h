/* When a design is good enough, and when it has ceased to improve. */
#ifndef STARCELL_DESIGN_GOAL_H
#define STARCELL_DESIGN_GOAL_H

#include "objective/evaluation.h"
#include "objective/target.h"

enum grade {
    GRADE_MISSED,    /* beyond the target's tolerance, or the conditions of a maximum */
    GRADE_TOLERABLE, /* worth another attempt */
    GRADE_GOOD,      /* worth another round of the surface stage */
    GRADE_EXCELLENT
};

enum grade goal_grade(const struct target *target, const struct evaluation *value);
/* Whether a search may stop here, because a new defect would outweigh the error that is left. Never for a maximum. */
bool goal_is_hit(const struct target *target, const struct evaluation *value);

/* The least fall from this objective that is worth ten more steps, in a shaping stage or in the last. */
double goal_least_fall(const struct target *target, double objective, bool shaping);

/* The largest error of a prescribed tensor: in all, under one load case on average, or in one modulus. */
double goal_largest_error(const struct target *target, const struct evaluation *value);

#endif
