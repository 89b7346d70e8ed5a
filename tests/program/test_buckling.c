/* Buckling in Bloch waves and long waves. Known values are from body-fitted quadratic elements. */
#include "tests/program/composites.h"
#include "tests/program/named_arrays.h"
#include "tests/program/shares.h"

#define BUCKLES "--set strength.buckling=true "
#define ALONG_X BUCKLES "--set 'strength.stress=[[-1,0],[0,0]]' "
#define ALL_ROUND BUCKLES "--set 'strength.stress=[[-1,0],[0,-1]]' "

static void assert_buckles(struct outcome outcome, double factor, double along_x, double along_y, bool long_wave)
{
    ASSERT_CLOSE(number(outcome, "strength.buckling_factor"), factor,
                 fmin(0.04, number(outcome, "strength.buckling_uncertainty")));
    ASSERT_NEAR(number(outcome, "strength.wave_vector.0"), along_x, 1e-9);
    ASSERT_NEAR(number(outcome, "strength.wave_vector.1"), along_y, 1e-9);
    CU_ASSERT_EQUAL(json_is_true(member(outcome, "strength.long_wave")), long_wave);
}

static void round_holes_buckle_in_alternation(void)
{
    enter_new_folder();
    write_shares("hole.npy", 128, 128, 0, round_hole, 0.8, 1);
    const struct outcome weak =
        succeed("starcell homogenize hole.npy --set material.yield_strength=0.05" SHEET ALONG_X);
    const struct outcome strong =
        succeed("starcell homogenize hole.npy --set material.yield_strength=0.06" SHEET ALL_ROUND);
    assert_buckles(weak, 1.7389e-2, 1, 1, false);
    assert_buckles(strong, 9.314e-3, 1, 1, false);
    CU_ASSERT_STRING_EQUAL(word(weak, "strength.limit"), "yield");
    CU_ASSERT_STRING_EQUAL(word(strong, "strength.limit"), "buckling");
}

static void a_square_honeycomb_buckles_in_a_long_wave(void)
{
    enter_new_folder();
    write_shares("square.npy", 160, 160, 0, square_walls, 0.1, 1);
    const struct outcome outcome = succeed("starcell homogenize square.npy" SHEET ALONG_X);
    assert_buckles(outcome, 5.06e-4, 0, 0, true);
    ASSERT_NEAR(fabs(number(outcome, "strength.wave_direction.0")), 1, 1e-3);
    assert_buckles(succeed("starcell homogenize square.npy" SHEET ALL_ROUND), 4.755e-4, 0, 0, true);
}

/* The fractions are those of walls of 0.1 and 0.05 of a side. */
static void the_other_honeycombs_have_their_waves(void)
{
    const char *lattice = "--json --set material.plane=stress --set constraints.volume_fraction";
    enter_new_folder();
    assert_buckles(
        succeed("starcell homogenize lattice:hexagonal --set 'grid.nb_grid_pts=[56,96]' %s=0.11214 " ALONG_X, lattice),
        2.649e-4, 1, 1, false);
    assert_buckles(
        succeed("starcell homogenize lattice:triangular --set 'grid.nb_grid_pts=[96,56]' %s=0.1657 " ALL_ROUND,
                lattice),
        2.735e-4, 0, 2.0 / 3, false);
}

static int framed(const int at[3], const int n[3])
{
    (void)n;
    const int x = at[0] % 21, y = at[1] % 17;
    return hypot((x - 10) / 9.6, (y - 8) / 7.6) < 1 ? 0 : 1 + (x + y) % 2;
}

/* What alternates in one cell is periodic in four. */
static void a_larger_cell_has_the_same_factor(void)
{
    enter_new_folder();
    write_phases((const struct test_phase[]){{10, 0.3, 0, 0}, {7, 0.1, 0, 0}}, 2);
    write_labels("one.npy", 21, 17, 0, framed);
    write_labels("four.npy", 42, 34, 0, framed);
    for (int p1 = 0; p1 < 2; p1++) {
        const char *options = p1 ? "--control c.json --json --set discretization.element=p1 " ALL_ROUND
                                 : "--control c.json --json " ALL_ROUND;
        const struct outcome one = succeed("starcell homogenize one.npy --voxel-size 1,1.2 %s", options);
        const struct outcome four = succeed("starcell homogenize four.npy --voxel-size 1,1.2 %s", options);
        ASSERT_CLOSE(number(four, "strength.buckling_factor"), number(one, "strength.buckling_factor"), 2e-3);
        ASSERT_NEAR(number(one, "strength.wave_vector.0") * number(one, "strength.wave_vector.1"), 1, 0);
        ASSERT_NEAR(number(four, "strength.wave_vector.0") + number(four, "strength.wave_vector.1"), 0, 0);
    }
}

