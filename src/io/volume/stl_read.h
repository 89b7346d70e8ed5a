/* The triangles of a binary or ASCII STL file. Their normals are ignored, as most programs do. */
#ifndef STARCELL_IO_VOLUME_STL_READ_H
#define STARCELL_IO_VOLUME_STL_READ_H

#include "base/input.h"

#include <stdbool.h>

struct stl {
    size_t count;
    double (*corners)[3][3]; /* [triangle][corner][axis] */
};

/* STL has no signature. `format` is what the first bytes suggest, which in a binary STL may be anything. */
bool stl_recognize(const struct input *input, enum input_format format);
/* Refuses a file without triangles, and coordinates that float32 cannot hold. The caller frees the corners, also after
 * a failure. */
int stl_read(const struct input *input, struct stl *stl);

#endif
