/* Straight channels along an axis, through the whole cell. One that meets a cavity drains it. Fields come from
 * field_create_host on a 3D grid, and every call is collective. */
#ifndef STARCELL_GEOMETRY_CHANNEL_H
#define STARCELL_GEOMETRY_CHANNEL_H

#include "geometry/constraints_state.h"

struct channel {
    int axis;      /* -1 if pinned solid is in the way of all */
    int at[2];     /* along the next two axes in cyclic order */
    double radius; /* in voxels */
};

/* Of the channels through the voxels where `cavity` is 1, the one that with its images removes the least solid. */
int channel_find(struct channel *channel, const struct constraints *constraints, const struct field *voxels,
                 const struct field *cavity, double radius);
/* Writes -1 into the channel's voxels, and 0 elsewhere. */
int channel_mark(struct field *marks, const struct grid *grid, struct channel channel);

#endif
