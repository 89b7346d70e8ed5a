/* The geometry of level sets against closed forms. */
#include "geometry/measure.h"
#include "tests/geometry/support.h"

#include <math.h>

static const double PI = 3.14159265358979323846;

/* A function of the place, which is measured from the nearest image of a point off the grid. */
typedef double shape_function(const double at[3], double size);

static struct field *sample(const struct grid *grid, shape_function *shape, double size, int slabs)
{
    static const double OFF_GRID[3] = {0.31, 0.17, 0.42};
    double *values = malloc(grid_points(grid) * sizeof *values);
    REQUIRE(values);
    for (int i = 0; i < (int)grid_points(grid); i++) {
        int voxel[3];
        double at[3] = {0};
        position_of(grid, i, voxel);
        for (int axis = 0; axis < grid->dim; axis++)
            at[axis] = remainder((voxel[axis] + OFF_GRID[axis]) * grid_spacing(grid, axis), grid->length[axis]);
        values[i] = shape(at, size);
    }
    struct field *field = host_field(grid, slabs, values);
    free(values);
    return field;
}

static struct geometry geometry_of(const struct grid *grid, shape_function *shape, double size, int slabs)
{
    struct geometry geometry;
    struct field *level_set = sample(grid, shape, size, slabs);
    REQUIRE_OK(measure_geometry(level_set, grid, NULL, &geometry));
    field_destroy(level_set);
    return geometry;
}

static struct widths widths_of(const struct grid *grid, shape_function *shape, shape_function *mask, double size)
{
    struct widths widths;
    struct field *level_set = sample(grid, shape, size, 2), *masks = mask ? sample(grid, mask, size, 3) : NULL;
    REQUIRE_OK(measure_widths(level_set, grid, masks, &widths));
    field_destroy(level_set);
    field_destroy(masks);
    return widths;
}

/* The cells below have edges of 24. */
static const struct grid SQUARE = {2, {24, 24, 1}, {24, 24, 1}, false}, CUBE = {3, {24, 24, 24}, {24, 24, 24}, false};

static double diagonal_wall(const double at[3], double width)
{
    return width / 2 - fabs(remainder(at[0] + at[1], 24)) / sqrt(2);
}

static double oblique_wall(const double at[3], double width)
{
    return 7 * (width / 2 - fabs(remainder(at[0] + at[1] + 2 * at[2], 24)) / sqrt(6));
}

static void plane_walls_are_exact(void)
{
    const struct grid unequal = {2, {48, 24, 1}, {24, 24, 1}, false},
                      unequal_3d = {3, {24, 30, 40}, {24, 24, 24}, false};
    for (int i = 0; i < 4; i++) {
        const double width = (const double[]){1.5, 2.5, 4, 7}[i];
        const struct widths flat = widths_of(i % 2 ? &SQUARE : &unequal, diagonal_wall, NULL, width);
        ASSERT_CLOSE(flat.wall, width, 0.005);
        ASSERT_CLOSE(flat.gap, 24 / sqrt(2) - width, 0.005);
    }
    const struct geometry sheet = geometry_of(&unequal_3d, oblique_wall, 2.5, 3);
    ASSERT_CLOSE(sheet.widths.wall, 2.5, 0.005);
    ASSERT_CLOSE(sheet.widths.gap, 24 / sqrt(6) - 2.5, 0.005);
    ASSERT_CLOSE(sheet.pore_throat, 24 / sqrt(6) - 2.5, 0.005);
    ASSERT_CLOSE(sheet.surface_area, 2 * 24 * 24 * sqrt(6), 0.001);
}

static double hole(const double at[3], double diameter)
{
    return hypot(hypot(at[0], at[1]), at[2]) - diameter / 2;
}

static void a_round_hole_is_a_cavity(void)
{
    const struct grid fine = {2, {200, 160, 1}, {24, 24, 1}, false};
    const struct geometry disc = geometry_of(&fine, hole, 14, 3), ball = geometry_of(&CUBE, hole, 16, 2);
    ASSERT_CLOSE(disc.widths.gap, 14, 0.002);
    ASSERT_CLOSE(disc.widths.wall, 10, 0.002);
    ASSERT_CLOSE(disc.surface_area, PI * 14, 0.001);
    CU_ASSERT(disc.pieces == 1 && disc.cavities == 1 && disc.percolates[0] && disc.percolates[1]);
    ASSERT_CLOSE(ball.widths.gap, 16, 0.01);
    ASSERT_CLOSE(ball.widths.wall, 8, 0.01);
    ASSERT_CLOSE(ball.surface_area, PI * 16 * 16, 0.01);
    CU_ASSERT(ball.pieces == 1 && ball.cavities == 1 && ball.pore_throat == 0);
}

/* One solid voxel has a square or an octahedron around it, whose corners lie 3/4 of the way to its neighbours. */
static double one_voxel(const double at[3], double inside)
{
    return fmax(fmax(fabs(at[0]), fabs(at[1])), fabs(at[2])) < 0.5 ? inside : -1;
}

static void the_facets_count_and_not_the_smooth_shape(void)
{
    ASSERT_CLOSE(widths_of(&SQUARE, one_voxel, NULL, 3).wall, 1.5 / sqrt(2), 0.005);
    const struct geometry speck = geometry_of(&CUBE, one_voxel, 3, 2);
    ASSERT_CLOSE(speck.widths.wall, 1.5 / sqrt(3), 0.005);
    ASSERT_CLOSE(speck.surface_area, 4 * sqrt(3) * 0.75 * 0.75, 1e-6);
    CU_ASSERT(speck.pieces == 1 && !speck.percolates[0] && !speck.percolates[1] && !speck.percolates[2]);
}

