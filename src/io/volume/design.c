#include "io/volume/design.h"

#include "base/input.h"
#include "base/text.h"
#include "io/result/result_read.h"
#include "io/volume/array.h"
#include "io/volume/npy.h"
#include "io/volume/shape.h"
#include "io/volume/stack.h"
#include "io/volume/stl_read.h"
#include "io/volume/vti_read.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct design_file {
    struct input input;
    enum design_values values;
    struct grid grid;
    struct npy_reader *array; /* one of these six */
    const struct starcell_array *memory;
    struct result_reader *result;
    struct stack *stack;
    struct vti_reader *image_data;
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

static int open_reader(struct design_file *file, const struct settings *settings)
{
    const struct input *input = &file->input;
    enum input_format format = FORMAT_UNKNOWN;
    TRY(input_find_format(input, &format));
    if (stl_recognize(input, format))
        return open_shape(file, NULL, settings);
    switch (format) {
    case FORMAT_NPY:
        return npy_open(&file->array, input->name, &file->grid);
    case FORMAT_CDF:
    case FORMAT_HDF5:
        return result_reader_open(&file->result, input, format, &file->grid);
    case FORMAT_PNG:
    case FORMAT_TIFF:
        return stack_open(&file->stack, input->name, &file->grid);
    case FORMAT_XML:
        return vti_open(&file->image_data, input, &file->grid);
    case FORMAT_ZIP:
        return fail(STARCELL_ERR_FORMAT, "%s is an archive, such as .npz; save one array with numpy.save", input->name);
    default:
        return fail(STARCELL_ERR_FORMAT,
                    "%s is neither a NetCDF result nor a .npy array, nor a .vti, STL, PNG or TIFF file", input->name);
    }
}

int design_open(struct design_file **file, const char *path, enum design_values values)
{
    return design_open_cell(file, path, values, NULL);
}

int design_open_cell(struct design_file **file, const char *path, enum design_values values,
                     const struct settings *settings)
{
    *file = NULL;
    struct design_file *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    opened->values = values;
    int status = input_open(&opened->input, path);
    struct stat kind;
    if (lattice_name(path))
        status = open_shape(opened, lattice_name(path), settings);
    else if (status == STARCELL_OK)
        status = open_reader(opened, settings);
    else if (stat(path, &kind) == 0 && S_ISDIR(kind.st_mode))
        status = stack_open(&opened->stack, path, &opened->grid);
    input_close(&opened->input); /* the readers have their own */
    if (status == STARCELL_OK)
        *file = opened;
    else
        design_close(opened);
    return status;
}

int design_open_array(struct design_file **file, const struct starcell_array *array, enum design_values values)
{
    struct grid grid;
    *file = NULL;
    TRY(array_check(array, &grid));
    *file = malloc(sizeof **file);
    if (!*file)
        return fail_memory();
    **file = (struct design_file){.input.name = ARRAY_NAME, .values = values, .grid = grid, .memory = array};
    return STARCELL_OK;
}

void design_close(struct design_file *file)
{
    if (!file)
        return;
    npy_close(file->array);
    result_reader_close(file->result);
    stack_close(file->stack);
    vti_close(file->image_data);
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

bool design_is_part(const struct design_file *file)
{
    return file->shape || (file->result && result_reader_has_level_set(file->result));
}

bool design_is_shape(const struct design_file *file)
{
    return file->shape != NULL;
}

const struct stl_cell *design_stl(const struct design_file *file)
{
    return file->shape && !file->shape->lattice.kind ? &file->shape->stl : NULL;
}

bool design_has_lengths(const struct design_file *file)
{
    return file->result || file->image_data || file->shape;
}

const char *design_axes(const struct design_file *file)
{
    if (file->stack)
        return file->grid.dim == 2 ? "x to the right, y up" : "x to the right, y up, z through the slices";
    if (file->array || file->memory)
        return file->grid.dim == 2 ? "the array's indices are x, y" : "the array's indices are x, y, z";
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

static int refuse_value(const struct design_file *file, size_t index, double value)
{
    const size_t plane = grid_plane_points(&file->grid);
    const size_t nz = (size_t)file->grid.n[2];
    const bool density = file->values == VALUES_DENSITY;
    char place[80], number[32] = "NaN";
    if (file->grid.dim == 3)
        (void)snprintf(place, sizeof place, "[%zu, %zu, %zu]", index / plane, index % plane / nz, index % nz);
    else
        (void)snprintf(place, sizeof place, "[%zu, %zu]", index / plane, index % plane);
    if (!isnan(value))
        (void)snprintf(number, sizeof number, "%.9g", value);
    const char *advice =
        density && value > 1 && value <= UINT16_MAX && value == floor(value)
            ? ", so divide grey levels by that of the solid, or give homogenize or export a --threshold"
            : "";
    if (file->memory)
        return fail(STARCELL_ERR_ARGUMENT, "value %s of the array is %s; it must be %s%s", place, number,
                    density ? "in [0, 1]" : "finite", advice);
    return fail(STARCELL_ERR_FORMAT, "%s holds %s at %s; %s%s", file->input.name, number, place,
                density ? "a density must lie in [0, 1]" : "it must be finite", advice);
}

static int read_stored(struct design_file *file, double *values, int first, int count)
{
    if (file->result)
        return result_reader_read(file->result, values, first, count);
    if (file->shape)
        return shape_read_voxels(file->shape, values, first, count);
    if (file->array)
        return npy_read(file->array, values, first, count);
    if (file->memory)
        return array_read(file->memory, values, first, count);
    if (file->image_data)
        return vti_read(file->image_data, values, first, count);
    TRY(stack_read(file->stack, values, first, count));
    const double white = file->values == VALUES_DENSITY ? stack_white(file->stack) : 1;
    for (size_t i = 0; i < (size_t)count * grid_plane_points(&file->grid); i++)
        values[i] /= white;
    return STARCELL_OK;
}

int design_read(struct design_file *file, double *values, int first, int count)
{
    TRY(read_stored(file, values, first, count));
    const double rounding = 1e-6; /* a few units in the last place of a float32 */
    const size_t plane = grid_plane_points(&file->grid);
    const bool density = file->values == VALUES_DENSITY;
    for (size_t i = 0; i < (size_t)count * plane; i++) {
        const double value = values[i];
        if (density ? !(value >= -rounding && value <= 1 + rounding) : !isfinite(value))
            return refuse_value(file, (size_t)first * plane + i, value);
        if (density && (value < 0 || value > 1))
            values[i] = value > 1;
    }
    return STARCELL_OK;
}

int design_read_level_set(struct design_file *file, double *values, int first, int count)
{
    if (!design_is_part(file))
        return fail(STARCELL_ERR_ARGUMENT, "%s has no level set", file->input.name);
    return file->shape ? shape_read_level_set(file->shape, values, first, count)
                       : result_reader_read_level_set(file->result, values, first, count);
}
