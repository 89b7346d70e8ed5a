/* Pinned values of a design, on float64 fields. A field of pins holds the pinned value, or is negative. */
#ifndef STARCELL_CODELETS_GEOMETRY_PINS_H
#define STARCELL_CODELETS_GEOMETRY_PINS_H

#include "codelets/geometry/pins_formulas.h"
#include "runtime/task/reduction.h"

struct pinning {
    enum design_space space;
    double level; /* a voxel whose mark is above this is to be solid, and one below its negative void */
    bool first;   /* the pins are yet to be written */
};
/* Pins the free values that the marked voxels depend on, and reduces how many those are. A node between solid and void
 * gets 0.5, which leaves both voxels on their side of the threshold. */
int submit_add_pins(const struct reduction *count, struct field *pins, const struct field *marks,
                    struct pinning pinning);

/* Where there is a pin, field = factor pin. */
int submit_apply_pins(struct field *field, const struct field *pins, double factor);

#endif