/* No two of its faces are opposite. */
static double triangular_strut(const double at[3], double inscribed)
{
    return inscribed / 2 - fmax(at[2], fabs(at[0]) * sqrt(3) / 2 - at[2] / 2);
}

static void a_strut_is_as_wide_as_its_inscribed_ball(void)
{
    const struct geometry strut = geometry_of(&CUBE, triangular_strut, 4, 2);
    ASSERT_CLOSE(strut.widths.wall, 4, 0.005);
    CU_ASSERT(!strut.percolates[0] && strut.percolates[1] && !strut.percolates[2]);
}

static double spiked_wall(const double at[3], double width)
{
    const double spike = at[0] > 0 ? (8 - at[0]) * sin(0.25) - fabs(at[1]) * cos(0.25) : -INFINITY;
    return fmax(width / 2 - fabs(at[0]), spike);
}

/* Two lumps, between round notches of radius 3. */
static double notched_wall(const double at[3], double neck)
{
    return fmin(4.5 - fabs(at[0]), hypot(fabs(at[0]) - neck / 2 - 3, at[1]) - 3);
}

static void a_neck_counts_and_a_tip_does_not(void)
{
    ASSERT_CLOSE(widths_of(&SQUARE, spiked_wall, NULL, 6).wall, 6, 0.005);
    /* A chord of length sqrt(2) at most stands for each notch. */
    const double neck = widths_of(&SQUARE, notched_wall, NULL, 3).wall;
    CU_ASSERT(neck >= 3 && neck <= 3 + 2 * (3 - sqrt(9 - 0.5)));
}

static double cubic_lattice(const double at[3], double diameter)
{
    return diameter / 2 - fmin(fmin(hypot(at[0], at[1]), hypot(at[1], at[2])), hypot(at[2], at[0]));
}

static void the_throat_of_a_lattice_is_its_window(void)
{
    const struct geometry one = geometry_of(&CUBE, cubic_lattice, 9, 1), five = geometry_of(&CUBE, cubic_lattice, 9, 5);
    ASSERT_NEAR(one.pore_throat, 15, 0.15);
    ASSERT_NEAR(one.widths.gap, 15, 0.15);
    ASSERT_NEAR(one.widths.wall, 9, 0.15);
    CU_ASSERT(one.pieces == 1 && one.cavities == 0 && one.percolates[0] && one.percolates[1] && one.percolates[2]);
    CU_ASSERT(one.pore_throat == five.pore_throat && one.surface_area == five.surface_area);
    CU_ASSERT(one.widths.wall == five.widths.wall && one.widths.gap == five.widths.gap);
}

/* Walls of 2 around x = 0 and of 5 around x = 10, and so gaps of 6.5 and 10.5. */
static double two_walls(const double at[3], double sign)
{
    return sign * fmax(1 - fabs(at[0]), 2.5 - fabs(remainder(at[0] - 10, 24)));
}

static double thin_wall_fixed(const double at[3], double sign)
{
    return fabs(at[0]) < 1 ? sign : 0;
}

static double one_flank_fixed(const double at[3], double sign)
{
    return at[0] > 1 && at[0] < 4 ? -sign : 0;
}

static double both_flanks_fixed(const double at[3], double sign)
{
    return fabs(at[0]) > 1 && fabs(at[0]) < 2 ? -sign : 0;
}

static void places_that_masks_fix_are_left_out(void)
{
    ASSERT_CLOSE(widths_of(&SQUARE, two_walls, NULL, 1).wall, 2, 0.005);
    ASSERT_CLOSE(widths_of(&SQUARE, two_walls, one_flank_fixed, 1).wall, 2, 0.005);
    ASSERT_CLOSE(widths_of(&SQUARE, two_walls, thin_wall_fixed, 1).wall, 5, 0.005);
    ASSERT_CLOSE(widths_of(&SQUARE, two_walls, thin_wall_fixed, 1).gap, 6.5, 0.005);
    ASSERT_CLOSE(widths_of(&SQUARE, two_walls, both_flanks_fixed, 1).wall, 5, 0.005);
    ASSERT_CLOSE(widths_of(&CUBE, two_walls, thin_wall_fixed, -1).gap, 5, 0.005);
    ASSERT_CLOSE(widths_of(&CUBE, two_walls, both_flanks_fixed, -1).gap, 5, 0.005);
}

static double constant(const double at[3], double value)
{
    (void)at;
    return value;
}

static void one_phase_has_no_widths(void)
{
    const struct geometry solid = geometry_of(&CUBE, constant, 1, 2), empty = geometry_of(&CUBE, constant, -1, 2);
    CU_ASSERT(isinf(solid.widths.wall) && isinf(solid.widths.gap) && solid.surface_area == 0);
    CU_ASSERT(solid.pieces == 1 && solid.pore_throat == 0 && empty.pieces == 0 && isinf(empty.pore_throat));
    const struct widths none = widths_of(&SQUARE, constant, NULL, 1);
    CU_ASSERT(isinf(none.wall) && isinf(none.gap));
}

int main(void)
{
    const struct test tests[] = {TEST(plane_walls_are_exact),
                                 TEST(a_round_hole_is_a_cavity),
                                 TEST(the_facets_count_and_not_the_smooth_shape),
                                 TEST(a_strut_is_as_wide_as_its_inscribed_ball),
                                 TEST(a_neck_counts_and_a_tip_does_not),
                                 TEST(the_throat_of_a_lattice_is_its_window),
                                 TEST(places_that_masks_fix_are_left_out),
                                 TEST(one_phase_has_no_widths)};
    return run_on_ranks("measure", tests, sizeof tests / sizeof tests[0]);
}
