/* The table and the page of a sweep, from reports that are made up. */
#include "commands/sweep_chart.h"
#include "commands/sweep_files.h"
#include "io/export/gallery.h"
#include "io/export/thumbnail.h"
#include "io/volume/npy.h"
#include "settings/control.h"
#include "tests/harness.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct settings base;
static json_t *keys, *designs;
static struct chart chart;
static char *written;

/* With ' for ". */
static json_t *parse(const char *given)
{
    char text[1024];
    snprintf(text, sizeof text, "%s", given);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(text, 0, NULL);
    REQUIRE(value);
    return value;
}

static void start(const char *varied)
{
    json_decref(keys);
    json_decref(designs);
    keys = parse(varied);
    designs = json_array();
    settings_defaults(&base);
    REQUIRE_OK(control_set(&base, "grid.nb_grid_pts", "[16, 16]"));
}

/* `values` is a list in the order of the keys. */
static json_t *add(const char *values, const char *members)
{
    json_t *design = parse(members), *list = parse(values), *named = json_object();
    for (size_t k = 0; k < json_array_size(keys); k++)
        json_object_set(named, json_string_value(json_array_get(keys, k)), json_array_get(list, k));
    json_decref(list);
    json_object_set_new(design, "values", named);
    json_object_set_new(design, "number", json_integer((json_int_t)json_array_size(designs) + 1));
    json_array_append_new(designs, design);
    return design;
}

