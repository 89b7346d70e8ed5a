#include "io/picture.h"

#include "io/output.h"
#include "io/text.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_EDGE = 512, /* pixels along the cell's longest edge */
    LARGEST_EDGE = 4096,
    GAP = 16,         /* pixels between sections */
    BACKGROUND = 200, /* tells the gaps from void */
    WHITE = 255
};

struct section {
    int across, up;        /* axes */
    unsigned char *shades; /* the index along `up` is fastest */
};

struct picture {
    struct output output;
    struct grid grid;
    int planes;
    int section_count;
    struct section sections[3];
};

int picture_create(struct picture **picture, const char *path, const struct grid *grid)
{
    static const struct section sections[3] = {{0, 1, NULL}, {0, 2, NULL}, {1, 2, NULL}};
    *picture = NULL;
    struct picture *created = calloc(1, sizeof *created);
    if (!created)
        return fail_memory();
    created->grid = *grid;
    created->section_count = grid->dim == 2 ? 1 : 3;
    int status = output_open(&created->output, path);
    for (int s = 0; s < created->section_count && status == STARCELL_OK; s++) {
        struct section *section = &created->sections[s];
        *section = sections[s];
        section->shades = calloc((size_t)grid->n[section->across], (size_t)grid->n[section->up]);
        if (!section->shades)
            status = fail_memory();
    }
    if (status == STARCELL_OK)
        *picture = created;
    else
        picture_destroy(created);
    return status;
}

static void shade(unsigned char *shades, const double *densities, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        shades[i] = (unsigned char)lround(WHITE * (1 - fmin(fmax(densities[i * stride], 0), 1)));
}

int picture_write(struct picture *picture, const double *values, int first, int count)
{
    const struct grid *grid = &picture->grid;
    TRY(output_check_planes(&picture->output, picture->planes, grid->n[0], first, count));
    const size_t ny = (size_t)grid->n[1];
    const size_t nz = (size_t)grid->n[2];
    for (int i = first; i < first + count; i++) {
        const double *plane = values + (size_t)(i - first) * ny * nz;
        shade(picture->sections[0].shades + (size_t)i * ny, plane + nz / 2, ny, nz);
        if (grid->dim == 3)
            shade(picture->sections[1].shades + (size_t)i * nz, plane + ny / 2 * nz, nz, 1);
        if (grid->dim == 3 && i == grid->n[0] / 2)
            shade(picture->sections[2].shades, plane, ny * nz, 1);
    }
    picture->planes += count;
    return STARCELL_OK;
}

/* The finest spacing takes a whole number of pixels, so that its voxels come out equal. */
static void edge_pixels(const struct grid *grid, size_t pixels[3])
{
    double longest = 0;
    double finest = INFINITY;
    for (int axis = 0; axis < grid->dim; axis++) {
        longest = fmax(longest, grid->length[axis]);
        finest = fmin(finest, grid_spacing(grid, axis));
    }
    const double per_voxel = ceil(SMALLEST_EDGE * finest / longest * (1 - 1e-9));
    const double per_length = fmin(per_voxel / finest, LARGEST_EDGE / longest);
    for (int axis = 0; axis < grid->dim; axis++)
        pixels[axis] = (size_t)fmax(1, round(per_length * grid->length[axis]));
}

/* Rows of `corner` run from the bottom up. Each pixel shows the voxel under its centre. */
static void draw(const struct picture *picture, const struct section *section, const size_t pixels[3],
                 unsigned char *corner, size_t row_size)
{
    const size_t width = pixels[section->across];
    const size_t height = pixels[section->up];
    const size_t columns = (size_t)picture->grid.n[section->across];
    const size_t rows = (size_t)picture->grid.n[section->up];
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            corner[y * row_size + x] =
                section->shades[(2 * x + 1) * columns / (2 * width) * rows + (2 * y + 1) * rows / (2 * height)];
}

static int encode(struct output *output, const unsigned char *canvas, size_t width, size_t height)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_GRAY};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *bytes = malloc(size);
    if (!bytes)
        return fail_memory();
    const png_int_32 bottom_up = -(png_int_32)width;
    const int status = png_image_write_to_memory(&image, bytes, &size, 0, canvas, bottom_up, NULL)
                           ? output_write(output, bytes, size)
                           : fail(STARCELL_ERR_IO, "cannot write %s: %s", output->name, image.message);
    free(bytes);
    return status;
}

int picture_finish(struct picture *picture)
{
    TRY(output_check_complete(&picture->output, picture->planes, picture->grid.n[0]));
    size_t pixels[3] = {1, 1, 1};
    edge_pixels(&picture->grid, pixels);
    const size_t height = pixels[1] > pixels[2] ? pixels[1] : pixels[2];
    size_t left[3] = {0};
    size_t width = pixels[0];
    for (int s = 1; s < picture->section_count; s++) {
        left[s] = width + GAP;
        width = left[s] + pixels[picture->sections[s].across];
    }
    unsigned char *canvas = malloc(width * height);
    if (!canvas)
        return fail_memory();
    memset(canvas, BACKGROUND, width * height);
    for (int s = 0; s < picture->section_count; s++)
        draw(picture, &picture->sections[s], pixels, canvas + left[s], width);
    const int status = encode(&picture->output, canvas, width, height);
    free(canvas);
    return status == STARCELL_OK ? output_publish(&picture->output) : status;
}

void picture_destroy(struct picture *picture)
{
    if (!picture)
        return;
    output_close(&picture->output);
    for (int s = 0; s < picture->section_count; s++)
        free(picture->sections[s].shades);
    free(picture);
}
