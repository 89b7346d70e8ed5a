/* The phase-field energy as a sum over voxels, with its gradient and its Hessian product. */
#ifndef STARCELL_CODELETS_DESIGN_PHASE_FIELD_H
#define STARCELL_CODELETS_DESIGN_PHASE_FIELD_H

#include "runtime/task/reduction.h"

/* Corner cx + 2 cy + 4 cz of a voxel is its node at that offset. */
enum { VOXEL_CORNERS = 8, VOXEL_SIMPLICES = 5 };

enum well_rule {
    WELL_LUMPED,      /* at corner 0 */
    WELL_MULTILINEAR, /* the exact mean over the voxel */
    WELL_SIMPLICES
};

struct simplex {
    int corners[4];
    double share; /* of the voxel */
};

/* A voxel's energy is the sum over i < j of edge[i][j] (x_i - x_j)^2, plus `well` times the mean of x^2 (1 - x)^2. */
struct phase_field {
    int dim;
    enum well_rule rule;
    double edge[VOXEL_CORNERS][VOXEL_CORNERS], well;
    int simplex_count;
    struct simplex simplices[VOXEL_SIMPLICES];
};

/* Reduces the energy into a reduction of width 1. `gradient` may be NULL. */
int submit_phase_field(const struct reduction *sum, struct field *gradient, const struct field *design,
                       const struct phase_field *energy);
int submit_phase_field_product(struct field *product, const struct field *design, const struct field *direction,
                               const struct phase_field *energy);

/* The operands of both codelets. */
enum { PHASE_FIELD_DESIGN, PHASE_FIELD_DIRECTION, PHASE_FIELD_RESULT, PHASE_FIELD_PARTIAL, PHASE_FIELD_OPERANDS };

#endif
