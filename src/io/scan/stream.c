#include "io/scan/stream.h"

#include "base/input.h"
#include "base/text.h"
#include "io/scan/patch.h"

#include <ctype.h>
#include <inttypes.h>
#include <lz4.h>
#include <lzma.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, NO_DIGIT = 64 };

/* VTK compresses an array in blocks of equal size, and lists their packed sizes first. */
struct blocks {
    uint64_t size, next; /* `plain` holds the block before `next` */
    uint64_t *packed_sizes;
    unsigned char *packed, *plain;
};

struct stream {
    const struct source *source;
    FILE *file;
    uint64_t stored;          /* bytes from the source's offset to the end of the file */
    uint64_t at;              /* in the decoded bytes */
    unsigned bits, bit_count; /* of base64, not yet used */
    unsigned char digits[UCHAR_MAX + 1];
    z_stream inflater;
    bool inflated; /* a member has ended, and no further one has begun */
    struct blocks blocks;
    unsigned char input[CHUNK], skipped[CHUNK];
};

static int fail_damaged(const struct stream *stream)
{
    return fail(STARCELL_ERR_FORMAT, "%s is truncated or damaged: it does not hold the values that its shape asks for",
                stream->source->path);
}

bool read_text_number(FILE *file, double *number)
{
    char word[400], *end = NULL;
    size_t length = 0;
    int c = getc_unlocked(file);
    while (isspace(c) || c == ',')
        c = getc_unlocked(file);
    for (; c != EOF && !isspace(c) && c != ',' && c != '<' && length + 1 < sizeof word; c = getc_unlocked(file))
        word[length++] = (char)c;
    (void)ungetc(c, file);
    word[length] = '\0';
    *number = strtod(word, &end);
    return length > 0 && end == word + length;
}

static bool take_numbers(struct stream *stream, unsigned char *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(double)) {
        double number = 0;
        if (!read_text_number(stream->file, &number))
            return false;
        number = stream->source->in_255ths ? round(255 * number) : number;
        memcpy(bytes + done, &number, sizeof number);
    }
    return true;
}

/* VTK encodes sizes and data separately, so padding may come in the middle. */
static bool take_base64(struct stream *stream, unsigned char *bytes, size_t size)
{
    unsigned bits = stream->bits, count = stream->bit_count;
    for (size_t done = 0; done < size;) {
        const int c = getc_unlocked(stream->file);
        const unsigned digit = c == EOF ? NO_DIGIT : stream->digits[c];
        if (digit != NO_DIGIT) {
            bits = bits << 6 | digit;
            count += 6;
        } else if (c == '=')
            count = 0;
        else if (!isspace(c))
            return false;
        if (count >= 8) {
            count -= 8;
            bytes[done++] = (unsigned char)(bits >> count);
        }
    }
    stream->bits = bits;
    stream->bit_count = count;
    return true;
}

static bool take_coded(struct stream *stream, unsigned char *bytes, size_t size)
{
    if (stream->source->coding == CODING_BINARY)
        return fread(bytes, 1, size, stream->file) == size;
    return (stream->source->coding == CODING_TEXT ? take_numbers : take_base64)(stream, bytes, size);
}

/* Returns how many bytes came before the data ended, or proved damaged. */
static size_t inflate_some(struct stream *stream, unsigned char *bytes, size_t size)
{
    z_stream *inflater = &stream->inflater;
    size_t done = 0;
    while (done < size) {
        if (inflater->avail_in == 0) {
            inflater->next_in = stream->input;
            inflater->avail_in = (uInt)fread(stream->input, 1, sizeof stream->input, stream->file);
        }
        inflater->next_out = bytes + done;
        inflater->avail_out = (uInt)least_of((int64_t)(size - done), INT_MAX);
        const int result = inflate(inflater, Z_NO_FLUSH);
        done = (size_t)(inflater->next_out - bytes);
        stream->inflated = result == Z_STREAM_END || (stream->inflated && inflater->total_out == 0);
        /* A gzip file may have several members. */
        if (result == Z_STREAM_END)
            (void)inflateReset(inflater);
        else if (result != Z_OK)
            break;
    }
    return done;
}

