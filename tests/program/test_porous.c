/* Cells that are hard to solve: how the solves end, split coarse levels, and mirrored cells. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdio.h>

#define HOMOGENIZE "starcell homogenize cell.npy --threshold 0.5 --json"
#define TIGHT " --set inner_solver.tolerance=1e-8 --set inner_solver.max_iterations=20000"

enum { MOST_VOXELS = 256 * 256 };
static double voxels[MOST_VOXELS];

static void write_porous(const char *points, double share, int seed)
{
    succeed("starcell bench --porous %g --write-cell cell.npy --set grid.nb_grid_pts=%s --set initial_density.seed=%d",
            share, points, seed);
}

/* Struts of one voxel. Without `joints` only the courses are left, and nothing connects along y. */
static void write_bricks(bool joints)
{
    enum { N = 256, COURSE = 64 };
    for (int x = 0; x < N; x++)
        for (int y = 0; y < N; y++)
            voxels[x * N + y] = y % COURSE == 0 || (joints && (x + y / COURSE * COURSE) % (2 * COURSE) == 0);
    write_array("cell.npy", N, N, 0, voxels);
}

static double largest_modulus_error(struct outcome found, struct outcome exact)
{
    static const char *const moduli[] = {"E1", "E2", "G12", "E3", "G13", "G23"};
    double error = 0;
    for (size_t m = 0; m < json_array_size(member(exact, "stiffness")); m++) {
        char key[32];
        snprintf(key, sizeof key, "constants.%s", moduli[m]);
        error = fmax(error, fabs(number(found, key) / number(exact, key) - 1));
    }
    return error;
}

static struct outcome assert_moduli_are_right(void)
{
    const struct outcome found = succeed(HOMOGENIZE), exact = succeed(HOMOGENIZE TIGHT);
    CU_ASSERT(number(found, "solve_error") <= 1e-3);
    ASSERT_NEAR(largest_modulus_error(found, exact), 0, 1e-3);
    CU_ASSERT(number(found, "cg_iterations") < number(exact, "cg_iterations"));
    return found;
}

static void a_porous_scan_gets_split_levels_and_right_moduli(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip_test("it takes minutes under the sanitizers, and the case on slabs runs the same code");
#endif
    enter_new_folder();
    for (int seed = 1; seed <= 2; seed++) {
        write_porous("[40,40,40]", 0.25, seed);
        const struct outcome found = assert_moduli_are_right();
        const struct outcome plain = succeed(HOMOGENIZE " --set inner_solver.coarse_levels=plain");
        CU_ASSERT_STRING_EQUAL(word(found, "coarse_levels"), "split");
        CU_ASSERT_STRING_EQUAL(word(plain, "coarse_levels"), "plain");
        CU_ASSERT(number(found, "cg_iterations") < 0.7 * number(plain, "cg_iterations"));
        ASSERT_NEAR(largest_modulus_error(found, plain), 0, 1e-3);
    }
}

static void an_easy_cell_keeps_plain_levels_and_many_digits(void)
{
    enter_new_folder();
    write_pattern("cell.npy", 24, 20, 16, 0.5);
    const struct outcome found = succeed("starcell homogenize cell.npy --json");
    CU_ASSERT_STRING_EQUAL(word(found, "coarse_levels"), "plain");
    assert_same_stiffness(found, succeed("starcell homogenize cell.npy --json" TIGHT), 1e-7);
    ASSERT_CONTAINS(succeed("starcell homogenize cell.npy").output, "solve error");
}

static void a_very_soft_lattice_is_right_or_gets_a_note(void)
{
    enter_new_folder();
    write_bricks(true);
    const struct outcome found = assert_moduli_are_right();
    const struct outcome loose = succeed(HOMOGENIZE " --set inner_solver.tolerance=1e-3");
    CU_ASSERT(largest_modulus_error(loose, found) > 2e-3);
    ASSERT_CONTAINS(loose.log, "may leave a modulus");
}

static void a_cut_axis_is_only_known_to_be_soft(void)
{
    enter_new_folder();
    write_bricks(false);
    const struct outcome found = succeed(HOMOGENIZE " --set material.plane=stress");
    ASSERT_CLOSE(number(found, "stiffness.0.0"), 1.0 / 64, 1e-3);
    ASSERT_NEAR(number(found, "stiffness.1.1"), 0, 1e-5);
    CU_ASSERT(number(found, "solve_error") <= 1e-3);
}

