/* When a design is good enough, and when it has ceased to improve. */
#ifndef STARCELL_DESIGN_GOAL_H
#define STARCELL_DESIGN_GOAL_H

#include "objective/evaluation.h"
#include "objective/target.h"

enum grade {
    GRADE_MISSED,    /* beyond the target's tolerance, or the conditions of a maximum */
    GRADE_TOLERABLE, /* worth another attempt */
    GRADE_GOOD,      /* worth more polish */
    GRADE_EXCELLENT
};

enum grade goal_grade(const struct target *target, const struct evaluation *value);

/* The least fall from this objective that is worth ten more steps. */
double goal_least_fall(const struct target *target, double objective);

#endif
