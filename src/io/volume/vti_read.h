/* Reads one scalar array of VTK's XML image data, with a voxel for each cell or else for each point. */
#ifndef STARCELL_IO_VOLUME_VTI_READ_H
#define STARCELL_IO_VOLUME_VTI_READ_H

#include "base/input.h"

struct vti_reader;

/* `grid` gets its lengths from the spacing. Axes with one voxel are dropped. */
int vti_open(struct vti_reader **reader, const struct input *input, struct grid *grid);
/* Reads planes [first, first + count) in C order. Each call decodes the whole array. */
int vti_read(const struct vti_reader *reader, double *values, int first, int count);
/* NULL is allowed. */
void vti_close(struct vti_reader *reader);

#endif
