/* The coefficients of a cell whose voxels are of several phases. Every call is collective. */
#ifndef STARCELL_PHYSICS_COMPOSITE_H
#define STARCELL_PHYSICS_COMPOSITE_H

#include "physics/cell_problem.h"
#include "physics/phases.h"

struct composite {
    const struct material *material;
    const struct field *codes;           /* see phase_code */
    struct field *scales[PHYSICS_COUNT]; /* NULL for a conduction that is not asked for */
    struct reduction counts;
};

/* The material and the device field `codes` must outlive it. It must be destroyed even after a failure, and may be
 * zeroed. */
int composite_create(struct composite *composite, const struct material *material, const struct field *codes);
void composite_destroy(struct composite *composite);

/* Writes the scales from the present codes, and counts the phases. */
int submit_composite_scales(const struct composite *composite);

struct composite_sums {
    struct phase_values shares; /* of the voxels */
    double solid_share;
    struct scale_sums scales[PHYSICS_COUNT];
};

int composite_read_sums(const struct composite *composite, struct composite_sums *sums);

#endif
