/* A caller's array, read in place a range of x-planes at a time. */
#ifndef STARCELL_IO_VOLUME_ARRAY_H
#define STARCELL_IO_VOLUME_ARRAY_H

#include "base/error.h"
#include "base/grid.h"

#define ARRAY_NAME "the array"

/* Refuses an array that cannot be read. `grid` gets lengths of 1. */
int array_check(const struct starcell_array *array, struct grid *grid);
/* Reads planes [first, first + count) in C order. */
int array_read(const struct starcell_array *array, double *values, int first, int count);

#endif
