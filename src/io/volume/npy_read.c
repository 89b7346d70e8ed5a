#include "io/volume/npy.h"

#include "base/input.h"
#include "base/text.h"
#include "io/volume/items.h"
#include "io/volume/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_SIZE = 1 << 16, MAX_ARRAY_AXES = 64, BLOCK_SIZE = MAX_AXIS_POINTS * MAX_ITEM_SIZE };

struct npy_reader {
    struct input input;
    struct grid grid;
    struct item_type type;
    bool fortran_order;
    uint64_t data_offset;
    unsigned char block[BLOCK_SIZE]; /* holds at least one row along x */
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* The header is a Python dictionary. Returns where the value of `name` starts, or "" if it is missing. */
static const char *header_value(const char *header, const char *name)
{
    const char *found = strstr(header, name);
    const char *end = found ? found + strlen(name) : "";
    if (*end != '\'' && *end != '"')
        return "";
    end = skip_spaces(end + 1);
    return *end == ':' ? skip_spaces(end + 1) : "";
}

static bool parse_type(const char *text, struct item_type *type)
{
    const char *end = *text == '\'' || *text == '"' ? item_type_parse(text + 1, type) : NULL;
    return end && *end == *text;
}

static bool parse_shape(const char *text, int *axes, uint64_t shape[MAX_ARRAY_AXES])
{
    if (*text != '(')
        return false;
    *axes = 0;
    for (text = skip_spaces(text + 1); *text != ')'; text = skip_spaces(text + (*text == ','))) {
        if (*text < '0' || *text > '9' || *axes == MAX_ARRAY_AXES)
            return false;
        char *end = NULL;
        shape[(*axes)++] = strtoull(text, &end, 10);
        text = skip_spaces(end + (*end == 'L')); /* Python 2 */
        if (*text != ',' && *text != ')')
            return false;
    }
    return true;
}

static int parse_header(struct npy_reader *reader, const char *header)
{
    const char *name = reader->input.name;
    const char *type = header_value(header, "descr");
    const char *order = header_value(header, "fortran_order");
    reader->fortran_order = strncmp(order, "True", strlen("True")) == 0;
    int axes = 0;
    uint64_t shape[MAX_ARRAY_AXES] = {0};
    if (!*type || (!reader->fortran_order && strncmp(order, "False", strlen("False")) != 0) ||
        !parse_shape(header_value(header, "shape"), &axes, shape))
        return fail(STARCELL_ERR_FORMAT, "%s has a broken .npy header: it must give descr, fortran_order and shape",
                    name);
    if (!parse_type(type, &reader->type))
        return fail(STARCELL_ERR_FORMAT, "%s has the data type %.*s; it must be real, integer or boolean", name,
                    (int)(*type == '[' ? strcspn(type, "]") + 1 : strcspn(type, ",}")), type);
    return grid_from_shape(&reader->grid, name, axes, shape);
}

static int read_header(struct npy_reader *reader)
{
    const struct input *input = &reader->input;
    unsigned char *bytes = reader->block;
    enum { VERSION_OFFSET = 6, LENGTH_OFFSET = 8 };
    TRY(input_read(input, 0, bytes, LENGTH_OFFSET));
    if (input_format(bytes, LENGTH_OFFSET) != FORMAT_NPY)
        return fail(STARCELL_ERR_FORMAT, "%s is not a .npy array", input->name);
    const int version = bytes[VERSION_OFFSET];
    if (version < 1 || version > 3)
        return fail(STARCELL_ERR_FORMAT, "%s has .npy version %d; versions 1 to 3 can be read", input->name, version);
    const size_t length_size = version == 1 ? 2 : 4;
    TRY(input_read(input, LENGTH_OFFSET, bytes, length_size));
    const uint64_t length = number_bits((struct number_type){.size = (int)length_size}, bytes);
    if (length > MAX_HEADER_SIZE)
        return fail(STARCELL_ERR_FORMAT, "%s has a broken .npy header of %" PRIu64 " bytes", input->name, length);
    TRY(input_read(input, LENGTH_OFFSET + length_size, bytes, length));
    bytes[length] = '\0';
    reader->data_offset = LENGTH_OFFSET + length_size + length;
    return parse_header(reader, (const char *)bytes);
}

/* Surplus bytes mean a wrong header or several arrays, and either would be misread. */
static int check_size(const struct npy_reader *reader)
{
    const struct input *input = &reader->input;
    const uint64_t declared = reader->data_offset + grid_points(&reader->grid) * reader->type.size;
    if (input->size != declared)
        return fail(STARCELL_ERR_FORMAT, "%s %s: it has %" PRIu64 " bytes, but its header declares %" PRIu64,
                    input->name, input->size < declared ? "is truncated" : "holds more than one array", input->size,
                    declared);
    return STARCELL_OK;
}

int npy_open(struct npy_reader **reader, const char *path, struct grid *grid)
{
    *reader = NULL;
    struct npy_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    int status = input_open(&opened->input, path);
    if (status == STARCELL_OK)
        status = read_header(opened);
    if (status == STARCELL_OK)
        status = check_size(opened);
    if (status != STARCELL_OK) {
        npy_close(opened);
        return status;
    }
    *grid = opened->grid;
    *reader = opened;
    return STARCELL_OK;
}

static int read_items(struct npy_reader *reader, size_t first, size_t count, void *bytes)
{
    return input_read(&reader->input, reader->data_offset + first * reader->type.size, bytes,
                      count * reader->type.size);
}

static int read_c_order(struct npy_reader *reader, double *values, size_t first, size_t count)
{
    const struct item_type type = reader->type;
    if (type.kind == 'f' && type.size == sizeof(double) && !type.swapped)
        return read_items(reader, first, count, values);
    const size_t most = BLOCK_SIZE / type.size;
    for (size_t done = 0; done < count; done += most) {
        const size_t items = count - done < most ? count - done : most;
        TRY(read_items(reader, first + done, items, reader->block));
        items_convert(values + done, reader->block, (ptrdiff_t)type.size, items, type);
    }
    return STARCELL_OK;
}

/* x is fastest in the file, so the planes are a piece of each row along x. Several rows are read at once. */
static int read_fortran_order(struct npy_reader *reader, double *values, size_t first, size_t count)
{
    const size_t nx = (size_t)reader->grid.n[0];
    const size_t ny = (size_t)reader->grid.n[1];
    const size_t nz = (size_t)reader->grid.n[2];
    const size_t most = BLOCK_SIZE / reader->type.size / nx;
    for (size_t done = 0; done < ny * nz; done += most) {
        const size_t rows = ny * nz - done < most ? ny * nz - done : most;
        TRY(read_items(reader, done * nx + first, (rows - 1) * nx + count, reader->block));
        for (size_t i = 0; i < count; i++)
            for (size_t row = done; row < done + rows; row++)
                values[(i * ny + row % ny) * nz + row / ny] =
                    item_value(reader->block + ((row - done) * nx + i) * reader->type.size, reader->type);
    }
    return STARCELL_OK;
}

int npy_read(struct npy_reader *reader, double *values, int first, int count)
{
    TRY(input_check_planes(reader->input.name, &reader->grid, first, count));
    if (reader->fortran_order)
        return read_fortran_order(reader, values, (size_t)first, (size_t)count);
    const size_t plane = grid_plane_points(&reader->grid);
    return read_c_order(reader, values, (size_t)first * plane, (size_t)count * plane);
}

void npy_close(struct npy_reader *reader)
{
    if (reader)
        input_close(&reader->input);
    free(reader);
}
