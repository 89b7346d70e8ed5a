#include "io/scan/flat.h"
#include "io/scan/formats.h"
#include "io/scan/picture.h"
#include "io/scan/tiff_description.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

/* libtiff before 4.5 has only handlers for the whole process, so they are lent to one call at a time. */
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local char complaint[256];

/* A page is cut into pieces, which are strips or tiles. */
struct layout {
    uint32_t width, height, piece_width, piece_height;
    uint16_t bits, samples, photometric, orientation;
    bool planar;
    struct item_type type; /* bits that do not fill bytes are unpacked to it */
};

struct tiff_reader {
    struct flat_reader flat; /* serves a stack with one directory */
    struct layout model;     /* the first page's */
    struct page_order order;
    int64_t first_page;
    int sample;
};

/* One pass through the pages. */
struct pass {
    struct tiff_reader *reader;
    TIFF *tiff;
    const char *path;
    const char *wanted; /* by --array, while the file is opened */
    struct layout layout;
    int64_t page;
    const struct voxel_box *box;
    struct patch_visitor visitor;
    unsigned char *piece;
    uint16_t *unpacked;
};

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

static int read_pixel_layout(TIFF *tiff, const char *path, uint16_t scheme, struct layout *layout)
{
    uint16_t format = 0, planes = 0;
    layout->photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &layout->photometric);
    if (scheme == COMPRESSION_JPEG && layout->photometric == PHOTOMETRIC_YCBCR &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        layout->photometric = PHOTOMETRIC_RGB;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &layout->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &layout->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planes);
    const int bits = layout->bits;
    const bool wide = bits == 16 || bits == 32 || bits == 64;
    layout->planar = planes != PLANARCONFIG_CONTIG && layout->samples > 1;
    layout->type = (struct item_type){format == SAMPLEFORMAT_IEEEFP ? 'f'
                                      : format == SAMPLEFORMAT_INT  ? 'i'
                                                                    : 'u',
                                      bits % 8 ? sizeof(uint16_t) : (size_t)bits / 8, false};
    const bool narrow = layout->type.kind == 'u' ? bits > 0 && bits < 16 : layout->type.kind == 'i' && bits == 8;
    if (format > SAMPLEFORMAT_IEEEFP || !(wide || narrow) || layout->photometric > PHOTOMETRIC_PALETTE ||
        layout->samples < (layout->photometric == PHOTOMETRIC_RGB ? 3 : 1))
        return fail(STARCELL_ERR_FORMAT,
                    "%s has pixels of %d x %d bits in a colour space or number type that starcell does not read; save "
                    "it as grey pages of 8, 16 or 32 bits",
                    path, layout->samples, bits);
    return STARCELL_OK;
}

static int read_layout(TIFF *tiff, const char *path, struct layout *layout)
{
    uint16_t scheme = COMPRESSION_NONE;
    uint32_t depth = 1;
    *layout = (struct layout){.orientation = ORIENTATION_TOPLEFT};
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &scheme);
    TRY(read_pixel_layout(tiff, path, scheme, layout));
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout->height);
    TIFFGetField(tiff, TIFFTAG_IMAGEDEPTH, &depth);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &layout->orientation);
    layout->piece_width = layout->width;
    TIFFGetFieldDefaulted(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &layout->piece_height);
    if (TIFFIsTiled(tiff))
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->piece_width);
    else if (layout->piece_height > layout->height)
        layout->piece_height = layout->height;
    TRY(picture_check_size(path, "a page", layout->width, layout->height));
    TRY(picture_check_size(path, "a tile", layout->piece_width, layout->piece_height));
    if (depth > 1)
        return fail(
            STARCELL_ERR_FORMAT,
            "%s holds a whole stack in one TIFF page; save one page per slice, or an image sequence in a folder", path);
    if (!TIFFIsCODECConfigured(scheme))
        return fail(STARCELL_ERR_FORMAT,
                    "%s is compressed by scheme %d, which this libtiff lacks; save it with LZW or without compression",
                    path, scheme);
    return STARCELL_OK;
}

