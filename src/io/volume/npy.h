/* NumPy's .npy arrays of shape (nx, ny[, nz]), written a range of x-planes at a time. */
#ifndef STARCELL_IO_VOLUME_NPY_H
#define STARCELL_IO_VOLUME_NPY_H

#include "base/grid.h"

struct npy_writer;

/* Writes float64 in C order. An earlier file at `path` stays until npy_finish succeeds. */
int npy_create(struct npy_writer **writer, const char *path, const struct grid *grid);
/* Planes arrive in order. */
int npy_write(struct npy_writer *writer, const double *values, int first, int count);
int npy_finish(struct npy_writer *writer);
/* Drops what was not finished. NULL is allowed. */
void npy_destroy(struct npy_writer *writer);

#endif
