/* The preconditioner: one float32 V-cycle. Coarse levels are q1 on the volume average of the stiffness scale, with
 * linear interpolation, Chebyshev-Jacobi smoothing and a dense solve at the bottom. */
#ifndef STARCELL_SOLVER_MULTIGRID_H
#define STARCELL_SOLVER_MULTIGRID_H

#include "codelets/operator/operator.h"
#include "physics/element.h"

struct multigrid;
/* The vectors of one V-cycle; cycles with different ones may run at once. */
struct cycle;

/* `model` is a device field on the finest grid. */
int multigrid_create(struct multigrid **multigrid, const struct voxel *voxel, const struct field *model);
void multigrid_destroy(struct multigrid *multigrid);

/* Float32 values per fine voxel that the levels take on one rank, for one value per point. */
double multigrid_size(struct context *context, const struct voxel *voxel, const struct tiling *tiling);

/* Rebuilds all levels for a new float64 scale. */
int submit_multigrid_setup(struct multigrid *multigrid, const struct field *scale);
/* The finest level's, in float32. */
struct stiffness multigrid_stiffness(const struct multigrid *multigrid);

int cycle_create(struct cycle **cycle, const struct multigrid *multigrid);
void cycle_destroy(struct cycle *cycle);

/* solution = M load, and the planes of load . solution. `spare` is overwritten. */
int submit_v_cycle(const struct cycle *cycle, struct field *solution, const struct field *load, struct field *spare,
                   const struct reduction *sum);

#endif
