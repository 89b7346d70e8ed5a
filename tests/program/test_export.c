/* The formats of export. */
#include "tests/program/composites.h"

#include "io/export/card.h"
#include "physics/constants.h"
#include "tests/closed_mesh.h"

#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

enum { MAX_VALUES = 1 << 14 };

static double values[MAX_VALUES];

/* `nz` is 0 in 2D. */
static void write_noise(const char *path, int nx, int ny, int nz, bool two_valued)
{
    uint64_t state = 1;
    for (int v = 0; v < nx * ny * (nz ? nz : 1); v++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[v] = two_valued ? (double)(state >> 63) : (double)(state >> 40) / (1 << 24);
    }
    write_array(path, nx, ny, nz, values);
}

/* Rows are x, and # is solid. */
static void write_drawing(const char *path, int nx, int ny, const char *drawing)
{
    for (int v = 0; v < nx * ny; v++)
        values[v] = drawing[v] == '#';
    write_array(path, nx, ny, 0, values);
}

static void a_mesh_of_noise_is_closed(void)
{
    enter_new_folder();
    for (int kind = 0; kind < 4; kind++) {
        write_noise("noise.npy", 15, 14, kind < 2 ? 13 : 0, kind % 2);
        const struct outcome outcome = succeed("starcell export noise.npy noise.STL --json");
        ASSERT_CLOSE(read_closed_mesh("noise.STL").volume, number(outcome, "mesh.volume"), 1e-9);
        ASSERT_CONTAINS(outcome.log, "separate parts");
    }
}

static void admesh_finds_nothing_to_fix(void)
{
    enter_new_folder();
    if (shell("command -v admesh").status != 0)
        skip_test("no admesh");
    write_noise("noise.npy", 9, 8, 7, false);
    succeed("starcell export noise.npy noise.stl --repeat 2,1,3 --cell-size 7");
    const char *found = succeed("admesh noise.stl | tr -s ' '").output;
    ASSERT_CONTAINS(found, "Total disconnected facets : 0 0\n");
    ASSERT_CONTAINS(found, "Degenerate facets : 0\nEdges fixed : 0\nFacets removed : 0\nFacets added : 0\n"
                           "Facets reversed : 0\nBackwards edges : 0\nNormals fixed : 0\n");
}

static void a_ball_of_voxels_comes_out_round(void)
{
    enum { N = 24 };
    const double radius = 9;
    enter_new_folder();
    for (int i = 0, v = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < N; k++)
                values[v++] = hypot(hypot(i - 11.3, j - 11.6), k - 11.9) < radius ? 200 : 10;
    write_array("ball.npy", N, N, N, values);
    succeed("starcell export ball.npy ball.stl --threshold 50 --voxel-size 1");
    const struct closed_mesh mesh = read_closed_mesh("ball.stl");
    ASSERT_CLOSE(mesh.volume, 4 * M_PI / 3 * pow(radius, 3), 0.03);
    /* The voxels' stairs have half as much area again, and marching cubes on 0 and 1 a twelfth more. */
    ASSERT_CLOSE(mesh.area, cbrt(36 * M_PI * mesh.volume * mesh.volume), 0.02);
}

static void a_mesh_has_the_size_asked_for(void)
{
    enter_new_folder();
    write_drawing("thin.npy", 4, 2, "..##....");
    write_drawing("solid.npy", 4, 2, "########");
    succeed("starcell export solid.npy a.stl --repeat 2,3 --cell-size 20 --thickness 5");
    const struct closed_mesh mesh = read_closed_mesh("a.stl");
    CU_ASSERT(mesh.high[0] == 40 && mesh.high[1] == 30 && mesh.high[2] == 5);
    ASSERT_CLOSE(mesh.volume, 40 * 30 * 5, 1e-6);
    succeed("starcell export thin.npy a.stl --set grid.domain_lengths=[8,3]");
    ASSERT_CLOSE(read_closed_mesh("a.stl").volume, 2 * 3 * 0.8, 1e-6);
}

