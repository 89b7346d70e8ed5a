/* VTK's XML image data. */
#ifndef STARCELL_IO_EXPORT_VTI_H
#define STARCELL_IO_EXPORT_VTI_H

#include "geometry/block.h"
#include "io/export/sink.h"

/* The block's values become the cell data `name`. `nodes`, which may be NULL, become point data, closed periodically.
 */
int vti_write(const char *path, const char *name, const struct block *block, const struct block *nodes);

/* For float32 cell data that is computed while it is written: begin, then for each array start it and write its values
 * to the sink with x fastest, and finish. */

struct vti_array {
    char name[32];
    int components;
};

int vti_begin_arrays(struct sink **sink, const char *path, const struct grid *grid, const struct vti_array *arrays,
                     int count);
void vti_start_array(struct sink *sink, const struct grid *grid, int components);
/* As sink_finish. */
int vti_finish(struct sink *sink);

#endif
