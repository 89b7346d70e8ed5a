/* homogenize on scans: their formats, the options that read them, and the warnings. */
#include "tests/program/shell.h"

#include "io/volume/design.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <tiffio.h>

#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

enum { NX = 20, NY = 6, NZ = 11, SIZE = NX * NY * NZ, TILE = 16 };

static int grey(int i, int j, int k)
{
    return (37 * i + 11 * j * j + 53 * k + i * k) % 256;
}

static void write_png(const char *path, int k, png_uint_32 width, png_uint_32 format)
{
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = NY, .format = format};
    const int channels = PNG_IMAGE_PIXEL_CHANNELS(format);
    uint8_t narrow[NX * NY * 4] = {0};
    uint16_t wide[NX * NY * 4] = {0};
    for (int s = 0; s < NX * NY * channels; s++) {
        narrow[s] = (uint8_t)grey(s / channels % NX, NY - 1 - s / channels / NX, k);
        wide[s] = (uint16_t)(100 * narrow[s]);
    }
    REQUIRE(png_image_write_to_file(&image, path, 0, format & PNG_FORMAT_FLAG_LINEAR ? (void *)wide : (void *)narrow,
                                    NX * channels, NULL));
}

/* Signed 16-bit pages that hold the grey values less 100. */
static void write_tiff(const char *path, const char *mode, bool tiled)
{
    TIFF *tiff = TIFFOpen(path, mode);
    REQUIRE(tiff);
    const int width = tiled ? TILE : NX, height = tiled ? TILE : 4;
    for (int k = 0; k < NZ; k++) {
        const uint32_t fields[][2] = {{TIFFTAG_IMAGEWIDTH, NX},
                                      {TIFFTAG_IMAGELENGTH, NY},
                                      {TIFFTAG_BITSPERSAMPLE, 16},
                                      {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT},
                                      {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                                      {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                                      {tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height},
                                      {tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH, width}};
        for (size_t f = 0; f < sizeof fields / sizeof fields[0]; f++)
            REQUIRE(TIFFSetField(tiff, fields[f][0], fields[f][1]));
        for (int p = 0; p < 2; p++) {
            int16_t patch[TILE * TILE];
            const int left = tiled ? p * width : 0, top = tiled ? 0 : p * height;
            for (int s = 0; s < width * height; s++)
                patch[s] = (int16_t)(grey(left + s % width, NY - 1 - top - s / width, k) - 100);
            const int rows = tiled || p == 0 ? height : NY - height;
            REQUIRE((tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, p, patch, 2 * width * rows) > 0);
        }
        REQUIRE(TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
}

static void write_slices(void)
{
    succeed("mkdir slices && echo notes >slices/notes.txt && echo hidden >slices/._s1.png");
    for (int k = 0; k < NZ; k++) {
        char path[64];
        snprintf(path, sizeof path, k % 3 ? "slices/s%d.png" : "slices/s%03d.PNG", k);
        write_png(path, k, NX, k % 2 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA);
    }
}

/* Reads in two ranges of planes, as two ranks would. */
static void assert_greys(const char *path, enum design_values kind, int nz, double scale, double shift)
{
    double values[SIZE];
    struct design_file *file = NULL;
    REQUIRE_OK(design_open(&file, path, kind));
    const struct grid *grid = design_grid(file);
    REQUIRE(grid->dim == (nz > 1 ? 3 : 2) && grid->n[0] == NX && grid->n[1] == NY && grid->n[2] == nz);
    REQUIRE_OK(design_read(file, values, 0, 7));
    REQUIRE_OK(design_read(file, values + 7 * NY * nz, 7, NX - 7));
    design_close(file);
    double error = 0;
    for (int v = 0; v < NX * NY * nz; v++)
        error += fabs(values[v] - (scale * grey(v / nz / NY, v / nz % NY, v % nz) + shift));
    ASSERT_NEAR(error, 0, 1e-10);
}

static void reads_pictures_stacks_and_folders(void)
{
    enter_new_folder();
    write_png("wide.png", 0, NX, PNG_FORMAT_LINEAR_Y);
    assert_greys("wide.png", VALUES_FINITE, 1, 100, 0);
    assert_greys("wide.png", VALUES_DENSITY, 1, 100 / 65535.0, 0);
    write_slices();
    assert_greys("slices", VALUES_DENSITY, NZ, 1 / 255.0, 0);
    write_tiff("strips.tif", "wb", false);
    assert_greys("strips.tif", VALUES_FINITE, NZ, 1, -100);
    write_tiff("tiles.tif", "w8", true);
    assert_greys("tiles.tif", VALUES_FINITE, NZ, 1, -100);
}

static void a_shape_on_a_transparent_ground_is_its_alpha(void)
{
    enter_new_folder();
    png_image image = {.version = PNG_IMAGE_VERSION, .width = NX, .height = NY, .format = PNG_FORMAT_RGBA};
    uint8_t pixels[NX * NY][4] = {{0}};
    for (int p = 0; p < NX * NY; p++)
        pixels[p][3] = (uint8_t)grey(p % NX, NY - 1 - p / NX, 0);
    REQUIRE(png_image_write_to_file(&image, "shape.png", 0, pixels, 0, NULL));
    assert_greys("shape.png", VALUES_FINITE, 1, 1, 0);
}

static void write_described_tiff(const char *path, int pages, const char *description)
{
    TIFF *tiff = TIFFOpen(path, "w");
    REQUIRE(tiff);
    for (int page = 0; page < pages; page++) {
        uint8_t mask[] = {0, 1, 1, 1};
        REQUIRE(TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2) && TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 2) &&
                TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8) &&
                TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
                TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description));
        REQUIRE(TIFFWriteEncodedStrip(tiff, 0, mask, sizeof mask) > 0 && TIFFWriteDirectory(tiff));
    }
    TIFFClose(tiff);
}

