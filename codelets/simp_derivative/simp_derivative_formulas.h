/* The chain rule in one voxel, for both back ends. The kernels' argument is the bool `first`. */
#ifndef STARCELL_CODELETS_SIMP_DERIVATIVE_SIMP_DERIVATIVE_FORMULAS_H
#define STARCELL_CODELETS_SIMP_DERIVATIVE_SIMP_DERIVATIVE_FORMULAS_H

#include "runtime/task/kernel.h"

enum { DERIVATIVE_ACCUMULATOR, DERIVATIVE_SLOPE, DERIVATIVE_SENSITIVITY };

STARCELL_INLINE void add_simp_derivative(double *accumulator, double slope, double sensitivity, bool first)
{
    *accumulator = first ? slope * sensitivity : *accumulator + slope * sensitivity;
}

C_LINKAGE kernel_function simp_derivative_hip;

#endif
