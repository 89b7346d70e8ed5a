#include "io/volume/vti_data.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK = 1 << 14 };

struct decoder {
    const struct vti_data *data;
    vti_value_visitor *visit;
    void *closure;
    const char *next;
    unsigned bits, bit_count; /* of base64, not yet used */
    unsigned char value[8];   /* a compressed block may end within one */
    int value_size;
    size_t visited;
};

static int fail_damaged(const struct vti_data *data)
{
    return fail(STARCELL_ERR_FORMAT, "%s is truncated or damaged: its array does not hold the %zu values of its extent",
                data->name, data->count);
}

/* Header and data may be encoded separately, so padding may come in the middle. */
static int take_base64(struct decoder *decoder, unsigned char *byte)
{
    while (decoder->bit_count < 8) {
        const int c = decoder->next < decoder->data->end ? (unsigned char)*decoder->next++ : 0;
        if (c == '=')
            decoder->bit_count = 0;
        if (c == '=' || isspace(c))
            continue;
        const char *digit = c ? strchr(BASE64_DIGITS, c) : NULL;
        if (!digit)
            return fail_damaged(decoder->data);
        decoder->bits = decoder->bits << 6 | (unsigned)(digit - BASE64_DIGITS);
        decoder->bit_count += 6;
    }
    decoder->bit_count -= 8;
    *byte = (unsigned char)(decoder->bits >> decoder->bit_count);
    return STARCELL_OK;
}

static int take(struct decoder *decoder, unsigned char *bytes, size_t size)
{
    if (size > (size_t)(decoder->data->end - decoder->next))
        return fail_damaged(decoder->data);
    if (decoder->data->encoding == VTI_RAW) {
        memcpy(bytes, decoder->next, size);
        decoder->next += size;
        return STARCELL_OK;
    }
    for (size_t b = 0; b < size; b++)
        TRY(take_base64(decoder, &bytes[b]));
    return STARCELL_OK;
}

static int take_header_word(struct decoder *decoder, uint64_t *word)
{
    unsigned char bytes[8] = {0};
    TRY(take(decoder, bytes, (size_t)decoder->data->header_type.size));
    *word = number_bits(decoder->data->header_type, bytes);
    return STARCELL_OK;
}

static int emit(struct decoder *decoder, const unsigned char *bytes, size_t size)
{
    for (size_t b = 0; b < size; b++) {
        decoder->value[decoder->value_size++] = bytes[b];
        if (decoder->value_size < decoder->data->type.size)
            continue;
        if (decoder->visited++ == decoder->data->count)
            return fail_damaged(decoder->data);
        decoder->visit(number_value(decoder->data->type, decoder->value), decoder->closure);
        decoder->value_size = 0;
    }
    return STARCELL_OK;
}

/* The blocks are zlib streams, one after the other. */
static int inflate_chunk(struct decoder *decoder, z_stream *stream, unsigned char *chunk, size_t size)
{
    stream->next_in = chunk;
    stream->avail_in = (uInt)size;
    do {
        unsigned char plain[CHUNK];
        stream->next_out = plain;
        stream->avail_out = sizeof plain;
        const int result = inflate(stream, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return fail_damaged(decoder->data);
        TRY(emit(decoder, plain, sizeof plain - stream->avail_out));
        if (result == Z_STREAM_END)
            inflateReset(stream);
    } while (stream->avail_in > 0 || stream->avail_out == 0);
    return STARCELL_OK;
}

/* The header is the size in bytes, or else the number of blocks, two plain sizes, and each block's compressed size. */
static int decode_binary(struct decoder *decoder, z_stream *stream)
{
    uint64_t first = 0, left = 0;
    TRY(take_header_word(decoder, &first));
    for (uint64_t w = 0; stream && w < first + 2; w++) {
        uint64_t word = 0;
        TRY(take_header_word(decoder, &word));
        left += w >= 2 ? word : 0;
    }
    for (left = stream ? left : first; left > 0;) {
        unsigned char chunk[CHUNK];
        const size_t size = left < CHUNK ? left : CHUNK;
        TRY(take(decoder, chunk, size));
        TRY(stream ? inflate_chunk(decoder, stream, chunk, size) : emit(decoder, chunk, size));
        left -= size;
    }
    return decoder->visited == decoder->data->count ? STARCELL_OK : fail_damaged(decoder->data);
}

static int decode_text(const struct vti_data *data, vti_value_visitor *visit, void *closure)
{
    const char *next = data->start;
    /* The tag that follows keeps strtod within the file. */
    if (!memchr(next, '<', (size_t)(data->end - next)))
        return fail_damaged(data);
    for (size_t v = 0; v < data->count; v++) {
        char *after = NULL;
        const double value = strtod(next, &after);
        if (after == next)
            return fail_damaged(data);
        visit(value, closure);
        next = after;
    }
    return next[strspn(next, " \t\r\n")] == '<' ? STARCELL_OK : fail_damaged(data);
}

int vti_decode(const struct vti_data *data, vti_value_visitor *visit, void *closure)
{
    struct decoder decoder = {.data = data, .visit = visit, .closure = closure, .next = data->start};
    if (data->encoding == VTI_ASCII)
        return decode_text(data, visit, closure);
    if (!data->compressed)
        return decode_binary(&decoder, NULL);
    z_stream stream = {0};
    if (inflateInit(&stream) != Z_OK)
        return fail_memory();
    const int status = decode_binary(&decoder, &stream);
    inflateEnd(&stream);
    return status;
}
