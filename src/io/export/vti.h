/* VTK's XML image data, with the array "density". */
#ifndef STARCELL_IO_EXPORT_VTI_H
#define STARCELL_IO_EXPORT_VTI_H

#include "io/export/block.h"

/* The block's densities become cell data. `nodes`, which may be NULL, become point data, closed periodically. */
int vti_write(const char *path, const struct block *block, const struct block *nodes);

#endif
