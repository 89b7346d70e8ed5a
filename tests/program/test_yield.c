/* The peak stress of parts, scans and composites, and designs that hold it down. Known values are from body-fitted
 * quadratic elements. */
#include "tests/program/composites.h"
#include "tests/program/named_arrays.h"
#include "tests/program/shares.h"

#define PULLS "--set 'strength.stress=[[[1,0],[0,0]], [[1,0],[0,1]]]' "
#define ALONG_Z "--set 'strength.stress=[[0,0,0],[0,0,0],[0,0,1]]' "

static void holes_have_their_known_peaks(void)
{
    static const double known[][3] = {{0.3, 3.030, 2.173}, {0.5, 3.278, 2.669}, {0.8, 5.774, 5.751}};
    enter_new_folder();
    for (int hole = 0; hole < 3; hole++) {
        write_shares("hole.npy", 256, 256, 0, round_hole, known[hole][0], 1);
        const struct outcome outcome =
            succeed("starcell homogenize hole.npy --voxel-size 0.01 --set material.yield_strength=12" SHEET PULLS);
        ASSERT_CLOSE(number(outcome, "strength.loads.0.peak_von_mises"), known[hole][1], 0.05);
        ASSERT_CLOSE(number(outcome, "strength.loads.1.peak_von_mises"), known[hole][2], 0.05);
        ASSERT_CLOSE(number(outcome, "strength.yield_factor"), 12 / known[hole][1], 0.05);
        ASSERT_NEAR(number(outcome, "strength.peak_uncertainty"), 0.07, 0.02);
        ASSERT_NEAR(number(outcome, "strength.loads.0.location.0"), 1.28, 0.2);
        ASSERT_NEAR(fabs(number(outcome, "strength.loads.0.location.1") - 1.28), 1.28 * known[hole][0], 0.03);
    }
}

static double spherical_void(const double at[3], double radius)
{
    return hypot(hypot(at[0] - 0.5, at[1] - 0.503), at[2] - 0.5) - radius;
}

static void a_spherical_void_has_its_dilute_peak(void)
{
    enter_new_folder();
    write_shares("void.npy", 56, 56, 56, spherical_void, 0.17, 1);
    const struct outcome outcome = succeed("starcell homogenize void.npy" SHARES ALONG_Z);
    ASSERT_CLOSE(number(outcome, "strength.peak_von_mises"), 1.981, 0.05);
    ASSERT_NEAR(number(outcome, "strength.location.2"), 0.5, 0.04);
    CU_ASSERT(json_is_true(member(outcome, "strength.peak_defined")));
    CU_ASSERT(json_is_null(member(outcome, "strength.yield_factor")));
}

static void further_loads_take_no_solve_and_units_do_not_matter(void)
{
    enter_new_folder();
    write_shares("hole.npy", 64, 64, 0, round_hole, 0.5, 1);
    const struct outcome two = succeed("starcell homogenize hole.npy" SHEET PULLS);
    const struct outcome one = succeed("starcell homogenize hole.npy --voxel-size 1e-6 --set "
                                       "material.young_modulus=2e11 --set 'strength.stress=[[-5e7,0],[0,0]]'" SHEET);
    ASSERT_CLOSE(number(one, "cg_iterations"), number(two, "cg_iterations"), 0);
    ASSERT_CLOSE(number(one, "strength.peak_von_mises"), 5e7 * number(two, "strength.loads.0.peak_von_mises"), 1e-5);
}

