#include "io/volume/slice.h"

#include "base/text.h"
#include "io/volume/number.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

/* libtiff before 4.5 has only handlers for the whole process, so they are lent to one call at a time. */
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local char complaint[256];

__attribute__((format(printf, 2, 0))) static void on_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    if (!*complaint)
        (void)vsnprintf(complaint, sizeof complaint, format, arguments);
}

static int fail_damaged(const char *path)
{
    return fail(STARCELL_ERR_FORMAT, "%s is truncated or damaged (%s)", path, *complaint ? complaint : "short data");
}

/* A page is cut into patches, which are strips or tiles. */
struct layout {
    struct number_type type;
    uint16_t bits, samples, colours;
    uint32_t patch_width, patch_height;
};

static int read_layout(TIFF *tiff, const char *path, struct layout *layout, struct slice *slice)
{
    uint16_t format = 0, planes = 0, photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &slice->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &slice->height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planes);
    const int bits = layout->bits;
    const bool real = format == SAMPLEFORMAT_IEEEFP, is_signed = format == SAMPLEFORMAT_INT;
    layout->colours = photometric == PHOTOMETRIC_RGB ? 3 : 1;
    if (format > SAMPLEFORMAT_IEEEFP ||
        !(bits == 32 || bits == 64 || (!real && (bits == 1 || bits == 8 || bits == 16))) ||
        photometric > PHOTOMETRIC_PALETTE || layout->samples < layout->colours ||
        layout->samples > layout->colours + 1 || (layout->samples > 1 && planes != PLANARCONFIG_CONTIG))
        return fail(
            STARCELL_ERR_FORMAT,
            "%s has pixels of %d x %d bits in a layout that starcell does not read; save it as grey pages of 1, "
            "8, 16 or 32 bits",
            path, layout->samples, bits);
    layout->type = (struct number_type){real ? NUMBER_REAL : (is_signed ? NUMBER_SIGNED : NUMBER_UNSIGNED), bits / 8,
                                        __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__};
    slice->white = real ? 1 : exp2(bits - is_signed) - 1;
    if (photometric == PHOTOMETRIC_MINISWHITE)
        slice->caveat = "is marked white-is-zero, so viewers show high values dark";
    if (photometric == PHOTOMETRIC_PALETTE)
        slice->caveat = "has a palette, which is ignored";
    layout->patch_width = slice->width;
    TIFFGetFieldDefaulted(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &layout->patch_height);
    if (TIFFIsTiled(tiff))
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->patch_width);
    else if (layout->patch_height > slice->height)
        layout->patch_height = slice->height;
    TRY(slice_check_size(path, "a page", slice->width, slice->height));
    return slice_check_size(path, "a tile", layout->patch_width, layout->patch_height);
}

static int check_compression(TIFF *tiff, const char *path)
{
    uint16_t scheme = COMPRESSION_NONE;
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &scheme);
    if (!TIFFIsCODECConfigured(scheme))
        return fail(STARCELL_ERR_FORMAT,
                    "%s is compressed by scheme %d, which this libtiff lacks; save it with LZW or without compression",
                    path, scheme);
    return STARCELL_OK;
}

static float grey_at(const struct layout *layout, const unsigned char *row, size_t column)
{
    double sum = 0;
    for (size_t s = column * layout->samples; s < column * layout->samples + layout->colours; s++)
        sum +=
            layout->bits == 1 ? row[s / 8] >> (7 - s % 8) & 1 : number_value(layout->type, row + s * layout->type.size);
    return (float)(sum / layout->colours);
}

