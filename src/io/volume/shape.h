/* A part that brings no grid: an STL or a built-in lattice. It is sampled as it is read. */
#ifndef STARCELL_IO_VOLUME_SHAPE_H
#define STARCELL_IO_VOLUME_SHAPE_H

#include "geometry/lattice.h"
#include "io/volume/stl_cell.h"
#include "settings/settings.h"

struct shape_file {
    struct stl_cell stl; /* one of these two */
    struct lattice lattice;
    struct grid voxels, level_set;
};

/* The settings give the grid and the lengths where they have them, and a lattice's volume fraction. Close the shape
 * also after a failure. */
int shape_open_stl(struct shape_file *shape, const struct input *input, const struct settings *settings);
int shape_open_lattice(struct shape_file *shape, const char *name, const struct settings *settings);
void shape_close(struct shape_file *shape);

/* Planes [first, first + count) of each grid. */
int shape_read_voxels(const struct shape_file *shape, double *values, int first, int count);
int shape_read_level_set(const struct shape_file *shape, double *values, int first, int count);

#endif
