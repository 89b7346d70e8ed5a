/* What both back ends share of pins.h. */
#ifndef STARCELL_CODELETS_GEOMETRY_PINS_FORMULAS_H
#define STARCELL_CODELETS_GEOMETRY_PINS_FORMULAS_H

#include "runtime/task/kernel.h"

enum { PINNED_VALUES, PINNED_PINS };

/* `pins` may be NULL. */
STARCELL_INLINE bool is_free(const double *pins, size_t index)
{
    return !pins || pins[index] < 0;
}

STARCELL_INLINE void apply_pin(double *values, const double *pins, size_t index, double factor)
{
    values[index] = is_free(pins, index) ? values[index] : factor * pins[index];
}

C_LINKAGE kernel_function apply_pins_hip;

#endif
