/* A field in the order of image files, in which x runs fastest: the reverse of its own. */
#ifndef STARCELL_RUNTIME_FIELD_TRANSPOSED_H
#define STARCELL_RUNTIME_FIELD_TRANSPOSED_H

#include "runtime/field/field.h"

/* `count` values, with the components of a point together. It may change them. */
typedef void run_visitor(float *values, size_t count, void *closure);

/* Calls `visit` on rank 0 for the first `components` of a float32 field: by columns, then rows, then planes. That rank
 * holds a few layers of columns at a time. Collective. */
int field_stream_transposed(const struct field *field, int components, run_visitor *visit, void *closure);

#endif
