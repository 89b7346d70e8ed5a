#include "io/scan/flat.h"

#include "base/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A batch of rows fits the cache, and a gap of less than a page is cheaper to read than to skip. */
enum { BATCH_BYTES = 1 << 18, GAP_BYTES = 1 << 12 };

struct batches {
    int slow;     /* the slowest axis; rows follow each other along the second */
    int64_t span; /* of one row, in items */
    int64_t rows; /* in a full batch */
};

static struct batches plan_batches(const struct flat_reader *flat, const struct voxel_box *box)
{
    const int fast = flat->reader.reads_planes ? 2 : 0;
    const int64_t size = (int64_t)flat->type.size, pitch = flat->strides[1];
    const int64_t span = (box->count[fast] - 1) * flat->strides[fast] + 1;
    const int64_t rows = (pitch - span) * size <= GAP_BYTES ? 1 + BATCH_BYTES / (pitch * size) : 1;
    return (struct batches){2 - fast, span, least_of(rows, box->count[1])};
}

static int visit_batches(const struct flat_reader *flat, struct stream *stream, const struct voxel_box *box,
                         struct batches batches, unsigned char *bytes, struct patch_visitor visitor)
{
    const size_t size = flat->type.size;
    struct patch patch = {*box, bytes, {0}, flat->reader.type};
    for (int axis = 0; axis < 3; axis++)
        patch.strides[axis] = flat->strides[axis] * (ptrdiff_t)size;
    int64_t *const first = patch.box.first, *const count = patch.box.count;
    count[batches.slow] = 1;
    for (; first[batches.slow] < box_end(box, batches.slow); first[batches.slow]++)
        for (first[1] = box->first[1]; first[1] < box_end(box, 1); first[1] += batches.rows) {
            count[1] = least_of(batches.rows, box_end(box, 1) - first[1]);
            const int64_t items = (count[1] - 1) * flat->strides[1] + batches.span;
            const int64_t start =
                flat->first + first[0] * flat->strides[0] + first[1] * flat->strides[1] + first[2] * flat->strides[2];
            TRY(stream_read(stream, (uint64_t)start * size, bytes, (size_t)items * size));
            if (flat->type.swapped)
                items_swap(bytes, (size_t)items, size);
            TRY(visitor.take(&patch, visitor.closure));
        }
    const bool reaches_end = box_end(box, batches.slow) == flat->reader.shape[batches.slow];
    return flat->is_read_whole || reaches_end ? stream_finish(stream) : STARCELL_OK;
}

static int flat_visit(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    const struct flat_reader *flat = (const struct flat_reader *)reader;
    const struct batches batches = plan_batches(flat, box);
    struct stream *stream = NULL;
    unsigned char *bytes = NULL;
    int status = stream_open(&stream, &flat->source);
    if (status == STARCELL_OK) {
        bytes = malloc((size_t)((batches.rows - 1) * flat->strides[1] + batches.span) * flat->type.size);
        status = bytes ? visit_batches(flat, stream, box, batches, bytes, visitor) : fail_memory();
    }
    free(bytes);
    stream_close(stream);
    return status;
}

int flat_create(struct reader **reader, size_t size, const char *path, enum scan_kind kind)
{
    TRY(reader_create(reader, size, path, kind));
    memcpy(((struct flat_reader *)*reader)->source.path, (*reader)->name, sizeof(*reader)->name);
    (*reader)->visit = flat_visit;
    return STARCELL_OK;
}

int flat_lay_out(struct flat_reader *flat, struct item_type type, enum flat_order order, const struct layers *layers)
{
    struct reader *reader = &flat->reader;
    const struct layers given = layers ? *layers : (struct layers){{1, 1}, {0, 0}};
    const int64_t voxels = reader->shape[0] * reader->shape[1] * reader->shape[2];
    if ((double)voxels * (double)given.count[CHANNEL] * (double)given.count[TIME_POINT] > 0x1p56)
        return fail(STARCELL_ERR_FORMAT, "%s declares more values than any file holds", reader->name);
    flat->type = flat->source.coding == CODING_TEXT ? ITEM_DOUBLE : type;
    reader->type = (struct item_type){flat->type.kind, flat->type.size, false};
    reader->reads_planes = order == LAST_AXIS_FASTEST;
    int64_t items = given.count[CHANNEL];
    for (int a = 0; a < 3; a++) {
        const int axis = reader->reads_planes ? 2 - a : a;
        flat->strides[axis] = items;
        items *= reader->shape[axis];
    }
    flat->first = given.chosen[CHANNEL] + given.chosen[TIME_POINT] * items;
    flat->source.size = (uint64_t)(items * given.count[TIME_POINT]) * flat->type.size;
    return STARCELL_OK;
}

static int find_file_size(const struct source *source, uint64_t *size)
{
    struct input input = {0};
    const int status = input_open(&input, source->path);
    *size = input.size;
    input_close(&input);
    return status;
}

int flat_align_with_end(struct flat_reader *flat)
{
    struct source *source = &flat->source;
    uint64_t size = 0;
    TRY(find_file_size(source, &size));
    if (size > source->offset + source->size)
        source->offset = size - source->size;
    return STARCELL_OK;
}

int flat_check_end(const struct flat_reader *flat)
{
    const struct source *source = &flat->source;
    uint64_t size = 0;
    TRY(find_file_size(source, &size));
    if (source->coding == CODING_BINARY && source->packing == PACKING_NONE &&
        size > source->offset + source->size + strlen("\r\n"))
        return fail(STARCELL_ERR_FORMAT,
                    "%s holds %" PRIu64 " bytes of data, but the shape and type in %s give only %" PRIu64, source->path,
                    size - source->offset, flat->reader.name, source->size);
    return STARCELL_OK;
}