static void stacks_of_imagej_are_not_misread(void)
{
    enter_new_folder();
    write_described_tiff("mask.tif", 4, "ImageJ=1.54f\nimages=4\nslices=4\n");
    write_described_tiff("huge.tif", 1, "ImageJ=1.54f\nimages=4\nslices=4\n");
    write_described_tiff("channels.tif", 4, "ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n");
    ASSERT_CLOSE(number(succeed("starcell homogenize mask.tif --json"), "volume_fraction"), 0.75, 0);
    assert_fails(2, "huge.tif is truncated", "starcell homogenize huge.tif");
    assert_fails(2, "2 channels", "starcell homogenize channels.tif");
}

static void reads_the_image_data_of_vtk(void)
{
    const char *const names[] = {"ascii", "inline", "appended_zlib", "raw_zlib_big_endian", "lz4"};
    enter_new_folder();
    for (size_t n = 0; n < sizeof names / sizeof names[0]; n++) {
        succeed("cp '%s/%s.vti' a.vti && head -c -90 a.vti >short.vti", source_path("tests/data/vti"), names[n]);
        double values[60];
        struct design_file *file = NULL;
        REQUIRE_OK(design_open(&file, "a.vti", VALUES_FINITE));
        const struct grid *grid = design_grid(file);
        REQUIRE(grid_points(grid) == 60 && grid->length[0] == 5 && grid->length[1] == 8 && grid->length[2] == 9);
        REQUIRE_OK(design_read(file, values, 0, 2));
        REQUIRE_OK(design_read(file, values + 24, 2, 3));
        design_close(file);
        for (int v = 0; v < 60; v++)
            ASSERT_NEAR(values[v], v - 10, 0);
        assert_fails(2, "truncated", "starcell export short.vti a.npy --threshold 3");
    }
    ASSERT_CLOSE(number(succeed("starcell homogenize a.vti --threshold 3 --json"), "lengths.2"), 9, 0);
}

