/* What a task of surface_penalty.h is given. */
#ifndef STARCELL_CODELETS_DESIGN_SURFACE_PENALTY_TASK_H
#define STARCELL_CODELETS_DESIGN_SURFACE_PENALTY_TASK_H

#include "codelets/design/crossings.h"

enum { PENALTY_GRADIENT, PENALTY_LEVEL_SET, PENALTY_SUM, PENALTY_OPERANDS };

/* One of the two least widths, with the weight of its pairs. */
struct width_limit {
    double inverse, weight;
};

struct penalty_arguments {
    struct boxes boxes;
    struct width_limit wall, gap, bending;
    double reach, flatness;
    double band, shoal; /* b, and the weight of a voxel in a shoal */
    int box_reach[3];
};

#endif
