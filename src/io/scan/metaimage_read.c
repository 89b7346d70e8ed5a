/* ITK's MetaImage: lines of "Key = value", and the data after them (.mha) or in a file of their own (.mhd). */
#include "base/path.h"
#include "io/scan/flat.h"
#include "io/scan/formats.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_HEADER_SIZE = 1 << 16, MAX_AXES = 4 };

struct metaimage_reader {
    struct flat_reader flat;
    char header[MAX_HEADER_SIZE + 1];
};

static int read_start(const struct input *input, char *text, size_t room)
{
    const size_t size = input->size < room ? input->size : room;
    text[size] = '\0';
    return input_read(input, 0, text, size);
}

/* The rest of the key's line, or NULL. ElementDataFile is the last key. */
static const char *find_value(const char *header, const char *key)
{
    for (const char *line = header; *line; line += strcspn(line, "\n")) {
        line += strspn(line, "\xEF\xBB\xBF \t\r\n"); /* with a byte order mark */
        const char *after = strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : "";
        after += strspn(after, " \t");
        if (*after == '=' || *after == ':')
            return after + 1 + strspn(after + 1, " \t");
        if (strncmp(line, "ElementDataFile", strlen("ElementDataFile")) == 0)
            break;
    }
    return NULL;
}

bool metaimage_recognize(const struct input *input)
{
    char start[1 << 12];
    return read_start(input, start, sizeof start - 1) == STARCELL_OK && find_value(start, "NDims");
}

static bool is_true(const char *header, const char *key, bool usual)
{
    const char *value = find_value(header, key);
    return value ? *value == 'T' || *value == 't' || *value == '1' : usual;
}

/* Leaves the values as they are if the key is missing. */
static int read_numbers(const struct metaimage_reader *image, const char *key, int count, double *values)
{
    const char *text = find_value(image->header, key);
    const int length = text ? (int)strcspn(text, "\r\n") : 0;
    if (!text || parse_number_list(text, (size_t)length, count, values))
        return STARCELL_OK;
    return fail(STARCELL_ERR_FORMAT, "%s: %s must be %d number%s", image->flat.reader.name, key, count,
                count == 1 ? "" : "s");
}

static int read_counts(const struct metaimage_reader *image, const char *key, int count, double most, uint64_t *counts)
{
    double values[MAX_AXES] = {0};
    for (int v = 0; v < count; v++)
        values[v] = (double)counts[v];
    TRY(read_numbers(image, key, count, values));
    for (int v = 0; v < count; v++) {
        if (values[v] < 1 || values[v] > most || values[v] != floor(values[v]))
            return fail(STARCELL_ERR_FORMAT, "%s: %s must be given, in whole numbers from 1 to %.0f",
                        image->flat.reader.name, key, most);
        counts[v] = (uint64_t)values[v];
    }
    return STARCELL_OK;
}

static int read_type(const struct metaimage_reader *image, struct item_type *type)
{
    static const struct named_type types[] = {{"MET_UCHAR", 'u', 1},
                                              {"MET_CHAR", 'i', 1},
                                              {"MET_USHORT", 'u', 2},
                                              {"MET_SHORT", 'i', 2},
                                              {"MET_UINT", 'u', 4},
                                              {"MET_INT", 'i', 4},
                                              {"MET_ULONG", 'u', 4},
                                              {"MET_LONG", 'i', 4},
                                              {"MET_ULONG_LONG", 'u', 8},
                                              {"MET_LONG_LONG", 'i', 8},
                                              {"MET_FLOAT", 'f', 4},
                                              {"MET_DOUBLE", 'f', 8},
                                              {NULL, 0, 0}};
    const char *value = find_value(image->header, "ElementType");
    char name[32] = "";
    copy_printable(name, value ? least_of(sizeof name, strcspn(value, " \t\r\n") + 1) : 1, value ? value : "");
    const bool big_endian =
        is_true(image->header, "BinaryDataByteOrderMSB", is_true(image->header, "ElementByteOrderMSB", false));
    if (!item_type_find(types, name, big_endian, type))
        return fail(STARCELL_ERR_FORMAT, "%s: ElementType is \"%s\"; it must be a number type, such as MET_USHORT",
                    image->flat.reader.name, name);
    return STARCELL_OK;
}

