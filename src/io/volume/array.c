#include "io/volume/array.h"

#include "base/input.h"
#include "io/volume/items.h"

static int read_header(const struct starcell_array *array, struct grid *grid, struct item_type *type)
{
    if (!array->values || !array->type)
        return fail(STARCELL_ERR_ARGUMENT, "the array's %s is NULL", array->type ? "pointer to its values" : "type");
    const char *end = item_type_parse(array->type, type);
    if (!end || *end)
        return fail(STARCELL_ERR_ARGUMENT,
                    "the array has the data type \"%s\"; it must be real, integer or boolean, such as \"f8\"",
                    array->type);
    if (array->dimension != 2 && array->dimension != 3)
        return fail(STARCELL_ERR_ARGUMENT, "the array has %d axes; it must have 2 or 3", array->dimension);
    const uint64_t shape[] = {array->points[0], array->points[1], array->points[2]};
    return grid_from_shape(grid, ARRAY_NAME, array->dimension, shape) == STARCELL_OK ? STARCELL_OK
                                                                                     : STARCELL_ERR_ARGUMENT;
}

int array_check(const struct starcell_array *array, struct grid *grid)
{
    struct item_type type;
    return read_header(array, grid, &type);
}

int array_read(const struct starcell_array *array, double *values, int first, int count)
{
    struct grid grid;
    struct item_type type;
    TRY(read_header(array, &grid, &type));
    TRY(input_check_planes(ARRAY_NAME, &grid, first, count));
    const unsigned char *bytes = array->values;
    const int last = grid.dim - 1, rows = grid.dim == 3 ? grid.n[1] : 1;
    const size_t length = (size_t)grid.n[last];
    /* With x inside, the next row of an array in Fortran order is still in the cache. */
    for (ptrdiff_t j = 0; j < rows; j++)
        for (ptrdiff_t i = 0; i < count; i++)
            items_convert(values + (size_t)(i * rows + j) * length,
                          bytes + (first + i) * array->strides[0] + j * array->strides[1], array->strides[last], length,
                          type);
    return STARCELL_OK;
}
