/* What both back ends share of filter.h. */
#ifndef STARCELL_CODELETS_DESIGN_FILTER_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_FILTER_FORMULAS_H

#include "runtime/task/kernel.h"

#include <math.h>

enum filter_profile { FILTER_TENT, FILTER_GAUSSIAN, FILTER_CUBIC /* the interpolation of Catmull and Rom */ };

enum { FILTER_TO, FILTER_FROM, FILTER_OPERANDS };

/* The kernels get one each for planes, rows and columns. */
struct axis_filter {
    enum filter_profile profile;
    int from_count, to_count, taps;
    double width, from_offset, to_offset, ceiling;
    bool reflects;
};

/* Before normalisation, at a distance that is counted in widths. */
STARCELL_INLINE double tap_weight(enum filter_profile profile, double distance)
{
    if (profile == FILTER_CUBIC)
        return distance < 1 ? (1 - distance) * (1 + distance - 1.5 * distance * distance)
                            : (1 - distance) * pow(fmax(2 - distance, 0.0), 2) / 2;
    return profile == FILTER_TENT ? fmax(1 - distance, 0.0) : exp(-distance * distance / 2);
}

C_LINKAGE kernel_function filter_hip;

#endif
