/* homogenize --fields: the local strain and stress. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIGHT " --set inner_solver.tolerance=1e-10 --json "

enum { XX, YY, ZZ, XY, YZ, XZ, COMPONENTS, MOST_VOXELS = 128 };

static float values[MOST_VOXELS * COMPONENTS];

/* Returns the number of values. */
static size_t read_named_array(const char *path, const char *name)
{
    static char file[1 << 16];
    FILE *stream = fopen(path, "rb");
    REQUIRE(stream);
    const size_t size = fread(file, 1, sizeof file - 1, stream);
    REQUIRE(fclose(stream) == 0);
    char attribute[64];
    snprintf(attribute, sizeof attribute, "Name=\"%s\"", name);
    const char *declared = strstr(file, attribute), *data = strstr(file, "\n_");
    const char *offset = declared ? strstr(declared, "offset=\"") : NULL;
    REQUIRE(offset && data);
    data += 2 + strtol(offset + strlen("offset=\""), NULL, 10);
    uint64_t bytes = 0;
    memcpy(&bytes, data, sizeof bytes);
    REQUIRE(bytes <= sizeof values && data + sizeof bytes + bytes < file + size);
    memcpy(values, data + sizeof bytes, bytes);
    return bytes / sizeof(float);
}

static void mean_stresses_are_the_stiffness(void)
{
    static const char *const names[] = {"stress_11", "stress_22", "stress_33", "stress_23", "stress_13", "stress_12"};
    static const int components[] = {XX, YY, ZZ, YZ, XZ, XY};
    enter_new_folder();
    write_pattern("cell.npy", 5, 4, 3, 0.5);
    for (int p1 = 0; p1 < 2; p1++) {
        const struct outcome outcome = succeed("starcell homogenize cell.npy --fields f.VTI --voxel-size 1,2,1.5 --set "
                                               "material.young_modulus=7 --set discretization.element=%s" TIGHT,
                                               p1 ? "p1" : "q1");
        for (int b = 0; b < 6; b++) {
            REQUIRE(read_named_array("f.VTI", names[b]) == (size_t)60 * COMPONENTS);
            for (int a = 0; a < 6; a++) {
                char key[32];
                double sum = 0;
                snprintf(key, sizeof key, "stiffness.%d.%d", a, b);
                for (int v = 0; v < 60; v++)
                    sum += values[v * COMPONENTS + components[a]];
                ASSERT_NEAR(sum / 60, number(outcome, key), 1e-6);
            }
        }
    }
}

/* Across layers the stress is uniform, so the soft layer takes most of the strain. */
static void a_sheared_laminate_has_its_closed_form(void)
{
    const double layers[4 * 2] = {1, 1, 0, 0, 0, 0, 0, 0}, stress = 0.02 / (0.25 + 0.75 / 0.1) / 2.6;
    enter_new_folder();
    write_array("layers.npy", 4, 2, 0, layers);
    succeed("starcell homogenize layers.npy --fields f.vti --set material.void_ratio=0.1 --set "
            "'target.load_cases=[{\"strain\": [[0,0.01],[0.01,0]], \"stress\": [[0,1],[1,0]]}]'" TIGHT);
    REQUIRE(read_named_array("f.vti", "von_mises_case1") == 8);
    for (int v = 0; v < 8; v++)
        ASSERT_CLOSE(values[v], sqrt(3) * stress, 1e-5);
    read_named_array("f.vti", "strain_case1");
    for (int v = 0; v < 8; v++)
        ASSERT_CLOSE(values[v * COMPONENTS + XY], 1.3 * stress / (v % 4 == 0 ? 1 : 0.1), 1e-5);
    assert_same_stiffness(succeed("starcell homogenize f.vti" TIGHT), succeed("starcell homogenize layers.npy" TIGHT),
                          1e-9);
}

static void the_third_axis_follows_the_plane(void)
{
    const double solid[] = {1, 1, 1, 1};
    enter_new_folder();
    write_array("solid.npy", 2, 2, 0, solid);
    succeed("starcell homogenize solid.npy --fields strain.vti && "
            "starcell homogenize solid.npy --fields stress.vti --set material.plane=stress");
    read_named_array("strain.vti", "stress_11");
    ASSERT_CLOSE(values[ZZ], 0.3 / (1.3 * 0.4), 1e-6);
    read_named_array("stress.vti", "stress_11");
    ASSERT_CLOSE(values[XX], 1.098901, 1e-6);
    ASSERT_NEAR(values[ZZ], 0, 1e-12);
    read_named_array("stress.vti", "strain_11");
    ASSERT_CLOSE(values[ZZ], -0.3 / 0.7, 1e-6);
}

static void ranks_write_the_same_file(void)
{
    need_launcher();
    enter_new_folder();
    write_pattern("cell.npy", 8, 4, 3, 0.5);
    const char *command = "starcell homogenize cell.npy --set compute.device=cpu --fields";
    succeed("%s a.vti && ranks 2 %s b.vti && cmp a.vti b.vti", command, command);
}

static void refuses_a_file_that_it_cannot_write(void)
{
    enter_new_folder();
    write_pattern("cell.npy", 16, 16, 0, 0.5);
    succeed("starcell export cell.npy cell.vti");
    assert_fails(2, "the design", "starcell homogenize cell.vti --fields ./cell.vti");
    assert_fails(2, "missing", "starcell homogenize cell.npy --fields missing/f.vti");
    assert_fails(2, "does not take --fields", "starcell export cell.npy a.png --fields f.vti");
    assert_fails(1, "cell.vti", "(ulimit -f 8; starcell homogenize cell.npy --fields cell.vti)");
}

int main(void)
{
    const struct test tests[] = {TEST(mean_stresses_are_the_stiffness), TEST(a_sheared_laminate_has_its_closed_form),
                                 TEST(the_third_axis_follows_the_plane), TEST(ranks_write_the_same_file),
                                 TEST(refuses_a_file_that_it_cannot_write)};
    return RUN_TESTS("fields", tests);
}
