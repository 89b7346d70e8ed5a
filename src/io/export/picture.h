/* A PNG picture of a block. A 2D block shows its densities or its smooth solid, dark, with x to the right and y up. A
 * 3D block holds margins, and its solid is drawn shaded, with z up, from beyond its corner at high x, low y and high z.
 * Phases are drawn in their colours. A paint, unless it is NULL, colours the solid instead, and marks the peak. */
#ifndef STARCELL_IO_EXPORT_PICTURE_H
#define STARCELL_IO_EXPORT_PICTURE_H

#include "io/export/stress_paint.h"

#include <png.h>

struct picture {
    void *bytes; /* the caller frees them, also after a failure */
    size_t size;
};

/* The rows of `pixels` run from the top down. */
int picture_encode(struct picture *picture, png_image image, const unsigned char *pixels);
int picture_draw(struct picture *picture, const struct block *block, const struct stress_paint *paint);
/* A file has no legend beside it, so a paint adds a colour bar below the block. */
int picture_write(const char *path, const struct block *block, const struct stress_paint *paint);
bool picture_hides_peak(const struct block *block, const struct stress_paint *paint);

#endif
