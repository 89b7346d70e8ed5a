/* Pictures and pages of a stress that is known in closed form. */
#include "io/export/page.h"
#include "io/export/render.h"
#include "tests/io/support.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum { N = 32, FINE = 48, EDGE = 900 };
static const double RADIUS = 0.25;
static const struct colour WHITE = {{255, 255, 255}}, RED = {{230, 0, 40}}, VIOLET = {{68, 1, 84}},
                           TEAL = {{33, 145, 140}}, YELLOW = {{253, 231, 37}};

static double margins[N * N * N];
static float stresses[FINE * FINE * FINE];
static png_image image;
static struct colour pixels[1 << 21];

/* Kirsch's von Mises stress round a hole at the origin under a tension of 1 along x, and 0 in the hole. */
static double kirsch(double x, double y)
{
    const double q = RADIUS * RADIUS / (x * x + y * y), angle = 2 * atan2(y, x);
    const double radial = (1 - q + (1 - 4 * q + 3 * q * q) * cos(angle)) / 2,
                 hoop = (1 + q - (1 + 3 * q * q) * cos(angle)) / 2, shear = (1 + 2 * q - 3 * q * q) * sin(angle) / 2;
    return q > 1 ? 0 : sqrt(radial * radial - radial * hoop + hoop * hoop + 3 * shear * shear);
}

static double centred(int index, int n)
{
    return (index + 0.5) / n - 0.5;
}

/* A unit cell with a hole in its middle, which in 3D runs along z. */
static struct block holed_block(int dim, int repeat, struct stress_map *map)
{
    const int depth = dim == 3 ? N : 1, fine_depth = dim == 3 ? FINE : 1;
    for (int v = 0; v < N * N * depth; v++)
        margins[v] = hypot(centred(v / depth / N, N), centred(v / depth % N, N)) - RADIUS;
    for (int v = 0; v < FINE * FINE * fine_depth; v++)
        stresses[v] = (float)kirsch(centred(v / fine_depth / FINE, FINE), centred(v / fine_depth % FINE, FINE));
    *map = (struct stress_map){{dim, {FINE, FINE, fine_depth}, {1, 1, 1}, false}, stresses};
    return (struct block){.cell = {dim, {N, N, depth}, {1, 1, 1}, false},
                          .repeat = {repeat, repeat, dim == 3 ? repeat : 1},
                          .values = margins,
                          .has_margins = true};
}

static void draw(const struct block *block, const struct stress_paint *paint)
{
    REQUIRE_OK(picture_write(temp_path("a.png"), block, paint));
    image = (png_image){.version = PNG_IMAGE_VERSION};
    REQUIRE(png_image_begin_read_from_file(&image, temp_path("a.png")));
    image.format = PNG_FORMAT_RGB;
    REQUIRE(PNG_IMAGE_SIZE(image) <= sizeof pixels && png_image_finish_read(&image, NULL, pixels, 0, NULL));
}

static struct colour pixel(double x, double y)
{
    return pixels[(size_t)y * image.width + (size_t)x];
}

static int distance(struct colour a, struct colour b)
{
    return abs(a.at[0] - b.at[0]) + abs(a.at[1] - b.at[1]) + abs(a.at[2] - b.at[2]);
}

static double red_share(double x, double y, double radius)
{
    double share = 0;
    for (int a = 0; a < 360; a++)
        share += distance(pixel(x + radius * cos(a * M_PI / 180), y + radius * sin(a * M_PI / 180)), RED) == 0;
    return share / 360;
}

static void the_scale_gets_lighter_up_to_its_top(void)
{
    CU_ASSERT(distance(stress_colour(0), VIOLET) == 0 && distance(stress_colour(NAN), VIOLET) == 0);
    CU_ASSERT(distance(stress_colour(0.5), TEAL) == 0);
    CU_ASSERT(distance(stress_colour(1), YELLOW) == 0 && distance(stress_colour(7), YELLOW) == 0);
    for (int step = 0; step < 32; step++)
        CU_ASSERT(stress_colour(step / 32.0).at[1] < stress_colour((step + 1) / 32.0).at[1]);
}

