#include "io/volume/slice.h"

#include "base/text.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct decoder {
    const char *path;
    png_structp png;
    png_infop info;
    unsigned char *bytes;
    struct slice slice;
};

static void on_error(png_structp png, const char *message)
{
    const struct decoder *decoder = png_get_error_ptr(png);
    error_set("%s is truncated or damaged (%s)", decoder->path, message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static int sample_at(const unsigned char *pixel, int channel, int sample_size)
{
    const unsigned char *sample = pixel + (size_t)channel * (size_t)sample_size;
    return sample_size == 2 ? sample[0] << 8 | sample[1] : sample[0];
}

/* Drawing programs export a shape of one colour on a transparent ground of that colour, so alpha alone holds it. */
static void convert(const struct decoder *decoder, size_t pixels, int channels, int sample_size)
{
    const int colours = channels < 3 ? 1 : 3;
    const size_t pixel_size = (size_t)channels * (size_t)sample_size;
    float *greys = decoder->slice.greys;
    bool one_colour = true, transparent = false;
    for (size_t p = 0; p < pixels; p++) {
        const unsigned char *pixel = decoder->bytes + p * pixel_size;
        int sum = 0;
        for (int c = 0; c < colours; c++)
            sum += sample_at(pixel, c, sample_size);
        greys[p] = (float)sum / (float)colours;
        one_colour = one_colour && greys[p] == greys[0];
        transparent = transparent || (channels > colours && sample_at(pixel, colours, sample_size) == 0);
    }
    for (size_t p = 0; one_colour && transparent && p < pixels; p++)
        greys[p] = (float)sample_at(decoder->bytes + p * pixel_size, colours, sample_size);
}

/* libpng's simplified interface would apply gamma, and so change the grey values. */
static int decode(struct decoder *decoder, enum slice_detail detail)
{
    png_structp png = decoder->png;
    struct slice *slice = &decoder->slice;
    /* libpng would call a picture beyond its own limits invalid. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, decoder->info);
    TRY(slice_check_size(decoder->path, "a picture", png_get_image_width(png, decoder->info),
                         png_get_image_height(png, decoder->info)));
    png_set_expand(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, decoder->info);
    const int depth = png_get_bit_depth(png, decoder->info);
    *slice = (struct slice){png_get_image_width(png, decoder->info), png_get_image_height(png, decoder->info),
                            (1 << depth) - 1, NULL, NULL};
    if (detail == SLICE_SIZE)
        return STARCELL_OK;
    const size_t row_size = png_get_rowbytes(png, decoder->info), pixels = (size_t)slice->width * slice->height;
    decoder->bytes = calloc(slice->height, row_size);
    slice->greys = calloc(pixels, sizeof *slice->greys);
    if (!decoder->bytes || !slice->greys)
        return fail_memory();
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t row = 0; row < slice->height; row++)
            png_read_row(png, decoder->bytes + row * row_size, NULL);
    png_read_end(png, NULL);
    convert(decoder, pixels, png_get_channels(png, decoder->info), depth / 8);
    return STARCELL_OK;
}

static int decode_guarded(struct decoder *decoder, FILE *file, enum slice_detail detail)
{
    if (setjmp(png_jmpbuf(decoder->png)))
        return STARCELL_ERR_FORMAT;
    png_init_io(decoder->png, file);
    return decode(decoder, detail);
}

int png_visit(const char *path, enum slice_detail detail, slice_visitor *visit, void *closure)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(STARCELL_ERR_FORMAT, "cannot read %s: %s", path, strerror(errno));
    struct decoder decoder = {.path = path};
    decoder.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, on_error, on_warning);
    decoder.info = png_create_info_struct(decoder.png);
    int status = decoder.info ? decode_guarded(&decoder, file, detail) : fail_memory();
    if (status == STARCELL_OK)
        status = visit(&decoder.slice, closure);
    png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
    free(decoder.bytes);
    free(decoder.slice.greys);
    (void)fclose(file);
    return status;
}
