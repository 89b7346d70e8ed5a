/* The peak von Mises stress of a solved cell. Every call is collective. */
#ifndef STARCELL_PHYSICS_PEAK_STRESS_H
#define STARCELL_PHYSICS_PEAK_STRESS_H

#include "physics/local_fields.h"
#include "runtime/task/reduction.h"

#include <math.h>

struct peak {
    double von_mises;   /* NAN if there is no solid */
    double percentile;  /* that 99 % of the solid's volume stay below */
    double location[3]; /* from the cell's low corner, in its units */
    bool is_unresolved; /* the percentile lies in walls that fill less than half a voxel, and stands for the peak */
};

static const struct peak NO_PEAK = {NAN, NAN, {NAN, NAN, NAN}, false};

/* The stress of a cell's solid under one load at a time, in device fields. */
struct stress_survey {
    const struct solved_cell *cell;
    struct grid grid;
    bool smooth;            /* the densities are the shares of a smooth part */
    struct field *centres;  /* at the voxels' centres */
    struct field *surveyed; /* see submit_surface_stress */
    struct reduction census;
};

/* It must be destroyed even after a failure. */
int stress_survey_create(struct stress_survey *survey, const struct solved_cell *cell, const struct grid *grid,
                         bool smooth);
void stress_survey_destroy(struct stress_survey *survey);

/* `quantity` is a scalar of the solid. */
int submit_stress_survey(const struct stress_survey *survey, enum local_quantity quantity,
                         const struct local_load *load);
/* These judge the last one, in one phase or in NO_PHASE, which is all of them. */
int stress_survey_largest(const struct stress_survey *survey, int phase, double *largest);
int stress_survey_peak(const struct stress_survey *survey, int phase, struct peak *peak);

#endif
