/* A local regular file, read at given offsets. */
#ifndef STARCELL_BASE_INPUT_H
#define STARCELL_BASE_INPUT_H

#include "base/grid.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

struct input {
    char name[PATH_MAX];
    int descriptor;
    uint64_t size;
};

/* Call input_close whatever this returns. */
int input_open(struct input *input, const char *path);
/* Reads exactly `size` bytes. */
int input_read(const struct input *input, uint64_t offset, void *bytes, size_t size);
void input_close(struct input *input);
/* The same kind of file, for reading from front to back. */
int input_open_stream(const char *path, FILE **file, uint64_t *size);

enum input_format {
    FORMAT_UNKNOWN,
    FORMAT_NPY,
    FORMAT_CDF,
    FORMAT_HDF5,
    FORMAT_ZIP,
    FORMAT_PNG,
    FORMAT_TIFF,
    FORMAT_BMP,
    FORMAT_XML,
    FORMAT_NRRD,
    FORMAT_VTK,
    FORMAT_COUNT
};
enum { INPUT_SIGNATURE_SIZE = 16 };
/* From the first `size` bytes of a file. */
enum input_format input_format(const void *bytes, size_t size);
/* Refuses an empty file. */
int input_find_format(const struct input *input, enum input_format *format);

/* The unit cell with an array's shape. Refuses a shape that no grid can have, in a message that starts with `name`. */
int grid_from_shape(struct grid *grid, const char *name, int axes, const uint64_t *shape);
/* Fails as that does. */
int refuse_shape(const char *name, int axes, const uint64_t *shape);

/* Refuses planes [first, first + count) unless the grid has them. */
int input_check_planes(const char *name, const struct grid *grid, int first, int count);

#endif
