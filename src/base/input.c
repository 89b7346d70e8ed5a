#include "base/input.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int input_open(struct input *input, const char *path)
{
    (void)snprintf(input->name, sizeof input->name, "%s", path);
    input->descriptor = -1;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: it is %s", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    input->size = (uint64_t)status.st_size;
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", path, strerror(errno));
    return STARCELL_OK;
}

static int fail_truncated(const struct input *input)
{
    return fail(STARCELL_ERR_FORMAT, "%s is truncated: it has only %" PRIu64 " bytes", input->name, input->size);
}

int input_read(const struct input *input, uint64_t offset, void *bytes, size_t size)
{
    if (offset > input->size || size > input->size - offset)
        return fail_truncated(input);
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(input->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return fail(STARCELL_ERR_FORMAT, "%s was truncated while it was read", input->name);
        else if (errno != EINTR)
            return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", input->name, strerror(errno));
    }
    return STARCELL_OK;
}

void input_close(struct input *input)
{
    if (input->descriptor >= 0)
        (void)close(input->descriptor);
    input->descriptor = -1;
}

int input_open_stream(const char *path, FILE **file, uint64_t *size)
{
    struct input input;
    TRY(input_open(&input, path));
    *size = input.size;
    *file = fdopen(input.descriptor, "rb");
    if (*file)
        return STARCELL_OK;
    input_close(&input);
    return fail_memory();
}

enum input_format input_format(const void *bytes, size_t size)
{
    static const struct {
        const char *signature;
        enum input_format format;
    } formats[] = {
        {"\223NUMPY", FORMAT_NPY},     {"CDF\1", FORMAT_CDF},          {"CDF\2", FORMAT_CDF},
        {"CDF\5", FORMAT_CDF},         {"\211HDF", FORMAT_HDF5},       {"PK\3\4", FORMAT_ZIP},
        {"\211PNG", FORMAT_PNG},       {"II*", FORMAT_TIFF},           {"II+", FORMAT_TIFF},
        {"MM", FORMAT_TIFF},           {"<?xml", FORMAT_XML},          {"<VTKFile", FORMAT_XML},
        {"\xEF\xBB\xBF<", FORMAT_XML}, {"<!--", FORMAT_XML},           {"BM", FORMAT_BMP},
        {"NRRD0", FORMAT_NRRD},        {"# vtk DataFile", FORMAT_VTK}, {"\xEF\xBB\xBF# vtk Data", FORMAT_VTK}};
    for (size_t f = 0; f < sizeof formats / sizeof formats[0]; f++) {
        const size_t length = strlen(formats[f].signature);
        if (size >= length && memcmp(bytes, formats[f].signature, length) == 0)
            return formats[f].format;
    }
    return FORMAT_UNKNOWN;
}

int input_find_format(const struct input *input, enum input_format *format)
{
    char signature[INPUT_SIGNATURE_SIZE];
    if (input->size == 0)
        return fail(STARCELL_ERR_FORMAT, "%s is empty", input->name);
    const size_t size = input->size < sizeof signature ? input->size : sizeof signature;
    TRY(input_read(input, 0, signature, size));
    *format = input_format(signature, size);
    return STARCELL_OK;
}

static bool shape_fits(int axes, const uint64_t *shape)
{
    if (axes != 2 && axes != 3)
        return false;
    for (int axis = 0; axis < axes; axis++)
        if (shape[axis] < 2 || shape[axis] > MAX_AXIS_POINTS)
            return false;
    return axes == 2 || shape[1] * shape[2] <= MAX_PLANE_POINTS;
}

int refuse_shape(const char *name, int axes, const uint64_t *shape)
{
    struct text message = {0};
    text_add(&message, "%s has the shape (", name);
    for (int axis = 0; axis < axes; axis++)
        text_add(&message, "%s%" PRIu64, axis ? ", " : "", shape[axis]);
    text_add(&message, "); a grid has 2 or 3 axes of 2 to %d points each, and ny times nz is at most %d",
             MAX_AXIS_POINTS, MAX_PLANE_POINTS);
    text_to_error(&message);
    return STARCELL_ERR_FORMAT;
}

int grid_from_shape(struct grid *grid, const char *name, int axes, const uint64_t *shape)
{
    if (!shape_fits(axes, shape))
        return refuse_shape(name, axes, shape);
    *grid = (struct grid){axes, {1, 1, 1}, {1, 1, 1}, false};
    for (int axis = 0; axis < axes; axis++)
        grid->n[axis] = (int)shape[axis];
    return STARCELL_OK;
}

int input_check_planes(const char *name, const struct grid *grid, int first, int count)
{
    if (first < 0 || count < 0 || count > grid->n[0] - first)
        return fail(STARCELL_ERR_ARGUMENT, "cannot read %d planes from plane %d on: %s has %d", count, first, name,
                    grid->n[0]);
    return STARCELL_OK;
}
