/* A binary STL file of a block's solid. A 2D block is extruded along z. */
#ifndef STARCELL_IO_EXPORT_STL_H
#define STARCELL_IO_EXPORT_STL_H

#include "geometry/block.h"

struct stl_facts {
    size_t triangles, parts, dropped_fragments;
    double volume;
};

/* The block holds margins. Refuses one without solid. */
int stl_write(const char *path, const struct block *block, struct stl_facts *facts);

#endif
