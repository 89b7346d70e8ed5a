#include "io/scan/formats.h"
#include "io/scan/picture.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

struct png_reader {
    struct reader reader;
    int sample;
    bool reads_indices; /* of a palette, and not its colours */
};

struct decoder {
    const struct reader *reader;
    png_structp png;
    png_infop info;
    bool wants_pixels;
    uint32_t frames;
    int samples;
    unsigned char *bytes;
    struct patch patch; /* of the first sample */
};

static void on_error(png_structp png, const char *message)
{
    const struct decoder *decoder = png_get_error_ptr(png);
    error_set("%s is truncated or damaged (%s)", decoder->reader->name, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static int on_chunk(png_structp png, png_unknown_chunkp chunk)
{
    struct decoder *decoder = png_get_error_ptr(png);
    if (memcmp(chunk->name, "acTL", 4) == 0 && chunk->size >= 4)
        decoder->frames = png_get_uint_32(chunk->data);
    return chunk->name[0] >= 'a'; /* one with a capital is critical */
}

/* libpng's simplified interface would apply gamma, and so change the grey values. */
static int decode(struct decoder *decoder)
{
    png_structp png = decoder->png;
    const char *name = decoder->reader->name;
    /* libpng would call a picture beyond its own limits invalid. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (const png_byte *)"acTL", 1);
    png_set_read_user_chunk_fn(png, NULL, on_chunk);
    png_read_info(png, decoder->info);
    const uint32_t width = png_get_image_width(png, decoder->info), height = png_get_image_height(png, decoder->info);
    TRY(picture_check_size(name, "a picture", width, height));
    if (decoder->frames > 1)
        return fail(STARCELL_ERR_FORMAT, "%s is an animation of %u frames; save them as a TIFF stack, or in a folder",
                    name, decoder->frames);
    const bool reads_indices = ((const struct png_reader *)decoder->reader)->reads_indices;
    if (reads_indices && png_get_color_type(png, decoder->info) != PNG_COLOR_TYPE_PALETTE)
        return fail(STARCELL_ERR_ARGUMENT, "--array is \"index\", but %s has no palette", name);
    if (reads_indices)
        png_set_packing(png);
    else
        png_set_expand(png);
    if (!HOST_IS_BIG_ENDIAN)
        png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, decoder->info);
    const size_t size = png_get_bit_depth(png, decoder->info) / 8, row_size = png_get_rowbytes(png, decoder->info);
    decoder->samples = png_get_channels(png, decoder->info);
    decoder->patch = (struct patch){.box.count = {width, height, 1},
                                    .strides = {decoder->samples * (ptrdiff_t)size, (ptrdiff_t)row_size, 0},
                                    .type = {'u', size, false}};
    if (!decoder->wants_pixels)
        return STARCELL_OK;
    decoder->patch.bytes = decoder->bytes = calloc(height, row_size);
    if (!decoder->bytes)
        return fail_memory();
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t row = 0; row < height; row++)
            png_read_row(png, decoder->bytes + row * row_size, NULL);
    png_read_end(png, NULL);
    return STARCELL_OK;
}

static int decode_guarded(struct decoder *decoder, FILE *file)
{
    if (setjmp(png_jmpbuf(decoder->png)))
        return STARCELL_ERR_FORMAT;
    png_init_io(decoder->png, file);
    return decode(decoder);
}

/* The caller frees the bytes, also after a failure. */
static int decode_file(struct decoder *decoder)
{
    FILE *file = NULL;
    uint64_t size = 0;
    TRY(input_open_stream(decoder->reader->name, &file, &size));
    decoder->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoder, on_error, on_warning);
    decoder->info = png_create_info_struct(decoder->png);
    const int status = decoder->info ? decode_guarded(decoder, file) : fail_memory();
    png_destroy_read_struct(&decoder->png, &decoder->info, NULL);
    (void)fclose(file);
    return status;
}

/* Drawing programs export a shape of one colour on a transparent ground of that colour, so alpha alone holds it. */
static unsigned look_at_alpha(const struct decoder *decoder)
{
    const struct patch *patch = &decoder->patch;
    const size_t colour_size = (size_t)(decoder->samples - 1) * patch->type.size;
    bool transparent = false;
    for (int64_t p = 0; decoder->samples % 2 == 0 && p < patch->box.count[0] * patch->box.count[1]; p++) {
        const unsigned char *pixel = patch->bytes + p * patch->strides[0];
        if (memcmp(pixel, patch->bytes, colour_size) != 0)
            return 0;
        transparent = transparent || item_value(pixel + colour_size, patch->type) == 0;
    }
    const bool is_dark = decoder->samples % 2 == 0 && item_value(patch->bytes, patch->type) < decoder->reader->white;
    return transparent ? FOUND_SHAPE_IN_ALPHA : is_dark ? FOUND_OPAQUE_BLANK : 0;
}

static int visit(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    struct decoder decoder = {.reader = reader, .wants_pixels = true};
    int status = decode_file(&decoder), sample = ((const struct png_reader *)reader)->sample;
    if (status == STARCELL_OK && (sample == MEAN_COLOUR ? 2 : sample) >= decoder.samples)
        status = fail_changed(reader);
    if (status == STARCELL_OK && !*reader->array)
        reader->findings |= look_at_alpha(&decoder);
    if (reader->findings & FOUND_SHAPE_IN_ALPHA)
        sample = decoder.samples - 1;
    if (status == STARCELL_OK)
        status = picture_visit_sample(reader, decoder.patch, sample, box, visitor);
    free(decoder.bytes);
    return status;
}

int png_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(reader_create(reader, sizeof(struct png_reader), input->name, SCAN_PICTURE));
    if (wanted && strcmp(wanted, "index") == 0) {
        ((struct png_reader *)*reader)->reads_indices = true;
        copy_printable((*reader)->array, sizeof(*reader)->array, wanted);
    }
    struct decoder decoder = {.reader = *reader};
    TRY(decode_file(&decoder));
    const struct patch *patch = &decoder.patch;
    (*reader)->visit = visit;
    (*reader)->type = patch->type;
    (*reader)->white = patch->type.size == 1 ? UINT8_MAX : UINT16_MAX;
    TRY(reader_set_shape(*reader, 2, (uint64_t[]){(uint64_t)patch->box.count[0], (uint64_t)patch->box.count[1]}, NULL));
    int *sample = &((struct png_reader *)*reader)->sample;
    if (wanted && strcmp(wanted, "alpha") == 0 && decoder.samples % 2 == 0) {
        copy_printable((*reader)->array, sizeof(*reader)->array, wanted);
        *sample = decoder.samples - 1;
        return STARCELL_OK;
    }
    return decoder.samples < 3 ? STARCELL_OK : picture_choose_colour(*reader, wanted, sample);
}
