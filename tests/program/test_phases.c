/* Cells of several materials, against reference solutions, published values and closed forms. */
#include "tests/program/composites.h"

#include <png.h>
#include <string.h>

#define HOMOGENIZE "starcell homogenize cell.npy --control c.json --json "
#define TIGHT " --set inner_solver.tolerance=1e-10 "

static const char *const TENSORS[] = {"stiffness", "conductivity", "thermal_expansion"};

/* To `tolerance` times the largest entry of each. */
static void assert_same_tensors(struct outcome found, struct outcome expected, double tolerance)
{
    for (int t = 0; t < 3; t++) {
        const int size = (int)json_array_size(member(expected, TENSORS[t]));
        REQUIRE(size >= 2 && (int)json_array_size(member(found, TENSORS[t])) == size);
        double largest = 0;
        for (int k = 0; k < size * size; k++)
            largest = fmax(largest, fabs(entry(expected, TENSORS[t], k / size, k % size)));
        for (int k = 0; k < size * size; k++)
            ASSERT_NEAR(entry(found, TENSORS[t], k / size, k % size), entry(expected, TENSORS[t], k / size, k % size),
                        tolerance * largest);
    }
}

static void check_references(const char *launcher, const char *options, double tolerance)
{
    static const char *const names[] = {"solid_four_empty",    "solid_three_si", "solid_two_contrast",
                                        "strain_six_contrast", "strain_two",     "stress_three_empty_si"};
    for (size_t c = 0; c < sizeof names / sizeof names[0]; c++) {
        const struct outcome expected = succeed("cat '%s/%s.json'", source_path("tests/data/phases"), names[c]);
        const json_t *labels = member(expected, "labels");
        double values[1024];
        REQUIRE(json_array_size(labels) <= 1024 && json_dump_file(member(expected, "control"), "c.json", 0) == 0);
        for (size_t v = 0; v < json_array_size(labels); v++)
            values[v] = json_number_value(json_array_get(labels, v));
        write_array("cell.npy", (int)number(expected, "shape.0"), (int)number(expected, "shape.1"),
                    (int)json_number_value(json_array_get(member(expected, "shape"), 2)), values);
        assert_same_tensors(succeed("%s " HOMOGENIZE "%s", launcher, options), expected, tolerance);
    }
}

static void reference_cells_have_their_tensors(void)
{
    enter_new_folder();
    check_references("", TIGHT "--set compute.device=cpu", 1e-9);
    check_references("", TIGHT "--set inner_solver.coarse_levels=split --set compute.tiles=2", 1e-9);
}

static void default_solves_give_them_to_a_thousandth(void)
{
    enter_new_folder();
    check_references("", "", 1e-3);
    check_references("", "--set compute.precision=single", 1e-3);
}

static void so_do_three_ranks(void)
{
    need_launcher();
    enter_new_folder();
    check_references("ranks 3", TIGHT "--set compute.device=cpu", 1e-9);
}

static void so_does_a_gpu(void)
{
    enter_new_folder();
    need_gpu();
    check_references("", TIGHT "--set compute.device=gpu", 1e-9);
    check_references("", "--set compute.precision=single --set compute.device=gpu", 1e-3);
}

static int three_layers(const int at[3], const int n[3])
{
    (void)n;
    return at[0] < 2 ? 1 : at[0] < 5 ? 2 : 3;
}

static void a_laminate_has_its_closed_form_and_bounds(void)
{
    static const struct test_phase phases[] = {{100, 0.4, 0, 0}, {25, 0.25, 0, 0}, {50, 0.3, 0, 0}};
    static const char *const keys[] = {"0.0", "0.1", "1.1", "1.2", "3.3", "4.4"};
    static const double expected[] = {54.460581, 24.377593, 70.193926, 30.677443, 19.758242, 16.233766};
    enter_new_folder();
    write_phases(phases, 3);
    write_labels("cell.npy", 10, 2, 2, three_layers);
    for (int p1 = 0; p1 < 2; p1++) {
        const struct outcome cell = succeed(HOMOGENIZE TIGHT "--set discretization.element=%s", p1 ? "p1" : "q1");
        for (int k = 0; k < 6; k++)
            ASSERT_NEAR(entry(cell, "stiffness", keys[k][0] - '0', keys[k][2] - '0'), expected[k], 5e-7);
        ASSERT_CLOSE(number(cell, "bounds.voigt.G"), expected[4], 1e-7);
        ASSERT_CLOSE(number(cell, "bounds.reuss.G"), expected[5], 1e-7);
        ASSERT_CLOSE(number(cell, "bounds.voigt.K"), 0.2 * 100 / 0.6 + 0.3 * 25 / 1.5 + 0.5 * 50 / 1.2, 1e-12);
        ASSERT_CLOSE(number(cell, "bounds.reuss.K"), 1 / (0.2 * 0.6 / 100 + 0.3 * 1.5 / 25 + 0.5 * 1.2 / 50), 1e-12);
        ASSERT_NEAR(number(cell, "volume_fractions.0"), 0, 0);
        ASSERT_NEAR(number(cell, "volume_fractions.2"), 0.3, 0);
        CU_ASSERT(!json_object_get(cell.json, "thermal_expansion") && !json_object_get(cell.json, "conductivity"));
    }
    ASSERT_CONTAINS(succeed("starcell homogenize cell.npy --control c.json").output,
                    "between Reuss's bound 16.234 and Voigt's 19.758");
}