static void corners_and_voxels_have_no_defined_peak(void)
{
    enter_new_folder();
    write_shares("square.npy", 256, 256, 0, square_walls, 0.2, 1);
    const struct outcome outcomes[] = {
        succeed("starcell homogenize square.npy" SHEET PULLS),
        succeed("starcell homogenize square.npy --threshold 0.5" SHEET PULLS),
        succeed("starcell homogenize lattice:square --set constraints.volume_fraction=0.36 --set "
                "'grid.nb_grid_pts=[64,64]'" SHEET PULLS)};
    for (int k = 0; k < 3; k++) {
        CU_ASSERT_STRING_EQUAL(word(outcomes[k], "strength.peak_kind"), k == 1 ? "voxels" : "corner");
        CU_ASSERT(json_is_null(member(outcomes[k], "strength.peak_uncertainty")));
        /* A fifth of the section carries the load. */
        ASSERT_CLOSE(number(outcomes[k], "strength.loads.0.percentile_99"), 5.4, 0.08);
    }
    ASSERT_CONTAINS(succeed("starcell homogenize square.npy --threshold 0.5 " PULLS).output, "The peak is not defined");
}

/* A prism with a regular polygon as its hole, as four faces for each side. */
static void write_pierced_prism(const char *path, int sides)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs("solid prism\n", file);
    for (int side = 0; side < sides; side++) {
        double ring[2][4][3]; /* at both ends of the side: inside below, outside below, outside above, inside above */
        for (int k = 0; k < 8; k++) {
            const double angle = 2 * M_PI * ((side + k / 4) % sides) / sides + M_PI / 4, x = cos(angle), y = sin(angle);
            const double radius = k % 4 % 3 ? 0.5 / fmax(fabs(x), fabs(y)) : 0.3;
            memcpy(ring[k / 4][k % 4], (double[]){radius * x, radius * y, k % 4 < 2 ? 0 : 0.125}, sizeof ring[0][0]);
        }
        for (int k = 0; k < 8; k++) {
            const double *corners[] = {ring[0][k / 2], ring[1][(k / 2 + k % 2) % 4], ring[1 - k % 2][(k / 2 + 1) % 4]};
            fputs("facet normal 0 0 0\nouter loop\n", file);
            for (int c = 0; c < 3; c++)
                fprintf(file, "vertex %.7f %.7f %.7f\n", corners[c][0], corners[c][1], corners[c][2]);
            fputs("endloop\nendfacet\n", file);
        }
    }
    fputs("endsolid prism\n", file);
    REQUIRE(fclose(file) == 0);
}

static void a_mesh_tells_its_corners_on_any_grid(void)
{
    enter_new_folder();
    write_pierced_prism("octagon.stl", 8);
    write_pierced_prism("round.stl", 256);
    const char *options = "--json --set 'grid.nb_grid_pts=[16,16,2]' --set 'strength.stress=[[1,0,0],[0,0,0],[0,0,0]]'";
    CU_ASSERT_STRING_EQUAL(word(succeed("starcell homogenize octagon.stl %s", options), "strength.peak_kind"),
                           "corner");
    CU_ASSERT_STRING_EQUAL(word(succeed("starcell homogenize round.stl %s", options), "strength.peak_kind"), "smooth");
}

/* Under a load across them, the layer that fills 0.3 of its voxels bears the most. */
static void the_percentile_sees_walls_below_half_a_voxel(void)
{
    static double shares[16 * 16];
    enter_new_folder();
    for (int v = 0; v < 16 * 16; v++)
        shares[v] = v / 16 < 4 ? 0.3 : 1;
    write_array("necked.npy", 16, 16, 0, shares);
    const struct outcome outcome = succeed(
        "starcell homogenize necked.npy --set material.poisson_ratio=0 --set 'strength.stress=[[1,0],[0,0]]'" SHEET);
    ASSERT_CLOSE(number(outcome, "strength.percentile_99"), 1 / 0.3, 1e-3);
    CU_ASSERT(json_is_false(member(outcome, "strength.peak_defined")));
}

static int two_layers(const int at[3], const int n[3])
{
    return 4 * at[1] < n[1] ? 1 : 2;
}