static void the_estimate_says_what_it_leaves_out(void)
{
    enter_new_folder();
    write_porous("[96,96]", 0.3, 1);
    const struct outcome loose = succeed(HOMOGENIZE), exact = succeed(HOMOGENIZE TIGHT);
    CU_ASSERT(largest_modulus_error(loose, exact) > 1e-2);
    CU_ASSERT(number(loose, "constants.G12") > number(exact, "constants.G12"));
    CU_ASSERT(json_is_true(member(loose, "solve_error_omits_void")) && json_is_null(member(loose, "solve_error")));
    CU_ASSERT(json_is_false(member(exact, "solve_error_omits_void")) && number(exact, "solve_error") < 1e-3);
    ASSERT_CONTAINS(succeed("starcell homogenize cell.npy --threshold 0.5").output, "upper bounds");
}

static void split_levels_give_the_same_bits_on_any_slabs(void)
{
    need_launcher();
    enter_new_folder();
    write_porous("[173,29,31]", 0.3, 3);
    const char *const options[] = {"", " --mirror"};
    for (int o = 0; o < 2; o++) {
        const struct outcome alone = succeed(HOMOGENIZE "%s --set compute.device=cpu", options[o]);
        CU_ASSERT_STRING_EQUAL(word(alone, "coarse_levels"), "split");
        assert_same_stiffness(succeed(HOMOGENIZE "%s --set compute.device=cpu --set compute.tiles=9", options[o]),
                              alone, 0);
        assert_same_stiffness(succeed("ranks %d " HOMOGENIZE "%s --set compute.device=cpu", 3 - o, options[o]), alone,
                              0);
    }
}

static void write_mirrored(int nx, int ny, int nz)
{
    static double whole[MOST_VOXELS];
    const int depth = nz ? nz : 1, whole_depth = nz ? 2 * nz : 1;
    for (int i = 0; i < 4 * nx * ny * whole_depth; i++) {
        const int x = lower_image(i / (2 * ny * whole_depth), 2 * nx),
                  y = lower_image(i / whole_depth % (2 * ny), 2 * ny);
        whole[i] = voxels[(x * ny + y) * depth + lower_image(i % whole_depth, whole_depth)];
    }
    write_array("whole.npy", 2 * nx, 2 * ny, 2 * nz, whole);
}

static void a_mirrored_cell_is_the_whole_cell(void)
{
    const int sizes[][3] = {{23, 18, 0}, {13, 10, 11}};
    const char *options = "--threshold 0.5 --json --set material.conductivity=2" TIGHT;
    enter_new_folder();
    for (int s = 0; s < 2; s++) {
        write_porous(s ? "[13,10,11]" : "[23,18]", 0.7, 4);
        read_array("cell.npy", voxels, MOST_VOXELS);
        write_mirrored(sizes[s][0], sizes[s][1], sizes[s][2]);
        const struct outcome octant = succeed("starcell homogenize cell.npy --mirror %s", options);
        const struct outcome whole = succeed("starcell homogenize whole.npy %s", options);
        assert_same_stiffness(octant, whole, 1e-9);
        const char *const keys[] = {"conductivity.0.0", "conductivity.1.1", "volume_fraction", "pieces"};
        for (size_t k = 0; k < sizeof keys / sizeof keys[0]; k++)
            ASSERT_CLOSE(number(octant, keys[k]), number(whole, keys[k]), 1e-9);
        ASSERT_NEAR(number(octant, "conductivity.0.1"), 0, 0);
    }
}

/* The planes of this octant are no multiple of 16 bytes long. */
static void ranks_on_a_gpu_solve_an_odd_octant(void)
{
    need_launcher();
    enter_new_folder();
    need_gpu();
    succeed("starcell bench --porous 0.6 --write-cell flat.npy --set 'grid.nb_grid_pts=[151,118]'");
    const char *command =
        "starcell homogenize flat.npy --mirror --json --set inner_solver.tolerance=1e-7 --set compute.device";
    assert_same_stiffness(succeed("ranks 2 %s=gpu", command), succeed("%s=cpu", command), 1e-8);
}

int main(void)
{
    const struct test tests[] = {TEST(a_porous_scan_gets_split_levels_and_right_moduli),
                                 TEST(an_easy_cell_keeps_plain_levels_and_many_digits),
                                 TEST(a_very_soft_lattice_is_right_or_gets_a_note),
                                 TEST(a_cut_axis_is_only_known_to_be_soft),
                                 TEST(split_levels_give_the_same_bits_on_any_slabs),
                                 TEST(a_mirrored_cell_is_the_whole_cell),
                                 TEST(the_estimate_says_what_it_leaves_out),
                                 TEST(ranks_on_a_gpu_solve_an_odd_octant)};
    return RUN_TESTS("porous", tests);
}
