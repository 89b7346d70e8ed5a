/* The finite element of one voxel of a solid with Young's modulus 1, or with conductivity 1. */
#ifndef STARCELL_PHYSICS_ELEMENT_H
#define STARCELL_PHYSICS_ELEMENT_H

#include "codelets/operator/element_matrix.h"

enum voxel_law {
    LAW_ELASTIC, /* in 2D, plane strain */
    LAW_PLANE_STRESS,
    LAW_CONDUCTION /* each component is a temperature of its own, so that one solve serves all axes */
};

struct voxel {
    int dim;
    enum element_type type;
    double poisson_ratio;
    double spacing[3];
    int points[3]; /* of the grid: along an axis with only one, nothing varies */
    enum voxel_law law;
};

/* The matrix's diagonal at corner c and component i is about corner[c] component[i]. With that diagonal D, `bound` is
 * the largest eigenvalue of D^-1 K0, and so bounds that of D^-1 K on any design. */
struct voxel_diagonal {
    double corner[MAX_CORNERS], component[MAX_COMPONENTS];
    double bound;
};

void voxel_matrix(struct element_matrix *matrix, struct voxel_diagonal *diagonal, const struct voxel *voxel);

/* Basis strain a, which is 1 in Voigt entry a, with engineering shear. Conduction has only one, in which component i
 * has a unit gradient along axis i. */
struct affine_modes voxel_basis_strain(const struct voxel *voxel, int a);

/* The mean gradient of each corner's shape function. */
void voxel_mean_gradients(const struct voxel *voxel, double gradients[MAX_CORNERS][3]);

/* The length of the vector of corner forces that a strain causes in one voxel. */
double voxel_load(const struct element_matrix *matrix, const struct affine_modes *strain);

#endif
