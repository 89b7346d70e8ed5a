/* One cell of a family, and graded blocks. */
#include "tests/closed_mesh.h"
#include "tests/program/families.h"
#include "tests/program/shell.h"

#include <png.h>

enum { N = 40 };
static const struct strut_family FLAT = {.dim = 2, .n = N};

static double cross_area(double value)
{
    return 1 - pow(1 - strut_width(value), 2);
}

static void at_takes_the_blend_of_two_members(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    const double values[] = {0.1, 0.13, 0.2, 0.35, 0.4};
    for (size_t v = 0; v < sizeof values / sizeof values[0]; v++) {
        const struct outcome drawn = succeed("starcell export f.nc cell.svg --at %g --json", values[v]);
        ASSERT_CLOSE(number(drawn, "outline.area"), cross_area(values[v]), 5e-3);
        ASSERT_NEAR(number(drawn, "family.value"), values[v], 0);
    }
    static double voxels[N * N];
    succeed("starcell export f.nc cell.npy --at 0.15");
    REQUIRE(read_array("cell.npy", voxels, N * N) == N * N);
    for (int j = 0; j < N; j++)
        ASSERT_NEAR(voxels[j], j >= 15 && j < 25, 0);
}

static void the_cell_has_the_target_of_its_value(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    const struct outcome cell = succeed("starcell homogenize f.nc --at 0.15 --json");
    ASSERT_CLOSE(number(cell, "volume_fraction"), cross_area(0.15), 5e-3);
    CU_ASSERT_STRING_EQUAL(word(cell, "family.key"), "target.young_modulus");
    CU_ASSERT(number(cell, "family.range.0") == 0.1 && number(cell, "family.range.1") == 0.4);
    const char *page = succeed("starcell export f.nc page.html --at 0.15 >/dev/null && cat page.html").output;
    ASSERT_CONTAINS(page, "from a family, at target.young_modulus = 0.15");
    ASSERT_CONTAINS(page, "young_modulus&#34;: 0.15");
    CU_ASSERT(!strstr(page, "did not converge") && !strstr(page, "bjective"));
    const struct outcome start = succeed("starcell evaluate --set initial_density.source=f.nc --at 0.15 --json "
                                         "--set 'grid.nb_grid_pts=[40,40]'");
    ASSERT_CLOSE(number(start, "volume_fraction"), cross_area(0.15), 1e-9);
}

static void a_family_is_never_read_without_a_value_that_it_holds(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    write_pattern("cell.npy", N, N, 0, 0.5);
    assert_fails(2, "family over target.young_modulus from 0.1 to 0.4", "starcell homogenize f.nc");
    assert_fails(2, "--at VALUE", "starcell export f.nc out.stl");
    assert_fails(2, "--at VALUE", "starcell evaluate --set initial_density.source=f.nc");
    assert_fails(2, "one cell is needed",
                 "starcell evaluate --set initial_density.source=cell.npy --direction f.nc --hessian-product h.npy");
    assert_fails(2, "cell.npy is none", "starcell homogenize cell.npy --at 0.2");
    assert_fails(2, "--at is 0.4001, but", "starcell homogenize f.nc --at 0.4001");
    assert_fails(2, "--at is 0.0999, but", "starcell homogenize f.nc --at 0.0999");
    assert_fails(2, "must be a number", "starcell homogenize f.nc --at nan");
    ASSERT_NEAR(number(succeed("starcell export f.nc out.npy --at %.17g --json", 0.4F), "family.value"), 0.4, 0);
}

static void a_damaged_family_is_refused(void)
{
    const struct {
        struct strut_family family;
        const char *cause;
    } cases[] = {{{2, N, .values = (const double[]){0.1, 0.4, 0.2}}, "value 3 of the attribute"},
                 {{2, N, .values = (const double[]){NAN, 0.2, 0.4}}, "value 1 of the attribute"},
                 {{2, N, .value_count = 2}, "2 values for 3 frames"},
                 {{2, N, .key = "target.colour"}, "must name a key"},
                 {{2, N, .key = "output.file"}, "must name a key"},
                 {{2, N, .lacks_level_set = true}, "has no level_set"}};
    enter_new_folder();
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        write_family("f.nc", cases[c].family);
        assert_fails(2, cases[c].cause, "starcell export f.nc out.npy --at 0.15");
    }
    write_family("f.nc", FLAT);
    succeed("truncate -s -100 f.nc");
    assert_fails(2, "lacks some of its 3 members", "starcell export f.nc out.npy --at 0.15");
}

