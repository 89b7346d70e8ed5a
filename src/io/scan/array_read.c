/* A caller's array, read in place. */
#include "io/scan/formats.h"

struct array_reader {
    struct reader reader;
    const struct starcell_array *array;
};

static int visit_array(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    (void)box;
    const struct starcell_array *array = ((const struct array_reader *)reader)->array;
    struct patch patch = {.bytes = array->values, .type = reader->type};
    for (int axis = 0; axis < 3; axis++) {
        patch.box.count[axis] = reader->shape[axis];
        patch.strides[axis] = axis < reader->axes ? array->strides[axis] : 0;
    }
    return visitor.take(&patch, visitor.closure);
}

int array_open(struct reader **reader, const struct starcell_array *array)
{
    TRY(reader_create(reader, sizeof(struct array_reader), "the array", SCAN_ARRAY));
    ((struct array_reader *)*reader)->array = array;
    (*reader)->visit = visit_array;
    (*reader)->reads_planes = true;
    if (!array->values || !array->type)
        return fail(STARCELL_ERR_ARGUMENT, "the array's %s is NULL", array->type ? "pointer to its values" : "type");
    const char *end = item_type_parse(array->type, &(*reader)->type);
    if (!end || *end)
        return fail(STARCELL_ERR_ARGUMENT,
                    "the array has the data type \"%s\"; it must be real, integer or boolean, such as \"f8\"",
                    array->type);
    if (array->dimension != 2 && array->dimension != 3)
        return fail(STARCELL_ERR_ARGUMENT, "the array has %d axes; it must have 2 or 3", array->dimension);
    const uint64_t shape[] = {array->points[0], array->points[1], array->points[2]};
    return reader_set_shape(*reader, array->dimension, shape, NULL);
}