static int fibre_layer(const int at[3], const int n[3])
{
    return 4 * at[1] < n[1] ? 1 : 2;
}

/* Rosen's shear mode: stiff layers buckle when the stress reaches the laminate's shear modulus. */
static void stiff_layers_buckle_by_shearing_the_soft_ones(void)
{
    enter_new_folder();
    write_phases((const struct test_phase[]){{1000, 0.3, 0, 0}, {1, 0.3, 0, 0}}, 2);
    write_labels("layers.npy", 8, 16, 0, fibre_layer);
    const struct outcome outcome = succeed("starcell homogenize layers.npy --control c.json --json " ALONG_X);
    ASSERT_CLOSE(number(outcome, "strength.buckling_factor"), number(outcome, "constants.G12"), 0.01);
    CU_ASSERT(json_is_true(member(outcome, "strength.long_wave")));
}

static int stepped_hole(const int at[3], const int n[3])
{
    return hypot((at[0] + 0.5) / n[0] - 0.5, (at[1] + 0.5) / n[1] - 0.5) > 0.42;
}

static void a_prism_repeats_its_plane_strain_values(void)
{
    enter_new_folder();
    write_labels("flat.npy", 24, 24, 0, stepped_hole);
    write_labels("prism.npy", 24, 24, 4, stepped_hole);
    const struct outcome flat = succeed("starcell homogenize flat.npy --json " ALONG_X);
    const struct outcome prism = succeed("starcell homogenize prism.npy --json --voxel-size 1 --set "
                                         "'strength.stress=[[-1,0,0],[0,0,0],[0,0,-0.3]]' " BUCKLES);
    ASSERT_CLOSE(number(prism, "strength.peak_von_mises"), number(flat, "strength.peak_von_mises"), 1e-3);
    ASSERT_CLOSE(number(prism, "strength.buckling_factor"), number(flat, "strength.buckling_factor"), 1e-3);
    ASSERT_NEAR(number(prism, "strength.wave_vector.2"), 0, 0);
}

static int two_walls(const int at[3], const int n[3])
{
    (void)n;
    return at[0] < 2 || at[1] < 2;
}

/* The walls wrinkle in waves about as long as they are wide. The value is that of a direct solve on the same mesh. */
static void a_crushed_core_buckles_alike_in_any_slice(void)
{
    enter_new_folder();
    write_labels("core.npy", 40, 40, 2, two_walls);
    const struct outcome thin = succeed("starcell homogenize core.npy --json --voxel-size 1 --set "
                                        "'strength.stress=[[0,0,0],[0,0,0],[0,0,-1]]' " BUCKLES);
    ASSERT_CLOSE(number(thin, "strength.buckling_factor"), 9.76e-4, 0.01);
    ASSERT_CLOSE(number(thin, "strength.wave_vector.2"), 0.05, 0.2);
}

static int loose_bar(const int at[3], const int n[3])
{
    return 4 * at[1] < n[1];
}

/* The usual void would raise the factor of these walls by 10 %. */
static void the_void_holds_nothing_up(void)
{
    enter_new_folder();
    write_labels("walls.npy", 100, 100, 0, two_walls);
    const char *run = "starcell homogenize walls.npy --json --set material.plane=stress " ALONG_X;
    ASSERT_CLOSE(number(succeed("%s", run), "strength.buckling_factor"),
                 number(succeed("%s --set material.void_ratio=0", run), "strength.buckling_factor"), 2e-3);
    write_labels("bars.npy", 8, 16, 0, loose_bar);
    const struct outcome bars = succeed("starcell homogenize bars.npy --json " ALONG_X);
    ASSERT_NEAR(number(bars, "strength.buckling_factor"), 0, 0);
    ASSERT_CONTAINS(bars.log, "a mechanism");
}

static void nearly_empty_voxels_do_not_buckle(void)
{
    static double shares[64 * 64];
    enter_new_folder();
    write_shares("square.npy", 64, 64, 0, square_walls, 0.1, 1);
    read_array("square.npy", shares, sizeof shares / sizeof shares[0]);
    for (int v = 0; v < 64 * 64; v++)
        shares[v] = fmax(shares[v], 1e-5);
    write_array("misty.npy", 64, 64, 0, shares);
    CU_ASSERT(json_is_null(
        member(succeed("starcell homogenize misty.npy --set 'strength.stress=[[0,1],[1,0]]'" SHEET BUCKLES),
               "strength.buckling_factor")));
}

