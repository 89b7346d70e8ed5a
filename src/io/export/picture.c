#include "io/export/picture.h"

#include "base/text.h"
#include "io/export/render.h"
#include "io/export/sink.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { SMALLEST_EDGE = 768, LARGEST_EDGE = 4096, RENDERED_EDGE = 900, WHITE = 255 };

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

/* The finest spacing takes a whole number of pixels, so that its voxels come out equal. */
static png_image flat_image(const struct grid *grid)
{
    const double longest = fmax(grid->length[0], grid->length[1]);
    const double finest = fmin(grid_spacing(grid, 0), grid_spacing(grid, 1));
    const double per_voxel = ceil(SMALLEST_EDGE * finest / longest * (1 - 1e-9));
    const double per_length = fmin(per_voxel / finest, LARGEST_EDGE / longest);
    return (png_image){.width = (png_uint_32)fmax(1, round(per_length * grid->length[0])),
                       .height = (png_uint_32)fmax(1, round(per_length * grid->length[1])),
                       .format = PNG_FORMAT_GRAY};
}

/* Each pixel shows the voxel under its centre. */
static void draw_flat(const struct block *block, unsigned char *pixels, int width, int height)
{
    for (int y = height - 1; y >= 0; y--)
        for (int x = 0; x < width; x++) {
            const double density = block_value(block, (int)((x + 0.5) / width * block_voxels(block, 0)),
                                               (int)((y + 0.5) / height * block_voxels(block, 1)), 0);
            *pixels++ = (unsigned char)lround(WHITE * (1 - density));
        }
}

int picture_draw(struct picture *picture, const struct block *block)
{
    const struct grid grid = block_grid(block);
    const png_image image =
        grid.dim == 2 ? flat_image(&grid)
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
