/* Eigenvalues of small symmetric matrices, of which the leading size x size block is used. */
#ifndef STARCELL_BASE_EIGEN_H
#define STARCELL_BASE_EIGEN_H

#include "base/grid.h"

/* Leaves the eigenvalues on the diagonal, and returns the eigenvectors as columns. */
struct voigt_matrix diagonalize(int size, struct voigt_matrix *matrix);

/* B' matrix B, for the basis in the columns of B. */
struct voigt_matrix matrix_in_basis(int size, const struct voigt_matrix *matrix, const struct voigt_matrix *basis);

/* The largest x' G x with x' K x = 1, and that x. K is the Gram matrix of float32 vectors, so combinations of them that
 * nearly cancel are left out. With no other the result is 0. */
double largest_quotient(int size, const struct voigt_matrix *g, const struct voigt_matrix *k, double x[MAX_STRAINS]);

#endif
