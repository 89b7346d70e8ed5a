/* A PNG picture of a design: solid is dark, void is light. A 2D cell has x to the right and y up. A 3D cell is shown by
 * its three mid-plane sections side by side: x-y, x-z and y-z, with the first axis to the right and the second up. */
#ifndef STARCELL_IO_PICTURE_H
#define STARCELL_IO_PICTURE_H

#include "base/grid.h"

struct picture;

/* An earlier file at `path` stays until picture_finish succeeds. */
int picture_create(struct picture **picture, const char *path, const struct grid *grid);
/* Densities of planes [first, first + count), which arrive in order. */
int picture_write(struct picture *picture, const double *values, int first, int count);
int picture_finish(struct picture *picture);
/* Drops what was not finished. NULL is allowed. */
void picture_destroy(struct picture *picture);

#endif
