/* The part that a printable run promises, and the requests that it takes beside a target. */
#include "tests/program/shell.h"

#include <math.h>
#include <starcell.h>
#include <stdlib.h>
#include <string.h>

enum { N = 48 };
static const double FEATURE = 0.06;

/* How far the voxel with this index lies from the cell's centre along an axis. */
static double off_centre(int index, int axis)
{
    const int place = axis == 0 ? index / N : index % N;
    return fabs(place - (N - 1) / 2.0);
}

static void enter_with_control(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [48, 48]}, \"material\": {\"plane\": \"stress\"},"
                           " \"constraints\": {\"minimum_feature\": 0.06}}");
}

static struct outcome design(const char *keys)
{
    const struct outcome run = succeed("starcell run.json %s --json", keys);
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
    return run;
}

static void assert_widths(struct outcome run, double wall, double gap)
{
    CU_ASSERT(number(run, "geometry.thinnest_wall") >= 0.95 * wall);
    CU_ASSERT(number(run, "geometry.narrowest_gap") >= 0.95 * gap);
}

/* The mesh of design.nc, on grids that have nothing in common with the design's. */
static struct outcome exported_part(const char *keys)
{
    succeed("starcell export design.nc cell.stl --keep-fragments");
    return succeed(
        "starcell homogenize cell.stl --set 'grid.nb_grid_pts=[110,110]' --set material.plane=stress %s --json", keys);
}

static void the_exported_part_is_the_reported_one(void)
{
    enter_with_control();
    const struct outcome run = design("--set target.young_modulus=0.02 --set target.poisson_ratio=-0.4");
    const struct outcome part = exported_part("");
    CU_ASSERT(number(run, "uncertainty") < 0.01);
    assert_same_stiffness(part, run, number(run, "uncertainty"));
    assert_same_stiffness(succeed("starcell homogenize design.nc --json"), run, 1e-4);
    ASSERT_CLOSE(number(part, "constants.E1"), 0.02, 0.01);
    ASSERT_CLOSE(number(part, "constants.E2"), 0.02, 0.01);
    ASSERT_CLOSE(number(part, "constants.G12"), 0.02 / 1.2, 0.01);
    ASSERT_NEAR(number(part, "volume_fraction"), number(run, "volume_fraction"), 2e-4);
    assert_widths(part, FEATURE, FEATURE);
    /* The voxels are another cell. */
    CU_ASSERT(number(run, "thresholded.target_error") > 3 * number(run, "target_error"));
}

static void a_part_on_unequal_voxels_conducts_as_asked(void)
{
    enter_with_control();
    const struct outcome run = design("--set 'grid.nb_grid_pts=[64,40]' --set 'grid.domain_lengths=[1,0.9]' "
                                      "--set 'target.conductivity=[[0.3,0.05],[0.05,0.2]]'");
    const struct outcome part = exported_part("--set material.conductivity=1");
    ASSERT_CLOSE(number(part, "conductivity.0.0"), 0.3, 0.005);
    ASSERT_CLOSE(number(part, "conductivity.1.1"), 0.2, 0.005);
    ASSERT_NEAR(number(part, "conductivity.0.1"), 0.05, 0.001);
    assert_widths(run, FEATURE, FEATURE);
}

static void gaps_have_their_own_limit(void)
{
    enter_with_control();
    const char *stiff = "--set target.young_modulus=0.3 --set target.poisson_ratio=-0.05";
    CU_ASSERT(number(design(stiff), "geometry.narrowest_gap") < 0.12);
    assert_widths(succeed("starcell run.json %s --set constraints.minimum_gap=0.13 --json", stiff), FEATURE, 0.13);
}

static void a_range_of_volume_binds_only_at_its_ends(void)
{
    enter_with_control();
    const double free = number(design("--set 'constraints.volume_fraction=[0.1,0.8]'"), "volume_fraction");
    CU_ASSERT(free > 0.25 && free < 0.42);
    ASSERT_NEAR(number(design("--set 'constraints.volume_fraction=[0.5,0.8]'"), "volume_fraction"), 0.65, 0.152);
    ASSERT_NEAR(number(design("--set target.maximize=bulk_modulus --set 'constraints.volume_fraction=[0.3,0.5]'"),
                       "volume_fraction"),
                0.5, 0.002);
}

/* In plane stress the Hashin-Shtrikman bounds give E = f / (3 - 2 f). */
static void the_stiffest_isotropic_cell_is_near_its_bound(void)
{
    enter_with_control();
    const struct outcome run = design("--set target.maximize=young_modulus --set constraints.isotropic=true "
                                      "--set constraints.volume_fraction=0.4 --set optimizer.attempts=1");
    const double young = number(run, "constants.E1"), share = young / (0.4 / 2.2);
    CU_ASSERT(share > 0.9 && share < 1);
    ASSERT_CLOSE(number(run, "constants.E2"), young, 0.02);
    ASSERT_CLOSE(2 * number(run, "constants.G12") * (1 + number(run, "constants.nu12")), young, 0.02);
    ASSERT_NEAR(number(run, "volume_fraction"), 0.4, 0.002);
}

static void the_stiffest_cell_of_a_ratio_has_that_ratio(void)
{
    enter_with_control();
    const struct outcome run =
        design("--set target.maximize=young_modulus --set constraints.poisson_ratio=-0.3 --set optimizer.attempts=2");
    ASSERT_NEAR(number(run, "constants.nu12"), -0.3, 0.01);
    ASSERT_NEAR(number(run, "constants.nu21"), -0.3, 0.01);
    CU_ASSERT(number(run, "constants.E1") > 0.12);
    assert_widths(run, FEATURE, FEATURE);
    CU_ASSERT_EQUAL(occurrences(run.log, "attempt 3"), 0);
}

