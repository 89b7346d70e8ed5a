/* Reads a design, or a direction, from a NetCDF result, a .npy array, a .vti file, pictures, a caller's array, an
 * STL or a built-in lattice, a range of x-planes at a time. Nothing here is collective: each rank opens the file and
 * reads its own planes. */
#ifndef STARCELL_IO_VOLUME_DESIGN_H
#define STARCELL_IO_VOLUME_DESIGN_H

#include "base/error.h"
#include "io/result/result_read.h"
#include "io/volume/stl_cell.h"
#include "settings/settings.h"

enum design_values {
    VALUES_DENSITY, /* in [0, 1]; an excess of the size of rounding is clipped, and a picture's white is 1 */
    VALUES_FINITE
};

struct design_file;

/* Tells the format from the content. Of a NetCDF result it takes the last whole frame. */
int design_open(struct design_file **file, const char *path, enum design_values values);
/* The same, but also takes an STL or lattice:NAME, which the settings complete as shape.h says. */
int design_open_cell(struct design_file **file, const char *path, enum design_values values,
                     const struct settings *settings);
/* The array must outlive the file. */
int design_open_array(struct design_file **file, const struct starcell_array *array, enum design_values values);
/* NULL is allowed. */
void design_close(struct design_file *file);

/* For messages. */
const char *design_name(const struct design_file *file);
/* Whether it is a NetCDF result rather than an array. */
bool design_is_result(const struct design_file *file);
/* Whether it has a smooth surface. Its densities are then 1 at the voxel centres inside that, and 0 elsewhere. */
bool design_is_part(const struct design_file *file);
/* Whether it is an STL or a lattice. */
bool design_is_shape(const struct design_file *file);
/* NULL unless it is an STL. */
const struct stl_cell *design_stl(const struct design_file *file);
/* Whether the file gives the cell's lengths. */
bool design_has_lengths(const struct design_file *file);
/* How the file's order maps to the axes, in words. */
const char *design_axes(const struct design_file *file);
/* Lengths are the recorded ones, or else 1. */
const struct grid *design_grid(const struct design_file *file);
/* Over the same cell. A shape's level set has more points than its voxels. */
const struct grid *design_level_set_grid(const struct design_file *file);
/* Lays over `settings` what a result records about its problem: the sections grid, discretization, material, target
 * and regularization, the solves' tolerance and limit, and the precision. For an array it does nothing. */
int design_recorded_settings(const struct design_file *file, struct settings *settings);
/* Empty unless it is a result. */
int design_run_record(const struct design_file *file, struct run_record *record);

/* Reads planes [first, first + count) in C order. Refuses a value that is not allowed, naming its place. */
int design_read(struct design_file *file, double *values, int first, int count);
/* The same for a part's level set, in the units of its grid's lengths. */
int design_read_level_set(struct design_file *file, double *values, int first, int count);

#endif
