/* What a cell bears: its peak stress and its buckling load under each of the plan's mean stresses. */
#ifndef STARCELL_DESIGN_STRENGTH_H
#define STARCELL_DESIGN_STRENGTH_H

#include "design/plan.h"
#include "physics/buckling.h"
#include "physics/peak_stress.h"

/* Only a smooth surface has a peak that converges on finer grids. */
enum peak_kind { PEAK_SMOOTH, PEAK_OF_VOXELS, PEAK_AT_CORNER };

struct load_strength {
    struct peak peak; /* of all the solid. With phases, the percentile is over all that are not empty */
    enum peak_kind kind;
    double uncertainty;    /* of the peak, relative; NAN unless it is smooth */
    double yield_factor;   /* NAN without a yield strength. With phases, the least of theirs */
    struct peak *by_phase; /* NULL without phases; NAN for one that is empty or absent */
    struct buckling buckling;
};

/* The von Mises stress in the solid and on its surface, and 0 elsewhere. Only rank 0 has the values, in C order. */
struct stress_map {
    struct grid grid; /* over the cell, with any number of points */
    float *values;
};

struct strength {
    int count;
    struct load_strength at[MAX_STRESSES];
    struct grid peak_grid, buckling_grid; /* the finest that were solved on */
    struct stress_map map;                /* under the load that yields first, if it was asked for */
};

/* A zeroed struct is allowed. */
void strength_release(struct strength *strength);

/* The load with the least yield factor, or without those the highest peak. */
int strength_worst_yield(const struct strength *strength);
/* The load with the least buckling factor, or -1 if none has one. */
int strength_worst_buckling(const struct strength *strength);

#endif
