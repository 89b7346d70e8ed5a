/* A caller's array as a device field, read in place. Every call is collective. */
#ifndef STARCELL_RUNTIME_FIELD_BORROWED_H
#define STARCELL_RUNTIME_FIELD_BORROWED_H

#include "runtime/field/field.h"

/* `values` holds this rank's planes: in the GPU's memory if the context has a GPU, and then refused if it is not.
 * Waits for whatever the caller has queued on that GPU. Tasks may only read the field. */
int field_borrow(struct field **field, struct context *context, struct shape shape, const void *values);
/* Waits for the field's tasks, and leaves the array to its owner. NULL is allowed. */
void field_return(struct field *field);

/* The number of values, on all ranks, that are not in [0, 1]. */
int field_count_out_of_range(const struct field *field, double *count);

#endif
