/* Plain geometry in float64 host fields. Both calls are collective. */
#ifndef STARCELL_DESIGN_PATTERNS_H
#define STARCELL_DESIGN_PATTERNS_H

#include "runtime/field/field.h"

/* A density that falls smoothly towards the cell's corners. A search turns it into one pore, which a picture of the
 * cell shows cut open. */
int pattern_single_pore(struct field *density, const struct grid *grid);

/* Writes `masks`, which may be NULL, with fixed solid bars through the cell's centre along the axes named. Fixed void
 * stays. They serve targets that give a design no reason to percolate. */
int pattern_struts(struct field *with_struts, const struct field *masks, const struct grid *grid, double thickness,
                   const bool along[3]);

static inline bool any_strut(const bool along[3])
{
    return along[0] || along[1] || along[2];
}

#endif
