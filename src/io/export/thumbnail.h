/* A small picture of a stored design: two by two cells in 2D, and one cell in 3D. */
#ifndef STARCELL_IO_EXPORT_THUMBNAIL_H
#define STARCELL_IO_EXPORT_THUMBNAIL_H

#include "io/export/picture.h"

int thumbnail_draw(struct picture *picture, const char *path);

#endif
