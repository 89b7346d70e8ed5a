/* The check of a caller's density. */
#ifndef STARCELL_RUNTIME_TASK_RANGE_H
#define STARCELL_RUNTIME_TASK_RANGE_H

#include "runtime/field/field.h"

/* The number of values, on all ranks, that are not in [0, 1]. Collective. */
int field_count_out_of_range(const struct field *field, double *count);

#endif