static void the_void_does_not_dilute_the_surface(void)
{
    struct stress_map map;
    const struct block block = holed_block(2, 1, &map);
    const struct stress_paint paint = {&map, 4, {0}};
    for (int v = 0; v < FINE * FINE; v++)
        stresses[v] = stresses[v] > 0 ? 2 : 0;
    for (int step = -4; step <= 6; step++)
        CU_ASSERT(distance(paint_at(&paint, &block, (const double[]){N * 0.75 - step / 4.0, N * 1.5, 0}), TEAL) == 0);
    CU_ASSERT(distance(paint_at(&paint, &block, (const double[]){N * 0.5, N * 0.5, 0}), VIOLET) == 0);
}

static void a_flat_picture_shows_the_stress_the_peak_and_the_scale(void)
{
    struct stress_map map;
    const struct block block = holed_block(2, 3, &map);
    draw(&block, &(struct stress_paint){&map, 3, {0.5, 0.75}});
    REQUIRE(image.width == 1024 && image.height == 1024 + 64);
    const double cell = 1024 / 3.0, places[][2] = {{0, 0.28}, {0, -0.4}, {0.3, 0}, {-0.3, 0.2}, {0.45, 0.45}};
    /* The tolerance is 2 % of the scale. */
    for (size_t p = 0; p < sizeof places / sizeof places[0]; p++)
        ASSERT_NEAR(distance(pixel((2.5 + places[p][0]) * cell, (0.5 - places[p][1]) * cell),
                             stress_colour(kirsch(places[p][0], places[p][1]) / 3)),
                    0, 12);
    CU_ASSERT(distance(pixel(cell / 2, cell / 2), WHITE) == 0);
    ASSERT_NEAR(red_share(1.5 * cell, 1.25 * cell, 25.6), 1, 0);
    ASSERT_NEAR(red_share(1.5 * cell, 1.75 * cell, 25.6), 0, 0);
    CU_ASSERT(distance(pixel(128, 1050), VIOLET) == 0 && distance(pixel(895, 1050), YELLOW) == 0);
    ASSERT_NEAR(distance(pixel(512, 1050), TEAL), 0, 2);
}

static void a_narrow_picture_is_widened_for_its_bar(void)
{
    struct stress_map map;
    struct block block = holed_block(2, 1, &map);
    block.repeat[1] = 16;
    draw(&block, &(struct stress_paint){&map, 3, {0.5, 0.75}});
    REQUIRE(image.width == 341 && image.height == 1024 + 64);
    CU_ASSERT(distance(pixel(100, 10), WHITE) == 0 && distance(pixel(170, 1), WHITE) > 100);
    CU_ASSERT(distance(pixel(42, 1050), VIOLET) == 0);
}

/* Where a picture of 2 x 2 x 2 unit cells shows a point, seen from 30 degrees beside -y and 25 degrees above. */
static struct mark seen_at(double x, double y, double z)
{
    const double turn = M_PI / 6, tilt = 25 * M_PI / 180;
    const double scale = EDGE / (1.04 * 2 * (cos(tilt) + sin(tilt) * (sin(turn) + cos(turn))));
    const double right = (x - 1) * cos(turn) + (y - 1) * sin(turn), back = (y - 1) * cos(turn) - (x - 1) * sin(turn);
    return (struct mark){EDGE / 2.0 + scale * right, EDGE / 2.0 - scale * ((z - 1) * cos(tilt) + back * sin(tilt)),
                         false};
}