static int read_grid(struct metaimage_reader *image, struct layers *layers)
{
    struct reader *reader = &image->flat.reader;
    uint64_t axes = 0, shape[MAX_AXES] = {0, 0, 0, 1}, channels = 1;
    TRY(read_counts(image, "NDims", 1, MAX_AXES, &axes));
    TRY(read_counts(image, "DimSize", (int)axes, 0x1p32, shape));
    TRY(read_counts(image, "ElementNumberOfChannels", 1, MAX_AXIS_POINTS, &channels));
    TRY(reader_set_shape(reader, (int)least_of((int64_t)axes, 3), shape, NULL));
    *layers = (struct layers){.count = {(int64_t)channels, (int64_t)shape[3]}};
    const char *key = find_value(image->header, "ElementSpacing") ? "ElementSpacing" : "ElementSize";
    double spacing[MAX_AXES] = {0};
    TRY(read_numbers(image, key, (int)axes, spacing));
    for (int axis = 0; axis < reader->axes && find_value(image->header, key); axis++)
        TRY(reader_set_spacing(reader, axis, spacing[axis]));
    TRY(read_numbers(image, "ElementToIntensityFunctionSlope", 1, &reader->slope));
    return read_numbers(image, "ElementToIntensityFunctionOffset", 1, &reader->offset);
}

static int locate_data(struct metaimage_reader *image)
{
    struct source *source = &image->flat.source;
    const char *name = image->flat.reader.name, *file = find_value(image->header, "ElementDataFile");
    if (!file)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated, or lacks ElementDataFile", name);
    int length = (int)strcspn(file, "\n");
    const uint64_t header_size = (uint64_t)(file - image->header) + (uint64_t)length + 1;
    while (length > 0 && isspace((unsigned char)file[length - 1]))
        length--;
    if ((strncmp(file, "LIST", strlen("LIST")) == 0 && isspace((unsigned char)file[strlen("LIST")])) ||
        memmem(file, (size_t)length, "%0", 2) || memmem(file, (size_t)length, "%d", 2))
        return fail(STARCELL_ERR_FORMAT, "%s spreads its data over several files; save it with one", name);
    char beside[PATH_MAX];
    (void)snprintf(beside, sizeof beside, "%.*s", length, file);
    if (strcasecmp(beside, "LOCAL") == 0)
        source->offset = header_size;
    else
        (void)path_beside(name, beside, source->path);
    source->coding = is_true(image->header, "BinaryData", true) ? CODING_BINARY : CODING_TEXT;
    if (source->coding == CODING_BINARY && is_true(image->header, "CompressedData", false))
        source->packing = PACKING_DEFLATE;
    return STARCELL_OK;
}

int metaimage_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(flat_create(reader, sizeof(struct metaimage_reader), input->name, SCAN_VOLUME));
    struct metaimage_reader *image = (struct metaimage_reader *)*reader;
    struct layers layers;
    struct item_type type;
    double skipped = 0;
    TRY(read_start(input, image->header, MAX_HEADER_SIZE));
    TRY(locate_data(image));
    TRY(read_grid(image, &layers));
    TRY(read_type(image, &type));
    TRY(read_numbers(image, "HeaderSize", 1, &skipped));
    TRY(reader_choose_layer(*reader, &layers, NULL, wanted));
    TRY(flat_lay_out(&image->flat, type, FIRST_AXIS_FASTEST, &layers));
    if (skipped > 0)
        image->flat.source.offset = (uint64_t)fmin(skipped, 0x1p56);
    const bool plain = image->flat.source.coding == CODING_BINARY && image->flat.source.packing == PACKING_NONE;
    return skipped < 0 && plain ? flat_align_with_end(&image->flat) : flat_check_end(&image->flat);
}
