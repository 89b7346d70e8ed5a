/* A random downhill step of a level-set function, on float64 host fields. */
#ifndef STARCELL_CODELETS_DESIGN_NUDGE_H
#define STARCELL_CODELETS_DESIGN_NUDGE_H

#include "runtime/field/field.h"

struct nudge {
    double length;     /* the largest change in this step */
    double saturation; /* the gradient at which the change levels off */
    double move_limit; /* the largest distance from the origin */
};

/* `trial` holds noise in [0, 1), the share of the step that each voxel takes, and becomes the point reached. */
int submit_nudge(struct field *trial, const struct field *from, const struct field *origin,
                 const struct field *gradient, struct nudge nudge);

#endif
