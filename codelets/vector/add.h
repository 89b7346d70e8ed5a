#ifndef STARCELL_CODELETS_VECTOR_ADD_H
#define STARCELL_CODELETS_VECTOR_ADD_H

#include "runtime/field/field.h"

/* sum = left + right in float64. `left` is tiled like `sum` and may be it; `right` may have any tiling. */
int submit_add(struct field *sum, const struct field *left, const struct field *right);

#endif
