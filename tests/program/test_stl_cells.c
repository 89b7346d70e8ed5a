/* STL files as cells, against published values and closed forms. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SHEET " --set material.plane=stress --set 'grid.nb_grid_pts=[64,64]' --json "
#define COARSE_SHEET SHEET "--set 'grid.nb_grid_pts=[16,16]'"

enum { MOST_TRIANGLES = 1 << 15, VOXELS = 8 * 8 * 8 };

static struct {
    int count;
    double at[MOST_TRIANGLES][3][3];
} mesh;

static void begin(void)
{
    enter_new_folder();
    mesh.count = 0;
}

/* Anticlockwise from outside. */
static void add_quadrangle(double corners[4][3])
{
    REQUIRE(mesh.count + 2 <= MOST_TRIANGLES);
    for (int half = 0; half < 2; half++, mesh.count++)
        for (int c = 0; c < 3; c++)
            memcpy(mesh.at[mesh.count][c], corners[c ? c + half : 0], sizeof corners[0]);
}

static void flip_from(int first)
{
    for (int t = first; t < mesh.count; t++)
        for (int a = 0; a < 3; a++) {
            const double kept = mesh.at[t][1][a];
            mesh.at[t][1][a] = mesh.at[t][2][a];
            mesh.at[t][2][a] = kept;
        }
}

/* Each face has cuts x cuts quadrangles, whose points lie on the box, or else on the ball within it. */
static void add_face(const double low[3], const double high[3], int face, int cuts, bool is_ball)
{
    const int w = face / 2, u = (w + 2 - face % 2) % 3, v = 3 - u - w;
    for (int q = 0; q < cuts * cuts; q++) {
        double corners[4][3];
        for (int c = 0; c < 4; c++) {
            const int i = q / cuts + (c == 1 || c == 2), j = q % cuts + (c > 1);
            double *at = corners[c];
            at[u] = 2.0 * i / cuts - 1;
            at[v] = 2.0 * j / cuts - 1;
            at[w] = face % 2 ? 1 : -1;
            const double radius = is_ball ? sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]) : 1;
            for (int a = 0; a < 3; a++)
                at[a] = low[a] + (high[a] - low[a]) * (at[a] / radius + 1) / 2;
        }
        add_quadrangle(corners);
    }
}

/* The faces are cut differently, so they meet in T-junctions. */
static void add_box(double x0, double x1, double y0, double y1, double z0, double z1)
{
    for (int face = 0; face < 6; face++)
        add_face((double[]){x0, y0, z0}, (double[]){x1, y1, z1}, face, 1 + face % 3, false);
}

/* A plate of 1 x 1 x 0.1 with a round hole. */
static void add_holed_plate(double diameter)
{
    enum { SIDES = 256 };
    static const double profile[4][2] = {{1, 0}, {1, 0.1}, {0, 0.1}, {0, 0}}; /* outer or not, and z */
    for (int q = 0; q < 4 * SIDES; q++) {
        double corners[4][3];
        for (int c = 0; c < 4; c++) {
            const double *place = profile[(q + (c > 1)) % 4];
            const int side = (q / 4 + (c == 1 || c == 2)) % SIDES;
            const double x = cos(2 * M_PI * side / SIDES), y = sin(2 * M_PI * side / SIDES);
            const double radius = place[0] > 0 ? 0.5 / fmax(fabs(x), fabs(y)) : diameter / 2;
            memcpy(corners[c], (double[]){radius * x, radius * y, place[1]}, sizeof corners[c]);
        }
        add_quadrangle(corners);
    }
}

static void move(double scale, double shift)
{
    for (int i = 0; i < 9 * mesh.count; i++)
        mesh.at[i / 9][i / 3 % 3][i % 3] = scale * mesh.at[i / 9][i / 3 % 3][i % 3] + shift * (1 + i % 3);
}

static void write_binary(const char *path, const char *header)
{
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    fprintf(file, "%-80s", header);
    REQUIRE(fwrite(&(uint32_t){mesh.count}, 4, 1, file) == 1);
    for (int t = 0; t < mesh.count; t++) {
        float record[13] = {0};
        for (int i = 0; i < 9; i++)
            record[3 + i] = (float)mesh.at[t][i / 3][i % 3];
        REQUIRE(fwrite(record, 50, 1, file) == 1);
    }
    REQUIRE(fclose(file) == 0);
}

