#include "io/volume/design.h"

#include "base/input.h"
#include "base/text.h"
#include "io/result/result_read.h"
#include "io/volume/shape.h"
#include "io/volume/stl_read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct design_file {
    struct input input;
    struct value_rule rule;
    struct grid grid;
    bool is_callers;   /* array */
    struct scan *scan; /* one of these three */
    struct result_reader *result;
    struct shape_file *shape;
};

/* `lattice` is NULL for an STL. */
static int open_shape(struct design_file *file, const char *lattice, const struct settings *settings)
{
    if (!settings)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s is a surface, but an array is needed here; `starcell export` makes a .npy of it",
                    file->input.name);
    file->shape = calloc(1, sizeof *file->shape);
    if (!file->shape)
        return fail_memory();
    TRY(lattice ? shape_open_lattice(file->shape, lattice, settings)
                : shape_open_stl(file->shape, &file->input, settings));
    file->grid = file->shape->voxels;
    return STARCELL_OK;
}

static int open_result(struct design_file *file, enum input_format format, bool takes_family)
{
    TRY(result_reader_open(&file->result, &file->input, format, &file->grid));
    if (design_family(file) && !takes_family)
        return fail(STARCELL_ERR_ARGUMENT,
                    "%s is a family, but one cell is needed here; `starcell export --at VALUE` makes a .npy of one",
                    file->input.name);
    return STARCELL_OK;
}

static int open_reader(struct design_file *file, const struct design_reading *reading)
{
    const struct input *input = &file->input;
    enum input_format format = FORMAT_UNKNOWN;
    TRY(input_find_format(input, &format));
    if (stl_recognize(input, format))
        return open_shape(file, NULL, reading->settings);
    const bool wants_scan =
        reading->scan.array || reading->scan.crop.axes > 0 || reading->labels.count > 0 || reading->phases;
    if (format == FORMAT_CDF || (format == FORMAT_HDF5 && !wants_scan && hdf5_is_result(input)))
        return open_result(file, format, reading->takes_family);
    if (scan_recognize(input, format))
        return scan_open(&file->scan, input->name, &reading->scan);
    if (format == FORMAT_ZIP)
        return fail(STARCELL_ERR_FORMAT, "%s is an archive, such as .npz; save one array with numpy.save", input->name);
    return fail(STARCELL_ERR_FORMAT,
                "%s is neither a NetCDF result nor a .npy array, nor a TIFF, PNG, BMP, VTK, MetaImage, NRRD, HDF5 or "
                "STL file; for a scan without a header, give --raw NX,NY,NZ,TYPE",
                input->name);
}

static int refuse_value(const struct design_file *file, size_t index, double value)
{
    const size_t plane = grid_plane_points(&file->grid);
    const size_t nz = (size_t)file->grid.n[2];
    const bool density = is_graded(&file->rule);
    char place[80], number[32] = "NaN";
    if (file->grid.dim == 3)
        (void)snprintf(place, sizeof place, "[%zu, %zu, %zu]", index / plane, index % plane / nz, index % nz);
    else
        (void)snprintf(place, sizeof place, "[%zu, %zu]", index / plane, index % plane);
    if (!isnan(value))
        (void)snprintf(number, sizeof number, "%.9g", value);
    struct text message = {0};
    if (file->is_callers)
        text_add(&message, "value %s of the array is %s; it must be %s", place, number,
                 density ? "in [0, 1]" : "finite");
    else
        text_add(&message, "%s holds %s at %s; %s", file->input.name, number, place,
                 density ? "a density must lie in [0, 1]" : "it must be finite");
    if (density && file->scan && isfinite(value)) {
        text_add(&message, ". It has ");
        describe_values(&message, &design_scan(file)->census);
        text_add(&message, ", so say what is solid with --threshold or --label");
    }
    text_to_error(&message);
    return file->is_callers ? STARCELL_ERR_ARGUMENT : STARCELL_ERR_FORMAT;
}

static int read_checked(struct design_file *file, double *values, int first, int count)
{
    TRY(file->scan     ? scan_read(file->scan, NULL, values, first, count)
        : file->result ? result_reader_read(file->result, values, first, count)
                       : shape_read_voxels(file->shape, values, first, count));
    const size_t plane = grid_plane_points(&file->grid);
    const size_t taken = value_rule_check(&file->rule, values, (size_t)count * plane);
    return taken < (size_t)count * plane ? refuse_value(file, (size_t)first * plane + taken, values[taken])
                                         : STARCELL_OK;
}

/* The census knows that there is such a value, and reading tells where. */
static int refuse_first_bad_value(struct design_file *file)
{
    double *plane = calloc(grid_plane_points(&file->grid), sizeof *plane);
    int status = plane ? STARCELL_OK : fail_memory();
    for (int i = 0; i < file->grid.n[0] && status == STARCELL_OK; i++)
        status = read_checked(file, plane, i, 1);
    free(plane);
    return status;
}

