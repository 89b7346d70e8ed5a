/* The operands of vector.h, a value at a time. C++, for .hip files only. */
#ifndef STARCELL_CODELETS_VECTOR_VECTOR_VALUES_H
#define STARCELL_CODELETS_VECTOR_VECTOR_VALUES_H

#include "codelets/vector/vector_formulas.h"
#include "runtime/task/values_launch.h"

struct vector_values {
    double *u, *v;
    const double *design, *gradient; /* NULL if nothing is held */

    explicit vector_values(const kernel_call *call)
        : u(own<double>(call, VECTOR_U)), v(own<double>(call, VECTOR_V)), design(own<double>(call, VECTOR_DESIGN)),
          gradient(own<double>(call, VECTOR_GRADIENT))
    {
    }

    __device__ double keep_free(double value, size_t i) const
    {
        return design ? unless_held(value, design[i], gradient[i]) : value;
    }
};

/* Where a combination goes: into its own operand, or else back into u. */
static inline double *combination_of(const kernel_call *call)
{
    return own<double>(call, call->operands[VECTOR_RESULT].segment_count > 0 ? VECTOR_RESULT : VECTOR_U);
}

#endif
