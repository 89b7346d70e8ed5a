/* A folder of pictures, each of which has a reader of its own while it is read. */
#include "io/scan/formats.h"
#include "io/scan/slice_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct folder_reader {
    struct reader reader;
    struct slice_names names;
    int64_t *ends; /* the slices up to and with each file */
    char *channel; /* may be NULL */
};

static int open_picture(const struct folder_reader *folder, int file, struct reader **picture)
{
    char path[PATH_MAX + NAME_MAX + 2];
    (void)snprintf(path, sizeof path, "%s/%s", folder->reader.name, folder->names.entries[file]->d_name);
    struct input input;
    enum input_format format = FORMAT_UNKNOWN;
    int status = input_open(&input, path);
    if (status == STARCELL_OK)
        status = input_find_format(&input, &format);
    reader_opener *open = format == FORMAT_PNG    ? png_open
                          : format == FORMAT_TIFF ? tiff_open
                          : format == FORMAT_BMP  ? bmp_open
                                                  : NULL;
    if (status == STARCELL_OK)
        status = open ? open(picture, &input, folder->channel)
                      : fail(STARCELL_ERR_FORMAT, "%s is neither a PNG nor a TIFF picture, nor a BMP", path);
    input_close(&input);
    return status;
}

static int64_t count_slices(const struct reader *reader, int file)
{
    struct reader *picture = NULL;
    const int status = open_picture((const struct folder_reader *)reader, file, &picture);
    const int64_t slices = status == STARCELL_OK ? picture->shape[2] : 1;
    reader_close(picture);
    return slices;
}

static void take_first(struct reader *folder, const struct reader *picture)
{
    struct reader own = *folder;
    *folder = *picture;
    memcpy(folder->name, own.name, sizeof own.name);
    if (*own.array)
        memcpy(folder->array, own.array, sizeof own.array);
    folder->remarks = own.remarks;
    folder->visit = own.visit;
    folder->release = own.release;
    text_add(&folder->remarks, "%s", picture->remarks.length ? picture->remarks.bytes : "");
}

static int append(struct reader *folder, const struct reader *picture)
{
    const int64_t slice = folder->shape[2] + 1;
    if (picture->shape[0] != folder->shape[0] || picture->shape[1] != folder->shape[1] ||
        picture->white != folder->white)
        return fail(STARCELL_ERR_FORMAT,
                    "%s: slice %" PRId64 " has %" PRId64 " x %" PRId64 " pixels with white at %.0f, but the first has "
                    "%" PRId64 " x %" PRId64 " and %.0f",
                    picture->name, slice, picture->shape[0], picture->shape[1], picture->white, folder->shape[0],
                    folder->shape[1], folder->white);
    if (picture->offset != folder->offset || picture->slope != folder->slope ||
        picture->transposed != folder->transposed ||
        memcmp(picture->reversed, folder->reversed, sizeof folder->reversed) != 0)
        return fail(STARCELL_ERR_FORMAT, "%s: slice %" PRId64 " has another calibration or orientation than the first",
                    picture->name, slice);
    if (!item_types_equal(picture->type, folder->type))
        folder->type = ITEM_DOUBLE;
    folder->shape[2] += picture->shape[2];
    folder->axes = 3;
    return STARCELL_OK;
}

struct shift {
    int64_t slices;
    struct patch_visitor visitor;
};

static int take_shifted(const struct patch *patch, void *closure)
{
    const struct shift *shift = closure;
    struct patch shifted = *patch;
    shifted.box.first[2] += shift->slices;
    return shift->visitor.take(&shifted, shift->visitor.closure);
}

static int visit_picture(struct reader *picture, const struct voxel_box *box, int64_t first, int64_t end,
                         struct patch_visitor visitor)
{
    if (picture->shape[2] != end - first || box_end(box, 0) > picture->shape[0] || box_end(box, 1) > picture->shape[1])
        return fail_changed(picture);
    struct voxel_box own = *box;
    own.first[2] = box->first[2] - least_of(first, box->first[2]);
    own.count[2] = least_of(end, box_end(box, 2)) - first - own.first[2];
    return picture->visit(picture, &own, (struct patch_visitor){take_shifted, &(struct shift){first, visitor}});
}

static int visit(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    const struct folder_reader *folder = (const struct folder_reader *)reader;
    int64_t first = 0;
    for (int f = 0; f < folder->names.count && first < box_end(box, 2); first = folder->ends[f++]) {
        if (folder->ends[f] <= box->first[2])
            continue;
        struct reader *picture = NULL;
        int status = open_picture(folder, f, &picture);
        if (status == STARCELL_OK)
            status = visit_picture(picture, box, first, folder->ends[f], visitor);
        reader->findings |= picture ? picture->findings : 0;
        reader_close(picture);
        TRY(status);
    }
    if (reader->findings & FOUND_SHAPE_IN_ALPHA && reader->findings & FOUND_OPAQUE_BLANK)
        return fail(STARCELL_ERR_FORMAT,
                    "%s has slices with a shape on a transparent ground, and opaque ones of one dark colour; if those "
                    "are solid, give --array alpha",
                    reader->name);
    return STARCELL_OK;
}

static void release(struct reader *reader)
{
    struct folder_reader *folder = (struct folder_reader *)reader;
    slice_names_release(&folder->names);
    free(folder->ends);
    free(folder->channel);
}

int folder_open(struct reader **reader, const char *path, const char *wanted)
{
    TRY(reader_create(reader, sizeof(struct folder_reader), path, SCAN_PICTURE));
    struct folder_reader *folder = (struct folder_reader *)*reader;
    (*reader)->visit = visit;
    (*reader)->release = release;
    TRY(slice_names_find(&folder->names, *reader, wanted, count_slices));
    const bool wants_channel = wanted && !*(*reader)->array;
    folder->channel = wants_channel ? strdup(wanted) : NULL;
    folder->ends = calloc((size_t)folder->names.count, sizeof *folder->ends);
    if (!folder->ends || (wants_channel && !folder->channel))
        return fail_memory();
    for (int f = 0; f < folder->names.count; f++) {
        struct reader *picture = NULL;
        int status = open_picture(folder, f, &picture);
        if (status == STARCELL_OK && f == 0)
            take_first(*reader, picture);
        else if (status == STARCELL_OK)
            status = append(*reader, picture);
        reader_close(picture);
        TRY(status);
        folder->ends[f] = (*reader)->shape[2];
    }
    return STARCELL_OK;
}