/* The value at x, in cells, of a row of them. */
static double value_in_row(const double *values, int count, double x)
{
    const double along = fmin(fmax(x - 0.5, 0), count - 1);
    const int low = (int)fmin(along, count - 2);
    return values[low] + (along - low) * (values[low + 1] - values[low]);
}

static void save_npy(const char *path, const char *header, const void *items, size_t size)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    fprintf(file, "\x93NUMPY\x01%c%c%c%-117s\n", 0, 118, 0, header);
    REQUIRE(fwrite(items, size, 1, file) == 1 && fclose(file) == 0);
}

static void each_voxel_has_the_shape_of_the_value_at_its_place(void)
{
    enum { NX = 3, NY = 2, VOXELS = NX * N * NY * N };
    static double voxels[VOXELS];
    const double columns[NY][NX] = {{0.1, 0.23, 0.17}, {0.21, 0.4, 0.33}};
    enter_new_folder();
    write_family("f.nc", FLAT);
    save_npy("field.npy", "{'descr': '<f8', 'fortran_order': True, 'shape': (3, 2), }", columns, sizeof columns);
    succeed("starcell export f.nc block.npy --grade field.npy");
    REQUIRE(read_array("block.npy", voxels, VOXELS) == VOXELS);
    int wrong = 0;
    for (int i = 0; i < NX * N; i++)
        for (int j = 0; j < NY * N; j++) {
            const double x = (i + 0.5) / N, y = (j + 0.5) / N;
            const double row[NY] = {value_in_row(columns[0], NX, x), value_in_row(columns[1], NX, x)};
            const double level =
                strut_level(FLAT, strut_width(value_in_row(row, NY, y)), (const double[]){fmod(x, 1), fmod(y, 1), 0});
            wrong += fabs(level) > 1e-9 && voxels[i * NY * N + j] != (level > 0);
        }
    CU_ASSERT_EQUAL(wrong, 0);
}

enum { STRIP = 12 };
static const double UP_AND_DOWN[STRIP] = {0.1, 0.16, 0.22, 0.28, 0.34, 0.4, 0.4, 0.34, 0.28, 0.22, 0.16, 0.1};

static double strip_area(void)
{
    enum { STEPS = 12000 };
    double area = 0;
    for (int s = 0; s < STEPS; s++) {
        const double x = (s + 0.5) * STRIP / STEPS, width = strut_width(value_in_row(UP_AND_DOWN, STRIP, x));
        area += (fabs(fmod(x, 1) - 0.5) < width / 2 ? 1 : width) * STRIP / STEPS;
    }
    return area;
}

static double dark_share(const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION};
    REQUIRE(png_image_begin_read_from_file(&image, path) && image.width == STRIP * image.height + image.width % STRIP);
    image.format = PNG_FORMAT_GRAY;
    const size_t count = (size_t)image.width * image.height;
    unsigned char *pixels = malloc(count);
    REQUIRE(pixels && png_image_finish_read(&image, NULL, pixels, 0, NULL));
    double dark = 0;
    for (size_t p = 0; p < count; p++)
        dark += 1 - pixels[p] / 255.0;
    free(pixels);
    return dark / (double)count;
}

static void a_strip_has_its_area_in_every_format(void)
{
    float row[STRIP];
    for (int c = 0; c < STRIP; c++)
        row[c] = (float)UP_AND_DOWN[c];
    enter_new_folder();
    write_family("f.nc", FLAT);
    save_npy("row.npy", "{'descr': '<f4', 'fortran_order': False, 'shape': (12,), }", row, sizeof row);
    const struct outcome meshed =
        succeed("starcell export f.nc s.stl --grade row.npy --cell-size 10 --thickness 3 --json");
    const struct closed_mesh mesh = read_closed_mesh("s.stl");
    ASSERT_CLOSE(mesh.volume, 300 * strip_area(), 3e-3);
    CU_ASSERT(mesh.high[0] == 120 && mesh.high[1] == 10 && mesh.high[2] == 3);
    CU_ASSERT(number(meshed, "mesh.parts") == 1 && number(meshed, "grade.steep_faces") == 0 && !*meshed.log);
    const struct outcome drawn = succeed("starcell export f.nc s.dxf --grade row.npy --cell-size 10 --json");
    ASSERT_CLOSE(3 * number(drawn, "outline.area"), mesh.volume, 1e-5);
    succeed("starcell export f.nc s.png --grade row.npy");
    ASSERT_CLOSE(STRIP * dark_share("s.png"), strip_area(), 5e-3);
}