static void write_ascii(const char *path)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fprintf(file, "solid outer vertex part\n");
    for (int t = 0; t < mesh.count; t++) {
        fprintf(file, "%s facet normal 0 0 0\n  outer loop\n", t == 12 ? "endsolid\nsolid\n" : "");
        for (int c = 0; c < 3; c++)
            fprintf(file, "   vertex %e %e %e\n", mesh.at[t][c][0], mesh.at[t][c][1], mesh.at[t][c][2]);
        fprintf(file, "  endloop\n endfacet\n");
    }
    fprintf(file, "endsolid outer vertex part\n");
    REQUIRE(fclose(file) == 0);
}

/* Within 0.3 %, and within what the outcome claims. */
static void assert_accurate(struct outcome outcome, const char *key, double expected)
{
    ASSERT_CLOSE(number(outcome, key), expected, fmin(0.003, number(outcome, "uncertainty")));
    CU_ASSERT(number(outcome, "uncertainty") < 0.01);
}

static void round_holes_have_the_moduli_of_slot(void)
{
    static const double cases[][4] = {{0.5, 0.6168, 0.2664, 0.4826}, {0.8, 0.3000, 0.1506, 0.0886}};
    for (int c = 0; c < 2; c++) {
        const double diameter = cases[c][0];
        begin();
        add_holed_plate(diameter);
        move(20, 3);
        write_binary("plate.stl", "");
        const struct outcome outcome = succeed("starcell homogenize plate.stl" SHEET);
        CU_ASSERT_STRING_EQUAL(outcome.log, "");
        assert_accurate(outcome, "constants.E1", cases[c][1]);
        assert_accurate(outcome, "constants.E2", cases[c][1]);
        assert_accurate(outcome, "constants.nu12", cases[c][2]);
        assert_accurate(outcome, "constants.G12", cases[c][3] / 2.6);
        ASSERT_CLOSE(number(outcome, "volume_fraction"), 1 - M_PI / 4 * diameter * diameter, 2e-4);
        ASSERT_CLOSE(number(outcome, "geometry.thinnest_wall"), 20 * (1 - diameter), 0.01);
        ASSERT_CLOSE(number(outcome, "geometry.narrowest_gap"), 20 * diameter, 0.01);
        ASSERT_CLOSE(number(outcome, "geometry.surface_area"), 20 * M_PI * diameter, 1e-3);
    }
}

static void spherical_voids_conduct_as_rayleigh_says(void)
{
    const double radius = cbrt(0.2 * 3 / (4 * M_PI));
    begin();
    for (int face = 0; face < 6; face++)
        add_face((double[]){-radius, -radius, -radius}, (double[]){radius, radius, radius}, face, 48, true);
    flip_from(0);
    add_box(-0.5, 0.5, -0.5, 0.5, -0.5, 0.5);
    write_binary("voids.stl", "");
    const struct outcome outcome = succeed("starcell homogenize voids.stl --set material.conductivity=1 --json --set "
                                           "'grid.nb_grid_pts=[16,16,16]'");
    assert_accurate(outcome, "conductivity.0.0", 0.7267);
    assert_accurate(outcome, "conductivity.2.2", 0.7267);
    ASSERT_CLOSE(number(outcome, "geometry.thinnest_wall"), 1 - 2 * radius, 0.01);
    ASSERT_CLOSE(number(outcome, "geometry.surface_area"), 4 * M_PI * radius * radius, 0.003);
    CU_ASSERT(number(outcome, "geometry.cavities") == 1 && number(outcome, "geometry.pieces") == 1);
}

static void ranks_agree_on_a_mesh(void)
{
    need_launcher();
    begin();
    add_holed_plate(0.5);
    write_ascii("plate.stl");
    const struct outcome outcome = succeed("ranks 3 starcell homogenize plate.stl" SHEET);
    assert_accurate(outcome, "constants.E1", 0.6168);
    assert_accurate(outcome, "constants.G12", 0.4826 / 2.6);
    ASSERT_CLOSE(number(outcome, "geometry.surface_area"), M_PI / 2, 1e-3);
    assert_fails(2, "is truncated", "head -c 9999 plate.stl > ../cut.stl; ranks 2 starcell homogenize ../cut.stl");
}

