/* When a design is good enough, and when it has ceased to improve. */
#ifndef STARCELL_DESIGN_GOAL_H
#define STARCELL_DESIGN_GOAL_H

#include "objective/problem.h"

enum grade {
    GRADE_MISSED,    /* beyond target.tolerance */
    GRADE_TOLERABLE, /* worth another attempt; a maximised property is never worse */
    GRADE_GOOD,      /* worth more polish */
    GRADE_EXCELLENT
};

enum grade goal_grade(const struct settings *settings, const struct evaluation *value);

/* The least fall from this objective that is worth ten more steps. */
double goal_least_fall(const struct settings *settings, double objective);

#endif
