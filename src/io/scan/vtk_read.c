/* VTK's legacy format, with structured points. Teem reads only its versions up to 3, and one kind of array. */
#include "io/scan/formats.h"
#include "io/scan/vtk_image.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LINE_SIZE = 1024, MAX_WORDS = 7 };

struct vtk_parser {
    struct vtk_image *image;
    const char *name;
    FILE *file;
    uint64_t size;
    bool binary, in_section, on_cells;
    double tuples; /* in each array of the section */
    char line[LINE_SIZE];
    char *words[MAX_WORDS]; /* missing ones are empty */
};

/* Returns false at the end of the file. */
static bool read_line(struct vtk_parser *parser)
{
    if (!fgets(parser->line, sizeof parser->line, parser->file))
        return false;
    char *next = parser->line;
    for (int w = 0; w < MAX_WORDS; w++) {
        parser->words[w] = next += strspn(next, " \t\r\n");
        next += strcspn(next, " \t\r\n");
        if (*next)
            *next++ = '\0';
        copy_printable(parser->words[w], LINE_SIZE, parser->words[w]);
    }
    return true;
}

static bool says(const struct vtk_parser *parser, const char *keyword)
{
    return strcasecmp(parser->words[0], keyword) == 0;
}

/* Skips empty lines, and the metadata that may follow an array up to an empty line. */
static bool read_keywords(struct vtk_parser *parser)
{
    for (bool in_metadata = false; read_line(parser);) {
        in_metadata = says(parser, "METADATA") || (in_metadata && *parser->words[0]);
        if (*parser->words[0] && !in_metadata)
            return true;
    }
    return false;
}

static int fail_at_line(const struct vtk_parser *parser)
{
    return fail(STARCELL_ERR_FORMAT, "%s is truncated or damaged at \"%.40s\"", parser->name, parser->words[0]);
}

static int read_numbers(const struct vtk_parser *parser, int word, int count, double *values)
{
    for (int v = 0; v < count; v++)
        if (!parse_number_list(parser->words[word + v], strlen(parser->words[word + v]), 1, &values[v]))
            return fail_at_line(parser);
    return STARCELL_OK;
}

static int read_type(const struct vtk_parser *parser, const char *name, struct item_type *type)
{
    static const struct named_type types[] = {{"unsigned_char", 'u', 1},
                                              {"char", 'i', 1},
                                              {"signed_char", 'i', 1},
                                              {"unsigned_short", 'u', 2},
                                              {"short", 'i', 2},
                                              {"unsigned_int", 'u', 4},
                                              {"int", 'i', 4},
                                              {"vtkIdType", 'i', 4},
                                              {"unsigned_long", 'u', 8},
                                              {"vtktypeuint64", 'u', 8},
                                              {"vtktypeint64", 'i', 8},
                                              {"long", 'i', 8},
                                              {"float", 'f', 4},
                                              {"double", 'f', 8},
                                              {NULL, 0, 0}};
    if (!item_type_find(types, !parser->binary && strcasecmp(name, "bit") == 0 ? "char" : name, true, type))
        return fail(STARCELL_ERR_FORMAT, "%s has an array of the type \"%.40s\"; save it with numbers alone",
                    parser->name, name);
    return STARCELL_OK;
}

/* A name has %20 for a space, and the like. */
static void decode_name(char name[ARRAY_NAME_SIZE], const char *text)
{
    size_t length = 0;
    for (; *text && length + 1 < ARRAY_NAME_SIZE; length++) {
        const bool escaped = *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        name[length] = escaped ? (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16) : *text;
        text += escaped ? 3 : 1;
    }
    name[length] = '\0';
}

/* Lists the array that starts here if it can be the scan, and moves to its end. */
static int pass_array(struct vtk_parser *parser, const char *name, struct vtk_array array, double components,
                      double tuples)
{
    array.on_cells = parser->on_cells;
    array.coding = parser->binary ? CODING_BINARY : CODING_TEXT;
    array.offset = (uint64_t)ftello(parser->file);
    const double items = components * tuples, bytes = items * (parser->binary ? (double)array.type.size : 1);
    bool whole = items >= 0 && (double)array.offset + bytes <= (double)parser->size;
    if (whole && parser->binary)
        whole = fseeko(parser->file, (off_t)bytes, SEEK_CUR) == 0;
    double number = 0;
    for (uint64_t i = 0; whole && !parser->binary && i < (uint64_t)items; i++)
        whole = read_text_number(parser->file, &number);
    if (!whole)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated or damaged: an array does not hold its %.0f values",
                    parser->name, items);
    parser->image->has_colours |= array.active && components != 1;
    if (name && parser->in_section && components == 1 && tuples == parser->tuples)
        (void)vtk_image_add(parser->image, name, array);
    return STARCELL_OK;
}

