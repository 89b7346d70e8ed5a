#include "io/volume/cell_values.h"

#include "io/scan/formats.h"

#include <inttypes.h>
#include <stdlib.h>

struct destination {
    struct voxel_box box;
    double *values;
};

static int take_patch(const struct patch *patch, void *closure)
{
    const struct destination *destination = closure;
    patch_convert(*patch, NULL, &destination->box, destination->values);
    return STARCELL_OK;
}

static int take_shape(struct cell_values *read, const struct reader *reader, int dim, const int most[3])
{
    if (reader->axes != dim && reader->axes != 1)
        return fail(STARCELL_ERR_ARGUMENT, "%s has %d axes; for a %dD cell it must have %d, or 1 for a row along x",
                    reader->name, reader->axes, dim, dim);
    read->axes = reader->axes;
    for (int axis = 0; axis < 3; axis++) {
        if (reader->shape[axis] > most[axis])
            return fail(STARCELL_ERR_ARGUMENT,
                        "%s has %" PRId64 " cells along %c; with this cell and format the most is %d", reader->name,
                        reader->shape[axis], 'x' + axis, most[axis]);
        read->cells[axis] = (int)reader->shape[axis];
    }
    return STARCELL_OK;
}

static int read_array(struct cell_values *read, struct reader **reader, const struct input *input, int dim,
                      const int most[3])
{
    enum input_format format = FORMAT_UNKNOWN;
    TRY(input_find_format(input, &format));
    if (format != FORMAT_NPY)
        return fail(STARCELL_ERR_FORMAT, "%s is not a .npy array; save the cells' values with numpy.save", input->name);
    TRY(npy_open(reader, input, NULL));
    TRY(take_shape(read, *reader, dim, most));
    const int64_t *shape = (*reader)->shape;
    read->values = calloc((size_t)(shape[0] * shape[1] * shape[2]), sizeof *read->values);
    if (!read->values)
        return fail_memory();
    struct destination destination = {{.count = {shape[0], shape[1], shape[2]}}, read->values};
    return (*reader)->visit(*reader, &destination.box, (struct patch_visitor){take_patch, &destination});
}

int cell_values_read(struct cell_values *read, const char *path, int dim, const int most[3])
{
    *read = (struct cell_values){0};
    struct input input;
    struct reader *reader = NULL;
    int status = input_open(&input, path);
    if (status == STARCELL_OK)
        status = read_array(read, &reader, &input, dim, most);
    reader_close(reader);
    input_close(&input);
    return status;
}
