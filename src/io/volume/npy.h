/* NumPy's .npy arrays of shape (nx, ny[, nz]), read and written a range of x-planes at a time. */
#ifndef STARCELL_IO_VOLUME_NPY_H
#define STARCELL_IO_VOLUME_NPY_H

#include "base/grid.h"

struct npy_reader;

/* Takes any real, integer or boolean type, in either byte order and in C or Fortran order. `grid` gets lengths of 1. */
int npy_open(struct npy_reader **reader, const char *path, struct grid *grid);
/* Reads planes [first, first + count) in C order. */
int npy_read(struct npy_reader *reader, double *values, int first, int count);
/* NULL is allowed. */
void npy_close(struct npy_reader *reader);

struct npy_writer;

/* Writes float64 in C order. An earlier file at `path` stays until npy_finish succeeds. */
int npy_create(struct npy_writer **writer, const char *path, const struct grid *grid);
/* Planes arrive in order. */
int npy_write(struct npy_writer *writer, const double *values, int first, int count);
int npy_finish(struct npy_writer *writer);
/* Drops what was not finished. NULL is allowed. */
void npy_destroy(struct npy_writer *writer);

#endif