static void a_threshold_takes_raw_values(void)
{
    enter_new_folder();
    double layers[8 * 4];
    for (int v = 0; v < 8 * 4; v++)
        layers[v] = v < 2 * 4 ? 3000 : 700;
    write_array("layers.npy", 8, 4, 0, layers);
    assert_fails(2, "--threshold", "starcell homogenize layers.npy");
    const char *command = "starcell homogenize layers.npy --threshold 700" TIGHT;
    const struct outcome empty = succeed("%s", command);
    ASSERT_CLOSE(number(empty, "material.void_ratio"), 1e-6, 0);
    ASSERT_CLOSE(number(empty, "volume_fraction"), 0.25, 1e-14);
    CU_ASSERT_STRING_EQUAL(empty.log, "");
    CU_ASSERT(number(empty, "pieces") == 1 && json_is_false(member(empty, "percolates.0")) &&
              json_is_true(member(empty, "percolates.1")));
    const struct outcome filled = succeed("%s --invert --set material.void_ratio=0.1 --voxel-size 2,3", command);
    ASSERT_CLOSE(number(filled, "constants.G12"), 1 / (0.75 + 0.25 / 0.1) / 2.6, 1e-9);
    CU_ASSERT(number(filled, "lengths.0") == 16 && number(filled, "lengths.1") == 12);
    const struct outcome solid = succeed("starcell homogenize layers.npy --threshold -5");
    ASSERT_CONTAINS(solid.log, "all solid");
    ASSERT_CONTAINS(solid.output, "solid above -5");
    ASSERT_CONTAINS(solid.output, "anisotropy       0 ");
}

static void warns_of_greys_and_seams_and_mirrors(void)
{
    enter_new_folder();
    double ramp[12 * 4], mirrored[24 * 8];
    for (int v = 0; v < 24 * 8; v++) {
        const int i = v / 8 < 12 ? v / 8 : 23 - v / 8, j = v % 8 < 4 ? v % 8 : 7 - v % 8;
        mirrored[v] = ramp[4 * i + j] = 0.1 + 0.07 * i + (j == 1) * 0.1;
    }
    write_array("ramp.npy", 12, 4, 0, ramp);
    write_array("mirrored.npy", 24, 8, 0, mirrored);
    const char *log = succeed("starcell homogenize ramp.npy").log;
    ASSERT_CONTAINS(log, "100 % of the values are grey");
    ASSERT_CONTAINS(log, "do not match along x.");
    const char *linear = "--set material.simp_exponent=1" TIGHT;
    const struct outcome mended = succeed("starcell homogenize --mirror ramp.npy %s", linear);
    CU_ASSERT_STRING_EQUAL(mended.log, "");
    assert_same_stiffness(mended, succeed("starcell homogenize mirrored.npy %s", linear), 1e-12);
}

/* The cell has more values than one window of the view. */
static void a_large_nodal_design_is_thresholded_by_voxel_means(void)
{
    enum { PLANES = 70, ROWS = 1 << 15 };
    static double values[PLANES * ROWS];
    enter_new_folder();
    for (int v = 0; v < PLANES * ROWS; v++)
        values[v] = v / ROWS % 3 != 1;
    write_array("nodes.npy", PLANES, ROWS, 0, values);
    succeed("starcell export nodes.npy a.npy --threshold 0.5 --set discretization.density=nodal");
    REQUIRE(read_array("a.npy", values, PLANES * ROWS) == PLANES * ROWS);
    for (int i = 0; i < PLANES; i++)
        CU_ASSERT_EQUAL(values[i * ROWS + 5], i % 3 == 2 || i == PLANES - 1);
}

static void ranks_read_a_scan_alike(void)
{
    need_launcher();
    enter_new_folder();
    write_slices();
    const char *options = "--threshold 60 --mirror --set material.void_ratio=0.1" TIGHT;
    const struct outcome alone = succeed("starcell homogenize slices %s", options);
    assert_same_stiffness(succeed("ranks 2 starcell homogenize slices %s", options), alone, 1e-8);
    assert_same_stiffness(succeed("ranks 2 starcell export slices a.inp %s", options), alone, 1e-8);
}

