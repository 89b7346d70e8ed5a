#include "io/export/picture.h"

#include "base/text.h"
#include "io/export/colours.h"
#include "io/export/render.h"
#include "io/export/sink.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_EDGE = 768, SMOOTH_EDGE = 1024, LARGEST_EDGE = 4096, RENDERED_EDGE = 900, WHITE = 255 };

int picture_encode(struct picture *picture, png_image image, const unsigned char *pixels)
{
    image.version = PNG_IMAGE_VERSION;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    picture->bytes = malloc(size);
    if (!picture->bytes)
        return fail_memory();
    if (!png_image_write_to_memory(&image, picture->bytes, &size, 0, pixels, 0, NULL))
        return fail(STARCELL_ERR_IO, "cannot encode the picture: %s", image.message);
    picture->size = size;
    return STARCELL_OK;
}

/* Where voxels are drawn, the finest spacing takes a whole number of pixels, so that they come out equal. */
static png_image flat_image(const struct block *block, const struct grid *grid, bool has_colour)
{
    const bool is_smooth = block->has_margins;
    const double longest = grid_longest_edge(grid);
    const double finest = fmin(grid_spacing(grid, 0), grid_spacing(grid, 1));
    const double per_voxel =
        is_smooth ? fmax(1, SMOOTH_EDGE * finest / longest) : ceil(SMALLEST_EDGE * finest / longest * (1 - 1e-9));
    const double per_length = fmin(per_voxel / finest, LARGEST_EDGE / longest);
    return (png_image){.width = (png_uint_32)fmax(1, round(per_length * grid->length[0])),
                       .height = (png_uint_32)fmax(1, round(per_length * grid->length[1])),
                       .format = has_colour ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
}

/* The share of a pixel that the solid covers, from the margin's value and slope. All is in voxels. */
static double coverage(const struct block *block, double x, double y, const double pixel[2])
{
    const double left = block_interpolate(block, (const double[]){x - pixel[0] / 2, y, 0.5}),
                 right = block_interpolate(block, (const double[]){x + pixel[0] / 2, y, 0.5}),
                 low = block_interpolate(block, (const double[]){x, y - pixel[1] / 2, 0.5}),
                 high = block_interpolate(block, (const double[]){x, y + pixel[1] / 2, 0.5});
    const double margin = (left + right + low + high) / 4, slope = hypot(right - left, high - low);
    return 2 * fabs(margin) >= slope ? margin > 0 : 0.5 + margin / slope;
}

static struct colour ink_at(const struct block *block, const struct stress_paint *paint, double x, double y)
{
    if (paint)
        return paint_at(paint, block, (const double[]){x, y, 0.5});
    return block->phases ? phase_colour(block->phases[block_index(block, (int)x, (int)y, 0)]) : (struct colour){{0}};
}

static void draw_flat(const struct block *block, const struct stress_paint *paint, png_image image,
                      unsigned char *pixels)
{
    const struct colour white = {{WHITE, WHITE, WHITE}};
    const int width = (int)image.width, height = (int)image.height;
    const double pixel[2] = {(double)block_voxels(block, 0) / width, (double)block_voxels(block, 1) / height};
    for (int row = height - 1; row >= 0; row--)
        for (int column = 0; column < width; column++) {
            const double x = (column + 0.5) * pixel[0], y = (row + 0.5) * pixel[1];
            const double solid =
                block->has_margins ? coverage(block, x, y, pixel) : block_value(block, (int)x, (int)y, 0);
            const struct colour colour = solid == 0 ? white : colour_mix(white, ink_at(block, paint, x, y), solid);
            for (unsigned channel = 0; channel < PNG_IMAGE_PIXEL_CHANNELS(image.format); channel++)
                *pixels++ = colour.at[channel];
        }
}

/* On the copy nearest to the middle of the block. */
static struct mark flat_mark(const struct block *block, const double peak[3], png_image image)
{
    double share[2];
    for (int axis = 0; axis < 2; axis++) {
        const double within = peak[axis] / block->cell.length[axis];
        share[axis] = (within + ceil(block->repeat[axis] / 2.0 - within - 0.5)) / block->repeat[axis];
    }
    return (struct mark){share[0] * image.width, (1 - share[1]) * image.height, false};
}

bool picture_hides_peak(const struct block *block, const struct stress_paint *paint)
{
    return block->cell.dim == 3 && render_mark(block, paint->peak, RENDERED_EDGE).is_hidden;
}

static int encode_with_bar(struct picture *picture, struct canvas drawn)
{
    const int edge = drawn.width > drawn.height ? drawn.width : drawn.height;
    const int width = drawn.width > edge / 3 ? drawn.width : edge / 3, bar_height = edge / 16;
    const png_image image = {.width = width, .height = drawn.height + bar_height, .format = PNG_FORMAT_RGB};
    unsigned char(*pixels)[3] = malloc(PNG_IMAGE_SIZE(image));
    if (!pixels)
        return fail_memory();
    memset(pixels, WHITE, PNG_IMAGE_SIZE(image));
    for (size_t row = 0; row < (size_t)drawn.height; row++)
        memcpy(pixels + row * width + (width - drawn.width) / 2, drawn.pixels + row * drawn.width,
               drawn.width * sizeof *pixels);
    paint_bar((struct canvas){pixels + (size_t)drawn.height * width, width, bar_height});
    const int status = picture_encode(picture, image, *pixels);
    free(pixels);
    return status;
}

static int draw(struct picture *picture, const struct block *block, const struct stress_paint *paint, bool has_bar)
{
    const struct grid grid = block_grid(block);
    const png_image image =
        grid.dim == 2 ? flat_image(block, &grid, block->phases || paint)
                      : (png_image){.width = RENDERED_EDGE, .height = RENDERED_EDGE, .format = PNG_FORMAT_RGB};
    *picture = (struct picture){0};
    void *pixels = malloc(PNG_IMAGE_SIZE(image));
    if (!pixels)
        return fail_memory();
    if (grid.dim == 2)
        draw_flat(block, paint, image, pixels);
    else
        render_block(block, paint, pixels, RENDERED_EDGE);
    const struct canvas canvas = {pixels, (int)image.width, (int)image.height};
    if (paint)
        paint_ring(canvas, grid.dim == 2 ? flat_mark(block, paint->peak, image)
                                         : render_mark(block, paint->peak, RENDERED_EDGE));
    const int status = has_bar ? encode_with_bar(picture, canvas) : picture_encode(picture, image, pixels);
    free(pixels);
    return status;
}

int picture_draw(struct picture *picture, const struct block *block, const struct stress_paint *paint)
{
    return draw(picture, block, paint, false);
}

static int save(const char *path, const struct picture *picture)
{
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    sink_write(sink, picture->bytes, picture->size);
    return sink_finish(sink);
}

int picture_write(const char *path, const struct block *block, const struct stress_paint *paint)
{
    struct picture picture;
    int status = draw(&picture, block, paint, paint != NULL);
    if (status == STARCELL_OK)
        status = save(path, &picture);
    free(picture.bytes);
    return status;
}