static int check_like_first(const struct pass *pass)
{
    const struct layout *own = &pass->layout, *model = &pass->reader->model;
    if (own->width == model->width && own->height == model->height && own->bits == model->bits &&
        own->samples == model->samples && own->type.kind == model->type.kind && own->planar == model->planar)
        return STARCELL_OK;
    return fail(STARCELL_ERR_FORMAT,
                "%s: page %" PRId64 " has %u x %u pixels of %d x %d bits, but the first has %u x %u of %d x %d, or "
                "another number type",
                pass->path, pass->page + 1, own->width, own->height, own->samples, own->bits, model->width,
                model->height, model->samples, model->bits);
}

/* Calls `take` for the pages before `end`, without thumbnails. */
static int walk_pages(struct pass *pass, int64_t end, int (*take)(struct pass *pass))
{
    for (pass->page = 0;;) {
        uint32_t kind = 0;
        TIFFGetField(pass->tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & FILETYPE_REDUCEDIMAGE)) {
            TRY(read_layout(pass->tiff, pass->path, &pass->layout));
            if (pass->reader->model.width == 0)
                pass->reader->model = pass->layout;
            TRY(check_like_first(pass));
            TRY(take ? take(pass) : STARCELL_OK);
            pass->page++;
        }
        if (pass->page == end || TIFFLastDirectory(pass->tiff))
            return STARCELL_OK;
        if (!TIFFReadDirectory(pass->tiff))
            return fail_damaged(pass->path);
    }
}

static int run_pass(struct pass *pass, int (*body)(struct pass *pass))
{
    pass->path = pass->reader->flat.reader.name;
    *complaint = '\0';
    pthread_mutex_lock(&handlers_lock);
    const TIFFErrorHandler errors = TIFFSetErrorHandler(on_error), warnings = TIFFSetWarningHandler(NULL);
    pass->tiff = TIFFOpen(pass->path, "rm");
    const int status = pass->tiff ? body(pass) : fail_damaged(pass->path);
    if (pass->tiff)
        TIFFClose(pass->tiff);
    TIFFSetErrorHandler(errors);
    TIFFSetWarningHandler(warnings);
    pthread_mutex_unlock(&handlers_lock);
    return status;
}

static void unpack_bits(uint16_t *values, const unsigned char *row, size_t count, int bits)
{
    unsigned held = 0;
    int held_bits = 0;
    for (size_t v = 0; v < count; v++) {
        for (; held_bits < bits; held_bits += 8)
            held = held << 8 | *row++;
        held_bits -= bits;
        values[v] = (uint16_t)(held >> held_bits & ((1U << bits) - 1));
    }
}

static size_t row_items(const struct layout *layout)
{
    return (size_t)layout->piece_width * (layout->planar ? 1 : layout->samples);
}

static size_t row_size(const struct layout *layout)
{
    return (row_items(layout) * layout->bits + 7) / 8;
}

static int visit_piece(struct pass *pass, uint32_t left, uint32_t top, int sample, int64_t slice)
{
    const struct layout *layout = &pass->layout;
    const uint16_t plane = layout->planar ? (uint16_t)sample : 0;
    const size_t rows = (size_t)least_of(layout->piece_height, layout->height - top), items = row_items(layout);
    const tmsize_t room = (tmsize_t)(row_size(layout) * layout->piece_height);
    const tmsize_t size =
        TIFFIsTiled(pass->tiff)
            ? TIFFReadEncodedTile(pass->tiff, TIFFComputeTile(pass->tiff, left, top, 0, plane), pass->piece, room)
            : TIFFReadEncodedStrip(pass->tiff, TIFFComputeStrip(pass->tiff, top, plane), pass->piece, room);
    if (size < (tmsize_t)(rows * row_size(layout)))
        return fail_damaged(pass->path);
    for (size_t row = 0; row < rows && pass->unpacked; row++)
        unpack_bits(pass->unpacked + row * items, pass->piece + row * row_size(layout), items, layout->bits);
    const ptrdiff_t row_stride = (ptrdiff_t)(items * layout->type.size);
    const struct patch patch = {{{left, top, slice}, {layout->piece_width, (int64_t)rows, 1}},
                                pass->unpacked ? (const unsigned char *)pass->unpacked : pass->piece,
                                {row_stride / layout->piece_width, row_stride, 0},
                                layout->type};
    return picture_visit_sample(&pass->reader->flat.reader, patch, layout->planar ? 0 : sample, pass->box,
                                pass->visitor);
}

