/* Transfers between two multigrid levels, in float32. Along each axis the coarse grid has between half as many points
 * as the fine one and as many; its nodes need not be fine nodes. */
#ifndef STARCELL_CODELETS_MULTIGRID_TRANSFER_H
#define STARCELL_CODELETS_MULTIGRID_TRANSFER_H

#include "runtime/task/task.h"

/* What a transfer reads of the other level, which may be NULL. The points of two octants are shifted against each
 * other, by up to a plane. */
static inline struct operand coarse_operand(const struct field *coarse)
{
    return (struct operand){coarse, ACCESS_READ, coarse && field_shape(coarse).octant, 1};
}

static inline struct operand fine_operand(const struct field *fine, int below)
{
    return (struct operand){fine, ACCESS_READ, below, fine && field_shape(fine).octant};
}

/* fine += P coarse, with P the linear interpolation. */
int submit_prolong(struct field *fine, const struct field *coarse);
/* coarse = P' fine. `coarse` has the tiling that tiling_coarsen gives for the fine one. */
int submit_restrict(struct field *coarse, const struct field *fine);
/* The same for voxel values: the volume average. */
int submit_average(struct field *coarse, const struct field *fine);

#endif
