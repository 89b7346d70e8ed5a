#include "io/export/picture.h"

#include "base/text.h"
#include "io/export/colours.h"
#include "io/export/render.h"
#include "io/export/sink.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { SMALLEST_EDGE = 768, SMOOTH_EDGE = 1024, LARGEST_EDGE = 4096, RENDERED_EDGE = 900, WHITE = 255 };

/* Rows run from the top down. */
static int encode(struct picture *picture, png_image image, const unsigned char *pixels)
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
static png_image flat_image(const struct block *block, const struct grid *grid)
{
    const bool is_smooth = block->has_margins;
    const double longest = grid_longest_edge(grid);
    const double finest = fmin(grid_spacing(grid, 0), grid_spacing(grid, 1));
    const double per_voxel =
        is_smooth ? fmax(1, SMOOTH_EDGE * finest / longest) : ceil(SMALLEST_EDGE * finest / longest * (1 - 1e-9));
    const double per_length = fmin(per_voxel / finest, LARGEST_EDGE / longest);
    return (png_image){.width = (png_uint_32)fmax(1, round(per_length * grid->length[0])),
                       .height = (png_uint_32)fmax(1, round(per_length * grid->length[1])),
                       .format = block->phases ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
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

static void draw_flat(const struct block *block, unsigned char *pixels, int width, int height)
{
    const double pixel[2] = {(double)block_voxels(block, 0) / width, (double)block_voxels(block, 1) / height};
    for (int row = height - 1; row >= 0; row--)
        for (int column = 0; column < width; column++) {
            const double x = (column + 0.5) * pixel[0], y = (row + 0.5) * pixel[1];
            const double solid =
                block->has_margins ? coverage(block, x, y, pixel) : block_value(block, (int)x, (int)y, 0);
            const struct colour ink = block->phases ? phase_colour(block->phases[block_index(block, (int)x, (int)y, 0)])
                                                    : (struct colour){{0}};
            for (int channel = 0; channel < (block->phases ? 3 : 1); channel++)
                *pixels++ = (unsigned char)lround(WHITE * (1 - solid) + ink.at[channel] * solid);
        }
}

int picture_draw(struct picture *picture, const struct block *block)
{
    const struct grid grid = block_grid(block);
    const png_image image =
        grid.dim == 2 ? flat_image(block, &grid)
                      : (png_image){.width = RENDERED_EDGE, .height = RENDERED_EDGE, .format = PNG_FORMAT_RGB};
    *picture = (struct picture){0};
    unsigned char *pixels = malloc(PNG_IMAGE_SIZE(image));
    if (!pixels)
        return fail_memory();
    if (grid.dim == 2)
        draw_flat(block, pixels, (int)image.width, (int)image.height);
    else
        render_block(block, pixels, RENDERED_EDGE);
    const int status = encode(picture, image, pixels);
    free(pixels);
    return status;
}

static int save(const char *path, const struct picture *picture)
{
    struct sink *sink = NULL;
    TRY(sink_create(&sink, path));
    sink_write(sink, picture->bytes, picture->size);
    return sink_finish(sink);
}

int picture_write(const char *path, const struct block *block)
{
    struct picture picture;
    int status = picture_draw(&picture, block);
    if (status == STARCELL_OK)
        status = save(path, &picture);
    free(picture.bytes);
    return status;
}
