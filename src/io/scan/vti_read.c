/* VTK's XML image data. Raw appended data is not XML, so the parser stops before it. */
#include "io/scan/formats.h"
#include "io/scan/vtk_image.h"
#include "io/scan/xml.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { CHUNK = 1 << 16 };

struct vti_parser {
    struct vtk_image *image;
    XML_Parser xml;
    int status, depth, pieces;
    bool big_endian, in_section, on_cells, appended_raw;
    char scalars[ARRAY_NAME_SIZE], compressor[64];
    struct vtk_array *awaits_values; /* they are the first text at `array_depth` */
    int array_depth;
    uint64_t appended; /* the offset after that tag, or 0 */
};

static bool find_type(const char *name, bool big_endian, struct item_type *type)
{
    static const struct named_type types[] = {{"UInt8", 'u', 1},   {"Int8", 'i', 1},   {"UInt16", 'u', 2},
                                              {"Int16", 'i', 2},   {"UInt32", 'u', 4}, {"Int32", 'i', 4},
                                              {"UInt64", 'u', 8},  {"Int64", 'i', 8},  {"Float32", 'f', 4},
                                              {"Float64", 'f', 8}, {NULL, 0, 0}};
    return item_type_find(types, name, big_endian, type);
}

/* Leaves the values as they are if the attribute is missing. */
static int read_numbers(const struct vti_parser *parser, const char **attributes, const char *name, int count,
                        double *values)
{
    const char *text = xml_attribute(attributes, name);
    if (*text && !parse_number_list(text, strlen(text), count, values))
        return fail(STARCELL_ERR_FORMAT, "%s: %s is \"%.200s\"; it must be %d numbers", parser->image->flat.reader.name,
                    name, text, count);
    return STARCELL_OK;
}

static int take_file(struct vti_parser *parser, const char *element, const char **attributes)
{
    const char *name = parser->image->flat.reader.name, *word = xml_attribute(attributes, "header_type");
    if (!xml_is(element, "VTKFile") || strcmp(xml_attribute(attributes, "type"), "ImageData") != 0)
        return fail(STARCELL_ERR_FORMAT, "%s is XML, but not VTK image data (.vti)", name);
    parser->big_endian = strcmp(xml_attribute(attributes, "byte_order"), "BigEndian") == 0;
    copy_printable(parser->compressor, sizeof parser->compressor, xml_attribute(attributes, "compressor"));
    if (!find_type(*word ? word : "UInt32", parser->big_endian, &parser->image->flat.source.word))
        return fail(STARCELL_ERR_FORMAT, "%s: header_type must be UInt32 or UInt64", name);
    return STARCELL_OK;
}

static int take_image(struct vti_parser *parser, const char **attributes)
{
    double extent[6] = {0};
    TRY(read_numbers(parser, attributes, "WholeExtent", 6, extent));
    vtk_image_set_extent(parser->image, extent);
    return read_numbers(parser, attributes, "Spacing", 3, parser->image->spacing);
}

static int take_array(struct vti_parser *parser, const char **attributes)
{
    const char *name = xml_attribute(attributes, "Name"), *format = xml_attribute(attributes, "format");
    double components = 1, offset = 0;
    TRY(read_numbers(parser, attributes, "NumberOfComponents", 1, &components));
    TRY(read_numbers(parser, attributes, "offset", 1, &offset));
    struct vtk_array array = {.on_cells = parser->on_cells,
                              .active = *name && strcmp(name, parser->scalars) == 0,
                              .coding = strcmp(format, "ascii") == 0 ? CODING_TEXT : CODING_BASE64,
                              .appended = strcmp(format, "appended") == 0};
    array.offset = array.appended && offset >= 0 ? (uint64_t)fmin(offset, 0x1p56) : UINT64_C(1) << 56;
    parser->image->has_colours |= array.active && components != 1;
    if (components != 1 || !find_type(xml_attribute(attributes, "type"), parser->big_endian, &array.type))
        return STARCELL_OK;
    struct vtk_array *listed = vtk_image_add(parser->image, name, array);
    parser->awaits_values = array.appended ? NULL : listed;
    parser->array_depth = parser->depth;
    return STARCELL_OK;
}