static bool take_inflated(struct stream *stream, unsigned char *bytes, size_t size)
{
    return inflate_some(stream, bytes, size) == size;
}

static bool skip(struct stream *stream, bool (*take)(struct stream *, unsigned char *, size_t), uint64_t size)
{
    if (take == take_coded && stream->source->coding == CODING_BINARY)
        return size == 0 || fseeko(stream->file, (off_t)size, SEEK_CUR) == 0;
    for (uint64_t done = 0; done < size; done += CHUNK)
        if (!take(stream, stream->skipped, size - done < CHUNK ? size - done : CHUNK))
            return false;
    return true;
}

static bool unpack_block(struct stream *stream, size_t packed_size, size_t size)
{
    const struct blocks *blocks = &stream->blocks;
    if (stream->source->packing == PACKING_VTK_LZ4)
        return LZ4_decompress_safe((const char *)blocks->packed, (char *)blocks->plain, (int)packed_size, (int)size) ==
               (int)size;
    if (stream->source->packing == PACKING_VTK_ZLIB) {
        uLongf length = size;
        return uncompress(blocks->plain, &length, blocks->packed, packed_size) == Z_OK && length == size;
    }
    uint64_t memory_limit = 1 << 27; /* the highest preset needs half of that */
    size_t used = 0, length = 0;
    return lzma_stream_buffer_decode(&memory_limit, 0, NULL, blocks->packed, &used, packed_size, blocks->plain, &length,
                                     size) == LZMA_OK &&
           length == size;
}

static bool take_from_blocks(struct stream *stream, uint64_t offset, unsigned char *bytes, size_t size)
{
    struct blocks *blocks = &stream->blocks;
    for (size_t done = 0; done < size;) {
        const uint64_t block = (offset + done) / blocks->size, start = block * blocks->size;
        const size_t length = (size_t)least_of((int64_t)blocks->size, (int64_t)(stream->source->size - start));
        for (; blocks->next <= block; blocks->next++) {
            const uint64_t packed = blocks->packed_sizes[blocks->next];
            if (blocks->next < block
                    ? !skip(stream, take_coded, packed)
                    : !take_coded(stream, blocks->packed, packed) || !unpack_block(stream, packed, length))
                return false;
        }
        const size_t within = offset + done - start, part = (size_t)least_of(size - done, length - within);
        memcpy(bytes + done, blocks->plain + within, part);
        done += part;
    }
    return true;
}

static bool take_word(struct stream *stream, uint64_t *word)
{
    unsigned char bytes[MAX_ITEM_SIZE];
    if (!take_coded(stream, bytes, stream->source->word.size))
        return false;
    const double value = item_value(bytes, stream->source->word);
    *word = value >= 0 && value < 0x1p62 ? (uint64_t)value : UINT64_MAX;
    return *word != UINT64_MAX;
}

static int open_blocks(struct stream *stream)
{
    struct blocks *blocks = &stream->blocks;
    const uint64_t size = stream->source->size;
    uint64_t count = 0, last = 0, largest = 1;
    if (!take_word(stream, &count) || !take_word(stream, &blocks->size) || !take_word(stream, &last) ||
        blocks->size == 0 || count != (size - 1) / blocks->size + 1 || count > stream->stored)
        return fail_damaged(stream);
    blocks->size = blocks->size < size ? blocks->size : size;
    blocks->packed_sizes = calloc(count, sizeof *blocks->packed_sizes);
    if (!blocks->packed_sizes)
        return fail_memory();
    for (uint64_t b = 0, total = 0; b < count; total += blocks->packed_sizes[b++]) {
        if (!take_word(stream, &blocks->packed_sizes[b]) || total + blocks->packed_sizes[b] > stream->stored)
            return fail_damaged(stream);
        largest = blocks->packed_sizes[b] > largest ? blocks->packed_sizes[b] : largest;
    }
    if (stream->source->packing == PACKING_VTK_LZ4 && (largest > INT_MAX || blocks->size > INT_MAX))
        return fail_damaged(stream);
    blocks->packed = malloc(largest);
    blocks->plain = malloc(blocks->size);
    return blocks->packed && blocks->plain ? STARCELL_OK : fail_memory();
}

