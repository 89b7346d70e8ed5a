/* Inside the constraints, for the files that implement constraints.h. */
#ifndef STARCELL_GEOMETRY_CONSTRAINTS_STATE_H
#define STARCELL_GEOMETRY_CONSTRAINTS_STATE_H

#include "geometry/constraints.h"
#include "runtime/task/reduction.h"

/* What the work on a field takes, beside it on the host or on the site of a search. */
struct constraint_fields {
    struct field *pins;      /* NULL while nothing is pinned */
    struct field *pin_store; /* what that points to afterwards; NULL if nothing can be pinned */
    struct field *spare, *band;
    struct reduction sums;
};

struct constraints {
    struct context *context;
    struct grid grid;
    struct constraint_options options;

    /* The volume fraction as a search sees it: that of the options, or the end of their range that it pushes against.
     */
    struct interval volume_in_force;

    struct constraint_fields host, site;
    struct reduction count;
};

static inline const struct constraint_fields *fields_beside(const struct constraints *constraints,
                                                            const struct field *field)
{
    return field_residence(field) == ON_DEVICE || field_shape(field).reflects ? &constraints->site : &constraints->host;
}

/* Pins the voxels whose mark, in the mean over its images, is beyond `level`: positive for solid, and negative for
 * void. Earlier pins stay. Overwrites the marks, and counts the new pins. */
int constraints_add_pins(struct constraints *constraints, struct field *marks, double level, double *added);

/* As constraints_restore_volume, but lets pass what storing the design in a result has changed. */
int constraints_restore_stored_volume(struct constraints *constraints, struct field *design);

#endif
