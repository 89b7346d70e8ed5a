#include "io/scan/reader.h"

#include "base/input.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int reader_create(struct reader **reader, size_t size, const char *name, enum scan_kind kind)
{
    *reader = calloc(1, size);
    if (!*reader)
        return fail_memory();
    **reader = (struct reader){.kind = kind, .reversed[1] = kind == SCAN_PICTURE, .slope = 1, .white = 1};
    (void)snprintf((*reader)->name, sizeof(*reader)->name, "%s", name);
    return STARCELL_OK;
}

void reader_close(struct reader *reader)
{
    if (!reader)
        return;
    if (reader->release)
        reader->release(reader);
    free(reader->remarks.bytes);
    free(reader);
}

int reader_set_shape(struct reader *reader, int axes, const uint64_t *shape, int kept[3])
{
    /* With that many, sizes in bytes still fit their type. */
    const double most_voxels = 0x1p56;
    double voxels = 1;
    int count = 0;
    reader->shape[0] = reader->shape[1] = reader->shape[2] = 1;
    for (int axis = 0; axis < axes; axis++) {
        if (axes > 3 && shape[axis] == 1)
            continue;
        voxels *= (double)shape[axis];
        if (count == 3 || voxels == 0 || voxels > most_voxels)
            return refuse_shape(reader->name, axes, shape);
        if (kept)
            kept[count] = axis;
        reader->shape[count++] = (int64_t)shape[axis];
    }
    reader->axes = count;
    return STARCELL_OK;
}

int reader_set_spacing(struct reader *reader, int axis, double spacing)
{
    if (reader->shape[axis] == 1)
        return STARCELL_OK;
    if (!(spacing > 0) || !isnormal(spacing * (double)reader->shape[axis]))
        return fail(STARCELL_ERR_FORMAT, "%s: its spacing is %g along %c; it must be a number > 0", reader->name,
                    spacing, 'x' + axis);
    reader->spacing[axis] = spacing;
    return STARCELL_OK;
}

void reader_remark(struct reader *reader, const char *format, ...)
{
    char line[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    copy_printable(line, sizeof line, line);
    text_add(&reader->remarks, "%s\n", line);
}

void copy_printable(char *copy, size_t size, const char *text)
{
    size_t length = 0;
    for (; text[length] && length + 1 < size; length++)
        copy[length] = iscntrl((unsigned char)text[length]) ? '?' : text[length];
    copy[length] = '\0';
}

bool array_names_add(struct array_names *names, const char *name)
{
    if (names->count == MAX_ARRAYS)
        return false;
    copy_printable(names->at[names->count++], ARRAY_NAME_SIZE, name);
    return true;
}

int array_names_find(const struct array_names *names, const char *wanted)
{
    for (int n = 0; names && n < names->count; n++)
        if (strcmp(names->at[n], wanted) == 0)
            return n;
    return -1;
}

static void add_names(struct text *message, const struct array_names *names)
{
    enum { MOST_LISTED = 12 };
    for (int n = 0; n < names->count && n < MOST_LISTED; n++)
        text_add(message, "%s\"%.100s\"", n ? ", " : "", names->at[n]);
    if (names->count > MOST_LISTED)
        text_add(message, " and others");
}

static int refuse_choice(struct text *message, const char *wanted)
{
    if (wanted)
        text_add(message, "; --array \"%s\" is not among them", wanted);
    text_to_error(message);
    return wanted ? STARCELL_ERR_ARGUMENT : STARCELL_ERR_FORMAT;
}

int reader_choose_name(struct reader *reader, const char *what, const struct array_names *names, const char *wanted,
                       int usual, int *chosen)
{
    *chosen = wanted ? array_names_find(names, wanted) : names->count == 1 ? 0 : usual;
    if (*chosen >= 0) {
        memcpy(reader->array, names->at[*chosen], sizeof reader->array);
        return STARCELL_OK;
    }
    struct text message = {0};
    text_add(&message, "%s holds the %s ", reader->name, what);
    add_names(&message, names);
    if (!wanted)
        text_add(&message, "; choose one with --array NAME");
    return refuse_choice(&message, wanted);
}

/* There is a number, or a channel's name, for each kind of layer of which the file has several. */
static bool parse_layer(struct layers *layers, const struct array_names *names, const char *text)
{
    layers->chosen[CHANNEL] = layers->count[TIME_POINT] == 1 ? array_names_find(names, text) : -1;
    if (layers->chosen[CHANNEL] >= 0)
        return layers->chosen[CHANNEL] < layers->count[CHANNEL];
    layers->chosen[CHANNEL] = 0;
    for (int kind = CHANNEL; kind <= TIME_POINT; kind++) {
        if (layers->count[kind] == 1)
            continue;
        char *end = NULL;
        layers->chosen[kind] = strtoll(text, &end, 10);
        if (!isdigit((unsigned char)*text) || layers->chosen[kind] >= layers->count[kind])
            return false;
        text = end + (kind == CHANNEL && layers->count[TIME_POINT] > 1 && *end == ',');
    }
    return !*text;
}

int reader_choose_layer(struct reader *reader, struct layers *layers, const struct array_names *names,
                        const char *wanted)
{
    const int64_t channels = layers->count[CHANNEL], times = layers->count[TIME_POINT];
    layers->chosen[CHANNEL] = layers->chosen[TIME_POINT] = 0;
    if (channels == 1 && times == 1 && !(wanted && array_names_find(names, wanted) == 0))
        return STARCELL_OK;
    if (wanted && parse_layer(layers, names, wanted)) {
        copy_printable(reader->array, sizeof reader->array, wanted);
        return STARCELL_OK;
    }
    struct text message = {0};
    text_add(&message, "%s holds ", reader->name);
    if (channels > 1)
        text_add(&message, "%" PRId64 " channels%s", channels, times > 1 ? " and " : "");
    if (times > 1)
        text_add(&message, "%" PRId64 " time points", times);
    text_add(&message, "; choose one with --array %s, counting from 0",
             channels > 1 && times > 1 ? "CHANNEL,TIME" : "NUMBER");
    if (names && names->count > 0 && times == 1) {
        text_add(&message, ", or by one of the names ");
        add_names(&message, names);
    }
    return refuse_choice(&message, wanted);
}