static void fragments_go_and_pieces_stay(void)
{
    enter_new_folder();
    write_drawing("cell.npy", 6, 6,
                  "##..#."
                  "######"
                  ".#...."
                  ".#.#.."
                  ".#...."
                  ".#..#.");
    const struct outcome outcome = succeed("starcell export cell.npy a.stl --repeat 2 --json");
    ASSERT_CLOSE(number(outcome, "mesh.dropped_fragments"), 2, 0);
    ASSERT_CLOSE(number(outcome, "mesh.parts"), 1 + 4, 0);
    ASSERT_CONTAINS(outcome.log, "another shape");
    read_closed_mesh("a.stl");
    const struct outcome all = succeed("starcell export --keep-fragments cell.npy a.stl --repeat 2 --json");
    ASSERT_CLOSE(number(all, "mesh.dropped_fragments"), 0, 0);
    const struct outcome one = succeed("starcell export --keep-fragments cell.npy a.stl --json");
    ASSERT_CLOSE(number(all, "mesh.volume"), 4 * number(one, "mesh.volume"), 1e-6);
}

static void only_a_cell_of_voxels_is_said_to_be_another_shape(void)
{
    enter_new_folder();
    const char *released = source_path("tests/data/released/printable_2d.nc");
    ASSERT_CONTAINS(succeed("starcell export %s a.stl", released).log, "another shape");
    const struct outcome part = succeed("starcell export lattice:kagome a.stl --cell-size 10 --thickness 2 "
                                        "--keep-fragments --set constraints.volume_fraction=0.3");
    CU_ASSERT_PTR_NULL(strstr(part.log, "another shape"));
    ASSERT_CLOSE(read_closed_mesh("a.stl").volume, 0.3 * 10 * 10 / sqrt(3) * 2, 1e-4);
}

static void read_card(const char *path, double constants[21])
{
    const char *next = succeed("sed '1,/^\\*ELASTIC, TYPE=ANISOTROPIC$/d' %s", path).output;
    for (int c = 0; c < 21; c++) {
        char *end = NULL;
        constants[c] = strtod(next, &end);
        REQUIRE(*end == (c == 7 || c == 15 || c == 20 ? '\n' : ','));
        next = end + 1;
    }
}

static void the_card_has_the_order_of_abaqus(void)
{
    const struct material material = {
        .dim = 3, .young_modulus = 1, .poisson_ratio = 0.3, .simp_exponent = 2, .void_ratio = 1e-3};
    static const int pairs[] = {11, 22, 33, 23, 13, 12};
    static const int expected[21] = {1111, 1122, 2222, 1133, 2233, 3333, 1112, 2212, 3312, 1212, 1113,
                                     2213, 3313, 1213, 1313, 1123, 2223, 3323, 1223, 1323, 2323};
    enter_new_folder();
    struct voigt_matrix stiffness;
    for (int a = 0; a < 6; a++)
        for (int b = 0; b < 6; b++)
            stiffness.at[a][b] = pow(pairs[a], 3) + pow(pairs[b], 3);
    REQUIRE_OK(card_write("a.inp",
                          &(struct card){.material = &material,
                                         .cell = &(struct evaluation){.volume_fraction = 1, .stiffness = stiffness}}));
    double constants[21];
    read_card("a.inp", constants);
    for (int c = 0; c < 21; c++) {
        const div_t pair = div(expected[c], 100);
        ASSERT_CLOSE(constants[c], pow(pair.quot, 3) + pow(pair.rem, 3), 0);
    }
}

static void a_flat_card_is_that_of_the_extruded_cell(void)
{
    enter_new_folder();
    write_noise("flat.npy", 8, 6, 0, false);
    for (int v = 8 * 6 * 2 - 1; v >= 0; v--)
        values[v] = values[v / 2];
    write_array("deep.npy", 8, 6, 2, values);
    const char *options = "--set material.void_ratio=0.01 --set material.young_modulus=7" TIGHT;
    const struct outcome card = succeed("starcell export flat.npy flat.inp %s", options);
    assert_same_stiffness(card, succeed("starcell homogenize flat.npy --threshold 0.5 %s", options), 1e-9);
    succeed("starcell export deep.npy deep.INP %s", options);
    double flat[21], deep[21];
    read_card("flat.inp", flat);
    read_card("deep.INP", deep);
    ASSERT_CLOSE(flat[6], number(card, "stiffness.0.2"), 1e-9);
    for (int c = 0; c < 10; c++)
        ASSERT_NEAR(flat[c], deep[c], 1e-8);
    CU_ASSERT(flat[14] >= deep[14] && flat[20] >= deep[20]);
}

