/* Raw appended data is not XML, and XML parsers stop at it. So the few tags that matter are searched for. */
#include "io/volume/vti_read.h"

#include "base/text.h"
#include "io/volume/vti_data.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct vti_reader {
    char name[PATH_MAX];
    void *mapping;
    size_t size;
    struct grid grid;
    struct vti_data data;
};

/* `start` is NULL if there is no such text. */
struct span {
    const char *start, *end;
};

struct attribute {
    char text[256];
};

/* The first tag that opens with `opening`, up to and with its ">". */
static struct span find_tag(struct span within, const char *opening)
{
    const char *start =
        within.start ? memmem(within.start, (size_t)(within.end - within.start), opening, strlen(opening)) : NULL;
    const char *end = start ? memchr(start, '>', (size_t)(within.end - start)) : NULL;
    return end ? (struct span){start, end + 1} : (struct span){0};
}

static struct span after(struct span tag, struct span within)
{
    return (struct span){tag.end, within.end};
}

/* Empty if the tag lacks it. */
static struct attribute attribute(struct span tag, const char *name)
{
    struct attribute value = {""};
    const size_t length = strlen(name);
    for (const char *at = tag.start; at && (size_t)(tag.end - at) > length + 3; at++) {
        if (!isspace((unsigned char)*at) || strncmp(at + 1, name, length) != 0 || at[length + 1] != '=')
            continue;
        const char *start = at + length + 3, *end = memchr(start, start[-1], (size_t)(tag.end - start));
        (void)snprintf(value.text, sizeof value.text, "%.*s", end ? (int)(end - start) : 0, start);
        break;
    }
    return value;
}

static bool attribute_is(struct span tag, const char *name, const char *value)
{
    return strcmp(attribute(tag, name).text, value) == 0;
}

/* Leaves the values as they are if the attribute is missing. */
static int read_numbers(const struct vti_reader *reader, struct span tag, const char *name, int count, double *values)
{
    struct attribute value = attribute(tag, name);
    char *next = value.text;
    for (int v = 0; v < count && *value.text; v++) {
        const char *start = next;
        values[v] = strtod(start, &next);
        if (next == start || !isfinite(values[v]))
            return fail(STARCELL_ERR_FORMAT, "%s: %s is \"%s\"; it must be %d numbers", reader->name, name, value.text,
                        count);
    }
    return STARCELL_OK;
}

/* The array that the section names as its scalars, or else the one named density, or else its first scalar one. */
static struct span find_array(struct span piece, const char *opening, const char *closing)
{
    const struct span section = find_tag(piece, opening);
    const struct span end = find_tag(after(section, piece), closing);
    const struct span content = {end.start ? section.end : NULL, end.start};
    const struct attribute scalars = attribute(section, "Scalars");
    struct span first = {0};
    for (struct span tag = find_tag(content, "<DataArray"); tag.start;
         tag = find_tag(after(tag, content), "<DataArray")) {
        if (!attribute_is(tag, "NumberOfComponents", "") && !attribute_is(tag, "NumberOfComponents", "1"))
            continue;
        if (attribute_is(tag, "Name", *scalars.text ? scalars.text : "density"))
            return tag;
        first = first.start ? first : tag;
    }
    return first;
}

static int read_grid(struct vti_reader *reader, struct span image, bool on_points)
{
    double extent[6] = {0}, spacing[3] = {1, 1, 1}, lengths[3] = {1, 1, 1};
    TRY(read_numbers(reader, image, "WholeExtent", 6, extent));
    TRY(read_numbers(reader, image, "Spacing", 3, spacing));
    uint64_t shape[3] = {0};
    int axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double voxels = extent[2 * axis + 1] - extent[2 * axis] + on_points;
        if (voxels <= 1)
            continue;
        shape[axes] = (uint64_t)fmin(voxels, UINT32_MAX);
        lengths[axes] = voxels * spacing[axis];
        if (!isnormal(lengths[axes++]) || spacing[axis] < 0)
            return fail(STARCELL_ERR_FORMAT, "%s: Spacing gives %g along %c; it must be a number > 0", reader->name,
                        spacing[axis], 'x' + axis);
    }
    TRY(grid_from_shape(&reader->grid, reader->name, axes, shape));
    memcpy(reader->grid.length, lengths, sizeof lengths);
    return STARCELL_OK;
}

static int read_type(const struct vti_reader *reader, const char *name, bool big_endian, struct number_type *type)
{
    static const char *const kinds[] = {[NUMBER_UNSIGNED] = "UInt", [NUMBER_SIGNED] = "Int", [NUMBER_REAL] = "Float"};
    for (int kind = NUMBER_UNSIGNED; kind <= NUMBER_REAL; kind++)
        for (int size = kind == NUMBER_REAL ? 4 : 1; size <= 8; size *= 2) {
            char known[24];
            (void)snprintf(known, sizeof known, "%s%d", kinds[kind], 8 * size);
            *type = (struct number_type){kind, size, big_endian};
            if (strcmp(name, known) == 0)
                return STARCELL_OK;
        }
    return fail(STARCELL_ERR_FORMAT, "%s has the type \"%s\"; it must be an integer or floating-point one",
                reader->name, name);
}

