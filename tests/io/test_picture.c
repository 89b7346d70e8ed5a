#include "io/picture.h"
#include "tests/io/support.h"

#include <png.h>

enum { SOLID = 0, VOID = 255 };

static png_image image;
static unsigned char pixels[1 << 20];

/* Draws a void cell with one solid voxel, a plane at a time, and reads the picture back. */
static void draw(struct grid grid, int i, int j, int k)
{
    struct picture *picture = NULL;
    REQUIRE_OK(picture_create(&picture, temp_path("cell.png"), &grid));
    for (int x = 0; x < grid.n[0]; x++) {
        double plane[64] = {0};
        plane[j * grid.n[2] + k] = x == i;
        REQUIRE_OK(picture_write(picture, plane, x, 1));
    }
    REQUIRE_OK(picture_finish(picture));
    picture_destroy(picture);
    image = (png_image){.version = PNG_IMAGE_VERSION};
    REQUIRE(png_image_begin_read_from_file(&image, temp_path("cell.png")));
    REQUIRE(image.format == PNG_FORMAT_GRAY && (size_t)image.width * image.height <= sizeof pixels);
    REQUIRE(png_image_finish_read(&image, NULL, pixels, 0, NULL));
}

/* From the lower left corner. */
static int shade(unsigned x, unsigned y)
{
    return pixels[(image.height - 1 - y) * image.width + x];
}

static int solid_pixels(void)
{
    int count = 0;
    for (unsigned p = 0; p < image.width * image.height; p++)
        count += pixels[p] == SOLID;
    return count;
}

static void shows_a_2d_cell_with_y_up(void)
{
    draw((struct grid){2, {8, 4, 1}, {2, 1, 1}}, 1, 0, 0);
    REQUIRE(image.width == 512 && image.height == 256);
    CU_ASSERT(shade(64, 0) == SOLID && shade(127, 63) == SOLID && shade(64, 64) == VOID);
    CU_ASSERT_EQUAL(solid_pixels(), 64 * 64);
}

static void keeps_the_aspect_ratio_of_the_cell(void)
{
    draw((struct grid){2, {8, 8, 1}, {1e-6, 4e-6, 1}}, 0, 0, 0);
    CU_ASSERT(image.width == 128 && image.height == 512);
    draw((struct grid){2, {2, 2, 1}, {1e9, 1, 1}}, 0, 0, 0);
    CU_ASSERT(image.width == 4096 && image.height == 1);
}

static void shows_three_mid_planes_in_3d(void)
{
    const struct grid grid = {3, {8, 6, 4}, {8, 6, 4}};
    const unsigned second = 512 + 16;
    draw(grid, 1, 0, 2);
    REQUIRE(image.width == 2 * second + 384 && image.height == 384);
    CU_ASSERT(shade(64, 0) == SOLID && solid_pixels() == 64 * 64);
    draw(grid, 7, 3, 1);
    CU_ASSERT(shade(second + 7 * 64, 64) == SOLID && solid_pixels() == 64 * 64);
    draw(grid, 4, 5, 3);
    CU_ASSERT(shade(2 * second + 5 * 64, 3 * 64) == SOLID && solid_pixels() == 64 * 64);
}

int main(void)
{
    const struct test tests[] = {TEST(shows_a_2d_cell_with_y_up), TEST(keeps_the_aspect_ratio_of_the_cell),
                                 TEST(shows_three_mid_planes_in_3d)};
    return RUN_TESTS("picture", tests);
}