/* The void mask leaves a wall of two voxels no room to grow. */
static void a_mask_may_fix_a_thin_wall(void)
{
    enter_with_control();
    double solid[N * N], empty[N * N];
    for (int i = 0; i < N * N; i++) {
        const double x = off_centre(i, 0), y = off_centre(i, 1);
        solid[i] = x < 10 && y < 1;
        empty[i] = x < 5 && y > 1 && y < 6;
    }
    write_array("solid.npy", N, N, 0, solid);
    write_array("void.npy", N, N, 0, empty);
    const struct outcome run = design("--set constraints.solid=solid.npy --set constraints.void=void.npy");
    ASSERT_CLOSE(number(run, "geometry.thinnest_wall"), 2.0 / N, 0.05);
    CU_ASSERT(number(run, "target_error") < 0.005);
}

static void an_earlier_part_is_held_to_new_masks(void)
{
    static double mask[N * N], voxels[N * N];
    enter_with_control();
    design("--set output.file=first.nc");
    for (int i = 0; i < N * N; i++)
        mask[i] = off_centre(i, 0) < 10 && off_centre(i, 1) < 10;
    write_array("mask.npy", N, N, 0, mask);
    succeed("cp restart.json finished.json");
    const char *starts[] = {"run.json --set initial_density.source=first.nc", "finished.json"};
    for (int solid = 0; solid < 2; solid++) {
        succeed("starcell %s --set constraints.%s=mask.npy --set output.file=design.nc", starts[solid],
                solid ? "solid" : "void");
        succeed("starcell export design.nc cell.npy");
        read_array("cell.npy", voxels, N * N);
        int wrong = 0;
        for (int i = 0; i < N * N; i++)
            wrong += mask[i] == 1 && voxels[i] != solid;
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

struct stop {
    int stage, steps; /* the run stops at that step of the stage, counted over all attempts */
};

static int stop_in_stage(const starcell_report *step, void *closure)
{
    struct stop *stop = closure;
    return starcell_report_number(step, "stage") == stop->stage && --stop->steps <= 0;
}

static void run_until(struct stop stop)
{
    starcell_settings *settings = NULL;
    starcell_report *report = NULL;
    REQUIRE_OK(starcell_settings_create(&settings, "run.json"));
    REQUIRE_OK(starcell_optimize(settings, stop_in_stage, &stop, &report));
    CU_ASSERT_STRING_EQUAL(starcell_report_text(report, "status"), "interrupted");
    starcell_report_destroy(report);
    starcell_settings_destroy(settings);
}

static void a_restart_goes_on_with_the_surface(void)
{
    enter_with_control();
    run_until((struct stop){5, 3});
    const struct outcome stopped = succeed("starcell homogenize design.nc --json");
    const struct outcome run = succeed("starcell restart.json --json");
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "converged");
    CU_ASSERT(number(run, "target_error") < 0.002 && number(run, "iterations") < 100);
    CU_ASSERT(number(run, "geometry.cavities") == number(stopped, "geometry.cavities"));
    assert_same_stiffness(succeed("starcell restart.json --json"), run, 1e-9);
}

/* The first attempt has at most 60 steps in its first stage, and it misses this target. */
static void a_stop_among_new_starts_keeps_the_part(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [48, 48]}, \"target\": {\"bulk_modulus\": 0.15},"
                           " \"constraints\": {\"minimum_feature\": 0.07, \"volume_fraction\": 0.3}}");
    run_until((struct stop){0, 70});
    const struct outcome kept = succeed("starcell homogenize design.nc --json");
    assert_same_stiffness(kept, succeed("starcell run.json --set optimizer.attempts=1 --json"), 1e-4);
}

/* The material is too little for the target. */
static void a_hopeless_first_attempt_ends_on_the_coarse_grid(void)
{
    enter_new_folder();
    write_text("run.json", "{\"grid\": {\"nb_grid_pts\": [192, 192]}, \"target\": {\"bulk_modulus\": 0.15},"
                           " \"constraints\": {\"minimum_feature\": 0.07, \"volume_fraction\": 0.3}}");
    const struct outcome run = succeed("starcell run.json --set optimizer.attempts=2 --json");
    CU_ASSERT(strstr(run.log, "stage 3/6") && !strstr(run.log, "stage 4/6") && strstr(run.log, "attempt 2"));
    ASSERT_CONTAINS(word(run, "verdict"), "The part misses the target");
    ASSERT_CONTAINS(succeed("starcell run.json --set optimizer.attempts=1").log, "stage 6/6");

    /* No part is kept yet while the next attempt compares its starts. */
    run_until((struct stop){0, 70});
    ASSERT_NEAR(number(succeed("starcell homogenize design.nc --json"), "grid.0"), 192, 0);
}

int main(void)
{
    const struct test tests[] = {TEST(the_exported_part_is_the_reported_one),
                                 TEST(a_part_on_unequal_voxels_conducts_as_asked),
                                 TEST(gaps_have_their_own_limit),
                                 TEST(a_range_of_volume_binds_only_at_its_ends),
                                 TEST(the_stiffest_isotropic_cell_is_near_its_bound),
                                 TEST(the_stiffest_cell_of_a_ratio_has_that_ratio),
                                 TEST(a_mask_may_fix_a_thin_wall),
                                 TEST(an_earlier_part_is_held_to_new_masks),
                                 TEST(a_restart_goes_on_with_the_surface),
                                 TEST(a_stop_among_new_starts_keeps_the_part),
                                 TEST(a_hopeless_first_attempt_ends_on_the_coarse_grid)};
    const int status = starcell_initialize() == STARCELL_OK ? RUN_TESTS("requests", tests) : EXIT_FAILURE;
    starcell_finalize();
    return status;
}