static int pass_scalars(struct vtk_parser *parser)
{
    const bool colours = says(parser, "COLOR_SCALARS");
    struct vtk_array array = {.active = true, .type = {'u', 1, false}, .in_255ths = colours};
    char name[ARRAY_NAME_SIZE];
    double components = 1;
    decode_name(name, parser->words[1]);
    if (!colours)
        TRY(read_type(parser, parser->words[2], &array.type));
    if (colours || *parser->words[3])
        TRY(read_numbers(parser, colours ? 2 : 3, 1, &components));
    if (!colours && !(read_keywords(parser) && says(parser, "LOOKUP_TABLE")))
        return fail(STARCELL_ERR_FORMAT, "%s is truncated, or lacks the line LOOKUP_TABLE after SCALARS", parser->name);
    return pass_array(parser, name, array, components, parser->tuples);
}

static int pass_field(struct vtk_parser *parser)
{
    double count = 0;
    TRY(read_numbers(parser, 2, 1, &count));
    for (uint64_t a = 0; (double)a < count; a++) {
        struct vtk_array array = {0};
        char name[ARRAY_NAME_SIZE];
        double sizes[2];
        TRY(read_keywords(parser) ? read_numbers(parser, 1, 2, sizes) : fail_at_line(parser));
        TRY(read_type(parser, parser->words[3], &array.type));
        decode_name(name, parser->words[0]);
        TRY(pass_array(parser, name, array, sizes[0], sizes[1]));
    }
    return STARCELL_OK;
}

static int pass_other_array(struct vtk_parser *parser)
{
    static const struct {
        const char *keyword;
        int components;
    } kinds[] = {{"VECTORS", 3},  {"NORMALS", 3},    {"TENSORS", 9},
                 {"TENSORS6", 6}, {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}};
    struct vtk_array array = {.type = {'u', 1, false}};
    double count = 0;
    if (says(parser, "LOOKUP_TABLE")) {
        TRY(read_numbers(parser, 2, 1, &count));
        return pass_array(parser, NULL, array, 4, count);
    }
    for (size_t k = 0; k < sizeof kinds / sizeof kinds[0]; k++)
        if (says(parser, kinds[k].keyword)) {
            TRY(read_type(parser, parser->words[2], &array.type));
            return pass_array(parser, NULL, array, kinds[k].components, parser->tuples);
        }
    return fail_at_line(parser);
}

static int start_section(struct vtk_parser *parser)
{
    parser->in_section = true;
    parser->on_cells = says(parser, "CELL_DATA");
    TRY(read_numbers(parser, 1, 1, &parser->tuples));
    double voxels = 1;
    for (int axis = 0; axis < 3; axis++)
        voxels *= fmax(parser->image->points[axis] - parser->on_cells, 1);
    if (voxels != parser->tuples)
        return fail(STARCELL_ERR_FORMAT, "%s: %s is %.0f, but DIMENSIONS gives %.0f", parser->name, parser->words[0],
                    parser->tuples, voxels);
    return STARCELL_OK;
}

static int take_extent(struct vtk_parser *parser)
{
    double extent[6];
    TRY(read_numbers(parser, 1, 6, extent));
    vtk_image_set_extent(parser->image, extent);
    return STARCELL_OK;
}

static int take_keywords(struct vtk_parser *parser)
{
    if (says(parser, "DATASET") && strcasecmp(parser->words[1], "STRUCTURED_POINTS") != 0)
        return fail(STARCELL_ERR_FORMAT,
                    "%s holds a dataset of the kind %.40s; resample it to an image, which is STRUCTURED_POINTS",
                    parser->name, parser->words[1]);
    if (says(parser, "DATASET") || says(parser, "ORIGIN") || says(parser, "DIRECTION"))
        return STARCELL_OK;
    if (says(parser, "DIMENSIONS") && !parser->in_section)
        return read_numbers(parser, 1, 3, parser->image->points);
    if (says(parser, "EXTENT") && !parser->in_section)
        return take_extent(parser);
    if (says(parser, "SPACING") || says(parser, "ASPECT_RATIO"))
        return read_numbers(parser, 1, 3, parser->image->spacing);
    if (says(parser, "POINT_DATA") || says(parser, "CELL_DATA"))
        return start_section(parser);
    if (says(parser, "SCALARS") || says(parser, "COLOR_SCALARS"))
        return pass_scalars(parser);
    return says(parser, "FIELD") ? pass_field(parser) : pass_other_array(parser);
}

static int parse(struct vtk_parser *parser)
{
    /* The version and the title come first. */
    for (int lines = 0, c = 0; lines < 2 && c != EOF; lines += c == '\n')
        c = getc(parser->file);
    if (!read_keywords(parser) || !(says(parser, "ASCII") || says(parser, "BINARY")))
        return fail(STARCELL_ERR_FORMAT, "%s is truncated, or its third line is neither ASCII nor BINARY",
                    parser->name);
    parser->binary = says(parser, "BINARY");
    while (read_keywords(parser))
        TRY(take_keywords(parser));
    return STARCELL_OK;
}

int vtk_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(vtk_image_create(reader, input->name));
    struct vtk_parser parser = {.image = (struct vtk_image *)*reader, .name = input->name};
    TRY(input_open_stream(input->name, &parser.file, &parser.size));
    const int status = parse(&parser);
    (void)fclose(parser.file);
    TRY(status);
    const struct vtk_array *array = NULL;
    return vtk_image_choose(parser.image, wanted, &array);
}
