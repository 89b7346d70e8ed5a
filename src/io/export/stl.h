/* A binary STL file of a block's solid. */
#ifndef STARCELL_IO_EXPORT_STL_H
#define STARCELL_IO_EXPORT_STL_H

#include "geometry/body.h"

/* Along an axis of more voxels, float32 could merge vertices on the faces of graded cells, which are not simplified. */
enum { STL_TRIANGLE_BYTES = 50, STL_MOST_GRADED_VOXELS = 1 << 14 };

struct stl_facts {
    size_t triangles;
    double volume;
};

/* Refuses a block whose lengths do not fit the format, as stl_write does. */
int stl_check_lengths(const struct block *block);
int stl_write(const char *path, const struct body *body, struct stl_facts *facts);

#endif
