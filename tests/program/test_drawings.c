/* The outlines of 2D cells, as SVG and DXF. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOOPS = 16, MAX_POINTS = 2048 };

/* With y up. */
struct drawing {
    int count;
    struct polygon {
        int count;
        double points[MAX_POINTS][2];
        bool is_closed;
    } loops[MAX_LOOPS];
};

static struct drawing drawing;

static struct polygon *start_loop(void)
{
    REQUIRE(drawing.count < MAX_LOOPS);
    return memset(&drawing.loops[drawing.count++], 0, sizeof *drawing.loops);
}

static double *add_point(struct polygon *loop)
{
    REQUIRE(loop && loop->count < MAX_POINTS);
    return loop->points[loop->count++];
}

static void read_svg(const char *text, double height)
{
    struct polygon *loop = NULL;
    char *next = strstr(text, " d=\"");
    REQUIRE(next);
    drawing.count = 0;
    for (next += 4; *next != '"'; next++) {
        const char command = *next++;
        loop = command == 'M' ? start_loop() : loop;
        REQUIRE(loop && strchr("MLZ", command));
        loop->is_closed = command == 'Z';
        if (loop->is_closed)
            continue;
        double *point = add_point(loop);
        point[0] = strtod(next, &next);
        point[1] = height - strtod(next, &next);
    }
}

static void read_dxf(const char *text)
{
    struct polygon *loop = NULL;
    double *point = NULL;
    char *value = strstr(text, "ENTITIES");
    REQUIRE(value);
    drawing.count = 0;
    while (strcmp(value, "EOF\n") != 0) {
        const long code = strtol(strchr(value, '\n'), &value, 10);
        REQUIRE(*value++ == '\n');
        if (code == 0 && strncmp(value, "POLYLINE\n", 9) == 0)
            loop = start_loop();
        if (code == 0)
            point = strncmp(value, "VERTEX\n", 7) == 0 ? add_point(loop) : NULL;
        if (point && (code == 10 || code == 20))
            point[code / 20] = strtod(value, NULL);
        if (loop && code == 70)
            loop->is_closed = strtol(value, NULL, 10) & 1;
    }
}

/* Exports as SVG or as DXF, and reads the file into `drawing`. */
static struct outcome draw(int format, const char *design, const char *options, double height)
{
    const char *name = format ? "a.DXF" : "a.svg";
    const struct outcome outcome = succeed("starcell export %s %s %s --json", design, name, options);
    if (format)
        read_dxf(succeed("cat %s", name).output);
    else
        read_svg(succeed("cat %s", name).output, height);
    for (int l = 0; l < drawing.count; l++)
        CU_ASSERT(drawing.loops[l].is_closed);
    return outcome;
}

struct moments {
    double area, centre[2];
};

static struct moments moments_of(const struct polygon *loop)
{
    struct moments sum = {0};
    for (int p = 0; p < loop->count; p++) {
        const double *a = loop->points[p], *b = loop->points[(p + 1) % loop->count];
        const double area = (a[0] * b[1] - a[1] * b[0]) / 2;
        sum.area += area;
        for (int axis = 0; axis < 2; axis++)
            sum.centre[axis] += area * (a[axis] + b[axis]) / 3;
    }
    return (struct moments){sum.area, {sum.centre[0] / sum.area, sum.centre[1] / sum.area}};
}

static void a_sheet_has_its_holes_and_then_its_edge(void)
{
    enter_new_folder();
    for (int format = 0; format < 2; format++) {
        const struct outcome sheet =
            draw(format, "lattice:square", "--repeat 3,2 --cell-size 20 --set constraints.volume_fraction=0.36", 40);
        REQUIRE(drawing.count == 7);
        for (int hole = 0; hole < 6; hole++)
            ASSERT_CLOSE(moments_of(&drawing.loops[hole]).area, -16 * 16, 1e-5);
        ASSERT_CLOSE(moments_of(&drawing.loops[6]).area, 60 * 40, 1e-8);
        ASSERT_CLOSE(number(sheet, "outline.area"), 0.36 * 60 * 40, 1e-5);
        CU_ASSERT(number(sheet, "outline.holes") == 6 && number(sheet, "outline.parts") == 1);
    }
    ASSERT_CONTAINS(succeed("cat a.svg").output, "width=\"60mm\" height=\"40mm\" viewBox=\"0 0 60 40\"");
    ASSERT_CONTAINS(succeed("cat a.DXF").output, "\n$INSUNITS\n70\n4\n");
}

static void y_points_up(void)
{
    enum { N = 32 };
    static double cell[N][N];
    enter_new_folder();
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            cell[i][j] = fmin(fmax(0.5 + (hypot(i + 0.5 - 9, j + 0.5 - 21) - 6) / 4, 0), 1);
    write_array("hole.npy", N, N, 0, cell[0]);
    for (int format = 0; format < 2; format++) {
        draw(format, "hole.npy", "--voxel-size 2", 2 * N);
        REQUIRE(drawing.count == 2);
        const struct moments hole = moments_of(&drawing.loops[0]);
        ASSERT_CLOSE(hole.area, -M_PI * 12 * 12, 0.01);
        ASSERT_NEAR(hole.centre[0], 18, 0.01);
        ASSERT_NEAR(hole.centre[1], 42, 0.01);
    }
    ASSERT_CONTAINS(succeed("starcell export hole.npy a.svg").log, "drawn as 1 mm");
}

static void a_fragment_gets_an_outline_only_if_it_is_kept(void)
{
    enum { N = 8 };
    double cell[N][N];
    enter_new_folder();
    /* A bar, and a stub on it that reaches into the next cell. */
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            cell[i][j] = j == 4 || j == 5 || ((i == 3 || i == 4) && (j > 5 || j < 2));
    write_array("stub.npy", N, N, 0, cell[0]);
    CU_ASSERT(number(draw(0, "stub.npy", "", 1), "outline.dropped_fragments") == 1 && drawing.count == 1);
    CU_ASSERT(number(draw(0, "stub.npy", "--keep-fragments", 1), "outline.parts") == 2 && drawing.count == 2);
}

int main(void)
{
    const struct test tests[] = {TEST(a_sheet_has_its_holes_and_then_its_edge), TEST(y_points_up),
                                 TEST(a_fragment_gets_an_outline_only_if_it_is_kept)};
    return RUN_TESTS("drawings", tests);
}