static const char *read_back(const char *path)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    free(written);
    written = NULL;
    CU_ASSERT(getdelim(&written, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    return written;
}

static const char *table(void)
{
    REQUIRE_OK(sweep_write_table(temp_path("sweep.csv"), keys, designs));
    return read_back(temp_path("sweep.csv"));
}

static const char *page(void)
{
    REQUIRE_OK(sweep_write_page(temp_path("sweep.html"), &base, keys, designs));
    return read_back(temp_path("sweep.html"));
}

static void plot(void)
{
    free(chart.marks);
    chart = (struct chart){0};
    REQUIRE_OK(sweep_chart(&chart, &base, keys, designs));
}

static int count(const char *text, const char *part)
{
    int found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

static void start_map(void)
{
    start("['target.young_modulus', 'target.poisson_ratio']");
    add("[0.1, -0.5]", "{'status': 'converged', 'target_met': true, 'target_error': 1e-5, 'geometry': {},"
                       "'moduli': {'E': 0.101, 'nu': -0.49}, 'thresholded': {'moduli': {'E': 9, 'nu': 9}},"
                       "'file': '1.nc', 'verdict': 'Met, closely.'}");
    add("[0.1, 0.25]", "{'status': 'stalled', 'target_met': false, 'moduli': {'E': 0.1, 'nu': null},"
                       "'thresholded': {'moduli': {'E': 0.07, 'nu': 0.2}}}");
    add("[0.1, 7]", "{'status': 'failed', 'error': 'refused'}");
    add("[0.2, -0.5]", "{'status': 'failed', 'error': 'broke'}");
    add("[0.2, 0.25]", "{'status': 'interrupted', 'target_met': false}");
    add("[0.2, 0.3]", "{'status': 'not_started'}");
}

static void the_table_has_a_row_for_each_design(void)
{
    start_map();
    CU_ASSERT_STRING_EQUAL(
        table(), "number,target.young_modulus,target.poisson_ratio,status,target_met,target_error,E,nu,file,verdict\r\n"
                 "1,0.1,-0.5,converged,true,1e-5,0.101,-0.49,1.nc,\"Met, closely.\"\r\n"
                 "2,0.1,0.25,stalled,false,,0.1,,,\r\n3,0.1,7,failed,,,,,,refused\r\n4,0.2,-0.5,failed,,,,,,broke\r\n"
                 "5,0.2,0.25,interrupted,false,,,,,\r\n6,0.2,0.3,not_started,,,,,,\r\n");
}

static void text_stays_text_in_the_table(void)
{
    static const char *const cases[][2] = {{"['=1+1']", "'=1+1"},
                                           {"['+1']", "'+1"},
                                           {"['-1']", "'-1"},
                                           {"[-1]", "-1"},
                                           {"['@A1']", "'@A1"},
                                           {"['  =1']", "\"'  =1\""},
                                           {"['\\n=1']", "\"'\n=1\""},
                                           {"['\\ta']", "\"'\ta\""},
                                           {"['\\ra']", "\"'\ra\""},
                                           {"['a\\',=b']", "\"a\"\",=b\""},
                                           {"['%s\\u00e9']", "%s\xc3\xa9"},
                                           {"['']", ""},
                                           {"[null]", "null"},
                                           {"[[-0.1, 2]]", "\"[-0.1, 2]\""},
                                           {"[{'a': 1}]", "\"{\"\"a\"\": 1}\""}};
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        char expected[128];
        start("['=key']");
        add(cases[c][0], "{'status': 'failed', 'file': '-f.nc', 'error': '=e'}");
        snprintf(expected, sizeof expected,
                 "number,'=key,status,target_met,file,verdict\r\n1,%s,failed,,'-f.nc,'=e\r\n", cases[c][1]);
        ASSERT_CONTAINS(table(), expected);
    }
}

static void text_stays_text_in_the_page(void)
{
    start("['<x>', 'output.file']");
    add("[1, '<x>&%n']",
        "{'target_met': true, 'target_error': 0, 'file': '\\'><x>', 'verdict': '<x>', 'notes': ['<x>']}");
    add("[2, {'<x>': 1}]", "{'status': 'failed', 'error': '</p><x>'}");
    CU_ASSERT_EQUAL(count(page(), "<x>"), 0);
    /* The key is in the title, the heading, the axis and both labels. */
    CU_ASSERT_EQUAL(count(written, "&#60;x&#62;"), 5 + 6);
    ASSERT_CONTAINS(written, "&#38;%n");
    ASSERT_CONTAINS(written, "the result cannot be read");
}

static void targets_are_placed_whatever_became_of_them(void)
{
    static const enum outcome outcomes[] = {OUTCOME_MET,    OUTCOME_MISSED,  OUTCOME_FAILED,
                                            OUTCOME_FAILED, OUTCOME_STOPPED, OUTCOME_WAITING};
    start_map();
    plot();
    for (size_t d = 0; d < 6; d++)
        CU_ASSERT_EQUAL(chart.marks[d].outcome, outcomes[d]);
    ASSERT_CLOSE(chart.marks[0].reached[1], 0.101, 0);
    ASSERT_CLOSE(chart.marks[1].reached[1], 0.07, 0);
    ASSERT_CLOSE(chart.marks[3].at[0], -0.5, 0);
    ASSERT_CLOSE(chart.marks[3].at[1], 0.2, 0);
    ASSERT_CONTAINS(page(), "leaves out 1 of the designs");
    ASSERT_CONTAINS(written, "repeat(3,");
    ASSERT_CONTAINS(written, "young_modulus 0.2\npoisson_ratio -0.5</p><p>broke");
    CU_ASSERT_EQUAL(count(written, "nan"), 0);
}

static void assert_corner(int curve, double x, double y)
{
    REQUIRE(curve < chart.curve_count);
    ASSERT_CLOSE(chart.curves[curve].at[CURVE_POINTS / 2][0], x, 1e-12);
    ASSERT_CLOSE(chart.curves[curve].at[CURVE_POINTS / 2][1], y, 1e-12);
}

static void the_bounds_have_their_known_values(void)
{
    /* A sheet has E = f / (3 - 2 f), and keeps a Poisson's ratio of 1/3. */
    start_map();
    REQUIRE_OK(control_set(&base, "material", "{\"plane\": \"stress\", \"poisson_ratio\": 0.3333333333333333}"));
    REQUIRE_OK(control_set(&base, "constraints.volume_fraction", "0.5"));
    plot();
    CU_ASSERT_EQUAL(chart.curve_count, 2);
    assert_corner(0, 1.0 / 3, 1);
    assert_corner(1, 1.0 / 3, 0.25);
    ASSERT_CLOSE(chart.curves[1].at[0][0], -1, 1e-12);
    ASSERT_CLOSE(chart.curves[1].at[CURVE_POINTS - 1][0], 1, 1e-12);

    /* In 3D, a solid with a ratio of 0.2 keeps f / (2 - f) of both moduli. */
    start("['target.bulk_modulus', 'constraints.volume_fraction']");
    REQUIRE_OK(control_set(&base, "material.poisson_ratio", "0.2"));
    add("[0.1, 0.5]", "{'grid': [8, 8, 8]}");
    add("[0.2, 0.4]", "{'grid': [8, 8, 8]}");
    plot();
    ASSERT_CONTAINS(chart.axes[0], "bulk");
    assert_corner(1, 1 / 1.8 / 3, 1 / 2.4 / 3);
    assert_corner(2, 1 / 1.8 / 4, 1 / 2.4 / 4);
}

static void two_solids_have_no_bounds(void)
{
    start("['target.bulk_modulus', 'material.plane']");
    add("[0.1, 'stress']", "{}");
    add("[0.2, 'strain']", "{}");
    plot();
    CU_ASSERT_EQUAL(chart.curve_count, 0);
    ASSERT_CONTAINS(chart.caption, "do not share one solid");
}

static void other_sweeps_have_other_axes(void)
{
    start("['initial_density.seed']");
    add("[4]", "{'target_met': true, 'target_error': 0.02, 'target_tolerance': 0.05}");
    add("[5]", "{'status': 'failed'}");
    plot();
    ASSERT_CONTAINS(chart.axes[0], "seed");
    ASSERT_CLOSE(chart.marks[0].at[1], 2, 1e-12);
    ASSERT_CLOSE(chart.marks[0].bound, 5, 1e-12);

    start("['target.maximize']");
    add("['bulk_modulus']", "{'target_met': null, 'volume_fraction': 0.4, 'maximized': {'name': 'bulk_modulus', "
                            "'value': 0.15, 'bound': 0.16}}");
    add("['shear_modulus']", "{'target_met': null, 'flaw': 'two pieces'}");
    plot();
    CU_ASSERT(chart.marks[0].outcome == OUTCOME_DONE && chart.marks[1].outcome == OUTCOME_MISSED);
    CU_ASSERT(chart.marks[0].at[0] == 0.4 && chart.marks[0].at[1] == 0.15 && chart.marks[0].bound == 0.16);

    start("['target.conductivity']");
    add("[0.2]", "{'volume_fraction': 0.4, 'conductivity': [[0.1, 0], [0, 0.2]], 'material': {'conductivity': 3},"
                 "'target': {'conductivity': [[0.2, 0], [0, 0.2]]}}");
    add("[0.3]", "{'status': 'not_started'}");
    plot();
    ASSERT_CLOSE(chart.marks[0].reached[1], 0.15, 1e-12);
    assert_corner(0, 0.5, 1);
}

/* Solid where x and y are both in their lower half. */
static const char *write_cell(struct grid grid)
{
    const char *path = temp_path("cell.npy");
    double plane[1024];
    struct npy_writer *writer = NULL;
    REQUIRE_OK(npy_create(&writer, path, &grid));
    for (int i = 0; i < grid.n[0]; i++) {
        for (size_t p = 0; p < grid_plane_points(&grid); p++)
            plane[p] = i < grid.n[0] / 2 && p < grid_plane_points(&grid) / 2;
        REQUIRE_OK(npy_write(writer, plane, i, 1));
    }
    REQUIRE_OK(npy_finish(writer));
    npy_destroy(writer);
    return path;
}

static void draw(struct grid grid, unsigned char pixels[160][160])
{
    struct picture picture;
    png_image image = {.version = PNG_IMAGE_VERSION};
    REQUIRE_OK(thumbnail_draw(&picture, write_cell(grid)));
    REQUIRE(png_image_begin_read_from_memory(&image, picture.bytes, picture.size));
    REQUIRE(image.width == 160 && image.height == 160);
    image.format = PNG_FORMAT_GRAY;
    REQUIRE(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    free(picture.bytes);
}

static void a_thumbnail_shows_the_cell(void)
{
    static unsigned char pixels[160][160];
    draw((struct grid){2, {600, 300, 1}, {1, 1, 1}, false}, pixels);
    for (int row = 20; row < 160; row += 40)
        for (int column = 20; column < 160; column += 40)
            CU_ASSERT_EQUAL(pixels[row][column], row % 80 > 40 && column % 80 < 40 ? 0 : 255);
    draw((struct grid){3, {100, 8, 8}, {1, 1, 1}, false}, pixels);
    CU_ASSERT(pixels[80][50] < 250 && pixels[80][135] == 255);
}

static void a_large_sweep_has_a_limited_number_of_pictures(void)
{
    const char *path = write_cell((struct grid){2, {4, 4, 1}, {1, 1, 1}, false});
    start("['initial_density.seed']");
    for (int d = 0; d < 1001; d++)
        json_object_set_new(add("[1]", "{'target_met': true}"), "file", json_string(path));
    CU_ASSERT_EQUAL(count(page(), "<img"), GALLERY_PICTURES);
    CU_ASSERT_EQUAL(count(written, "<figure>"), 1001);
    ASSERT_CONTAINS(written, "at most 400 pictures");
}

static void an_empty_sweep_and_a_missing_folder(void)
{
    start("[]");
    ASSERT_CONTAINS(table(), "number,status");
    ASSERT_CONTAINS(page(), "</html>");
    CU_ASSERT(sweep_write_table(temp_path("none/sweep.csv"), keys, designs) != STARCELL_OK);
    CU_ASSERT(sweep_write_page(temp_path("none/sweep.html"), &base, keys, designs) != STARCELL_OK);
}

int main(void)
{
    const struct test tests[] = {TEST(the_table_has_a_row_for_each_design),
                                 TEST(text_stays_text_in_the_table),
                                 TEST(text_stays_text_in_the_page),
                                 TEST(targets_are_placed_whatever_became_of_them),
                                 TEST(the_bounds_have_their_known_values),
                                 TEST(two_solids_have_no_bounds),
                                 TEST(other_sweeps_have_other_axes),
                                 TEST(a_thumbnail_shows_the_cell),
                                 TEST(a_large_sweep_has_a_limited_number_of_pictures),
                                 TEST(an_empty_sweep_and_a_missing_folder)};
    return RUN_TESTS("sweep files", tests);
}