static void tension_and_stocky_cells_have_no_factor(void)
{
    enter_new_folder();
    write_shares("hole.npy", 48, 48, 0, round_hole, 0.3, 1);
    const struct outcome outcome =
        succeed("starcell homogenize hole.npy --set 'strength.stress=[[[-1,0],[0,0]], [[1,0],[0,1]]]'" SHEET BUCKLES);
    CU_ASSERT(json_is_null(member(outcome, "strength.buckling_factor")));
    ASSERT_CLOSE(number(outcome, "strength.loads.0.buckling_ceiling"), 0.3 / 3.03, 0.2);
}

/* With phases of pi, the mode changes its sign from one face to the opposite one. */
static void the_fields_hold_the_mode(void)
{
    enter_new_folder();
    write_shares("hole.npy", 32, 32, 0, round_hole, 0.8, 1);
    succeed("starcell homogenize hole.npy --fields f.vti --set material.void_ratio=1e-6" SHEET ALL_ROUND);
    REQUIRE(read_named_array("f.vti", "buckling_mode") == (size_t)3 * 1024);
    double squares = 0, across = 0, on_face = 0;
    for (int k = 0; k < 3 * 1024; k++) {
        squares += values[k] * values[k];
        across += k < 3 * 32 ? values[k] * values[k + 3 * 32 * 31] : 0;
        on_face += k < 3 * 32 ? values[k] * values[k] : 0;
    }
    ASSERT_CLOSE(squares, 1024, 1e-4);
    ASSERT_CLOSE(across, -on_face, 0.1);
    ASSERT_NEAR(values[(size_t)3 * (16 * 32 + 16)], 0, 0);
}

static int struts(const int at[3], const int n[3])
{
    (void)n;
    return (at[0] < 2) + (at[1] < 2) + (at[2] < 2) >= 2;
}

static const char *const CELLS[] = {"hole.npy --set material.simp_exponent=1 " ALL_ROUND,
                                    "struts.npy --set 'strength.stress=[[-1,0.1,0],[0.1,0,0],[0,0,-0.5]]' " BUCKLES};

static void write_cells(void)
{
    enter_new_folder();
    write_shares("hole.npy", 72, 72, 0, round_hole, 0.8, 1);
    write_labels("struts.npy", 12, 9, 10, struts);
}

static void ranks_and_slabs_find_the_same_mode(void)
{
    need_launcher();
    write_cells();
    for (int cell = 0; cell < 2; cell++) {
        const char *run = "starcell homogenize --json --set compute.device=cpu";
        const json_t *alone = member(succeed("%s %s", run, CELLS[cell]), "strength");
        CU_ASSERT(json_is_real(json_object_get(alone, "buckling_factor")));
        CU_ASSERT(json_equal(
            alone, member(succeed("ranks 2 %s %s --set compute.tiles=%d", run, CELLS[cell], 1 + cell), "strength")));
    }
}

static void the_gpu_finds_the_same_mode(void)
{
    write_cells();
    need_gpu();
    need_launcher();
    for (int cell = 0; cell < 2; cell++) {
        const struct outcome cpu = succeed("starcell homogenize --json --set compute.device=cpu %s", CELLS[cell]);
        for (int ranks = 1; ranks <= 2; ranks++) {
            const struct outcome gpu = succeed(
                "ranks %d starcell homogenize --json --fields f.vti --set compute.device=gpu %s", ranks, CELLS[cell]);
            ASSERT_CLOSE(number(gpu, "strength.buckling_factor"), number(cpu, "strength.buckling_factor"), 1e-3);
            ASSERT_CLOSE(number(gpu, "strength.peak_von_mises"), number(cpu, "strength.peak_von_mises"), 1e-3);
        }
    }
}

int main(void)
{
    const struct test tests[] = {TEST(round_holes_buckle_in_alternation),
                                 TEST(a_square_honeycomb_buckles_in_a_long_wave),
                                 TEST(the_other_honeycombs_have_their_waves),
                                 TEST(a_larger_cell_has_the_same_factor),
                                 TEST(stiff_layers_buckle_by_shearing_the_soft_ones),
                                 TEST(a_prism_repeats_its_plane_strain_values),
                                 TEST(a_crushed_core_buckles_alike_in_any_slice),
                                 TEST(the_void_holds_nothing_up),
                                 TEST(nearly_empty_voxels_do_not_buckle),
                                 TEST(tension_and_stocky_cells_have_no_factor),
                                 TEST(the_fields_hold_the_mode),
                                 TEST(ranks_and_slabs_find_the_same_mode),
                                 TEST(the_gpu_finds_the_same_mode)};
    return RUN_TESTS("buckling", tests);
}