static int ball(const int at[3], const int n[3])
{
    double squares = 0;
    for (int axis = 0; axis < 3; axis++)
        squares += pow((at[axis] + 0.5) / n[axis] - 0.5, 2);
    return 4 * M_PI / 3 * pow(squares, 1.5) < 0.3 ? 1 : 2;
}

static double bulk_of(struct test_phase phase)
{
    return phase.young / (3 * (1 - 2 * phase.poisson));
}

static void glass_in_epoxy_expands_by_levins_formula(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 2);
    write_labels("cell.npy", 16, 16, 16, ball);
    const struct outcome cell = succeed(HOMOGENIZE "--set inner_solver.tolerance=1e-6");
    const double share =
        (1 / number(cell, "moduli.K") - 1 / bulk_of(SOLIDS[0])) / (1 / bulk_of(SOLIDS[1]) - 1 / bulk_of(SOLIDS[0]));
    for (int i = 0; i < 3; i++)
        ASSERT_CLOSE(entry(cell, "thermal_expansion", i, i),
                     SOLIDS[0].expansion + (SOLIDS[1].expansion - SOLIDS[0].expansion) * share, 1e-9);
    CU_ASSERT(number(cell, "cg_iterations") <= 8 * 15); /* six strains, the conduction and the expansion */
}

static int checkerboard(const int at[3], const int n[3])
{
    return 1 + (2 * at[0] / n[0] + 2 * at[1] / n[1]) % 2;
}

static int cube_inside(const int at[3], const int n[3])
{
    (void)n;
    return at[0] < 22 && at[1] < 22 && at[2] < 22 ? 1 : 2;
}

static struct test_phase with_bulk_and_shear(double bulk, double shear)
{
    return (struct test_phase){9 * bulk * shear / (3 * bulk + shear), (3 * bulk - 2 * shear) / (6 * bulk + 2 * shear),
                               0, 0};
}

/* From Garboczi's manual of NIST's finite element programs. */
static void the_cases_of_nist_have_their_moduli(void)
{
    static const double area_moduli[] = {2.937, 2.841, 2.812};
    enter_new_folder();
    write_phases((const struct test_phase[]){{2, -0.5, 0, 0}, {5.6, 0.4, 0, 0}}, 2);
    for (int k = 0; k < 3; k++) {
        write_labels("cell.npy", 8 << k, 8 << k, 0, checkerboard);
        ASSERT_NEAR(number(succeed(HOMOGENIZE TIGHT), "moduli.K"), area_moduli[k], 5e-4);
    }
    write_phases((const struct test_phase[]){with_bulk_and_shear(20, 1), with_bulk_and_shear(1, 1)}, 2);
    write_labels("cell.npy", 30, 30, 30, cube_inside);
    ASSERT_CLOSE(number(succeed(HOMOGENIZE "--set inner_solver.tolerance=1e-6"), "moduli.K"), 2.269684, 1e-5);
}

static int discs(const int at[3], const int n[3])
{
    const double x = fabs(at[0] + 0.5 - n[0] / 2.0), y = fabs(at[1] + 0.5 - n[1] / 2.0);
    return hypot(x, y) < 12.5 || hypot(n[0] / 2.0 - x, n[1] / 2.0 - y) < 12.5 ? 2 : 1;
}

static void the_discs_of_chfem_have_their_stiffness(void)
{
    enter_new_folder();
    write_phases((const struct test_phase[]){{1, 0.3, 0, 0}, {10, 0.1, 0, 0}}, 2);
    write_labels("cell.npy", 100, 100, 0, discs);
    const struct outcome cell = succeed(HOMOGENIZE TIGHT);
    ASSERT_CLOSE(number(cell, "stiffness.0.0"), 1.510875, 1e-5);
    ASSERT_NEAR(number(cell, "stiffness.0.1"), 0.63429, 1e-5); /* cut off; a direct solve gives 0.6342976 */
    ASSERT_NEAR(number(cell, "stiffness.2.2"), 0.44485, 5e-6);
}

