/* The built-in lattices, against closed forms. */
#include "tests/program/shell.h"

#include <math.h>
#include <string.h>

#define SHEET " --set material.plane=stress --set 'grid.nb_grid_pts=[32,32]' --json "
#define COARSE " --set 'grid.nb_grid_pts=[8,8]'" /* where the moduli do not matter */
#define FRACTION " --set constraints.volume_fraction="

static const double ROOT_3 = 1.7320508075688772;

/* Walls of thickness t leave holes of the same shape, whose inradius is less by t / 2. */
static void flat_lattices_have_their_cells_and_walls(void)
{
    const struct {
        const char *name;
        double lengths[2], holes, inradius;
    } cases[] = {{"square", {1, 1}, 1, 0.5},
                 {"triangular", {1, 1 / ROOT_3}, 4, 1.0 / 6},
                 {"hexagonal", {1 / ROOT_3, 1}, 2, 0.5 / ROOT_3}};
    enter_new_folder();
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        const struct outcome cell =
            succeed("starcell homogenize lattice:%s" FRACTION "0.36 --json" COARSE, cases[c].name);
        CU_ASSERT_STRING_EQUAL(cell.log, "");
        ASSERT_CLOSE(number(cell, "lengths.0"), cases[c].lengths[0], 1e-12);
        ASSERT_CLOSE(number(cell, "lengths.1"), cases[c].lengths[1], 1e-12);
        ASSERT_CLOSE(number(cell, "volume_fraction"), 0.36, 1e-6);
        ASSERT_CLOSE(number(cell, "geometry.thinnest_wall"), 2 * 0.2 * cases[c].inradius, 0.005);
        ASSERT_CLOSE(number(cell, "geometry.narrowest_gap"), 2 * 0.8 * cases[c].inradius, 0.005);
        CU_ASSERT(number(cell, "geometry.cavities") == cases[c].holes && number(cell, "geometry.pieces") == 1);
    }
}

/* Three families of walls lie 1/2 apart, and overlap in six rhombi. */
static void the_kagome_lattice_is_isotropic(void)
{
    const double wall = 0.04, fraction = 6 * wall - 12 * wall * wall;
    enter_new_folder();
    const struct outcome cell = succeed("starcell homogenize lattice:kagome" FRACTION "%.9f" SHEET, fraction);
    const double young = number(cell, "constants.E1"), uncertainty = number(cell, "uncertainty");
    ASSERT_CLOSE(number(cell, "geometry.thinnest_wall"), wall, 0.005);
    CU_ASSERT(number(cell, "geometry.cavities") == 6 && uncertainty < 0.01);
    ASSERT_CLOSE(number(cell, "constants.E2"), young, uncertainty);
    ASSERT_CLOSE(number(cell, "constants.G12"), young / (2 + 2 * number(cell, "constants.nu12")), uncertainty);
}

/* Obnosov's formula for square holes in a quarter of the area. */
static void ranks_find_the_conductivity_of_a_square_lattice(void)
{
    need_launcher();
    enter_new_folder();
    const struct outcome cell =
        succeed("ranks 3 starcell homogenize lattice:square --set material.conductivity=2" FRACTION "0.75" SHEET);
    ASSERT_CLOSE(number(cell, "conductivity.0.0"), 2 / ROOT_3, number(cell, "uncertainty"));
    CU_ASSERT(number(cell, "uncertainty") < 0.003);
    ASSERT_CLOSE(number(cell, "geometry.surface_area"), 2, 0.003);
}

/* A ball that passes through a window of struts touches them. */
static void struts_frame_their_windows(void)
{
    const struct {
        const char *name;
        double window; /* the diameter within the struts' axes */
    } cases[] = {{"cubic", 1}, {"bcc", M_SQRT1_2}, {"octet", M_SQRT1_2 / ROOT_3}, {"kelvin", ROOT_3 * M_SQRT2 / 4}};
    const double radius = 0.2, fraction = (3 * M_PI - 8 * M_SQRT2 * radius) * radius * radius; /* of the first */
    enter_new_folder();
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++) {
        const struct outcome cell =
            succeed("starcell homogenize lattice:%s --json --set 'grid.nb_grid_pts=[2,2,2]'" FRACTION "%.9f",
                    cases[c].name, fraction);
        const double wall = number(cell, "geometry.thinnest_wall");
        ASSERT_CLOSE(number(cell, "volume_fraction"), fraction, 1e-6);
        ASSERT_CLOSE(wall + number(cell, "geometry.pore_throat"), cases[c].window, 0.005);
        CU_ASSERT(number(cell, "geometry.pieces") == 1 && number(cell, "geometry.cavities") == 0);
        if (c == 0)
            ASSERT_CLOSE(wall, 2 * radius, 0.005);
    }
}

static double sheet_function(size_t sheet, double x, double y, double z)
{
    const double values[] = {sin(x) * cos(y) + sin(y) * cos(z) + sin(z) * cos(x), cos(x) + cos(y) + cos(z),
                             cos(z) * sin(x + y) + sin(z) * cos(x - y)};
    return values[sheet];
}