static png_image image;
static unsigned char pixels[1 << 20][3];

static void read_picture(const char *path)
{
    image = (png_image){.version = PNG_IMAGE_VERSION};
    REQUIRE(png_image_begin_read_from_file(&image, path));
    image.format = PNG_FORMAT_RGB;
    REQUIRE((size_t)image.width * image.height <= 1 << 20 && png_image_finish_read(&image, NULL, pixels, 0, NULL));
}

/* In shares of the picture, from its lower left corner. */
static const unsigned char *pixel(double x, double y)
{
    return pixels[(unsigned)((1 - y) * image.height) * image.width + (unsigned)(x * image.width)];
}

static int four_columns(const int at[3], const int n[3])
{
    return 4 * at[0] / n[0];
}

static void pictures_colour_the_phases(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 3);
    write_labels("flat.npy", 8, 4, 0, four_columns);
    const struct outcome flat = succeed("starcell export flat.npy a.png --control c.json --repeat 1 --json");
    read_picture("a.png");
    CU_ASSERT(memcmp(pixel(0.1, 0.5), "\xff\xff\xff", 3) == 0);
    for (int label = 1; label < 4; label++) {
        const unsigned char *drawn = pixel(0.1 + 0.25 * label, 0.5);
        char name[8], key[32];
        snprintf(name, sizeof name, "#%02x%02x%02x", drawn[0], drawn[1], drawn[2]);
        snprintf(key, sizeof key, "colours.%d.colour", label - 1);
        CU_ASSERT_STRING_EQUAL(word(flat, key), name);
        CU_ASSERT(memcmp(drawn, pixel(0.25 * label - 0.15, 0.5), 3) != 0);
    }
    write_labels("deep.npy", 16, 4, 4, four_columns);
    succeed("starcell export deep.npy a.png --control c.json --repeat 1");
    read_picture("a.png");
    const unsigned char *orange = pixel(0.35, 0.5), *green = pixel(0.55, 0.45);
    CU_ASSERT(orange[0] > orange[1] && orange[1] > orange[2] && green[1] > green[2] && green[2] > green[0]);
    const char *page = succeed("starcell export deep.npy a.html --control c.json >/dev/null && cat a.html").output;
    ASSERT_CONTAINS(page, word(flat, "colours.2.colour"));
    ASSERT_CONTAINS(page, "Voigt bound on K");
    ASSERT_CONTAINS(page, "&alpha;22");
}

static void a_mesh_takes_all_solids_or_one_label(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 3);
    write_labels("cell.npy", 16, 4, 4, four_columns);
    succeed("starcell export cell.npy a.stl --control c.json && starcell export cell.npy b.stl --label 1,2,3 && cmp "
            "a.stl b.stl");
    const struct outcome one =
        succeed("starcell export cell.npy a.stl --control c.json --label 2 --cell-size 16 --json");
    ASSERT_CLOSE(number(one, "mesh.volume"), 4 * 4 * 4, 0.02);
}

static void a_flat_picture_is_tiled_and_to_scale(void)
{
    enter_new_folder();
    write_drawing("cell.npy", 4, 2, "..#.....");
    succeed("starcell export cell.npy a.png");
    read_picture("a.png");
    REQUIRE(image.width == 768 && image.height == 384);
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 6; j++)
            CU_ASSERT_EQUAL(pixel((i + 0.5) / 12, (j + 0.5) / 6)[0], i % 4 == 1 && j % 2 == 0 ? 0 : 255);
    succeed("starcell export cell.npy a.png --repeat 1 --voxel-size 1e9,1");
    read_picture("a.png");
    CU_ASSERT(image.width == 4096 && image.height == 1);
}

