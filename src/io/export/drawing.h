/* Outlines for a cutter. Their unit is the millimetre, and y points up. */
#ifndef STARCELL_IO_EXPORT_DRAWING_H
#define STARCELL_IO_EXPORT_DRAWING_H

#include "geometry/body.h"

struct drawing_facts {
    size_t points, loops;
    double area;
};

/* SVG if the path ends in .svg, and else DXF. */
int drawing_write(const char *path, const struct body *body, struct drawing_facts *facts);

#endif
