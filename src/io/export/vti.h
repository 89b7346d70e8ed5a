/* VTK's XML image data. */
#ifndef STARCELL_IO_EXPORT_VTI_H
#define STARCELL_IO_EXPORT_VTI_H

#include "geometry/block.h"
#include "io/export/sink.h"

/* The block's densities become the cell data "density". `nodes`, which may be NULL, become point data, closed
 * periodically. */
int vti_write(const char *path, const struct block *block, const struct block *nodes);

/* For float32 cell data that is computed while it is written: begin, append each array in turn, and finish. */

enum { VTI_TENSOR_COMPONENTS = 6 };

struct vti_array {
    char name[32];
    int components; /* 1, or VTI_TENSOR_COMPONENTS */
};

typedef void voxel_values(float *values, const int at[3], const void *closure);

int vti_begin_arrays(struct sink **sink, const char *path, const struct grid *grid, const struct vti_array *arrays,
                     int count);
void vti_append_array(struct sink *sink, const struct grid *grid, int components, voxel_values *values,
                      const void *closure);
/* As sink_finish. */
int vti_finish(struct sink *sink);

/* VTK's order of a symmetric tensor is xx, yy, zz, xy, yz, xz. */
void vti_order_tensor(float values[VTI_TENSOR_COMPONENTS], const double tensor[3][3]);

#endif