static void a_flat_part_is_drawn_with_its_smooth_outline(void)
{
    enter_new_folder();
    succeed("starcell export lattice:hexagonal a.png --repeat 1 --set constraints.volume_fraction=0.37 "
            "--set grid.nb_grid_pts=[8,8]");
    read_picture("a.png");
    const size_t count = (size_t)image.width * image.height;
    double solid = 0, greys = 0;
    for (size_t p = 0; p < count; p++) {
        solid += (1 - pixels[p][0] / 255.0) / (double)count;
        greys += (pixels[p][0] % 255 != 0) / (double)count;
    }
    ASSERT_NEAR(solid, 0.37, 5e-4);
    CU_ASSERT(greys > 1e-3 && greys < 1e-2); /* one pixel along the outline */
}

static void a_solid_picture_is_shaded_with_z_up(void)
{
    enter_new_folder();
    for (int v = 0; v < 8 * 8 * 8; v++)
        values[v] = v % 8 < 3;
    write_array("slab.npy", 8, 8, 8, values);
    succeed("starcell export slab.npy a.png --repeat 1");
    read_picture("a.png");
    const unsigned char *top = pixel(0.5, 0.45), *front = pixel(0.35, 0.2), *side = pixel(0.8, 0.25);
    for (int row = 650; row < 1000; row++)
        REQUIRE(pixel(0.5, row / 1000.0)[2] == 255);
    CU_ASSERT(top[2] > top[0] && front[0] > front[2] && side[0] > side[2] && front[0] > side[0]);
}

static void arrays_and_image_data_are_repeated(void)
{
    static double tiled[MAX_VALUES];
    enter_new_folder();
    write_noise("cell.npy", 5, 4, 3, false);
    succeed("starcell export cell.npy a.npy --repeat 2,1,3 && starcell export cell.npy a.VTI --repeat 2,1,3 "
            "--cell-size 10");
    succeed("starcell export a.VTI b.npy && cmp a.npy b.npy");
    REQUIRE(read_array("a.npy", tiled, MAX_VALUES) == 10 * 4 * 9);
    for (int v = 0; v < 10 * 4 * 9; v++)
        ASSERT_NEAR(tiled[v], values[v / 36 % 5 * 12 + v / 9 % 4 * 3 + v % 3], 0);
    ASSERT_CONTAINS(succeed("head -n 3 a.VTI").output,
                    "WholeExtent=\"0 10 0 4 0 9\" Origin=\"0 0 0\" Spacing=\"2 2 2\"");
}

static void image_data_keeps_the_stiffness_of_a_nodal_design(void)
{
    enter_new_folder();
    for (int nz = 0; nz <= 4; nz += 4) {
        write_noise("cell.npy", 6, 5, nz, false);
        const char *p1 = "--set discretization.element=p1" TIGHT, *nodal = "--set discretization.density=nodal";
        succeed("starcell export cell.npy a.vti %s %s && grep -q PointData a.vti", nodal, p1);
        assert_same_stiffness(succeed("starcell homogenize a.vti %s", p1),
                              succeed("starcell homogenize cell.npy %s %s", nodal, p1), 1e-9);
    }
}

static void the_report_shows_the_run_and_keeps_names_as_text(void)
{
    enter_new_folder();
    succeed("starcell --set grid.nb_grid_pts=[16,16] --set optimizer.max_iterations=4 --set 'output.file=<b>&\".nc'");
    const struct outcome outcome = succeed("starcell export '<b>&\".nc' a.html --json");
    const char *page = succeed("cat a.html").output;
    ASSERT_CONTAINS(page, "<h1>&#60;b&#62;&#38;&#34;.nc</h1>");
    CU_ASSERT(!strstr(page, "<b>") && !strstr(page, "<script") && !strstr(page, "http"));
    CU_ASSERT(occurrences(page, "<polygon") == 3 && occurrences(page, "<polyline") == 1);
    ASSERT_CONTAINS(page, "max_iterations&#34;: 4");
    char cell[64];
    snprintf(cell, sizeof cell, "<td>%.4g</td></tr>\n<tr><th>error", number(outcome, "volume_fraction"));
    ASSERT_CONTAINS(page, cell);
    succeed("starcell export *.nc a.png && sed -n 's/.*base64,\\(.*\\)\">/\\1/p' a.html | base64 -d | cmp - a.png");

    succeed("starcell export *.nc a.html --set 'target.load_cases=[{\"strain\": [[1,0],[0,0]], \"stress\": "
            "[[0.125,0],[0,0]]}]'");
    ASSERT_CONTAINS(succeed("cat a.html").output, "case 1, stress 11</th><td>0.125</td>");
}

