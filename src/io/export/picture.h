/* A PNG picture of a block. A 2D block shows its densities or its smooth solid, dark, with x to the right and y up. A
 * 3D block holds margins, and its solid is drawn shaded, with z up, from beyond its corner at high x, low y and high z.
 * Phases are drawn in their colours. */
#ifndef STARCELL_IO_EXPORT_PICTURE_H
#define STARCELL_IO_EXPORT_PICTURE_H

#include "geometry/block.h"

struct picture {
    void *bytes; /* the caller frees them, also after a failure */
    size_t size;
};

int picture_draw(struct picture *picture, const struct block *block);
int picture_write(const char *path, const struct block *block);

#endif