/* The scan and its two values are chfem's, under a licence of its own. */
static void so_does_its_cast_iron(void)
{
    const char *scan = getenv("CAST_IRON_SCAN");
    if (!scan)
        skip_test("CAST_IRON_SCAN does not name chfem's scan of 100 x 100 x 100 voxels");
    enter_new_folder();
    write_text("c.json", "{\"material\": {\"phases\": ["
                         "{\"label\": 87, \"young_modulus\": 39.7, \"poisson_ratio\": 0.2225, \"conductivity\": 129},"
                         "{\"label\": 182, \"young_modulus\": 210, \"poisson_ratio\": 0.3, \"conductivity\": 80.4}]}}");
    const struct outcome cell = succeed(
        "starcell homogenize '%s' --raw 100,100,100,uint8 --control c.json --json --set inner_solver.tolerance=1e-5",
        scan);
    ASSERT_NEAR(number(cell, "stiffness.1.1"), 233.161, 5e-4);
    ASSERT_NEAR(number(cell, "conductivity.0.0"), 85.249, 5e-4);
}

static void a_mirrored_cell_is_solved_on_its_octant(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 3);
    for (int nz = 0; nz <= 3; nz += 3) {
        write_labels("corner.npy", 5, 4, nz, scattered);
        succeed("starcell export corner.npy cell.npy --mirror --control c.json");
        const struct outcome whole = succeed(HOMOGENIZE TIGHT);
        const struct outcome octant = succeed("starcell homogenize corner.npy --mirror --control c.json --json" TIGHT);
        assert_same_tensors(octant, whole, 1e-9);
        CU_ASSERT(json_equal(member(octant, "volume_fractions"), member(whole, "volume_fractions")));
    }
}

static int one_layer(const int at[3], const int n[3])
{
    (void)n;
    return at[0] < 1;
}

static void empty_phases_are_empty(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 3);
    write_labels("cell.npy", 4, 3, 0, one_layer);
    const struct outcome strip = succeed(HOMOGENIZE "--set material.plane=stress");
    ASSERT_CLOSE(number(strip, "constants.E2"), SOLIDS[0].young / 4, 1e-9);
    ASSERT_NEAR(number(strip, "stiffness.0.0"), 0, 1e-10);
    ASSERT_NEAR(number(strip, "bounds.reuss.K"), 0, 0);
    ASSERT_CLOSE(number(strip, "thermal_expansion.1.1"), SOLIDS[0].expansion, 1e-9);
    CU_ASSERT(json_is_null(member(strip, "thermal_expansion.0.0")) && json_is_null(member(strip, "constants.E1")));
    CU_ASSERT(json_is_false(member(strip, "percolates.0")) && number(strip, "volume_fraction") == 0.25);
    const struct outcome wet =
        succeed("starcell homogenize cell.npy --json --set 'material.phases=[{\"label\": 0, \"young_modulus\": 0, "
                "\"conductivity\": 0.6},"
                "{\"label\": 1, \"young_modulus\": 1, \"poisson_ratio\": 0.3, \"conductivity\": 3}]'");
    ASSERT_CLOSE(number(wet, "conductivity.0.0"), 1 / (0.75 / 0.6 + 0.25 / 3), 1e-6);
    ASSERT_CLOSE(number(succeed(HOMOGENIZE "--set material.void_ratio=0.01"), "conductivity.1.1"),
                 1.1 / 4 + 0.75 * 0.01 * 0.2, 1e-6);
}

/* CG rests for a while before it finds how such islands move. */
static void stiff_islands_are_solved_to_the_end(void)
{
    static const char *const materials[] = {
        "--set material.void_ratio=2e-5 --set material.conductivity=1",
        "--set 'material.phases=[{\"label\": 0, \"young_modulus\": 2e-4, \"poisson_ratio\": 0.4, \"conductivity\": "
        "2e-4},"
        "{\"label\": 1, \"young_modulus\": 200, \"poisson_ratio\": 0.3, \"conductivity\": 400}]'"};
    enter_new_folder();
    succeed("starcell bench --porous 0.1 --write-cell cell.npy --set 'grid.nb_grid_pts=[48,48]' --set "
            "initial_density.seed=1");
    for (int m = 0; m < 2; m++) {
        const struct outcome usual = succeed("starcell homogenize cell.npy --json %s", materials[m]);
        const struct outcome tight = succeed("starcell homogenize cell.npy --json %s" TIGHT, materials[m]);
        assert_same_stiffness(usual, tight, 1e-3);
        for (int i = 0; i < 2; i++)
            ASSERT_CLOSE(entry(usual, "conductivity", i, i), entry(tight, "conductivity", i, i), 1e-3);
        CU_ASSERT(number(usual, "solve_error") <= 1e-3);
    }
}

