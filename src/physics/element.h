/* The finite element of one voxel. */
#ifndef STARCELL_PHYSICS_ELEMENT_H
#define STARCELL_PHYSICS_ELEMENT_H

#include "codelets/operator/element_matrix.h"
#include "physics/law.h"
#include "solver/operator.h"

struct element {
    struct level_grid grid; /* along an axis with only one point, nothing varies */
    enum element_type type;
    struct linear_law law;
    double most_dilatation; /* the largest ratio of a voxel's second coefficient to its first; 0 for a single term */
};

static inline int element_terms(const struct element *element)
{
    return element->most_dilatation > 0 ? MAX_TERMS : 1;
}

/* The matrix K0 of the first term, and that of the second. */
struct element_matrix element_matrix_of(const struct element *element);
struct element_matrix element_dilatation_of(const struct element *element);
/* An element with the first term alone, whose bulk modulus is the geometric mean of the least and the largest. */
struct element element_with_one_term(const struct element *element);

/* The whole matrix, by corner first and then by component, in rows that lie `stride` values apart. */
void element_by_corners(float *rows, size_t stride, const struct element_matrix *matrix);

/* The matrix's diagonal D at corner c and component i is about corner[c] component[i]. */
struct element_diagonal {
    double corner[MAX_CORNERS], component[MAX_COMPONENTS];
};

struct element_diagonal element_diagonal_of(const struct element_matrix *matrix);
/* Just above the largest eigenvalue of D^-1 K0, and so above that of D^-1 K on any design. */
double element_eigenvalue_bound(const struct element_matrix *matrix, const struct element_diagonal *diagonal);
/* The weight of the second coefficient beside the first in D, with which that bound holds for two terms too. */
double element_dilatation_weight(const struct element *element, const struct element_diagonal *diagonal);

/* The affine part of the state of load case a. */
struct affine_modes element_basis_strain(const struct element *element, int a);

/* The mean gradient of each corner's shape function. */
void element_mean_gradients(const struct element *element, double gradients[MAX_CORNERS][3]);

/* w' K0 w for the strain alone. */
double element_energy(const struct element_matrix *matrix, const struct affine_modes *strain);
/* The length of the vector of corner forces that a strain causes in one voxel. */
double element_load(const struct element_matrix *matrix, const struct affine_modes *strain);

#endif