static void a_peak_in_3d_is_marked_where_it_is_seen(void)
{
    struct stress_map map;
    const struct block block = holed_block(3, 2, &map);
    /* One looks a little way down the holes of the top layer, at their far side. */
    const struct stress_paint paint = {&map, 3, {0.5, 0.75, 0.9}};
    const struct mark mark = render_mark(&block, paint.peak, EDGE),
                      expected = seen_at(mark.x > 500 ? 1.5 : 0.5, 0.75, 1.9);
    CU_ASSERT(!picture_hides_peak(&block, &paint));
    ASSERT_NEAR(mark.x, expected.x, 0.01);
    ASSERT_NEAR(mark.y, expected.y, 0.01);
    draw(&block, &paint);
    ASSERT_NEAR(red_share(mark.x, mark.y, EDGE / 40.0), 1, 0);
    const struct colour at_peak = pixel(mark.x, mark.y);
    CU_ASSERT(at_peak.at[0] > 3 * at_peak.at[2] && at_peak.at[1] > 150);
    /* The top face has all but the full light. */
    const struct mark face = seen_at(1.5, 1.85, 2);
    ASSERT_NEAR(distance(pixel(face.x, face.y), stress_colour(kirsch(0, 0.35) / 3)), 0, 30);
    /* A point on the cell's bottom face is on the block's top face too. */
    CU_ASSERT(!render_mark(&block, (const double[]){0.5, 0.25, 0}, EDGE).is_hidden);
}

static void a_hidden_peak_gets_a_dashed_ring(void)
{
    struct stress_map map;
    const struct block block = holed_block(3, 2, &map);
    const struct stress_paint paint = {&map, 3, {0.5, 0.25, 0.5}};
    const struct mark mark = render_mark(&block, paint.peak, EDGE);
    CU_ASSERT(picture_hides_peak(&block, &paint));
    draw(&block, &paint);
    ASSERT_NEAR(red_share(mark.x, mark.y, EDGE / 40.0), 0.56, 0.05);
}

static void a_page_has_a_legend_and_a_table(void)
{
    struct page page = {.name = "", .settings = "", .remark = "", .legend = "up to <the> peak"};
    struct stress_map map;
    const struct block block = holed_block(2, 1, &map);
    const struct stress_paint paint = {&map, 3, {0}};
    json_t *strength =
        json_pack("{sb s[s] s[{s[[ii][ii]] sf sb sf s[ff] sf sn sf s[ii] s{s{sf}}}]}", "buckling_analysed", true,
                  "remarks", "a < b", "loads", "stress", 1, 0, 0, -2, "peak_von_mises", 3.0, "peak_defined", true,
                  "peak_uncertainty", 0.02, "location", 0.5, 0.75, "percentile_99", 2.5, "yield_factor",
                  "buckling_factor", 7.0, "wave_vector", 1, 0, "by_label", "0.5", "peak_von_mises", 1.5);
    page.block = &block;
    page.paint = &paint;
    page.strength = strength;
    REQUIRE_OK(page_write(temp_path("a.html"), &page));
    json_decref(strength);
    const char *text = read_file(temp_path("a.html"), NULL);
    ASSERT_CONTAINS(text, "<stop offset=\"0.5\" stop-color=\"#21918c\"/>");
    ASSERT_CONTAINS(text, ">2.25</text>");
    ASSERT_CONTAINS(text, "up to &#60;the&#62; peak");
    ASSERT_CONTAINS(text, "<th>1</th><td>((1, 0), (0, -2))</td><td>3</td><td>2</td><td>(0.5, 0.75)</td><td>2.5</td>"
                          "<td>&ndash;</td><td>7</td><td>(1, 0)</td>");
    ASSERT_CONTAINS(text, "<td>label 0.5</td><td>1.5</td>");
    ASSERT_CONTAINS(text, "<p>a &#60; b</p>");
}

int main(void)
{
    const struct test tests[] = {TEST(the_scale_gets_lighter_up_to_its_top),
                                 TEST(the_void_does_not_dilute_the_surface),
                                 TEST(a_flat_picture_shows_the_stress_the_peak_and_the_scale),
                                 TEST(a_narrow_picture_is_widened_for_its_bar),
                                 TEST(a_peak_in_3d_is_marked_where_it_is_seen),
                                 TEST(a_hidden_peak_gets_a_dashed_ring),
                                 TEST(a_page_has_a_legend_and_a_table)};
    return RUN_TESTS("stress picture", tests);
}
