/* Codelets that move values without arithmetic. */
#ifndef STARCELL_RUNTIME_TASK_COPY_H
#define STARCELL_RUNTIME_TASK_COPY_H

#include "runtime/field/field.h"

/* The fields have the same extent, and may differ in tiling and precision. */
int submit_copy(struct field *to, const struct field *from);
int submit_zero(struct field *field);

#endif
