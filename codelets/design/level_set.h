/* From the search's variables to a level set phi, and on to densities, on float64 fields. phi is roughly a signed
 * distance in the cell's units, and positive in the solid. */
#ifndef STARCELL_CODELETS_DESIGN_LEVEL_SET_H
#define STARCELL_CODELETS_DESIGN_LEVEL_SET_H

#include "codelets/design/level_set_formulas.h"
#include "runtime/field/field.h"

/* phi = origin + range (offset - 1/2), but no less than `solid` and no more than minus `empty`. Those two are the
 * signed distances of what masks fix, and may be NULL. */
struct displacement {
    const struct field *origin, *solid, *empty;
    double range, rounding; /* the second is that of the limits' kinks */
};
int submit_displacement(struct field *level_set, const struct field *offset, const struct displacement *displacement);
/* Turns a derivative by phi into that by the offset. */
int submit_displacement_chain(struct field *derivative, const struct field *offset,
                              const struct displacement *displacement);

/* A smooth stand-in for each voxel's solid share: rho = S(1/2 + phi / (1.5 |grad phi|)), with the gradient per voxel.
 */
int submit_ramp(struct field *density, const struct field *level_set);
/* by_level_set = addend + (d rho / d phi)' (by_density + price). */
int submit_ramp_chain(struct field *by_level_set, const struct field *addend, const struct field *level_set,
                      const struct field *by_density, double price);

#endif
