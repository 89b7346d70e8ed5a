/* Reads a design, or a direction, from a NetCDF result, an array, a scan, an STL or a built-in lattice, a range of
 * x-planes at a time. Nothing here is collective: each rank opens the file and reads its own planes. */
#ifndef STARCELL_IO_VOLUME_DESIGN_H
#define STARCELL_IO_VOLUME_DESIGN_H

#include "base/error.h"
#include "io/result/result_read.h"
#include "io/volume/stl_cell.h"
#include "io/volume/value_rule.h"
#include "settings/settings.h"

struct design_reading {
    enum design_values values;
    struct labels labels;        /* these three are for arrays and scans */
    const struct phases *phases; /* may be NULL; see value_rule_of_phases */
    struct scan_request scan;
    const struct settings *settings; /* complete an STL or lattice:NAME as shape.h says; NULL refuses those */
    bool takes_family;               /* the caller then chooses one of its cells; otherwise a family is refused */
};

struct design_file;

/* Tells the format from the content. Of a NetCDF result it takes the last whole frame. */
int design_open(struct design_file **file, const char *path, enum design_values values);
int design_open_cell(struct design_file **file, const char *path, const struct design_reading *reading);
/* The array must outlive the file. */
int design_open_array(struct design_file **file, const struct starcell_array *array,
                      const struct design_reading *reading);
/* NULL is allowed. */
void design_close(struct design_file *file);

/* For messages. */
const char *design_name(const struct design_file *file);
/* Whether it is a NetCDF result rather than an array. */
bool design_is_result(const struct design_file *file);
/* NULL unless it is a family. */
const struct family *design_family(const struct design_file *file);
/* Makes the file stand for its family's cell at a value that the family holds. */
void design_choose(struct design_file *file, double value);
/* Whether it has a smooth surface. Its densities are then 1 at the voxel centres inside that, and 0 elsewhere. */
bool design_is_part(const struct design_file *file);
/* Whether it is an STL or a lattice. */
bool design_is_shape(const struct design_file *file);
/* NULL unless it is an STL. */
const struct stl_cell *design_stl(const struct design_file *file);
/* Whether it is a lattice with sharp corners. */
bool design_is_sharp(const struct design_file *file);
/* NULL unless it is an array or a scan. */
const struct scan_facts *design_scan(const struct design_file *file);
const struct value_rule *design_rule(const struct design_file *file);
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

/* Changes each value by itself, in place. */
struct value_map {
    void (*apply)(double *values, size_t count, const void *closure);
    const void *closure;
};

/* As design_read followed by the map, and faster. */
int design_read_mapped(struct design_file *file, struct value_map map, double *values, int first, int count);
/* As design_read for a part's level set, in the units of its grid's lengths. */
int design_read_level_set(struct design_file *file, double *values, int first, int count);

#endif
