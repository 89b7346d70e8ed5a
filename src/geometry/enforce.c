/* Makes a design allowed. */
#include "geometry/constraints_state.h"

#include "base/error.h"
#include "geometry/density.h"

/* A start that keeps this much of its deviation was symmetric already. */
static const double KEPT_CONTRAST = 0.9;

int constraints_enforce(struct constraints *constraints, struct field *design)
{
    TRY(constraints_symmetrize(constraints, design));
    TRY(constraints_pin(constraints, design));
    return constraints_restore_stored_volume(constraints, design);
}

int constraints_enforce_on_start(struct constraints *constraints, struct field *design)
{
    if (constraints && constraints->options.symmetry != SYMMETRY_NONE) {
        struct density_spread before, after;
        TRY(density_spread(design, &before));
        TRY(constraints_symmetrize(constraints, design));
        TRY(density_spread(design, &after));
        if (after.deviation < KEPT_CONTRAST * before.deviation)
            TRY(density_set_spread(design, before));
    }
    TRY(constraints_pin(constraints, design));
    return constraints_restore_stored_volume(constraints, design);
}