static int visit_slice(struct pass *pass, int sample, int64_t slice)
{
    const struct layout *layout = &pass->layout;
    const struct voxel_box *box = pass->box;
    pass->piece = malloc(layout->piece_height * row_size(layout));
    pass->unpacked = layout->bits % 8 ? malloc(layout->piece_height * row_items(layout) * sizeof(uint16_t)) : NULL;
    int status = pass->piece && (pass->unpacked || layout->bits % 8 == 0) ? STARCELL_OK : fail_memory();
    const uint32_t x = (uint32_t)box->first[0], y = (uint32_t)box->first[1];
    for (uint32_t top = y - y % layout->piece_height; top < box_end(box, 1); top += layout->piece_height)
        for (uint32_t left = x - x % layout->piece_width; left < box_end(box, 0) && status == STARCELL_OK;
             left += layout->piece_width)
            status = visit_piece(pass, left, top, sample, slice);
    free(pass->piece);
    free(pass->unpacked);
    return status;
}

static int visit_page(struct pass *pass)
{
    const struct tiff_reader *reader = pass->reader;
    const int64_t after = pass->page - reader->first_page, stride = reader->order.stride[SLICE];
    if (!reader->order.samples_are_slices)
        return after >= pass->box->first[2] * stride && after % stride == 0
                   ? visit_slice(pass, reader->sample, after / stride)
                   : STARCELL_OK;
    for (int64_t slice = pass->box->first[2]; slice < box_end(pass->box, 2); slice++)
        TRY(visit_slice(pass, (int)slice, slice));
    return STARCELL_OK;
}

static int visit_pages(struct pass *pass)
{
    const struct tiff_reader *reader = pass->reader;
    const int64_t last_slice = reader->order.samples_are_slices ? 0 : box_end(pass->box, 2) - 1;
    return walk_pages(pass, reader->first_page + last_slice * reader->order.stride[SLICE] + 1, visit_page);
}

static int visit(struct reader *reader, const struct voxel_box *box, struct patch_visitor visitor)
{
    return run_pass(&(struct pass){.reader = (struct tiff_reader *)reader, .box = box, .visitor = visitor},
                    visit_pages);
}

static void take_appearance(struct reader *reader, const struct layout *model)
{
    const int turn = (model->orientation - ORIENTATION_TOPLEFT) & 7;
    reader->type = model->type;
    reader->white = model->type.kind == 'f' ? 1 : exp2(model->bits - (model->type.kind == 'i')) - 1;
    reader->transposed = turn >= 4;
    /* For each orientation, whether the first column and the first row lie at the cell's right or top. */
    reader->reversed[0] = "01101100"[turn] == '1';
    reader->reversed[1] = "11000110"[turn] == '1';
    if (turn > 0)
        reader_remark(reader, "is turned or flipped as its orientation tag says; ImageJ ignores that tag");
    const char *caveat = model->photometric == PHOTOMETRIC_MINISWHITE ? "is marked white-is-zero, so viewers show high "
                                                                        "values dark"
                         : model->photometric == PHOTOMETRIC_PALETTE  ? "has a palette, which is ignored"
                                                                      : NULL;
    if (caveat)
        reader_remark(reader,
                      "%s. Its values are taken as stored: in a mask the high ones are solid, and --invert swaps that",
                      caveat);
}

