/* What a cell bears: its peak stress and its buckling load under each of the plan's mean stresses. Calls that
 * take a model or a context are collective. */
#ifndef STARCELL_DESIGN_STRENGTH_H
#define STARCELL_DESIGN_STRENGTH_H

#include "design/part.h"
#include "physics/buckling.h"
#include "physics/peak_stress.h"

/* Only a smooth surface has a peak that converges on finer grids. */
enum peak_kind { PEAK_SMOOTH, PEAK_OF_VOXELS, PEAK_AT_CORNER };

struct load_strength {
    struct peak peak; /* of all the solid. With phases, the percentile is over all that are not empty */
    enum peak_kind kind;
    double uncertainty;    /* of the peak, relative; NAN unless it is smooth */
    double yield_factor;   /* NAN without a yield strength, and 0 if the solid cannot carry the load. With phases, the
                              least of theirs */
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
    struct solve_report solves;
    struct stress_map map; /* under the load that yields first, if it was asked for */
};

struct strength_request {
    const struct plan *plan;
    struct costs *costs;
    bool buckles, maps;
};

/* These three start from a zeroed struct, which must be released even after a failure. */

/* A part is solved on a ladder of grids, as far as its peak and its buckling factor need and the memory allows. */
int strength_of_part(struct strength *strength, const struct strength_request *request, struct context *context,
                     const struct part *part);
/* A cell of voxels is solved on those, as a whole. */
int strength_of_voxels(struct strength *strength, const struct strength_request *request,
                       const struct model_options *options, const struct field *design);
/* The same for a cell that has a model. Without buckling it goes on from that model's solutions. */
int strength_of_model(struct strength *strength, const struct strength_request *request, struct model *model,
                      const struct field *design);

/* The highest peak of any load; infinite if the solid cannot carry one. */
double strength_highest_peak(const struct strength *strength);

/* A zeroed struct is allowed. */
void strength_release(struct strength *strength);

/* The load with the least yield factor, or without those the highest peak. */
int strength_worst_yield(const struct strength *strength);
/* The load with the least buckling factor, or -1 if none has one. */
int strength_worst_buckling(const struct strength *strength);

#endif