static void an_insulating_matrix_conducts_nothing(void)
{
    enter_new_folder();
    write_labels("cell.npy", 10, 10, 10, ball);
    const struct outcome cell =
        succeed("starcell homogenize cell.npy --json --set 'material.phases=["
                "{\"label\": 1, \"young_modulus\": 9, \"poisson_ratio\": 0.3, \"conductivity\": 400},"
                "{\"label\": 2, \"young_modulus\": 1, \"poisson_ratio\": 0.4, \"conductivity\": 0}]'");
    ASSERT_NEAR(number(cell, "conductivity.0.0"), 0, 1e-6);
    CU_ASSERT(number(cell, "solve_error") <= 1e-3 && !strstr(cell.log, "too high"));
}

static void colours_with_one_mean_are_no_labels(void)
{
    static const unsigned char palette[] = {0, 0, 0, 255, 0, 0, 0, 255, 0}, pixels[] = {0, 1, 1, 2, 2, 2, 2, 2};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = 4,
                       .height = 2,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = 3};
    enter_new_folder();
    write_phases(SOLIDS, 2);
    REQUIRE(png_image_write_to_file(&image, "a.png", 0, pixels, 0, palette));
    assert_fails(2, "--array index", "starcell homogenize a.png --control c.json");
    assert_fails(2, "--array index", "starcell export a.png a.stl --label 85");
    succeed("mkdir slices && cp a.png slices/0.png && cp a.png slices/1.png && cp a.png slices/2.png");
    for (int deep = 0; deep < 2; deep++) {
        const struct outcome cell =
            succeed("starcell homogenize %s --array index --control c.json --json", deep ? "slices" : "a.png");
        CU_ASSERT(number(cell, "volume_fractions.1") == 0.25 && number(cell, "volume_fractions.2") == 0.625);
    }
}

static int counted(const int at[3], const int n[3])
{
    return at[0] * n[1] + at[1];
}

static void there_may_be_256_phases(void)
{
    struct test_phase phases[256];
    for (int p = 0; p < 256; p++)
        phases[p] = (struct test_phase){1 + p, 0.45 * sin(p), 1, 3e-6};
    enter_new_folder();
    write_labels("cell.npy", 16, 16, 0, counted);
    write_phases(phases, 255);
    const struct outcome cell = succeed(HOMOGENIZE "--set material.plane=stress");
    ASSERT_NEAR(number(cell, "volume_fractions.255"), 1.0 / 256, 0);
    ASSERT_CLOSE(number(cell, "thermal_expansion.1.1"), 3e-6, 1e-12);
    write_phases(phases, 256);
    assert_fails(2, "a list of 1 to 256", HOMOGENIZE);
}

static void labels_need_not_be_whole(void)
{
    enter_new_folder();
    write_array("cell.npy", 2, 2, 0, (const double[]){0.1, 0.1, 0.1, -3});
    const char *output =
        succeed("starcell homogenize cell.npy --set 'material.phases=[{\"label\": -3, \"young_modulus\": 0},"
                "{\"label\": 0.1, \"young_modulus\": 2, \"poisson_ratio\": 0}]'")
            .output;
    ASSERT_CONTAINS(output, " 0.1          0.75             2 ");
}

