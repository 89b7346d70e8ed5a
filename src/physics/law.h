/* Elasticity and conduction as two cases of one linear law, for a solid with Young's modulus or conductivity 1. */
#ifndef STARCELL_PHYSICS_LAW_H
#define STARCELL_PHYSICS_LAW_H

#include "base/grid.h"

enum voxel_law {
    LAW_ELASTIC, /* in 2D, plane strain */
    LAW_PLANE_STRESS,
    LAW_CONDUCTION
};

/* The work of a field u on a field v, per volume, is
 *
 *     divergence div u div v + transposed grad u : (grad v)' + gradient grad u : grad v */
struct linear_law {
    double divergence, transposed, gradient;
    int load_cases;
    double mean_gradient[MAX_STRAINS][3][3]; /* [load case][axis][component] */
};

/* Conduction ignores Poisson's ratio. */
struct linear_law linear_law_of(enum voxel_law law, int dim, double poisson_ratio);

#endif