/* A block with a cavity in the voxels [1, 3) x [2, 6) x [4, 7) of 8 x 8 x 8. */
static void add_hollow_block(void)
{
    add_box(1, 3, 2, 6, 4, 7);
    flip_from(0);
    add_box(0, 8, 0, 8, 0, 8);
}

static void assert_hollow_block(const char *path)
{
    double voxels[VOXELS];
    CU_ASSERT_STRING_EQUAL(succeed("starcell export %s a.npy --set 'grid.nb_grid_pts=[8,8,8]'", path).log, "");
    REQUIRE(read_array("a.npy", voxels, VOXELS) == VOXELS);
    int wrong = 0;
    for (int v = 0; v < VOXELS; v++) {
        const int i = v / 64, j = v / 8 % 8, k = v % 8;
        wrong += voxels[v] != !(i >= 1 && i < 3 && j >= 2 && j < 6 && k >= 4 && k < 7);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static void every_way_of_saving_gives_the_same_cell(void)
{
    begin();
    add_hollow_block();
    add_quadrangle((double[4][3]){{-9, 0, 0}, {-9, 0, 0}, {1, 1, 1}, {1, 1, 1}});
    move(1.37e-4, -2e-3);
    write_binary("solid.stl", "solid as some programs write it");
    write_binary("like_a_tiff", "MM are the units");
    write_ascii("text");
    flip_from(0);
    write_binary("inverted.STL", "");
    succeed("(printf '\\357\\273\\277'; sed 's/$/\\r/; s/ /\\t/' text | tr a-z A-Z) > windows.stl;"
            "(cat solid.stl; echo) > padded.stl; (head -c 84 /dev/zero; tail -c +85 solid.stl) > uncounted.stl");
    const char *const paths[] = {"solid.stl",   "like_a_tiff", "text",         "inverted.STL",
                                 "windows.stl", "padded.stl",  "uncounted.stl"};
    for (size_t p = 0; p < sizeof paths / sizeof paths[0]; p++)
        assert_hollow_block(paths[p]);
}

static void broken_files_are_refused(void)
{
    begin();
    write_binary("none.stl", "");
    add_hollow_block();
    write_binary("whole.stl", "solid");
    write_ascii("text.stl");
    mesh.at[4][1][2] = NAN;
    write_binary("nan.stl", "");
    mesh.count = 0;
    add_face((double[]){0, 0, 0}, (double[]){1, 1, 1}, 4, 1, false);
    write_binary("flat.stl", "");
    succeed(": > nothing.stl; head -c 1000 whole.stl > cut.stl; head -n 15 text.stl > short.stl;"
            "sed '4s/[.]/,/' text.stl > comma.stl; printf 'solid a\\nendsolid a\\n' > bare.stl");
    const struct outcome huge = shell("truncate -s 2049M huge.stl; starcell homogenize huge.stl");
    ASSERT_CONTAINS(huge.log, "the most for an STL is 2 GiB");
    succeed("rm huge.stl");
    static const char *const cases[][2] = {{"nothing", "nothing.stl is empty"},
                                           {"none", "none.stl is empty: it has no triangles"},
                                           {"bare", "bare.stl is empty: it has no triangles"},
                                           {"flat", "it is flat along z"},
                                           {"nan", "triangle 5 has the coordinate nan"},
                                           {"cut", "it declares 112 triangles, and has room for 18"},
                                           {"short", "short.stl is truncated"},
                                           {"comma", "line 4: \"1,000000e+00\" stands in the place of a number"}};
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        assert_fails(2, cases[c][1], "starcell homogenize %s.stl", cases[c][0]);
    assert_fails(2, "has no voxels of its own", "starcell homogenize whole.stl --voxel-size 2");
    assert_fails(2, "the same unit", "starcell homogenize whole.stl --set 'grid.domain_lengths=[1e-3,1e-3]'");
    assert_fails(2, "sticks out", "starcell homogenize whole.stl --mirror --set 'grid.domain_lengths=[6,6]'");
    assert_fails(2, "an array is needed here", "starcell optimize --set constraints.solid=whole.stl");
}

static void assert_mesh_is_refused(const char *cause)
{
    write_binary("cell.stl", "");
    assert_fails(2, cause, "starcell homogenize cell.stl");
    mesh.count = 0;
}

static void meshes_without_a_definite_solid_are_refused(void)
{
    begin();
    for (int face = 0; face < 4; face++) /* a tube, whose holes lie opposite each other */
        add_face((double[]){0, 0, 0}, (double[]){1, 1, 1}, face, 1, false);
    assert_mesh_is_refused("cell.stl is open");
    add_box(0, 1, 0, 1, 0, 1);
    add_box(0.5, 0.51, 0.5, 0.51, 0.5, 0.51);
    mesh.count--; /* of 6 millionths of a face */
    assert_mesh_is_refused("cell.stl is open");
    add_box(0, 1, 0, 1, 0, 1);
    flip_from(mesh.count - 1);
    assert_mesh_is_refused("face the wrong way");
    add_box(0, 0.2, 0, 1, 0, 1);
    flip_from(0);
    add_box(0.5, 1, 0, 1, 0, 1);
    assert_mesh_is_refused("faces inwards and lies outside the solid, in 20 %");
    for (int wall = 0; wall < 550; wall++)
        add_box(wall, wall + 0.5, 0, 1, 0, 1);
    assert_mesh_is_refused("has 1102 times the area of a face");
}

/* Square holes in a quarter of the area conduct 1 / sqrt(3), by Obnosov's formula. */
static void overlapping_shells_give_their_union(void)
{
    begin();
    add_box(0, 1, 0.21, 0.71, 0, 1);
    add_box(0.33, 0.83, 0, 1, 0, 1);
    write_binary("cross.stl", "");
    const struct outcome outcome = succeed("starcell homogenize cross.stl --set material.conductivity=1" SHEET);
    ASSERT_CONTAINS(outcome.log, "overlap in 25 % of the cell");
    assert_accurate(outcome, "conductivity.0.0", 1 / sqrt(3));
    ASSERT_CLOSE(number(outcome, "volume_fraction"), 0.75, 1e-5);
    ASSERT_CLOSE(number(outcome, "geometry.surface_area"), 2, 0.003);
}

/* The surfaces of the two strips coincide, and lie between the voxels' faces. */
static void a_shell_that_is_stored_twice_counts_once(void)
{
    begin();
    for (int copy = 0; copy < 2; copy++)
        add_box(-0.0513, 0.0513, 0, 1, 0, 1);
    write_binary("twice.stl", "");
    const struct outcome outcome =
        succeed("starcell homogenize twice.stl --set 'grid.domain_lengths=[1,1]'" COARSE_SHEET);
    ASSERT_CLOSE(number(outcome, "volume_fraction"), 0.1026, 1e-3);
    ASSERT_CLOSE(number(outcome, "constants.E2"), 0.1026, 2e-3);
}

static void a_printable_result_and_its_stl_are_one_part(void)
{
    begin();
    const struct outcome design =
        succeed("starcell optimize --quiet --set constraints.minimum_feature=0.1 --set optimizer.attempts=1 --set "
                "target.young_modulus=0.15 --set target.poisson_ratio=0.2 --set material.plane=stress --json --set "
                "'grid.nb_grid_pts=[40,40]'");
    const struct outcome stored = succeed("starcell homogenize design.nc --json");
    assert_same_stiffness(stored, design, 1e-4);
    ASSERT_CLOSE(number(stored, "geometry.thinnest_wall"), number(design, "geometry.thinnest_wall"), 1e-6);
    ASSERT_CLOSE(number(succeed("starcell homogenize design.nc --threshold 0.5 --json"), "stiffness.0.0"),
                 number(design, "thresholded.stiffness.0.0"), 1e-4);
    succeed("starcell export design.nc cell.stl --keep-fragments");
    assert_same_stiffness(succeed("starcell homogenize cell.stl" SHEET), design, number(design, "uncertainty"));
}

static void a_cell_that_does_not_tile_gets_a_note(void)
{
    begin();
    add_box(0, 0.6, 0, 0.5, 0, 1);
    add_box(0.6, 1, 0, 1, 0, 1);
    write_binary("step.stl", "");
    ASSERT_CONTAINS(succeed("starcell export step.stl a.npy").log,
                    "does not tile: opposite faces do not match along x and y");
    const struct outcome mirrored = succeed("starcell homogenize step.stl --mirror --invert" COARSE_SHEET);
    CU_ASSERT_PTR_NULL(strstr(mirrored.log, "does not tile"));
    ASSERT_CONTAINS(mirrored.log, "the solid is not connected from cell to cell");
    ASSERT_CLOSE(number(mirrored, "volume_fraction"), 0.3, 1e-6);
    ASSERT_CLOSE(number(mirrored, "geometry.surface_area"), 2 * (1.2 + 1), 0.003);
    CU_ASSERT(number(mirrored, "lengths.0") == 2 && number(mirrored, "geometry.pieces") == 1);
}

static void a_small_notch_in_a_face_gets_a_note_and_a_sliver_none(void)
{
    for (int is_notch = 0; is_notch < 2; is_notch++) {
        begin();
        add_box(0.9, 1, 0.4, is_notch ? 0.43 : 0.9, 0.4, is_notch ? 0.43 : 0.405);
        flip_from(0);
        add_box(0, 1, 0, 1, 0, 1);
        write_binary("cell.stl", "");
        CU_ASSERT_EQUAL(occurrences(succeed("starcell export cell.stl a.npy").log, "do not match along x."), is_notch);
    }
}

/* A strip along x carries the load in proportion to its width. */
static void lengths_lie_around_the_centre(void)
{
    begin();
    add_box(5, 8, -0.15, 0.16, 2, 3);
    write_binary("strip.stl", "");
    const struct outcome outcome =
        succeed("starcell homogenize strip.stl --fields f.vti --set 'grid.domain_lengths=[2,1]'" SHEET);
    ASSERT_CONTAINS(outcome.log, "is cut from its middle");
    ASSERT_CONTAINS(outcome.log, "no area on the cell's faces across y");
    ASSERT_CLOSE(number(outcome, "constants.E1"), 0.31, 1e-4);
    succeed("grep -q von_mises_12 f.vti");
    const struct outcome voxels =
        succeed("starcell homogenize strip.stl --threshold 0.5 --set 'grid.domain_lengths=[3,1]'" SHEET);
    ASSERT_CLOSE(number(voxels, "constants.E1"), 20.0 / 64, 1e-4);
    CU_ASSERT_PTR_NULL(json_object_get(voxels.json, "uncertainty"));
}

static void the_default_voxels_are_nearly_cubes(void)
{
    begin();
    add_box(0, 20, 0, 10, 0, 5);
    write_binary("brick.stl", "");
    const struct outcome outcome = succeed("starcell export brick.stl a.npy --json");
    CU_ASSERT(number(outcome, "grid.0") == 128 && number(outcome, "grid.1") == 64 && number(outcome, "grid.2") == 32);
}

int main(void)
{
    const struct test tests[] = {TEST(round_holes_have_the_moduli_of_slot),
                                 TEST(spherical_voids_conduct_as_rayleigh_says),
                                 TEST(ranks_agree_on_a_mesh),
                                 TEST(every_way_of_saving_gives_the_same_cell),
                                 TEST(broken_files_are_refused),
                                 TEST(meshes_without_a_definite_solid_are_refused),
                                 TEST(overlapping_shells_give_their_union),
                                 TEST(a_shell_that_is_stored_twice_counts_once),
                                 TEST(a_printable_result_and_its_stl_are_one_part),
                                 TEST(a_cell_that_does_not_tile_gets_a_note),
                                 TEST(a_small_notch_in_a_face_gets_a_note_and_a_sliver_none),
                                 TEST(lengths_lie_around_the_centre),
                                 TEST(the_default_voxels_are_nearly_cubes)};
    return RUN_TESTS("STL cells", tests);
}