static void refuses_broken_scans_and_options(void)
{
    enter_new_folder();
    write_slices();
    write_tiff("a.tif", "w", false);
    succeed("mkdir empty && head -c -300 a.tif >short.tif && head -c -20 slices/s1.png >short.png");
    assert_fails(2, "without .png", "starcell homogenize empty");
    assert_fails(2, "short.tif is truncated", "starcell homogenize short.tif --threshold 0");
    assert_fails(2, "short.png is truncated", "starcell homogenize short.png");
    assert_fails(2, "3 of them", "starcell homogenize slices --voxel-size 1,2");
    assert_fails(2, "use one", "starcell homogenize slices --voxel-size 1 --set grid.domain_lengths=[1,1,1]");
    assert_fails(2, "takes no value", "starcell homogenize slices --mirror=no");
    assert_fails(2, "0/1 cell", "starcell homogenize slices --threshold 9 --set grid.nb_grid_pts=[4,4,4]");
    ASSERT_CONTAINS(succeed("rm slices/s7.png && starcell export slices a.npy").log, "s5.png, s006.PNG and s8.png");
    write_png("slices/s4.png", 4, NX - 1, PNG_FORMAT_GRAY);
    assert_fails(2, "s4.png: slice 5 has 19 x 6", "starcell homogenize slices");
}

static void write_blank_pictures(uint32_t width, uint32_t height, int compression)
{
    static uint8_t pixels[2 * (MAX_AXIS_POINTS + 1)];
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_GRAY};
    REQUIRE(png_image_write_to_file(&image, "a.png", 0, pixels, 0, NULL));
    TIFF *tiff = TIFFOpen("a.tif", "w");
    REQUIRE(tiff && TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, width) && TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, height) &&
            TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8) && TIFFSetField(tiff, TIFFTAG_COMPRESSION, compression) &&
            TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK));
    REQUIRE(TIFFWriteRawStrip(tiff, 0, pixels, (tmsize_t)width * height) > 0);
    TIFFClose(tiff);
}

static void a_sound_file_beyond_a_limit_is_not_called_damaged(void)
{
    enter_new_folder();
    write_blank_pictures(65536, 2, COMPRESSION_NONE);
    succeed("starcell export a.png a.npy && starcell export a.tif a.npy");
    write_blank_pictures(65537, 2, COMPRESSION_NONE);
    assert_fails(2, "65537 x 2 pixels; the limit is 65536", "starcell homogenize a.png");
    assert_fails(2, "65537 x 2 pixels; the limit is 65536", "starcell homogenize a.tif");
    write_blank_pictures(2, 65537, COMPRESSION_NONE);
    assert_fails(2, "2 x 65537 pixels; the limit is 65536", "starcell homogenize a.png");
    assert_fails(2, "2 x 65537 pixels; the limit is 65536", "starcell homogenize a.tif");
    write_blank_pictures(4, 4, COMPRESSION_JP2000);
    assert_fails(2, "scheme 34712, which this libtiff lacks", "starcell homogenize a.tif");
    write_text("a.vti",
               "<VTKFile type=\"ImageData\"><ImageData WholeExtent=\"0 65537 0 2 0 0\">"
               "<CellData><DataArray type=\"UInt8\" format=\"ascii\"></DataArray></CellData></ImageData></VTKFile>");
    assert_fails(2, "(65537, 2); a grid has 2 or 3 axes of 2 to 65536", "starcell homogenize a.vti");
}

int main(void)
{
    const struct test tests[] = {TEST(reads_pictures_stacks_and_folders),
                                 TEST(a_shape_on_a_transparent_ground_is_its_alpha),
                                 TEST(stacks_of_imagej_are_not_misread),
                                 TEST(reads_the_image_data_of_vtk),
                                 TEST(a_threshold_takes_raw_values),
                                 TEST(warns_of_greys_and_seams_and_mirrors),
                                 TEST(a_large_nodal_design_is_thresholded_by_voxel_means),
                                 TEST(ranks_read_a_scan_alike),
                                 TEST(refuses_broken_scans_and_options),
                                 TEST(a_sound_file_beyond_a_limit_is_not_called_damaged)};
    return RUN_TESTS("scans", tests);
}
