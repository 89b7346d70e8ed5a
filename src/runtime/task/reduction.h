/* Sums over a field. Kernels write `width` float64 values per x-plane; every rank then combines all planes in order,
 * so the totals depend on neither scheduler nor tiling. */
#ifndef STARCELL_RUNTIME_TASK_REDUCTION_H
#define STARCELL_RUNTIME_TASK_REDUCTION_H

#include "runtime/field/field.h"

struct reduction {
    struct field *partial; /* the operand that kernels write */
    struct field *by_rank; /* the same in one slab per rank, to send fewer messages; may be NULL */
    struct field *total;   /* a record */
    int width, maxima;
};

/* For kernels on fields tiled like `model`. The last `maxima` values are combined by max, in which NaN wins. */
int reduction_create(struct reduction *reduction, const struct field *model, int width, int maxima);
/* A zeroed struct is allowed. */
void reduction_destroy(struct reduction *reduction);

/* Combines `partial` into `total`. */
int submit_reduction(const struct reduction *reduction);
/* Waits for the totals of the last submit_reduction. */
int reduction_read(const struct reduction *reduction, double *totals);

#endif