/* The samples of a pixel that are neither slices, nor colours, nor its alpha. */
static int count_sample_channels(const struct pass *pass, bool *coloured)
{
    const struct layout *model = &pass->reader->model;
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetField(pass->tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    *coloured = model->photometric == PHOTOMETRIC_RGB && !model->planar && model->samples <= 4;
    const bool has_alpha = extras > 0 && kinds[extras - 1] != EXTRASAMPLE_UNSPECIFIED && model->samples > 1;
    return *coloured || pass->reader->order.samples_are_slices ? 1 : model->samples - has_alpha;
}

static int choose_layer(const struct pass *pass)
{
    struct tiff_reader *tiff = pass->reader;
    const struct page_order *order = &tiff->order;
    bool coloured = false;
    const int samples = count_sample_channels(pass, &coloured);
    struct layers layers = {.count = {order->count[CHANNEL] * samples, order->count[TIME_POINT]}};
    const int status = reader_choose_layer(&tiff->flat.reader, &layers, &order->channels, pass->wanted);
    if (status != STARCELL_OK && order->count[SLICE] * samples == 1 && least_of(layers.count[0], layers.count[1]) == 1)
        return fail(status, "%s. If they are slices, give --array all", error_message());
    TRY(status);
    tiff->sample = (int)(layers.chosen[CHANNEL] % samples);
    tiff->first_page = layers.chosen[CHANNEL] / samples * order->stride[CHANNEL] +
                       layers.chosen[TIME_POINT] * order->stride[TIME_POINT];
    const char *colour = *tiff->flat.reader.array ? NULL : pass->wanted;
    return coloured ? picture_choose_colour(&tiff->flat.reader, colour, &tiff->sample) : STARCELL_OK;
}

/* Above 4 GB, ImageJ writes the directory of the first page alone, and the others' pixels after that page's. */
static int lay_out_unlisted_pages(const struct pass *pass, int64_t pages, int64_t described)
{
    struct tiff_reader *tiff = pass->reader;
    struct flat_reader *flat = &tiff->flat;
    uint16_t scheme = COMPRESSION_NONE;
    TIFFGetField(pass->tiff, TIFFTAG_COMPRESSION, &scheme);
    if (pages > 1 || scheme != COMPRESSION_NONE || TIFFIsTiled(pass->tiff) || tiff->model.samples > 1 ||
        tiff->model.bits % 8)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it describes %" PRId64 " pages, but lists %" PRId64,
                    pass->path, described, pages);
    struct item_type type = tiff->model.type;
    type.swapped = TIFFIsByteSwapped(pass->tiff);
    TRY(flat_lay_out(flat, type, FIRST_AXIS_FASTEST, NULL));
    flat->source.offset = TIFFGetStrileOffset(pass->tiff, 0);
    flat->source.size = (uint64_t)(described * flat->strides[2]) * type.size;
    flat->first = tiff->first_page * flat->strides[2];
    flat->strides[2] *= tiff->order.stride[SLICE];
    if (TIFFCurrentDirOffset(pass->tiff) - flat->source.offset < flat->source.size)
        return fail(STARCELL_ERR_FORMAT, "%s is truncated: it describes %" PRId64 " pages, but holds one TIFF page",
                    pass->path, described);
    return STARCELL_OK;
}

static int survey(struct pass *pass)
{
    struct tiff_reader *tiff = pass->reader;
    struct reader *reader = &tiff->flat.reader;
    const struct layout *model = &tiff->model;
    TRY(walk_pages(pass, -1, NULL));
    if (pass->page == 0 || !TIFFSetDirectory(pass->tiff, 0))
        return fail(STARCELL_ERR_FORMAT, "%s is damaged, or holds only thumbnails", pass->path);
    struct tiff_tags tags = {"", pass->wanted, pass->page, model->samples, model->planar, {0, 0}};
    TIFFGetField(pass->tiff, TIFFTAG_IMAGEDESCRIPTION, &tags.description);
    for (int axis = 0; axis < 2; axis++) {
        float resolution = 0;
        TIFFGetField(pass->tiff, axis ? TIFFTAG_YRESOLUTION : TIFFTAG_XRESOLUTION, &resolution);
        /* libtiff rounds the stored fraction to a float, whose last digits then mean nothing. */
        char digits[32];
        (void)snprintf(digits, sizeof digits, "%.7g", resolution > 0 ? 1.0 / resolution : 0);
        tags.pixel_size[axis] = strtod(digits, NULL);
    }
    take_appearance(reader, model);
    TRY(reader_set_shape(reader, 2, (uint64_t[]){model->width, model->height}, NULL));
    TRY(tiff_describe(reader, &tags, &tiff->order));
    const int64_t *count = tiff->order.count, described = count[CHANNEL] * count[TIME_POINT] * count[SLICE];
    const uint64_t slices = tiff->order.samples_are_slices ? model->samples : (uint64_t)count[SLICE];
    TRY(reader_set_shape(reader, slices > 1 ? 3 : 2, (uint64_t[]){model->width, model->height, slices}, NULL));
    TRY(choose_layer(pass));
    if (described > tags.pages)
        return lay_out_unlisted_pages(pass, tags.pages, described);
    reader->visit = visit;
    return STARCELL_OK;
}

int tiff_open(struct reader **reader, const struct input *input, const char *wanted)
{
    TRY(flat_create(reader, sizeof(struct tiff_reader), input->name, SCAN_PICTURE));
    return run_pass(&(struct pass){.reader = (struct tiff_reader *)*reader, .wanted = wanted}, survey);
}
