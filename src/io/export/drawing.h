/* Outlines for a cutter. Their unit is the millimetre, and y points up. */
#ifndef STARCELL_IO_EXPORT_DRAWING_H
#define STARCELL_IO_EXPORT_DRAWING_H

#include "geometry/outline.h"

int svg_write(const char *path, const struct outline *outline);
int dxf_write(const char *path, const struct outline *outline);

#endif