/* Along the layers both have one strain. */
static void each_phase_has_its_own_peak(void)
{
    enter_new_folder();
    write_labels("layers.npy", 6, 8, 4, two_layers);
    write_text("c.json", "{\"material\": {\"phases\": [{\"label\": 1, \"young_modulus\": 10, \"poisson_ratio\": 0.3, "
                         "\"yield_strength\": 30}, {\"label\": 2, \"young_modulus\": 2, \"poisson_ratio\": 0.3, "
                         "\"yield_strength\": 4}]}}");
    const struct outcome outcome = succeed("starcell homogenize layers.npy --control c.json --json " ALONG_Z);
    ASSERT_CLOSE(number(outcome, "strength.by_label.1.peak_von_mises"), 2.5, 1e-4);
    ASSERT_CLOSE(number(outcome, "strength.by_label.2.percentile_99"), 0.5, 1e-4);
    ASSERT_CLOSE(number(outcome, "strength.by_label.1.yield_factor"), 12, 1e-4);
    ASSERT_CLOSE(number(outcome, "strength.peak_von_mises"), 2.5, 1e-4);
    ASSERT_CLOSE(number(outcome, "strength.yield_factor"), 8, 1e-4);
}

static int one_layer(const int at[3], const int n[3])
{
    return 4 * at[1] < n[1];
}

static void a_load_across_a_gap_is_not_carried(void)
{
    enter_new_folder();
    write_labels("layers.npy", 8, 16, 0, one_layer);
    const struct outcome outcome = succeed("starcell homogenize layers.npy --json --set material.plane=stress --set "
                                           "material.yield_strength=1 --set strength.buckling=true " PULLS);
    ASSERT_CLOSE(number(outcome, "strength.loads.0.peak_von_mises"), 4, 1e-4);
    CU_ASSERT(json_is_null(member(outcome, "strength.loads.1.peak_von_mises")));
    ASSERT_NEAR(number(outcome, "strength.yield_factor"), 0, 0);
    ASSERT_CONTAINS(outcome.log, "cannot carry stress 2");
    ASSERT_NEAR(number(outcome, "strength.yield_load"), 1, 0);
    ASSERT_NEAR(number(succeed("starcell homogenize layers.npy --json --set 'strength.stress=[[1,0],[0,0.01]]'"),
                       "strength.yield_factor"),
                0, 0);
}

static void the_fields_hold_the_loads(void)
{
    enter_new_folder();
    write_shares("hole.npy", 32, 32, 0, round_hole, 0.6, 1);
    const struct outcome outcome = succeed("starcell homogenize hole.npy --fields f.vti --set material.void_ratio=1e-6 "
                                           "--set 'strength.stress=[[2,-1],[-1,0.5]]'" SHEET);
    double means[COMPONENTS] = {0}, largest = 0;
    REQUIRE(read_named_array("f.vti", "stress_load1") == (size_t)1024 * COMPONENTS);
    for (int k = 0; k < 1024 * COMPONENTS; k++)
        means[k % COMPONENTS] += values[k] / 1024.0;
    ASSERT_CLOSE(means[XX], 2, 1e-3);
    ASSERT_CLOSE(means[XY], -1, 1e-3);
    REQUIRE(read_named_array("f.vti", "von_mises_load1") == 1024);
    for (int v = 0; v < 1024; v++)
        largest = fmax(largest, values[v]);
    ASSERT_CLOSE(largest, number(outcome, "strength.peak_von_mises"), 1e-3);
}

static struct outcome strongest_sheet(int points, double fraction, const char *stress)
{
    enter_new_folder();
    const struct outcome outcome =
        succeed("starcell optimize --json --set 'grid.nb_grid_pts=[%d,%d]' --set material.plane=stress --set "
                "target.maximize=strength --set constraints.volume_fraction=%g --set 'strength.stress=%s' "
                "--set optimizer.attempts=1",
                points, points, fraction, stress);
    CU_ASSERT_STRING_EQUAL(word(outcome, "status"), "converged");
    return outcome;
}

