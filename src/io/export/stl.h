/* A binary STL file of a block's solid. */
#ifndef STARCELL_IO_EXPORT_STL_H
#define STARCELL_IO_EXPORT_STL_H

#include "geometry/body.h"

struct stl_facts {
    size_t triangles;
    double volume;
};

int stl_write(const char *path, const struct body *body, struct stl_facts *facts);

#endif
