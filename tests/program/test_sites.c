/* Where a design is found does not change it: on the host or the device, on an octant, or first on a coarser grid. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ON_CPU " --json --set compute.device=cpu"

static const char *const RUNS[] = {
    "'grid.nb_grid_pts=[40,36]' --set optimizer.max_iterations=25 --set regularization.weight=0.1",
    "'grid.nb_grid_pts=[12,12,12]' --set optimizer.max_iterations=4 --set optimizer.method=trust_region --set "
    "constraints.symmetry=cubic --set constraints.volume_fraction=0.4 --set regularization.weight=0.1",
    "'grid.nb_grid_pts=[48,48]' --set optimizer.max_iterations=60 --set constraints.minimum_feature=0.07 --set "
    "constraints.symmetry=orthotropic --set constraints.solid=frame.npy --set regularization.weight=0.01",
    "'grid.nb_grid_pts=[16,16,16]' --set optimizer.max_iterations=30 --set constraints.minimum_feature=0.14 --set "
    "constraints.open_pores=true --set constraints.volume_fraction=0.4"};

static void write_frame(void)
{
    enum { N = 48 };
    static double mask[N * N];
    for (int i = 0; i < N * N; i++)
        mask[i] = lower_image(i / N, N) < 2;
    write_array("frame.npy", N, N, 0, mask);
}

/* Without a GPU the device's fields lie on the host too, but they take the same ways. */
static void both_sites_give_the_same_bits(void)
{
    need_launcher();
    enter_new_folder();
    write_frame();
    for (size_t r = 0; r < sizeof RUNS / sizeof RUNS[0]; r++) {
        const struct outcome host = succeed("starcell optimize --set %s --set compute.optimizer=host" ON_CPU, RUNS[r]);
        const struct outcome device = succeed("%s starcell optimize --set %s --set compute.optimizer=device" ON_CPU,
                                              r == 2 ? "ranks 3" : "", RUNS[r]);
        CU_ASSERT(number(host, "accepted_steps") > 1);
        ASSERT_CLOSE(number(device, "objective"), number(host, "objective"), 0);
        ASSERT_CLOSE(number(device, "cg_iterations"), number(host, "cg_iterations"), 0);
        assert_same_stiffness(device, host, 0);
        assert_same_stiffness(succeed("starcell homogenize design.nc --json"), host, 1e-3);
    }
}

static void a_gpu_takes_the_steps_of_the_cpu(void)
{
    enter_new_folder();
    need_gpu();
    write_frame();
    const char *tight = "--set inner_solver.adaptive.enabled=false --set inner_solver.tolerance=1e-9";
    for (size_t r = 0; r < sizeof RUNS / sizeof RUNS[0]; r++) {
        const struct outcome cpu = succeed("starcell optimize --set %s %s" ON_CPU, RUNS[r], tight);
        const struct outcome gpu =
            succeed("starcell optimize --set %s %s --json --set compute.device=gpu", RUNS[r], tight);
        assert_same_stiffness(gpu, cpu, 1e-4);
    }
}

/* The limit is in MiB, and leaves 125 bytes for each voxel. */
static void a_full_gpu_parks_the_states(void)
{
    enter_new_folder();
    need_gpu();
    const char *bench = "starcell bench --parts homogenize --set 'grid.nb_grid_pts=[256,256,256]' --json "
                        "--set compute.precision=single --set compute.device=gpu";
    const struct outcome roomy = succeed("%s", bench), full = succeed("STARPU_LIMIT_HIP_MEM=2000 %s", bench);
    ASSERT_CONTAINS(full.log, "wait on the host");
    CU_ASSERT_EQUAL(occurrences(roomy.log, "wait on the host"), 0);
    assert_same_stiffness(full, roomy, 0);
    assert_fails(2, "too little GPU memory", "STARPU_LIMIT_HIP_MEM=1000 %s", bench);
}

/* Only its draft is made on the coarser grid: the result is measured, stored and continued on the grid asked for. */
static void a_large_grid_refines_a_draft(void)
{
    enter_new_folder();
    const struct outcome run =
        succeed("starcell optimize --set 'grid.nb_grid_pts=[768,768]' --set constraints.minimum_feature=0.04 --json");
    ASSERT_CONTAINS(run.log, "stage 6/7   96 x 96");
    CU_ASSERT(json_is_true(member(run, "converged")) && number(run, "target_error") < 0.005);
    CU_ASSERT(number(run, "geometry.thinnest_wall") >= 0.95 * 0.04 &&
              number(run, "geometry.narrowest_gap") >= 0.95 * 0.04);
    const struct outcome again = succeed("starcell restart.json --json");
    ASSERT_NEAR(number(again, "iterations"), 0, 0);
    ASSERT_NEAR(number(again, "grid.0"), 768, 0);
    assert_same_stiffness(again, run, 1e-9);
}

int main(void)
{
    const struct test tests[] = {TEST(both_sites_give_the_same_bits), TEST(a_gpu_takes_the_steps_of_the_cpu),
                                 TEST(a_full_gpu_parks_the_states), TEST(a_large_grid_refines_a_draft)};
    return RUN_TESTS("sites", tests);
}
