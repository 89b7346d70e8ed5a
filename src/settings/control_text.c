#include "settings/control_text.h"

#include "base/c_locale.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "settings/toml.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_SIZE = 1 << 20 };

static bool starts_with(const char *text, size_t size, const char *start)
{
    return size >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

/* Jansson's messages speak of tokens. These are the usual causes behind them. */
static const char *syntax_hint(const json_error_t *error)
{
    static const char *const hints[][2] = {
        {"near '/'", " (a comment starts with // or #, or lies between /* and */)"},
        {"near '''", " (JSON strings take double quotes)"},
        {"expected near '}'", " (JSON allows no comma after the last member)"},
        {"token near ']'", " (JSON allows no comma after the last entry)"},
        {"near 'True'", " (write true)"},
        {"near 'False'", " (write false)"},
        {"near 'None'", " (write null)"},
        {"invalid escape", " (write a backslash as \\\\)"},
        {"unable to decode", " (save the file as UTF-8)"},
    };
    for (size_t h = 0; h < sizeof hints / sizeof hints[0]; h++)
        if (strstr(error->text, hints[h][0]))
            return hints[h][1];
    return "";
}

/* The length of the string or comment that starts at `at`, or 0. One that is not closed is left to Jansson. */
static size_t span_length(const char *at, size_t left)
{
    size_t length = 1;
    if (*at == '"') {
        while (length < left && at[length] != '"')
            length += at[length] == '\\' ? 2 : 1;
        return length < left ? length + 1 : left;
    }
    if (starts_with(at, left, "/*")) {
        const char *end = memmem(at + 2, left - 2, "*/", 2);
        return end ? (size_t)(end - at) + 2 : 0;
    }
    if (*at != '#' && !starts_with(at, left, "//"))
        return 0;
    while (length < left && at[length] != '\n' && at[length] != '\r')
        length++;
    return length;
}

/* Comments become blanks, so that Jansson's line numbers hold. Refuses deep nesting on the way. */
static int blank_comments(char *text, size_t size, const char *origin)
{
    int depth = 0, line = 1;
    for (size_t i = 0; i < size;) {
        const size_t span = span_length(text + i, size - i);
        if (span == 0 && text[i] == '/')
            break;
        depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
        if (depth > MAX_NESTING)
            return fail(STARCELL_ERR_FORMAT, "%s: line %d: values nest more than %d deep", origin, line, MAX_NESTING);
        const bool is_comment = span > 0 && text[i] != '"';
        for (const size_t end = i + (span ? span : 1); i < end; i++) {
            if (text[i] == '\n')
                line++;
            else if (is_comment)
                text[i] = ' ';
        }
    }
    return STARCELL_OK;
}

static int parse_json(char *text, size_t size, const char *origin, json_t **root)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t skipped = starts_with(text, size, byte_order_mark) ? sizeof byte_order_mark - 1 : 0;
    if (size == skipped)
        return fail(STARCELL_ERR_FORMAT, "%s is empty; a control is a JSON object, at least {}", origin);
    TRY(blank_comments(text, size, origin));
    json_error_t error;
    *root =
        IN_CALLERS_LOCALE(json_loadb(text + skipped, size - skipped, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error));
    if (!*root)
        return fail(STARCELL_ERR_FORMAT, "%s is not valid JSON: line %d, column %d: %s%s", origin, error.line,
                    error.column, error.text, syntax_hint(&error));
    return STARCELL_OK;
}

int read_json_text(const char *text, size_t size, const char *origin, json_t **root)
{
    char *copy = malloc(size + 1);
    const int status = copy ? parse_json(memcpy(copy, text, size), size, origin, root) : fail_memory();
    free(copy);
    return status;
}

static int parse_file(char *text, size_t size, const char *path, json_t **root)
{
    if (!path_has_extension(path, ".toml")) {
        const int status = parse_json(text, size, path, root);
        json_error_t ignored;
        json_t *as_toml = status == STARCELL_ERR_FORMAT ? toml_load(text, size, &ignored) : NULL;
        const bool is_toml = json_object_size(as_toml) > 0;
        json_decref(as_toml);
        return is_toml ? fail(status, "%s is read as JSON but holds TOML; give it a name that ends in .toml", path)
                       : status;
    }
    if (size == 0)
        return fail(STARCELL_ERR_FORMAT, "%s is empty; to run with every default, name no control file", path);
    json_error_t error;
    *root = toml_load(text, size, &error);
    if (!*root)
        return fail(STARCELL_ERR_FORMAT, "%s is not a valid control in TOML: line %d, column %d: %s", path, error.line,
                    error.column, error.text);
    return STARCELL_OK;
}

/* A control starts with an ASCII character, so a zero byte betrays UTF-16 without a mark. NULL for UTF-8. */
static const char *wide_encoding(const char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if (starts_with(bytes, size, "\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0))
        return size >= 4 && bytes[2] == 0 && bytes[3] == 0 ? "UTF-32LE" : "UTF-16LE";
    if (starts_with(bytes, size, "\xFE\xFF") || bytes[0] == 0)
        return bytes[1] == 0 ? "UTF-32BE" : "UTF-16BE";
    return NULL;
}

static int read_wide(char *bytes, size_t size, const char *encoding, const char *path, json_t **root)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fail(STARCELL_ERR_FORMAT, "%s is %s, which this system cannot convert; save it as UTF-8", path,
                    encoding);
    size_t room = 2 * size;
    char *text = malloc(room);
    char *end = text;
    int status = STARCELL_OK;
    if (!text)
        status = fail_memory();
    else if (iconv(converter, &bytes, &size, &end, &room) == (size_t)-1)
        status = fail(STARCELL_ERR_FORMAT, "%s is not text in UTF-8 or %s", path, encoding);
    else
        status = parse_file(text, (size_t)(end - text), path, root);
    free(text);
    (void)iconv_close(converter);
    return status;
}

static int read_stream(FILE *stream, char *bytes, const char *path, json_t **root)
{
    const size_t size = fread(bytes, 1, MAX_FILE_SIZE + 1, stream);
    if (ferror(stream))
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", path, strerror(errno));
    if (input_format(bytes, size) != FORMAT_UNKNOWN)
        return fail(STARCELL_ERR_FORMAT,
                    "%s holds an array, not a control; to start from it, set initial_density.source", path);
    if (size > MAX_FILE_SIZE)
        return fail(STARCELL_ERR_FORMAT, "%s is not a control file: it has more than %d bytes", path, MAX_FILE_SIZE);
    const char *encoding = wide_encoding(bytes, size);
    return encoding ? read_wide(bytes, size, encoding, path, root) : parse_file(bytes, size, path, root);
}

int read_control_file(const char *path, json_t **root)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", path, strerror(errno));
    char *bytes = malloc(MAX_FILE_SIZE + 1);
    const int status = bytes ? read_stream(stream, bytes, path, root) : fail_memory();
    free(bytes);
    (void)fclose(stream);
    return status;
}
