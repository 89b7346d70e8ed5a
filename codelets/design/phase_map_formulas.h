/* What both back ends share of phase_map.h. */
#ifndef STARCELL_CODELETS_DESIGN_PHASE_MAP_FORMULAS_H
#define STARCELL_CODELETS_DESIGN_PHASE_MAP_FORMULAS_H

#include "runtime/task/kernel.h"

enum { MAX_PHASES = 256, NO_PHASE = -1 };
enum { PHASE_MAP_OUT, PHASE_MAP_CODES };

/* A voxel of phase p holds the code p + 1, or its negative if the phase is empty. As with densities, the solid is then
 * what lies above 0.5, and the voxels outside an octant hold 0. */
STARCELL_INLINE double phase_code(int phase, bool is_empty)
{
    return is_empty ? -(phase + 1) : phase + 1;
}

STARCELL_INLINE int coded_phase(double code)
{
    return (int)(code < 0 ? -code : code) - 1;
}

struct phase_values {
    double at[MAX_PHASES];
};

STARCELL_INLINE double coded_value(const struct phase_values *values, double code)
{
    const int phase = coded_phase(code);
    return phase == NO_PHASE ? 0 : values->at[phase];
}

C_LINKAGE kernel_function phase_count_hip;
C_LINKAGE kernel_function phase_lookup_hip;

#endif