/* The best single hole has a peak of 1.88, and a round one of the same area 2.97. */
static void the_strongest_cell_has_an_evenly_stressed_hole(void)
{
    const struct outcome outcome = strongest_sheet(64, 0.8, "[[1,0],[0,0.5]]");
    ASSERT_CLOSE(number(outcome, "maximized.value"), 1 / number(outcome, "strength.peak_von_mises"), 1e-6);
    const struct outcome finer = succeed("starcell homogenize design.nc --json --set 'grid.nb_grid_pts=[128,128]'");
    ASSERT_NEAR(number(finer, "strength.peak_von_mises"), 1.99, 0.11);
}

/* Loose bars would be stronger still, with a peak of 2.5. */
static void the_strongest_cell_under_one_pull_is_in_one_piece(void)
{
    const struct outcome outcome = strongest_sheet(48, 0.4, "[[1,0],[0,0]]");
    ASSERT_NEAR(number(outcome, "strength.peak_von_mises"), 3.25, 0.75);
}

static void a_safety_factor_is_met_beside_the_target(void)
{
    enter_new_folder();
    write_text("c.json",
               "{\"grid\": {\"nb_grid_pts\": [64, 64]}, \"material\": {\"plane\": \"stress\", \"yield_strength\": 8}, "
               "\"target\": {\"young_modulus\": 0.2, \"poisson_ratio\": 0.3}, \"constraints\": {\"minimum_feature\": "
               "0.07}, \"strength\": {\"stress\": [[0, 0], [0, -1]]}}");
    CU_ASSERT(number(succeed("starcell c.json --json"), "strength.yield_factor") < 0.95);
    const struct outcome held = succeed("starcell c.json --json --set strength.safety_factor=1");
    CU_ASSERT_STRING_EQUAL(word(held, "status"), "converged");
    CU_ASSERT(number(held, "strength.yield_factor") >= 1 && number(held, "target_error") < 0.01);
    const struct outcome page = succeed("starcell export design.nc design.html --json --set strength.safety_factor=2");
    ASSERT_CLOSE(number(page, "strength.peak_von_mises"), number(held, "strength.peak_von_mises"), 1e-3);
    ASSERT_CONTAINS(word(page, "verdict"), "below the safety factor of 2");
    const struct outcome weak =
        succeed("starcell c.json --json --set strength.safety_factor=5 --set optimizer.attempts=1");
    ASSERT_CONTAINS(weak.log, "ruled out");
    CU_ASSERT_STRING_EQUAL(word(weak, "status"), "stalled");
    ASSERT_CONTAINS(word(weak, "flaw"), "below the safety factor of 5");
}

static void ranks_find_the_same_peak_and_design(void)
{
    need_launcher();
    enter_new_folder();
    const char *run = "starcell optimize --json --set compute.device=cpu --set 'grid.nb_grid_pts=[24,20]' --set "
                      "target.maximize=strength --set constraints.volume_fraction=0.7 --set "
                      "'strength.stress=[[1,0.2],[0.2,0.5]]' --set optimizer.max_iterations=12";
    const struct outcome alone = succeed("%s", run), shared = succeed("ranks 3 %s", run);
    CU_ASSERT(json_equal(member(alone, "strength"), member(shared, "strength")));
}

int main(void)
{
    const struct test tests[] = {TEST(holes_have_their_known_peaks),
                                 TEST(a_spherical_void_has_its_dilute_peak),
                                 TEST(further_loads_take_no_solve_and_units_do_not_matter),
                                 TEST(corners_and_voxels_have_no_defined_peak),
                                 TEST(a_mesh_tells_its_corners_on_any_grid),
                                 TEST(the_percentile_sees_walls_below_half_a_voxel),
                                 TEST(each_phase_has_its_own_peak),
                                 TEST(a_load_across_a_gap_is_not_carried),
                                 TEST(the_fields_hold_the_loads),
                                 TEST(the_strongest_cell_has_an_evenly_stressed_hole),
                                 TEST(the_strongest_cell_under_one_pull_is_in_one_piece),
                                 TEST(a_safety_factor_is_met_beside_the_target),
                                 TEST(ranks_find_the_same_peak_and_design)};
    return RUN_TESTS("yield", tests);
}