static int take_element(struct vti_parser *parser, const char *element, const char **attributes)
{
    if (parser->depth == 1)
        return take_file(parser, element, attributes);
    if (xml_is(element, "ImageData"))
        return take_image(parser, attributes);
    if (xml_is(element, "Piece") && ++parser->pieces > 1)
        return fail(STARCELL_ERR_FORMAT, "%s is in several pieces; save it as one", parser->image->flat.reader.name);
    if (xml_is(element, "CellData") || xml_is(element, "PointData")) {
        parser->in_section = true;
        parser->on_cells = xml_is(element, "CellData");
        (void)snprintf(parser->scalars, sizeof parser->scalars, "%s", xml_attribute(attributes, "Scalars"));
    }
    if (xml_is(element, "AppendedData")) {
        parser->appended = (uint64_t)(XML_GetCurrentByteIndex(parser->xml) + XML_GetCurrentByteCount(parser->xml));
        parser->appended_raw = strcmp(xml_attribute(attributes, "encoding"), "raw") == 0;
    }
    return parser->in_section && xml_is(element, "DataArray") ? take_array(parser, attributes) : STARCELL_OK;
}

static void on_start(void *closure, const char *element, const char **attributes)
{
    struct vti_parser *parser = closure;
    parser->depth++;
    parser->status = take_element(parser, element, attributes);
    if (parser->status != STARCELL_OK || parser->appended)
        (void)XML_StopParser(parser->xml, XML_FALSE);
}

static void on_end(void *closure, const char *element)
{
    struct vti_parser *parser = closure;
    if (parser->depth-- == parser->array_depth)
        parser->awaits_values = NULL;
    if (xml_is(element, "CellData") || xml_is(element, "PointData"))
        parser->in_section = false;
}

static void on_text(void *closure, const char *text, int length)
{
    struct vti_parser *parser = closure;
    for (int c = 0; c < length && parser->awaits_values && parser->depth == parser->array_depth; c++)
        if (!isspace((unsigned char)text[c])) {
            parser->awaits_values->offset = (uint64_t)XML_GetCurrentByteIndex(parser->xml);
            parser->awaits_values = NULL;
        }
}

static int parse(struct vti_parser *parser, const struct input *input)
{
    XML_SetUserData(parser->xml, parser);
    XML_SetElementHandler(parser->xml, on_start, on_end);
    XML_SetCharacterDataHandler(parser->xml, on_text);
    for (uint64_t at = 0; at < input->size; at += CHUNK) {
        const int size = (int)least_of(CHUNK, (int64_t)(input->size - at));
        void *buffer = XML_GetBuffer(parser->xml, size);
        TRY(buffer ? input_read(input, at, buffer, (size_t)size) : fail_memory());
        if (XML_ParseBuffer(parser->xml, size, at + CHUNK >= input->size) == XML_STATUS_OK)
            continue;
        if (parser->status != STARCELL_OK || parser->appended)
            return parser->status;
        return fail(STARCELL_ERR_FORMAT, "%s is truncated or damaged (line %lu: %s)", input->name,
                    (unsigned long)XML_GetCurrentLineNumber(parser->xml),
                    XML_ErrorString(XML_GetErrorCode(parser->xml)));
    }
    return STARCELL_OK;
}

static int locate_appended(const struct vti_parser *parser, const struct input *input, struct source *source)
{
    char start[256];
    const size_t size = (size_t)least_of(sizeof start, (int64_t)(input->size - parser->appended));
    TRY(input_read(input, parser->appended, start, size));
    const char *mark = parser->appended ? memchr(start, '_', size) : NULL;
    if (!mark)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it lacks its appended data", input->name);
    source->offset += parser->appended + (uint64_t)(mark - start) + 1;
    source->coding = parser->appended_raw ? CODING_BINARY : CODING_BASE64;
    return STARCELL_OK;
}

static int find_packing(const struct vti_parser *parser, struct source *source)
{
    static const char *const compressors[] = {[PACKING_VTK] = "",
                                              [PACKING_VTK_ZLIB] = "vtkZLibDataCompressor",
                                              [PACKING_VTK_LZ4] = "vtkLZ4DataCompressor",
                                              [PACKING_VTK_LZMA] = "vtkLZMADataCompressor"};
    for (source->packing = PACKING_VTK; source->packing <= PACKING_VTK_LZMA; source->packing++)
        if (strcmp(parser->compressor, compressors[source->packing]) == 0)
            return STARCELL_OK;
    return fail(STARCELL_ERR_FORMAT, "%s is compressed by %s; save it with zlib, LZ4 or LZMA, or without compression",
                source->path, parser->compressor);
}

int vti_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(vtk_image_create(reader, input->name));
    struct vti_parser parser = {.image = (struct vtk_image *)*reader, .xml = XML_ParserCreate(NULL)};
    const int status = parser.xml ? parse(&parser, input) : fail_memory();
    XML_ParserFree(parser.xml);
    TRY(status);
    const struct vtk_array *array = NULL;
    TRY(vtk_image_choose(parser.image, wanted, &array));
    if (array->appended)
        TRY(locate_appended(&parser, input, &parser.image->flat.source));
    return array->coding == CODING_TEXT ? STARCELL_OK : find_packing(&parser, &parser.image->flat.source);
}
