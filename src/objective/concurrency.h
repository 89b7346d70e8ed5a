/* How many slabs and concurrent solves a problem gets, from the workers and the memory at hand. */
#ifndef STARCELL_OBJECTIVE_CONCURRENCY_H
#define STARCELL_OBJECTIVE_CONCURRENCY_H

#include "objective/problem.h"

/* Per rank, of device fields. */
int problem_slabs(const struct context *context, const struct problem_options *options);
int problem_concurrent_solves(const struct context *context, const struct problem_options *options);
/* Whether most states start as turned copies of the others. */
bool problem_solves_as_cube(const struct context *context, const struct problem_options *options);

/* `allocate` creates a problem from `options`, with all that goes with it, and destroys it again. This measures it in
 * dry runs, and lowers options->most_solves until it fits in memory. The last resort is options->parks_states.
 * Collective. */
int problem_fit_memory(struct context *context, struct problem_options *options, int (*allocate)(void *closure),
                       void *closure);

/* Whether the problem's octant can stand in for it, if its cell has mirror planes. */
bool problem_can_fold(const struct context *context, const struct problem_options *options);

#endif