/* Hands the file to the caller, or closes it after a failure. */
static int finish_opening(struct design_file **file, struct design_file *opened, int status,
                          const struct design_reading *reading)
{
    const struct scan_facts *scan = design_scan(opened);
    if (scan) {
        opened->grid = scan->grid;
        memcpy(opened->input.name, scan->stored->name, sizeof opened->input.name);
    }
    if (status == STARCELL_OK)
        status = scan && reading->phases ? value_rule_of_phases(&opened->rule, reading->phases, scan)
                                         : value_rule_choose(&opened->rule, reading->values, &reading->labels, scan);
    if (status == STARCELL_OK && scan && !value_rule_suits(&opened->rule, &scan->census))
        status = refuse_first_bad_value(opened);
    if (status == STARCELL_OK)
        *file = opened;
    else
        design_close(opened);
    return status;
}

int design_open(struct design_file **file, const char *path, enum design_values values)
{
    return design_open_cell(file, path, &(struct design_reading){.values = values});
}

int design_open_cell(struct design_file **file, const char *path, const struct design_reading *reading)
{
    *file = NULL;
    struct design_file *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    int status = input_open(&opened->input, path);
    if (lattice_name(path))
        status = open_shape(opened, lattice_name(path), reading->settings);
    else if (status == STARCELL_OK && reading->scan.raw.axes == 0)
        status = open_reader(opened, reading);
    else /* it may be a folder */
        status = scan_open(&opened->scan, path, &reading->scan);
    input_close(&opened->input); /* the readers have their own */
    return finish_opening(file, opened, status, reading);
}

int design_open_array(struct design_file **file, const struct starcell_array *array,
                      const struct design_reading *reading)
{
    *file = NULL;
    struct design_file *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    opened->is_callers = true;
    return finish_opening(file, opened, scan_open_array(&opened->scan, array, &reading->scan), reading);
}

void design_close(struct design_file *file)
{
    if (!file)
        return;
    scan_close(file->scan);
    result_reader_close(file->result);
    if (file->shape)
        shape_close(file->shape);
    free(file->shape);
    free(file);
}

const char *design_name(const struct design_file *file)
{
    return file->input.name;
}

bool design_is_result(const struct design_file *file)
{
    return file->result != NULL;
}

const struct family *design_family(const struct design_file *file)
{
    return file->result ? result_reader_family(file->result) : NULL;
}

void design_choose(struct design_file *file, double value)
{
    result_reader_choose(file->result, value);
}

bool design_is_part(const struct design_file *file)
{
    return file->shape || (file->result && result_reader_has_level_set(file->result));
}

bool design_is_shape(const struct design_file *file)
{
    return file->shape != NULL;
}

bool design_is_sharp(const struct design_file *file)
{
    return file->shape && file->shape->lattice.kind && lattice_is_sharp(&file->shape->lattice);
}

const struct stl_cell *design_stl(const struct design_file *file)
{
    return file->shape && !file->shape->lattice.kind ? &file->shape->stl : NULL;
}

const struct scan_facts *design_scan(const struct design_file *file)
{
    return file->scan ? scan_facts(file->scan) : NULL;
}

const struct value_rule *design_rule(const struct design_file *file)
{
    return &file->rule;
}

bool design_has_lengths(const struct design_file *file)
{
    return !file->scan || design_scan(file)->has_spacing;
}

const char *design_axes(const struct design_file *file)
{
    if (file->scan)
        return design_scan(file)->axes;
    if (design_stl(file) && file->grid.dim == 2)
        return "x and y of the file, in its section at half height";
    return file->shape && !design_stl(file) ? "those of the lattice" : "those of the file";
}

const struct grid *design_grid(const struct design_file *file)
{
    return &file->grid;
}

const struct grid *design_level_set_grid(const struct design_file *file)
{
    return file->shape ? &file->shape->level_set : &file->grid;
}

int design_recorded_settings(const struct design_file *file, struct settings *settings)
{
    return file->result ? result_reader_settings(file->result, settings) : STARCELL_OK;
}

int design_run_record(const struct design_file *file, struct run_record *record)
{
    *record = (struct run_record){0};
    return file->result ? result_reader_record(file->result, record) : STARCELL_OK;
}

int design_read_mapped(struct design_file *file, struct value_map map, double *values, int first, int count)
{
    const size_t voxels = (size_t)count * grid_plane_points(&file->grid);
    const size_t patterns = file->scan ? item_patterns(design_scan(file)->stored->type) : 0;
    /* The census has checked the values, so it is enough to map each that the type can hold. */
    double *table = patterns > 0 && patterns < voxels ? malloc(patterns * sizeof *table) : NULL;
    if (table)
        scan_fill_table(file->scan, table);
    else
        TRY(read_checked(file, values, first, count));
    value_rule_apply(&file->rule, table ? table : values, table ? patterns : voxels);
    if (map.apply)
        map.apply(table ? table : values, table ? patterns : voxels, map.closure);
    const int status = table ? scan_read(file->scan, table, values, first, count) : STARCELL_OK;
    free(table);
    return status;
}

int design_read(struct design_file *file, double *values, int first, int count)
{
    return design_read_mapped(file, (struct value_map){0}, values, first, count);
}

int design_read_level_set(struct design_file *file, double *values, int first, int count)
{
    if (!design_is_part(file))
        return fail(STARCELL_ERR_ARGUMENT, "%s has no level set", file->input.name);
    return file->shape ? shape_read_level_set(file->shape, values, first, count)
                       : result_reader_read_level_set(file->result, values, first, count);
}
