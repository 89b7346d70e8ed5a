#include "io/volume/stl_read.h"

#include "base/path.h"
#include "base/text.h"
#include "io/scan/items.h"

#include <endian.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { COUNT_OFFSET = 80, HEADER_SIZE = 84, RECORD_SIZE = 50, NORMAL_SIZE = 12, MOST_GIB = 2 };

static const char SPACES[] = " \t\r\n\f\v";

/* The triangles that a binary file declares, or 0. */
static uint64_t declared_count(const struct input *input)
{
    uint32_t count = 0;
    return input->size >= HEADER_SIZE && input_read(input, COUNT_OFFSET, &count, sizeof count) == STARCELL_OK
               ? le32toh(count)
               : 0;
}

/* Many binary files begin with "solid" too, but their count holds a zero byte. */
static bool is_text(const struct input *input)
{
    char start[HEADER_SIZE + RECORD_SIZE + 1] = "";
    const size_t size = input->size < sizeof start ? input->size : sizeof start - 1;
    if (input_read(input, 0, start, size) != STARCELL_OK || strlen(start) < size)
        return false;
    const char *word = start + strspn(start, "\xEF\xBB\xBF \t\r\n"); /* with a byte order mark */
    return strncasecmp(word, "solid", strlen("solid")) == 0;
}

static bool has_declared_size(const struct input *input)
{
    return input->size == HEADER_SIZE + RECORD_SIZE * declared_count(input);
}

bool stl_recognize(const struct input *input, enum input_format format)
{
    const bool is_named = path_has_extension(input->name, ".stl");
    if (has_declared_size(input) && (is_named || input->size > HEADER_SIZE))
        return true;
    return format == FORMAT_UNKNOWN && (is_named || is_text(input));
}

static int reserve(struct stl *stl, size_t count)
{
    void *corners = reallocarray(stl->corners, count + 1, sizeof *stl->corners);
    if (!corners)
        return fail_memory();
    stl->corners = corners;
    return STARCELL_OK;
}

static int parse_binary(const struct input *input, const char *bytes, struct stl *stl)
{
    if (input->size < HEADER_SIZE)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated or no STL: it has only %" PRIu64 " bytes", input->name,
                    input->size);
    const uint64_t held = (input->size - HEADER_SIZE) / RECORD_SIZE, declared = declared_count(input);
    if (declared > held)
        return fail(STARCELL_ERR_FORMAT,
                    "%s is truncated or no STL: it declares %" PRIu64 " triangles, and has room for %" PRIu64,
                    input->name, declared, held);
    const size_t count = declared > 0 ? declared : held; /* a program that streams its output leaves a 0 */
    struct item_type type;
    (void)item_type_parse("<f4", &type);
    TRY(reserve(stl, count));
    for (; stl->count < count; stl->count++)
        items_convert((double *)stl->corners[stl->count],
                      (const unsigned char *)bytes + HEADER_SIZE + stl->count * RECORD_SIZE + NORMAL_SIZE,
                      sizeof(float), 9, type);
    return STARCELL_OK;
}

struct words {
    const struct input *input;
    const char *text, *word;
    size_t length; /* of the word; 0 at the end */
};

static void advance(struct words *words)
{
    words->word += words->length;
    words->word += strspn(words->word, SPACES);
    words->length = strcspn(words->word, SPACES);
}

/* Moves past the word if it is this one. */
static bool take(struct words *words, const char *keyword)
{
    const bool matches = words->length == strlen(keyword) && strncasecmp(words->word, keyword, words->length) == 0;
    if (matches)
        advance(words);
    return matches;
}

static int refuse_word(const struct words *words, const char *expected)
{
    enum { SHOWN = 40 };
    if (words->word[words->length] == '\0')
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it ends before %s", words->input->name, expected);
    size_t line = 1;
    for (const char *at = words->text; at < words->word; at++)
        line += *at == '\n';
    return fail(STARCELL_ERR_FORMAT, "%s, line %zu: \"%.*s\" stands in the place of %s", words->input->name, line,
                words->length < SHOWN ? (int)words->length : SHOWN, words->word, expected);
}

static int parse_loop(struct words *words, double corners[3][3])
{
    for (int i = 0; i < 9; i++, advance(words)) {
        if (i % 3 == 0 && !take(words, "vertex"))
            return refuse_word(words, "\"vertex\"");
        char *end = NULL;
        corners[i / 3][i % 3] = strtod(words->word, &end);
        if (words->length == 0 || end != words->word + words->length)
            return refuse_word(words, "a number such as 1.5e-3");
    }
    return take(words, "endloop") ? STARCELL_OK : refuse_word(words, "\"endloop\"");
}

/* Only the loops count. Names, normals and colours lie between them. */
static int parse_text(const struct input *input, const char *text, struct stl *stl)
{
    struct words words = {input, text, text, 0};
    bool ended = false;
    size_t room = 0;
    for (advance(&words); words.length > 0;) {
        if (take(&words, "outer")) {
            if (!take(&words, "loop"))
                continue;
            if (stl->count == room)
                TRY(reserve(stl, room = 2 * room + 1));
            TRY(parse_loop(&words, stl->corners[stl->count++]));
            ended = false;
        } else {
            ended = ended || (words.length == 3 && strncasecmp(words.word, "end", 3) == 0) ||
                    strncasecmp(words.word, "endsolid", strlen("endsolid")) == 0;
            advance(&words);
        }
    }
    return ended ? STARCELL_OK : refuse_word(&words, "\"endsolid\"");
}

static int check_corners(const struct input *input, const struct stl *stl)
{
    if (stl->count == 0)
        return fail(STARCELL_ERR_FORMAT, "%s is empty: it has no triangles", input->name);
    for (size_t i = 0; i < 9 * stl->count; i++) {
        const double value = stl->corners[i / 9][i / 3 % 3][i % 3];
        if (!(fabs(value) <= FLT_MAX))
            return fail(STARCELL_ERR_FORMAT, "%s: triangle %zu has the coordinate %g; it must be finite in float32",
                        input->name, i / 9 + 1, value);
    }
    return STARCELL_OK;
}

int stl_read(const struct input *input, struct stl *stl)
{
    *stl = (struct stl){0};
    if (input->size > (uint64_t)MOST_GIB << 30)
        return fail(STARCELL_ERR_FORMAT,
                    "%s has %" PRIu64 " bytes, and the most for an STL is %d GiB; save one cell, in binary form or "
                    "with fewer triangles",
                    input->name, input->size, MOST_GIB);
    char *bytes = calloc(input->size + 1, 1);
    int status = bytes ? input_read(input, 0, bytes, input->size) : fail_memory();
    if (status == STARCELL_OK)
        status = (is_text(input) && !has_declared_size(input) ? parse_text : parse_binary)(input, bytes, stl);
    free(bytes);
    return status == STARCELL_OK ? check_corners(input, stl) : status;
}
