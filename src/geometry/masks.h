/* Masks of fixed solid and fixed void, with 1 in the voxels that they fix, and what they must not contradict. Fields
 * come from field_create_host. Every call is collective. */
#ifndef STARCELL_GEOMETRY_MASKS_H
#define STARCELL_GEOMETRY_MASKS_H

#include "geometry/constraints.h"

enum mask_conflict {
    CONFLICT_NONE,
    CONFLICT_NOT_BINARY,
    CONFLICT_ASYMMETRIC,
    CONFLICT_OVERLAP,
    CONFLICT_ENCLOSED_VOID, /* under open pores */
    CONFLICT_LOST_SOLID,    /* a nodal design shares all corners of a solid voxel with void */
    CONFLICT_CUT_AXIS,
    CONFLICT_CUT_OFF_SOLID,
    CONFLICT_TOO_MUCH_SOLID,
    CONFLICT_TOO_MUCH_VOID
};

struct mask_check {
    struct grid grid;
    struct constraint_options constraints;
    bool one_piece; /* the cell must be, and must percolate */

    /* A call that finds a conflict fails with STARCELL_ERR_ARGUMENT, and leaves the words to the caller. */
    enum mask_conflict conflict;
    char place[64];  /* the first voxel concerned, as [x, y, z] */
    int axis;        /* that is cut */
    double fraction; /* of solid, that the masks force or allow */
};

/* Checks one mask alone. */
int mask_check_values(struct mask_check *check, struct field *mask);
/* Turns `solid` into the masks of constraints_create, and checks both together. Overwrites `empty`. */
int masks_combine(struct mask_check *check, struct field *solid, struct field *empty);

#endif
