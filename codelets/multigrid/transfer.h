/* Transfers between two multigrid levels, in float32. Along each axis the coarse grid has between half as many points
 * as the fine one and as many; its nodes need not be fine nodes. */
#ifndef STARCELL_CODELETS_MULTIGRID_TRANSFER_H
#define STARCELL_CODELETS_MULTIGRID_TRANSFER_H

#include "runtime/field/field.h"

/* fine += P coarse, with P the linear interpolation. */
int submit_prolong(struct field *fine, const struct field *coarse);
/* coarse = P' fine. `coarse` has the tiling that tiling_coarsen gives for the fine one. */
int submit_restrict(struct field *coarse, const struct field *fine);
/* The same for voxel values: the volume average. */
int submit_average(struct field *coarse, const struct field *fine);

#endif
