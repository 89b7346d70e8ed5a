/* What the readers of pictures share. */
#ifndef STARCELL_IO_SCAN_PICTURE_H
#define STARCELL_IO_SCAN_PICTURE_H

#include "io/scan/reader.h"

/* `part` is what has that size, such as "a tile". */
int picture_check_size(const char *path, const char *part, uint32_t width, uint32_t height);

enum { MEAN_COLOUR = -1 };
/* Of red, green and blue: the one that is wanted by name or number, or else MEAN_COLOUR, which is a double. */
int picture_choose_colour(struct reader *reader, const char *wanted, int *colour);
/* Hands on one sample of each pixel, or the mean of its first three. The patch is of the first, in one slice. */
int picture_visit_sample(struct reader *reader, struct patch patch, int sample, const struct voxel_box *box,
                         struct patch_visitor visitor);

#endif