static void bad_lists_are_refused(void)
{
#define GLASS "{\"label\": 1, \"young_modulus\": 72, \"poisson_ratio\": 0.2"
    static const char *const cases[][2] = {
        {"[]", "a list of 1 to 256"},
        {"[3]", "material.phases[0] is 3"},
        {"[{\"young_modulus\": 1}]", "material.phases[0].label is missing"},
        {"[{\"label\": 1, \"young_modulus\": -1}]", "young_modulus is -1"},
        {"[{\"label\": 1, \"young_modulus\": 1}]", "poisson_ratio is missing"},
        {"[{\"label\": 1, \"young_modulus\": 1, \"poisson_ratio\": 0.5}]", "in (-1, 0.5)"},
        {"[{\"label\": 1, \"young_modulus\": 0}]", "every young_modulus"},
        {"[" GLASS ", \"nu\": 1}]", "unknown key material.phases[0].nu"},
        {"[" GLASS ", \"conductivity\": 0}]", "every conductivity"},
        {"[" GLASS ", \"thermal_expansion\": \"5e-6\"}]", "thermal_expansion is \"5e-6\""},
        {"[" GLASS "}, " GLASS "}]", "list each label once"},
        {"[" GLASS "}, {\"label\": 0, \"young_modulus\": 1e-20, \"poisson_ratio\": 0}]",
         "may differ by a factor of 1e+12"},
        {"[" GLASS "}, {\"label\": 0, \"young_modulus\": 0, \"conductivity\": 1}]", "material.phases[0] has none"},
        {"[" GLASS "}]", "has no label 0, but cell.npy holds the values 0 and 1"}};
    enter_new_folder();
    write_labels("cell.npy", 4, 3, 0, one_layer);
    for (size_t c = 0; c < sizeof cases / sizeof cases[0]; c++)
        assert_fails(2, cases[c][1], "starcell homogenize cell.npy --set 'material.phases=%s'", cases[c][0]);
}

static void what_would_blend_or_ignore_the_labels_is_refused(void)
{
    enter_new_folder();
    write_phases(SOLIDS, 3);
    write_labels("cell.npy", 4, 3, 0, scattered);
    write_array("empty.npy", 2, 2, 0, (const double[]){0, 0, 0, 0});
    write_labels("greys.npy", 20, 20, 0, counted);
    assert_fails(2, "--threshold makes a cell of one solid", HOMOGENIZE "--threshold 1");
    assert_fails(2, "--label makes a cell of one solid", "starcell export cell.npy a.inp --control c.json --label 1");
    assert_fails(2, "is of a phase whose young_modulus is 0", "starcell export empty.npy a.png --control c.json");
    assert_fails(2, "--invert", HOMOGENIZE "--invert");
    assert_fails(2, "cannot be resampled", HOMOGENIZE "--set 'grid.nb_grid_pts=[8,6]'");
    assert_fails(2, "each voxel has one label", HOMOGENIZE "--set discretization.density=nodal");
    assert_fails(2, "segment it first", "starcell homogenize greys.npy --control c.json");
    assert_fails(2, "is neither",
                 "starcell homogenize lattice:gyroid --control c.json --set constraints.volume_fraction=0.3");
    assert_fails(2, "is for homogenize and export", "starcell optimize c.json");
    assert_fails(2, "is for homogenize and export", "starcell evaluate c.json");
    assert_fails(2, "two phases", "starcell bench --control c.json");
    ASSERT_CONTAINS(succeed(HOMOGENIZE "--set material.young_modulus=5").log, "does not use material.young_modulus");
}

static void bench_takes_two_phases(void)
{
    enter_new_folder();
    write_phases((const struct test_phase[]){{2, 0.1, 0, 0}}, 1);
    const char *grid = "--set 'grid.nb_grid_pts=[12,12,12]' --json";
    succeed("starcell bench --write-cell cell.npy %s", grid);
    assert_same_stiffness(succeed("starcell bench --control c.json %s", grid),
                          succeed("starcell homogenize cell.npy --threshold 0.5 --set material.void_ratio=0 --set "
                                  "material.young_modulus=2 --set material.poisson_ratio=0.1 --json" TIGHT),
                          1e-8);
}

int main(void)
{
    const struct test tests[] = {TEST(reference_cells_have_their_tensors),
                                 TEST(default_solves_give_them_to_a_thousandth),
                                 TEST(so_do_three_ranks),
                                 TEST(so_does_a_gpu),
                                 TEST(a_laminate_has_its_closed_form_and_bounds),
                                 TEST(glass_in_epoxy_expands_by_levins_formula),
                                 TEST(the_cases_of_nist_have_their_moduli),
                                 TEST(the_discs_of_chfem_have_their_stiffness),
                                 TEST(so_does_its_cast_iron),
                                 TEST(a_mirrored_cell_is_solved_on_its_octant),
                                 TEST(empty_phases_are_empty),
                                 TEST(stiff_islands_are_solved_to_the_end),
                                 TEST(an_insulating_matrix_conducts_nothing),
                                 TEST(colours_with_one_mean_are_no_labels),
                                 TEST(there_may_be_256_phases),
                                 TEST(labels_need_not_be_whole),
                                 TEST(bad_lists_are_refused),
                                 TEST(what_would_blend_or_ignore_the_labels_is_refused),
                                 TEST(bench_takes_two_phases)};
    return RUN_TESTS("phases", tests);
}
