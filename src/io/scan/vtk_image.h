/* What VTK's two formats share: an image with arrays on its points and cells, of which one is the scan. */
#ifndef STARCELL_IO_SCAN_VTK_IMAGE_H
#define STARCELL_IO_SCAN_VTK_IMAGE_H

#include "io/scan/flat.h"

struct vtk_array {
    bool on_cells;
    bool active; /* the file names it as its scalars */
    struct item_type type;
    enum coding coding;
    uint64_t offset;
    bool appended; /* the offset counts from the appended data */
    bool in_255ths;
};

struct vtk_image {
    struct flat_reader flat;
    double points[3], spacing[3];
    bool has_colours; /* as its active scalars, which are not listed */
    struct array_names names;
    struct vtk_array arrays[MAX_ARRAYS];
};

/* As reader_create. */
int vtk_image_create(struct reader **reader, const char *path);
/* The first and the last index of a point along each axis. */
void vtk_image_set_extent(struct vtk_image *image, const double extent[6]);
/* Lists an array of one component, unless it is VTK's own bookkeeping. Returns its place, or NULL. */
struct vtk_array *vtk_image_add(struct vtk_image *image, const char *name, struct vtk_array array);
/* Gives the reader the shape, the spacing and the place of the chosen array. */
int vtk_image_choose(struct vtk_image *image, const char *wanted, const struct vtk_array **chosen);

#endif
