/* The grey values of a PNG picture, or of the pages of a TIFF file, as they are stored. */
#ifndef STARCELL_IO_VOLUME_SLICE_H
#define STARCELL_IO_VOLUME_SLICE_H

#include "base/error.h"
#include "base/grid.h"

#include <stdint.h>

struct slice {
    uint32_t width, height;
    double white;       /* the largest value of an integer type; 1 for floating point */
    float *greys;       /* by rows from the top; a colour gives the mean of red, green and blue */
    const char *caveat; /* why a viewer shows other greys, or NULL */
};

/* `part` is what has that size, such as "a tile". */
static inline int slice_check_size(const char *path, const char *part, uint32_t width, uint32_t height)
{
    if (width == 0 || height == 0)
        return fail(STARCELL_ERR_FORMAT, "%s holds %s without pixels", path, part);
    if (width > MAX_AXIS_POINTS || height > MAX_AXIS_POINTS)
        return fail(STARCELL_ERR_FORMAT, "%s holds %s of %u x %u pixels; the limit is %d a side", path, part, width,
                    height, MAX_AXIS_POINTS);
    return STARCELL_OK;
}

/* `slice` and its values last until it returns. */
typedef int slice_visitor(const struct slice *slice, void *closure);

enum slice_detail { SLICE_SIZE, SLICE_VALUES };

/* With SLICE_SIZE, `greys` is NULL. */
int png_visit(const char *path, enum slice_detail detail, slice_visitor *visit, void *closure);
int tiff_visit(const char *path, enum slice_detail detail, slice_visitor *visit, void *closure);

#endif