/* The most bytes that one of the file can stand for. */
static double greatest_expansion(const struct source *source)
{
    static const double ratios[] = {[PACKING_NONE] = 1,        [PACKING_DEFLATE] = 1032, [PACKING_VTK] = 1,
                                    [PACKING_VTK_ZLIB] = 1032, [PACKING_VTK_LZ4] = 255,  [PACKING_VTK_LZMA] = 7100};
    return source->coding == CODING_TEXT ? sizeof(double) : ratios[source->packing];
}

static int start_unpacking(struct stream *stream)
{
    enum { GZIP_OR_ZLIB = MAX_WBITS + 32 };
    uint64_t size = 0;
    switch (stream->source->packing) {
    case PACKING_NONE:
        return STARCELL_OK;
    case PACKING_DEFLATE:
        return inflateInit2(&stream->inflater, GZIP_OR_ZLIB) == Z_OK ? STARCELL_OK : fail_memory();
    case PACKING_VTK:
        return take_word(stream, &size) && size == stream->source->size ? STARCELL_OK : fail_damaged(stream);
    default:
        return open_blocks(stream);
    }
}

int stream_open(struct stream **stream, const struct source *source)
{
    struct stream *opened = *stream = calloc(1, sizeof *opened);
    if (!opened)
        return fail_memory();
    opened->source = source;
    memset(opened->digits, NO_DIGIT, sizeof opened->digits);
    for (int digit = 0; digit < NO_DIGIT; digit++)
        opened->digits[(unsigned char)BASE64_DIGITS[digit]] = (unsigned char)digit;
    uint64_t size = 0;
    TRY(input_open_stream(source->path, &opened->file, &size));
    opened->stored = size > source->offset ? size - source->offset : 0;
    if ((double)source->size > greatest_expansion(source) * (double)opened->stored)
        return fail(STARCELL_ERR_FORMAT,
                    "%s is truncated: its %" PRIu64 " bytes cannot hold the values that its shape asks for",
                    source->path, size);
    return fseeko(opened->file, (off_t)source->offset, SEEK_SET) == 0 ? start_unpacking(opened) : fail_damaged(opened);
}

int stream_read(struct stream *stream, uint64_t offset, unsigned char *bytes, size_t size)
{
    bool (*take)(struct stream *, unsigned char *, size_t) =
        stream->source->packing == PACKING_DEFLATE ? take_inflated : take_coded;
    const bool whole = stream->blocks.plain ? take_from_blocks(stream, offset, bytes, size)
                                            : skip(stream, take, offset - stream->at) && take(stream, bytes, size);
    stream->at = offset + size;
    return whole ? STARCELL_OK : fail_damaged(stream);
}

int stream_finish(struct stream *stream)
{
    const struct source *source = stream->source;
    const bool deflated = source->packing == PACKING_DEFLATE;
    if (!deflated && source->coding != CODING_TEXT)
        return STARCELL_OK;
    TRY(stream_read(stream, source->size, stream->skipped, 0));
    double number = 0;
    if (deflated ? inflate_some(stream, stream->skipped, 1) > 0 : read_text_number(stream->file, &number))
        return fail(STARCELL_ERR_FORMAT, "%s holds more values than its shape and type ask for", source->path);
    return deflated && !stream->inflated ? fail_damaged(stream) : STARCELL_OK;
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    if (stream->file)
        (void)fclose(stream->file);
    (void)inflateEnd(&stream->inflater);
    free(stream->blocks.packed_sizes);
    free(stream->blocks.packed);
    free(stream->blocks.plain);
    free(stream);
}