static void a_strip_that_ends_as_it_began_tiles(void)
{
    enter_new_folder();
    write_family("f.nc", (struct strut_family){2, N, .slant = 0.25});
    write_array("row.npy", STRIP, 1, 0, UP_AND_DOWN);
    succeed("starcell export f.nc s.stl --grade row.npy --keep-fragments");
    const struct outcome whole = succeed("starcell homogenize s.stl --set 'grid.nb_grid_pts=[240,20]' --json");
    CU_ASSERT(number(whole, "geometry.pieces") == 1 && !strstr(whole.log, "does not tile"));
    write_array("half.npy", STRIP / 2, 1, 0, UP_AND_DOWN);
    ASSERT_CONTAINS(succeed("starcell export f.nc s.stl --grade half.npy && starcell export s.stl s.npy").log,
                    "do not match along x");
}

static void a_block_is_closed_whichever_axes_it_varies_along(void)
{
    enter_new_folder();
    write_family("f.nc", (struct strut_family){.dim = 3, .n = 16});
    const double soft = number(succeed("starcell export f.nc r.stl --at 0.13 --repeat 2,3,2 --json"), "mesh.volume");
    double along_all = 0;
    for (int axes = 7; axes >= 0; axes--) {
        double values[2][3][2];
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 3; j++)
                for (int k = 0; k < 2; k++)
                    values[i][j][k] = 0.13 + 0.08 * i * (axes & 1) + 0.04 * j * (axes >> 1 & 1) + 0.1 * k * (axes >> 2);
        write_array("field.npy", 2, 3, 2, values[0][0]);
        CU_ASSERT(number(succeed("starcell export f.nc b.stl --grade field.npy --json"), "mesh.parts") == 1);
        const double volume = read_closed_mesh("b.stl").volume;
        along_all = axes == 7 ? volume : along_all;
        CU_ASSERT(axes == 7 || volume < 0.97 * along_all);
        if (axes == 0)
            ASSERT_CLOSE(volume, soft, 1e-5);
        else
            CU_ASSERT(volume > 1.2 * soft);
    }
}

static void fragments_go_as_in_a_repeated_block(void)
{
    enter_new_folder();
    write_family("f.nc", (struct strut_family){2, N, .has_stub = true});
    write_array("same.npy", 3, 2, 0, (const double[]){0.13, 0.13, 0.13, 0.13, 0.13, 0.13});
    for (int keeps = 0; keeps < 2; keeps++) {
        const char *option = keeps ? "--keep-fragments" : "";
        const struct outcome graded = succeed("starcell export f.nc g.svg --grade same.npy --json %s", option);
        const struct outcome repeated = succeed("starcell export f.nc r.svg --at 0.13 --repeat 3,2 --json %s", option);
        ASSERT_CLOSE(number(graded, "outline.area"), number(repeated, "outline.area"), 1e-6);
        CU_ASSERT(number(graded, "outline.holes") == number(repeated, "outline.holes"));
        CU_ASSERT(number(graded, "outline.parts") == (keeps ? 4 : 1));
        CU_ASSERT(number(graded, "outline.dropped_fragments") == (keeps ? 0 : 3));
    }
}

/* It is written in several batches. */
static void a_large_drawing_ends_with_its_edge(void)
{
    enum { NX = 40, NY = 50 };
    static double values[NX][NY];
    for (int c = 0; c < NX * NY; c++)
        values[c / NY][c % NY] = 0.1 + 0.3 * (c % NY) / NY;
    enter_new_folder();
    write_family("f.nc", FLAT);
    write_array("field.npy", NX, NY, 0, values[0]);
    const struct outcome drawn = succeed("starcell export f.nc g.svg --grade field.npy --json");
    CU_ASSERT(number(drawn, "outline.points") > 2e4 && number(drawn, "outline.holes") == (NX - 1) * (NY - 1));
    const char *last = strrchr(succeed("cat g.svg").output, 'M');
    REQUIRE(last);
    CU_ASSERT(occurrences(last, "L") > 8 * (NX + NY));
}