static void sheets_lie_around_their_surfaces(void)
{
    enum { POINTS = 45, VOXELS = POINTS * POINTS * POINTS };
    static const char *const names[] = {"gyroid", "primitive", "diamond"};
    static double voxels[VOXELS];
    enter_new_folder();
    for (size_t s = 0; s < sizeof names / sizeof names[0]; s++) {
        succeed("starcell export lattice:%s a.npy --set 'grid.nb_grid_pts=[45,45,45]'" FRACTION "0.4", names[s]);
        REQUIRE(read_array("a.npy", voxels, VOXELS) == VOXELS);
        double solid = 0, farthest_solid = 0, nearest_void = INFINITY;
        for (int v = 0; v < VOXELS; v++) {
            const int i = v / (POINTS * POINTS), j = v / POINTS % POINTS, k = v % POINTS;
            const double step = 2 * M_PI / POINTS;
            const double distance = fabs(sheet_function(s, (i + 0.5) * step, (j + 0.5) * step, (k + 0.5) * step));
            solid += voxels[v];
            farthest_solid = fmax(farthest_solid, voxels[v] > 0 ? distance : 0);
            nearest_void = fmin(nearest_void, voxels[v] > 0 ? INFINITY : distance);
        }
        CU_ASSERT(farthest_solid <= nearest_void);
        ASSERT_CLOSE(solid / VOXELS, 0.4, 0.02);
    }
}

#define HONEYCOMB "lattice:hexagonal --set 'grid.domain_lengths=[10,20]'" FRACTION "0.4"

static void an_exported_lattice_is_the_same_part(void)
{
    enter_new_folder();
    const struct outcome lattice = succeed("starcell homogenize " HONEYCOMB SHEET);
    succeed("starcell export " HONEYCOMB " cell.stl");
    const struct outcome mesh = succeed("starcell homogenize cell.stl" SHEET);
    CU_ASSERT_STRING_EQUAL(mesh.log, "");
    assert_same_stiffness(mesh, lattice, 1e-3);
    ASSERT_CLOSE(number(mesh, "geometry.thinnest_wall"), number(lattice, "geometry.thinnest_wall"), 0.005);
}

#define GRID "lattice:square --set 'grid.domain_lengths=[20,20]' --set material.conductivity=1" FRACTION "0.75" COARSE

static void text_card_and_report_describe_the_part(void)
{
    enter_new_folder();
    const char *text = succeed("starcell homogenize " GRID).output;
    ASSERT_CONTAINS(text, "thinnest wall    10\nnarrowest gap    10\n");
    ASSERT_CONTAINS(text, "\nuncertainty      0.");
    ASSERT_CLOSE(number(succeed("starcell export " GRID " a.inp --json"), "geometry.narrowest_gap"), 10, 0.001);
    const char *card = succeed("cat a.inp").output;
    ASSERT_CONTAINS(card, "** Thinnest wall: 10,");
    ASSERT_CONTAINS(card, "** Conductivity: k11 = 0.577");
    succeed("starcell export " GRID " a.html; grep -q '<th>narrowest gap</th><td>10</td>' a.html");
    succeed("grep -q '<th>&kappa;11</th><td>0.577' a.html && ! grep -q '0/1 cell' a.html");
}

/* Walls of 4 voxels in 16. */
static void a_lattice_is_a_start(void)
{
    double voxels[16 * 16];
    for (int v = 0; v < 16 * 16; v++)
        voxels[v] = (v / 16 + 2) % 16 < 4 || (v + 2) % 16 < 4;
    enter_new_folder();
    write_array("square.npy", 16, 16, 0, voxels);
    const char *run = "starcell optimize --json --quiet --set optimizer.max_iterations=2 --set "
                      "'grid.nb_grid_pts=[16,16]' --set initial_density.source=%s" FRACTION "0.4375";
    assert_same_stiffness(succeed(run, "lattice:square"), succeed(run, "square.npy"), 1e-6);
    ASSERT_CLOSE(number(succeed(run, "lattice:hexagonal"), "lengths.0"), 1 / ROOT_3, 1e-12);
}

static void unclear_requests_are_answered(void)
{
    enter_new_folder();
    assert_fails(2, "kelvin, and the 2D ones are square", "starcell homogenize lattice:honeycomb");
    assert_fails(2, "lattice:octet has 3 axes", "starcell homogenize lattice:octet --set material.plane=stress");
    assert_fails(2, "too thin", "starcell homogenize lattice:square" FRACTION "0.001");
    assert_fails(2, "has no voxels of its own", "starcell homogenize lattice:square --voxel-size 2");
    ASSERT_CONTAINS(succeed("starcell export lattice:square a.npy").log, "gets a volume fraction of 0.3,");
}

int main(void)
{
    const struct test tests[] = {TEST(flat_lattices_have_their_cells_and_walls),
                                 TEST(the_kagome_lattice_is_isotropic),
                                 TEST(ranks_find_the_conductivity_of_a_square_lattice),
                                 TEST(struts_frame_their_windows),
                                 TEST(sheets_lie_around_their_surfaces),
                                 TEST(an_exported_lattice_is_the_same_part),
                                 TEST(text_card_and_report_describe_the_part),
                                 TEST(a_lattice_is_a_start),
                                 TEST(unclear_requests_are_answered)};
    return RUN_TESTS("lattices", tests);
}