static int locate_data(struct vti_reader *reader, struct span array, struct span appended)
{
    struct vti_data *data = &reader->data;
    data->start = array.end;
    data->encoding = attribute_is(array, "format", "ascii") ? VTI_ASCII : VTI_BASE64;
    if (!attribute_is(array, "format", "appended")) {
        /* ParaView may put information keys before the values. */
        for (struct span rest = {data->start, data->end};; rest.start = data->start) {
            while (rest.start < rest.end && isspace((unsigned char)*rest.start))
                rest.start++;
            const struct span key = find_tag(rest, "<");
            const struct span end = key.start == rest.start ? find_tag(rest, "</InformationKey") : (struct span){0};
            if (!end.start)
                return STARCELL_OK;
            data->start = end.end;
        }
    }
    double offset = 0;
    TRY(read_numbers(reader, array, "offset", 1, &offset));
    const char *mark = appended.start ? memchr(appended.end, '_', (size_t)(data->end - appended.end)) : NULL;
    if (!mark || offset < 0 || offset >= (double)(data->end - mark))
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it lacks its appended data", reader->name);
    data->start = mark + 1 + (size_t)offset;
    data->encoding = attribute_is(appended, "encoding", "raw") ? VTI_RAW : VTI_BASE64;
    return STARCELL_OK;
}

static int read_header(struct vti_reader *reader)
{
    const struct span whole = {reader->mapping, (const char *)reader->mapping + reader->size};
    const struct span appended = find_tag(whole, "<AppendedData");
    const struct span text = {whole.start, appended.start ? appended.start : whole.end};
    const struct span file = find_tag(text, "<VTKFile"), image = find_tag(text, "<ImageData");
    if (!image.start || !attribute_is(file, "type", "ImageData"))
        return fail(STARCELL_ERR_FORMAT, "%s is XML, but not VTK image data (.vti)", reader->name);
    if (find_tag(after(find_tag(text, "<Piece"), text), "<Piece").start)
        return fail(STARCELL_ERR_FORMAT, "%s is in several pieces; save it as one", reader->name);
    const struct span cells = find_array(text, "<CellData", "</CellData");
    const struct span array = cells.start ? cells : find_array(text, "<PointData", "</PointData");
    if (!array.start)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated, or has no scalar array of cell or point data", reader->name);
    TRY(read_grid(reader, image, !cells.start));

    const struct attribute compressor = attribute(file, "compressor"), header = attribute(file, "header_type");
    struct vti_data *data = &reader->data;
    *data = (struct vti_data){
        .name = reader->name, .end = whole.end, .compressed = *compressor.text, .count = grid_points(&reader->grid)};
    const bool big_endian = attribute_is(file, "byte_order", "BigEndian");
    TRY(read_type(reader, attribute(array, "type").text, big_endian, &data->type));
    TRY(read_type(reader, *header.text ? header.text : "UInt32", big_endian, &data->header_type));
    TRY(locate_data(reader, array, appended));
    if (data->compressed && data->encoding != VTI_ASCII && strcmp(compressor.text, "vtkZLibDataCompressor") != 0)
        return fail(STARCELL_ERR_FORMAT, "%s is compressed by %s; save it with zlib or without compression",
                    reader->name, compressor.text);
    return STARCELL_OK;
}

int vti_open(struct vti_reader **reader, const struct input *input, struct grid *grid)
{
    *reader = NULL;
    struct vti_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    memcpy(opened->name, input->name, sizeof opened->name);
    opened->size = input->size;
    opened->mapping = mmap(NULL, opened->size, PROT_READ, MAP_PRIVATE, input->descriptor, 0);
    const int status = opened->mapping == MAP_FAILED
                           ? fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", input->name, strerror(errno))
                           : read_header(opened);
    *grid = opened->grid;
    if (status == STARCELL_OK)
        *reader = opened;
    else
        vti_close(opened);
    return status;
}

/* VTK's x runs fastest. */
struct transposition {
    const int *n;
    double *values;
    int first, count;
    int i, j, k;
};

static void place_value(double value, void *closure)
{
    struct transposition *at = closure;
    if (at->i >= at->first && at->i < at->first + at->count)
        at->values[((size_t)(at->i - at->first) * at->n[1] + at->j) * at->n[2] + at->k] = value;
    if (++at->i < at->n[0])
        return;
    at->i = 0;
    at->j = (at->j + 1) % at->n[1];
    at->k += at->j == 0;
}

int vti_read(const struct vti_reader *reader, double *values, int first, int count)
{
    TRY(input_check_planes(reader->name, &reader->grid, first, count));
    return vti_decode(&reader->data, place_value,
                      &(struct transposition){reader->grid.n, values, first, count, 0, 0, 0});
}

void vti_close(struct vti_reader *reader)
{
    if (reader && reader->mapping != MAP_FAILED)
        (void)munmap(reader->mapping, reader->size);
    free(reader);
}
