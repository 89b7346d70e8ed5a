/* The preconditioner M: one float32 V-cycle, with Chebyshev-Jacobi smoothing and a direct solve at the bottom. The
 * ascent takes the steps of the descent in reverse, so M is symmetric and positive, as CG needs. */
#ifndef STARCELL_SOLVER_V_CYCLE_H
#define STARCELL_SOLVER_V_CYCLE_H

#include "solver/multigrid.h"

/* The vectors of one V-cycle; cycles with different ones may run at once. */
struct v_cycle;

/* It must be destroyed even after a failure. */
int v_cycle_create(struct v_cycle **cycle, const struct multigrid *multigrid);
void v_cycle_destroy(struct v_cycle *cycle);

/* solution = M load, and the planes of load . solution. `spare` is overwritten. */
int submit_v_cycle(const struct v_cycle *cycle, struct level_vector solution, struct level_vector load,
                   struct level_vector spare, int load_case, const struct reduction *sum);

#endif