static int read_patches(TIFF *tiff, const char *path, const struct layout *layout, const struct slice *slice,
                        unsigned char *patch, size_t row_size)
{
    const tmsize_t room = (tmsize_t)(row_size * layout->patch_height);
    uint32_t index = 0;
    for (size_t top = 0; top < slice->height; top += layout->patch_height)
        for (size_t left = 0; left < slice->width; left += layout->patch_width) {
            const tmsize_t size =
                (TIFFIsTiled(tiff) ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index++, patch, room);
            const size_t rows = (size_t)fmin(layout->patch_height, (double)(slice->height - top));
            if (size < (tmsize_t)(rows * row_size))
                return fail_damaged(path);
            for (size_t y = 0; y < rows; y++)
                for (size_t x = 0; x < layout->patch_width && left + x < slice->width; x++)
                    slice->greys[(top + y) * slice->width + left + x] = grey_at(layout, patch + y * row_size, x);
        }
    return STARCELL_OK;
}

static int visit_page(TIFF *tiff, const char *path, enum slice_detail detail, slice_visitor *visit, void *closure)
{
    struct layout layout = {0};
    struct slice slice = {0};
    TRY(read_layout(tiff, path, &layout, &slice));
    TRY(check_compression(tiff, path));
    if (detail == SLICE_SIZE)
        return visit(&slice, closure);
    const size_t row_size = ((size_t)layout.patch_width * layout.samples * layout.bits + 7) / 8;
    unsigned char *patch = calloc(layout.patch_height, row_size);
    slice.greys = calloc(slice.height, slice.width * sizeof *slice.greys);
    int status = patch && slice.greys ? read_patches(tiff, path, &layout, &slice, patch, row_size) : fail_memory();
    if (status == STARCELL_OK)
        status = visit(&slice, closure);
    free(patch);
    free(slice.greys);
    return status;
}

/* A count from ImageJ's description of a stack, such as "\nimages=40"; 1 if there is none. */
static long imagej_count(const char *description, const char *name)
{
    const char *found = strncmp(description, "ImageJ=", strlen("ImageJ=")) == 0 ? strstr(description, name) : NULL;
    return found ? strtol(found + strlen(name), NULL, 10) : 1;
}

/* These files would be read without an error, as another cell. ImageJ writes one page for a stack over 4 GB. */
static int check_one_page_per_slice(TIFF *tiff, const char *path)
{
    const char *description = "";
    uint32_t depth = 1;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &depth);
    const bool several = imagej_count(description, "\nimages=") > 1 || strstr(description, "\"truncated\": true");
    if (depth > 1 || (several && TIFFLastDirectory(tiff)))
        return fail(
            STARCELL_ERR_FORMAT,
            "%s holds a whole stack in one TIFF page; save one page per slice, or an image sequence in a folder", path);
    const long channels = imagej_count(description, "\nchannels=");
    if (channels > 1 && imagej_count(description, "\nslices=") > 1)
        return fail(STARCELL_ERR_FORMAT, "%s has %ld channels in each slice; split them, and give one", path, channels);
    return STARCELL_OK;
}

static int visit_pages(TIFF *tiff, const char *path, enum slice_detail detail, slice_visitor *visit, void *closure)
{
    TRY(check_one_page_per_slice(tiff, path));
    for (;;) {
        uint32_t kind = 0;
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & FILETYPE_REDUCEDIMAGE))
            TRY(visit_page(tiff, path, detail, visit, closure));
        if (TIFFLastDirectory(tiff))
            return STARCELL_OK;
        if (!TIFFReadDirectory(tiff))
            return fail_damaged(path);
    }
}

int tiff_visit(const char *path, enum slice_detail detail, slice_visitor *visit, void *closure)
{
    *complaint = '\0';
    pthread_mutex_lock(&handlers_lock);
    const TIFFErrorHandler errors = TIFFSetErrorHandler(on_error), warnings = TIFFSetWarningHandler(NULL);
    TIFF *tiff = TIFFOpen(path, "rm");
    const int status = tiff ? visit_pages(tiff, path, detail, visit, closure) : fail_damaged(path);
    if (tiff)
        TIFFClose(tiff);
    TIFFSetErrorHandler(errors);
    TIFFSetWarningHandler(warnings);
    pthread_mutex_unlock(&handlers_lock);
    return status;
}