static void a_jump_gets_a_note(void)
{
    enter_new_folder();
    write_family("f.nc", FLAT);
    write_array("jump.npy", 3, 2, 0, (const double[]){0.1, 0.1, 0.1, 0.2, 0.26, 0.4});
    const struct outcome jump = succeed("starcell export f.nc g.png --grade jump.npy --json");
    ASSERT_CONTAINS(jump.log, "in 2 places the values change too quickly");
    ASSERT_CONTAINS(jump.log, "from 0.2 at [1, 1] to 0.4 at [2, 1]");
    write_family("wide.nc", (struct strut_family){2, N, .values = (const double[]){0.01, 0.2, 0.4}});
    write_array("ratio.npy", 3, 1, 0, (const double[]){0.01, 0.029, 0.1});
    ASSERT_CONTAINS(succeed("starcell export wide.nc g.png --grade ratio.npy").log, "in 1 place ");
}

static void a_block_that_cannot_be_made_is_refused(void)
{
    static double many[500];
    for (int c = 0; c < 500; c++)
        many[c] = 0.2;
    enter_new_folder();
    write_family("f.nc", FLAT);
    write_array("good.npy", 2, 1, 0, many);
    write_array("deep.npy", 2, 2, 2, many);
    write_array("long.npy", 1, 500, 0, many);
    write_array("high.npy", 2, 3, 0, (const double[]){0.1, 0.1, 0.1, 0.1, 0.1, 0.41});
    write_array("nan.npy", 2, 1, 0, (const double[]){0.1, NAN});
    write_text("g.stl", "earlier");
    const char *const cases[][2] = {{"f.nc g.stl --grade high.npy", "holds 0.41 at [1, 2]"},
                                    {"f.nc g.stl --grade nan.npy", "holds nan at [1, 0]"},
                                    {"f.nc g.stl --grade deep.npy", "has 3 axes"},
                                    {"f.nc g.stl --grade long.npy", "500 cells along y"},
                                    {"f.nc g.stl --grade f.nc", "not a .npy array"},
                                    {"f.nc g.stl --grade good.npy --repeat 2", "--repeat does not go"},
                                    {"f.nc g.stl --grade good.npy --at 0.2", "--at does not go"},
                                    {"f.nc g.stl --grade good.npy --threshold 0.5", "--threshold does not go"},
                                    {"f.nc g.inp --grade good.npy", "--grade writes"},
                                    {"f.nc good.npy --grade good.npy", "--grade"},
                                    {"deep.npy g.stl --grade good.npy", "deep.npy is none"}};
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        assert_fails(2, cases[c][1], "starcell export %s", cases[c][0]);
}

static void too_many_triangles_are_refused_at_once(void)
{
    enum { EDGE = 200 };
    static unsigned char ones[EDGE * EDGE * EDGE];
    memset(ones, 1, sizeof ones);
    enter_new_folder();
    write_family("f.nc", (struct strut_family){3, 16, .slant = 0.25, .values = (const double[]){1, 2, 3}});
    save_npy("huge.npy", "{'descr': '|u1', 'fortran_order': False, 'shape': (200, 200, 200), }", ones, sizeof ones);
    /* Without the limit, a failure here would fill the disk. */
    const struct outcome refused = shell("ulimit -f 1000 && starcell export f.nc g.stl --grade huge.npy");
    CU_ASSERT(refused.status != 0);
    ASSERT_CONTAINS(refused.log, "more than an STL can count");
}

int main(void)
{
    const struct test tests[] = {TEST(at_takes_the_blend_of_two_members),
                                 TEST(the_cell_has_the_target_of_its_value),
                                 TEST(a_family_is_never_read_without_a_value_that_it_holds),
                                 TEST(a_damaged_family_is_refused),
                                 TEST(each_voxel_has_the_shape_of_the_value_at_its_place),
                                 TEST(a_strip_has_its_area_in_every_format),
                                 TEST(a_strip_that_ends_as_it_began_tiles),
                                 TEST(a_block_is_closed_whichever_axes_it_varies_along),
                                 TEST(fragments_go_as_in_a_repeated_block),
                                 TEST(a_large_drawing_ends_with_its_edge),
                                 TEST(a_jump_gets_a_note),
                                 TEST(a_block_that_cannot_be_made_is_refused),
                                 TEST(too_many_triangles_are_refused_at_once)};
    return RUN_TESTS("graded", tests);
}