static void a_cubic_crystal_has_its_moduli_by_direction(void)
{
    struct voigt_matrix stiffness = isotropic_stiffness(3, moduli_from_bulk_shear(3, 5, 2));
    ASSERT_NEAR(anisotropy_index(3, &stiffness), 0, 1e-12);
    for (int a = 3; a < 6; a++)
        stiffness.at[a][a] = 6; /* a Zener ratio of 3 */
    ASSERT_CLOSE(anisotropy_index(3, &stiffness), 1.2 * (3 + 1.0 / 3 - 2), 1e-12);
    const double third = sqrt(1.0 / 3);
    ASSERT_CLOSE(young_modulus_along(3, &stiffness, (const double[]){0, 1, 0}), 9 * 5 * 2 / (3 * 5 + 2.0), 1e-12);
    ASSERT_CLOSE(young_modulus_along(3, &stiffness, (const double[]){third, -third, third}), 9 * 5 * 6 / (3 * 5 + 6.0),
                 1e-12);
}

static void refuses_what_cannot_be_exported(void)
{
    enter_new_folder();
    write_pattern("flat.npy", 8, 6, 0, 0.5);
    write_pattern("deep.npy", 4, 4, 4, 0.5);
    write_text("a.stl", "earlier");
    const char *const cases[][2] = {{"deep.npy a.stl --repeat 2,2", "3 of them"},
                                    {"flat.npy a.stl --repeat 2,2,2", "2 of them"},
                                    {"flat.npy a.stl --repeat 1.5", "whole number"},
                                    {"flat.npy a.stl --repeat 0", "\"0\""},
                                    {"flat.npy a.stl --repeat 1e9", "the most is"},
                                    {"deep.npy a.stl --repeat 1000", "lower --repeat"},
                                    {"flat.npy a.stl --cell-size -1", "--cell-size"},
                                    {"flat.npy a.stl --thickness 3mm", "\"3mm\""},
                                    {"deep.npy a.stl --thickness 3", "2D cell"},
                                    {"flat.npy a.stl --threshold nan", "--threshold"},
                                    {"deep.npy a.svg", "outline of a 2D cell"},
                                    {"deep.npy a.dxf", "use .stl"},
                                    {"flat.npy a.dxf --threshold 2", "no voxel is solid"},
                                    {"flat.npy a.stl --threshold 2", "no voxel is solid"},
                                    {"flat.npy a.inp --threshold 2", "no voxel is solid"}};
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        assert_fails(2, cases[c][1], "starcell export %s", cases[c][0]);
    assert_fails(1, "a.stl", "(ulimit -f 4; starcell export flat.npy a.stl --repeat 9)");
    ASSERT_CONTAINS(succeed("starcell export flat.npy a.png --cell-size 3").log, "--cell-size has no effect");
}

int main(void)
{
    const struct test tests[] = {TEST(a_mesh_of_noise_is_closed),
                                 TEST(admesh_finds_nothing_to_fix),
                                 TEST(a_ball_of_voxels_comes_out_round),
                                 TEST(a_mesh_has_the_size_asked_for),
                                 TEST(fragments_go_and_pieces_stay),
                                 TEST(only_a_cell_of_voxels_is_said_to_be_another_shape),
                                 TEST(the_card_has_the_order_of_abaqus),
                                 TEST(a_flat_card_is_that_of_the_extruded_cell),
                                 TEST(a_flat_picture_is_tiled_and_to_scale),
                                 TEST(pictures_colour_the_phases),
                                 TEST(a_mesh_takes_all_solids_or_one_label),
                                 TEST(a_flat_part_is_drawn_with_its_smooth_outline),
                                 TEST(a_solid_picture_is_shaded_with_z_up),
                                 TEST(arrays_and_image_data_are_repeated),
                                 TEST(image_data_keeps_the_stiffness_of_a_nodal_design),
                                 TEST(the_report_shows_the_run_and_keeps_names_as_text),
                                 TEST(a_cubic_crystal_has_its_moduli_by_direction),
                                 TEST(refuses_what_cannot_be_exported)};
    return RUN_TESTS("export", tests);
}
