/* A caller's array as a device field, read in place. Collective. */
#ifndef STARCELL_RUNTIME_FIELD_BORROWED_H
#define STARCELL_RUNTIME_FIELD_BORROWED_H

#include "runtime/field/field.h"

/* `values` holds this rank's planes: in the GPU's memory if the context has a GPU, and then refused if it is not.
 * Waits for whatever the caller has queued on that GPU. Tasks may only read the field. field_destroy leaves the
 * array to its owner. */
int field_borrow(struct field **field, struct context *context, struct shape shape, const void *values);

#endif
