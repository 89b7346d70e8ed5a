#include "io/export/thumbnail.h"

#include "base/text.h"
#include "io/export/render.h"
#include "io/volume/design.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { EDGE = 160, SAMPLES = 2, MOST_POINTS_2D = 256, MOST_POINTS_3D = 96 };

/* A 3D picture shows a surface, so there a grey design is cut at one half. */
static int sample_planes(struct design_file *file, struct block *block, double *plane)
{
    const bool is_part = design_is_part(file);
    const int *stored = design_grid(file)->n, *n = block->cell.n;
    const double cut = block->has_margins && !is_part ? 0.5 : 0;
    double *value = block->values;
    for (size_t i = 0; i < (size_t)n[0]; i++) {
        TRY((is_part ? design_read_level_set : design_read)(file, plane, (int)(i * stored[0] / n[0]), 1));
        for (size_t j = 0; j < (size_t)n[1]; j++)
            for (size_t k = 0; k < (size_t)n[2]; k++)
                *value++ = plane[j * stored[1] / n[1] * stored[2] + k * stored[2] / n[2]] - cut;
    }
    return STARCELL_OK;
}

/* Skips the points that so small a picture cannot show, which bounds its time and memory. */
static int load(struct design_file *file, struct block *block)
{
    const struct grid *grid = design_grid(file);
    *block = (struct block){.cell = *grid, .repeat = {1, 1, 1}, .has_margins = design_is_part(file) || grid->dim == 3};
    for (int axis = 0; axis < grid->dim; axis++)
        block->cell.n[axis] /= 1 + (grid->n[axis] - 1) / (grid->dim == 2 ? MOST_POINTS_2D : MOST_POINTS_3D);
    block->values = malloc(grid_points(&block->cell) * sizeof(double));
    double *plane = malloc(grid_plane_points(grid) * sizeof(double));
    const int status = block->values && plane ? sample_planes(file, block, plane) : fail_memory();
    free(plane);
    return status;
}

/* The pixel at (x, y) of a cell that is `width` by `height` pixels. */
static unsigned char grey_at(const struct block *block, int x, int y, int width, int height)
{
    double solid = 0;
    for (int i = 0; i < SAMPLES; i++)
        for (int j = 0; j < SAMPLES; j++) {
            const double point[3] = {(x + (i + 0.5) / SAMPLES) * block->cell.n[0] / width,
                                     (y + (j + 0.5) / SAMPLES) * block->cell.n[1] / height, 0.5};
            const double value = block_interpolate(block, point);
            solid += block->has_margins ? value > 0 : value;
        }
    return (unsigned char)lround(255 * (1 - solid / (SAMPLES * SAMPLES)));
}

static png_image draw_flat(const struct block *block, unsigned char *pixels)
{
    const double scale = EDGE / 2.0 / grid_longest_edge(&block->cell);
    const int width = (int)fmax(1, round(scale * block->cell.length[0])),
              height = (int)fmax(1, round(scale * block->cell.length[1]));
    for (int row = 0; row < 2 * height; row++)
        for (int x = 0; x < 2 * width; x++)
            pixels[row * 2 * width + x] = row < height && x < width ? grey_at(block, x, height - 1 - row, width, height)
                                                                    : pixels[row % height * 2 * width + x % width];
    return (png_image){.width = 2 * width, .height = 2 * height, .format = PNG_FORMAT_GRAY};
}

static int draw(struct picture *picture, const struct block *block)
{
    unsigned char pixels[EDGE * EDGE * 3] = {0};
    png_image image = {.width = EDGE, .height = EDGE, .format = PNG_FORMAT_RGB};
    if (block->cell.dim == 2)
        image = draw_flat(block, pixels);
    else
        render_block(block, NULL, pixels, EDGE);
    image.flags = block->cell.dim == 2 ? PNG_IMAGE_FLAG_FAST : 0;
    return picture_encode(picture, image, pixels);
}

int thumbnail_draw(struct picture *picture, const char *path)
{
    struct design_file *file = NULL;
    struct block block;
    *picture = (struct picture){0};
    TRY(design_open(&file, path, VALUES_DENSITY));
    int status = load(file, &block);
    design_close(file);
    if (status == STARCELL_OK)
        status = draw(picture, &block);
    free(block.values);
    return status;
}
