/* NumPy's .npy arrays, of any real, integer or boolean type, in either byte order and in C or Fortran order. */
#include "io/scan/flat.h"
#include "io/scan/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_SIZE = 1 << 16, MAX_ARRAY_AXES = 64 };

struct npy_reader {
    struct flat_reader flat;
    unsigned char header[MAX_HEADER_SIZE + 1];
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

static int parse_header(struct flat_reader *flat, const char *header)
{
    const char *name = flat->reader.name;
    const char *code = header_value(header, "descr");
    const char *order = header_value(header, "fortran_order");
    const bool fortran_order = strncmp(order, "True", strlen("True")) == 0;
    int axes = 0;
    uint64_t shape[MAX_ARRAY_AXES] = {0};
    struct item_type type;
    if (!*code || (!fortran_order && strncmp(order, "False", strlen("False")) != 0) ||
        !parse_shape(header_value(header, "shape"), &axes, shape))
        return fail(STARCELL_ERR_FORMAT, "%s has a broken .npy header: it must give descr, fortran_order and shape",
                    name);
    if (!parse_type(code, &type))
        return fail(STARCELL_ERR_FORMAT, "%s has the data type %.*s; it must be real, integer or boolean", name,
                    (int)(*code == '[' ? strcspn(code, "]") + 1 : strcspn(code, ",}")), code);
    TRY(reader_set_shape(&flat->reader, axes, shape, NULL));
    return flat_lay_out(flat, type, fortran_order ? FIRST_AXIS_FASTEST : LAST_AXIS_FASTEST, NULL);
}

static int read_header(struct npy_reader *reader, const struct input *input)
{
    unsigned char *bytes = reader->header;
    enum { VERSION_OFFSET = 6, LENGTH_OFFSET = 8 };
    TRY(input_read(input, 0, bytes, LENGTH_OFFSET));
    const int version = bytes[VERSION_OFFSET];
    if (version < 1 || version > 3)
        return fail(STARCELL_ERR_FORMAT, "%s has .npy version %d; versions 1 to 3 can be read", input->name, version);
    const size_t length_size = version == 1 ? 2 : 4;
    TRY(input_read(input, LENGTH_OFFSET, bytes, length_size));
    const uint64_t length = (uint64_t)item_value(bytes, (struct item_type){'u', length_size, HOST_IS_BIG_ENDIAN});
    if (length > MAX_HEADER_SIZE)
        return fail(STARCELL_ERR_FORMAT, "%s has a broken .npy header of %" PRIu64 " bytes", input->name, length);
    TRY(input_read(input, LENGTH_OFFSET + length_size, bytes, length));
    bytes[length] = '\0';
    reader->flat.source.offset = LENGTH_OFFSET + length_size + length;
    return parse_header(&reader->flat, (const char *)bytes);
}

int npy_open(struct reader **reader, const struct input *input, const char *wanted)
{
    (void)wanted;
    TRY(flat_create(reader, sizeof(struct npy_reader), input->name, SCAN_ARRAY));
    struct npy_reader *npy = (struct npy_reader *)*reader;
    TRY(read_header(npy, input));
    /* Surplus bytes mean a wrong header or several arrays, and either would be misread. */
    const uint64_t declared = npy->flat.source.offset + npy->flat.source.size;
    if (input->size > declared)
        return fail(STARCELL_ERR_FORMAT,
                    "%s holds more than one array: it has %" PRIu64 " bytes, but its header declares %" PRIu64,
                    input->name, input->size, declared);
    return STARCELL_OK;
}
