/* Weighted sums between a voxel and its corners: the gather, the scatter and the diagonal of K. */
#ifndef STARCELL_CODELETS_OPERATOR_CORNER_SUM_H
#define STARCELL_CODELETS_OPERATOR_CORNER_SUM_H

#include "codelets/operator/element_matrix.h"
#include "runtime/field/field.h"

/* The share of each corner's shape function in the voxel's volume. */
void corner_volume_shares(double shares[MAX_CORNERS], int dim, enum element_type type);

/* The mean of the interpolant over each voxel. In float64. */
int submit_gather(struct field *voxels, const struct field *nodes, int dim, enum element_type type);
/* The transpose of the gather. */
int submit_scatter(struct field *nodes, const struct field *voxels, int dim, enum element_type type);
/* 1 / sum of weights[c] scale over the voxels whose corner c is the node; 0 where all are empty. A second term adds
 * `dilatation_weight` times its coefficient to the scale. In float32. */
int submit_inverse_diagonal(struct field *nodes, const struct field *scale, int dim, const double weights[MAX_CORNERS],
                            double dilatation_weight);

#endif
