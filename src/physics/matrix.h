/* Algebra of small symmetric matrices, of which the leading size x size block is used. NAN marks a free entry. */
#ifndef STARCELL_PHYSICS_MATRIX_H
#define STARCELL_PHYSICS_MATRIX_H

#include "base/grid.h"

#include <stdbool.h>

struct voigt_matrix free_tensor(void);
bool matrix_is_complete(int size, const struct voigt_matrix *matrix);
/* In absolute value; NAN if all entries are free. */
double largest_given_entry(int size, const struct voigt_matrix *matrix);

/* A stress in Voigt notation, as a dim x dim matrix. */
struct voigt_matrix matrix_of_stress(int dim, const double stress[MAX_STRAINS]);

struct voigt_matrix matrix_scaled(double factor, const struct voigt_matrix *matrix);
struct voigt_matrix matrix_blend(double left_share, const struct voigt_matrix *left, double right_share,
                                 const struct voigt_matrix *right);
/* The sum of weights_ab matrix_ab. Entries without weight may be free. */
double matrix_contract(int size, const struct voigt_matrix *weights, const struct voigt_matrix *matrix);

struct voigt_matrix pseudo_inverse_of(int size, struct voigt_matrix stiffness);
/* The same, with NAN in the row and column of each stress that the cell cannot carry. */
struct voigt_matrix compliance_of(int size, struct voigt_matrix stiffness);
/* Eigenvalues below `least` become 0. */
struct voigt_matrix matrix_without_soft_modes(int size, const struct voigt_matrix *matrix, double least);
/* The least eigenvalue of all principal blocks without a free entry, or INFINITY if there is none. */
double least_given_eigenvalue(int size, const struct voigt_matrix *matrix);

#endif
