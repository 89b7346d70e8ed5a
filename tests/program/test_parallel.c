/* On the CPU, results depend on neither scheduler, tiles nor ranks; and ranks fail together. */
#include "tests/program/shell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVALUATE "starcell evaluate run.json --gradient g.npy --direction y.npy --hessian-product hy.npy --json"

/* Uneven slabs, and a random start. Returns the result of one slab on one rank. */
static struct outcome enter_with_baseline(int nx, int ny, int nz)
{
    enter_new_folder();
    char depth[16] = "", control[256];
    if (nz)
        snprintf(depth, sizeof depth, ", %d", nz);
    snprintf(control, sizeof control,
             "{\"grid\": {\"nb_grid_pts\": [%d, %d%s]}, \"regularization\": {\"weight\": 0.1}, \"compute\": "
             "{\"device\": \"cpu\"}}",
             nx, ny, depth);
    write_text("run.json", control);
    write_pattern("y.npy", nx, ny, nz, -1);
    return succeed(EVALUATE " --set compute.tiles=1 && mv g.npy g1.npy && mv hy.npy hy1.npy");
}

static void assert_same_bits(struct outcome found, struct outcome baseline)
{
    assert_same_stiffness(found, baseline, 0);
    ASSERT_CLOSE(number(found, "objective"), number(baseline, "objective"), 0);
    ASSERT_CLOSE(number(found, "cg_iterations"), number(baseline, "cg_iterations"), 0);
    succeed("cmp g.npy g1.npy >&2 && cmp hy.npy hy1.npy >&2 && rm g.npy hy.npy");
}

static void schedulers_give_the_same_bits(void)
{
    const char *const schedulers[] = {"eager", "prio", "random", "ws", "lws", "dm", "dmda", "dmdas"};
    const struct outcome baseline = enter_with_baseline(19, 8, 7);
    const char *run = "STARPU_NCPU=2 " EVALUATE " --set compute.tiles=3";
    succeed("STARPU_HOME=$PWD/calibrated STARPU_SCHED=dmda STARPU_CALIBRATE=1 %s", run);
    succeed("ls calibrated/.starpu/sampling/codelets/*/*sensitivity*");
    for (size_t i = 0; i < sizeof schedulers / sizeof schedulers[0]; i++) {
        assert_same_bits(succeed("STARPU_HOME=$PWD/empty-%s STARPU_SCHED=%s %s", schedulers[i], schedulers[i], run),
                         baseline);
        assert_same_bits(succeed("STARPU_HOME=$PWD/calibrated STARPU_SCHED=%s %s", schedulers[i], run), baseline);
    }
}

static void a_tiny_grid_gets_one_worker_unless_it_is_tiled(void)
{
    enter_with_baseline(32, 32, 0);
    const char *run = "STARPU_NCPU=3 " EVALUATE;
    ASSERT_NEAR(number(succeed("%s", run), "compute.cpu_workers"), 1, 0);
    ASSERT_NEAR(number(succeed("%s --set compute.tiles=2", run), "compute.cpu_workers"), 3, 0);
    enter_with_baseline(64, 64, 0);
    ASSERT_NEAR(number(succeed("%s", run), "compute.cpu_workers"), 3, 0);
}

/* With two levels in slabs, an iteration takes two exchanges of halos, one gathering and three sums. */
static void thick_slabs_overlap_and_need_few_messages(void)
{
    need_launcher();
    enter_new_folder();
    const char *bench =
        "starcell bench --runs 0 --parts homogenize --set compute.device=cpu --set compute.tiles=1 --json";
    const char *const grids[] = {"[192,40,40]", "[203,33,42]"};
    for (int g = 0; g < 2; g++) {
        const struct outcome alone = succeed("%s --set grid.nb_grid_pts=%s", bench, grids[g]);
        const struct outcome shared = succeed("ranks 2 %s --set grid.nb_grid_pts=%s", bench, grids[g]);
        assert_same_stiffness(shared, alone, 0);
        CU_ASSERT(number(shared, "homogenize.transfers.messages") < 26 * number(shared, "homogenize.cg_iterations"));
    }
}

static void tiles_give_the_same_bits(void)
{
    for (int nz = 0; nz <= 7; nz += 7) {
        const struct outcome baseline = enter_with_baseline(19, 8, nz);
        double tasks_per_tile = 0;
        for (int tiles = 1; tiles <= 4; tiles++) {
            assert_same_bits(succeed(EVALUATE " --set compute.tiles=%d", tiles), baseline);
            const struct outcome timed = succeed(EVALUATE " --set compute.tiles=%d --set timing.detailed=true", tiles);
            assert_same_bits(timed, baseline);
            if (tiles == 1)
                tasks_per_tile = number(timed, "codelet_times.hessian_accumulate.tasks");
            ASSERT_CLOSE(number(timed, "codelet_times.hessian_accumulate.tasks"), tiles * tasks_per_tile, 0);
        }
    }
}

static void ranks_give_the_same_bits(void)
{
    need_launcher();
    const struct outcome baseline = enter_with_baseline(19, 8, 7);
    for (int ranks = 1; ranks <= 4; ranks++) {
        const struct outcome found = succeed("ranks %d " EVALUATE " --set compute.tiles=%d", ranks, 1 + ranks % 2);
        ASSERT_CLOSE(number(found, "compute.ranks"), ranks, 0);
        CU_ASSERT_EQUAL(number(found, "transfers.messages") > 0, ranks > 1);
        assert_same_bits(found, baseline);
    }
}

static void ranks_without_planes_idle(void)
{
    need_launcher();
    const struct outcome baseline = enter_with_baseline(5, 12, 0);
    const struct outcome found = succeed("ranks 3 " EVALUATE);
    CU_ASSERT_EQUAL(occurrences(found.log, "idle"), 1);
    assert_same_bits(found, baseline);
}

/* The log from its table on, without the last column, which is the time. */
static const char *history(const char *log)
{
    return succeed("sed -n '/objective/,$s/ *[^ ]*$//p' %s", log).output;
}

static void an_optimisation_on_three_ranks_matches_one(void)
{
    need_launcher();
    enter_with_baseline(23, 16, 0);
    const char *run = "starcell run.json --set optimizer.max_iterations=5 --set output.dump_every=2 --json";
    const char *const methods[] = {"lbfgs", "trust_region"};
    for (size_t i = 0; i < sizeof methods / sizeof methods[0]; i++) {
        const struct outcome one =
            succeed("%s --set optimizer.method=%s --set output.file=one.nc 2>one.log", run, methods[i]);
        const struct outcome three = succeed("ranks 3 %s --set optimizer.method=%s 2>three.log", run, methods[i]);
        CU_ASSERT_EQUAL(occurrences(history("one.log"), "%"), 6);
        CU_ASSERT_STRING_EQUAL(history("three.log"), history("one.log"));
        ASSERT_CLOSE(number(three, "objective"), number(one, "objective"), 0);
        succeed(
            "starcell export one.nc one.npy && ranks 2 starcell export design.nc three.npy && cmp one.npy three.npy");
    }
    const char *refine = "starcell homogenize one.nc --set grid.nb_grid_pts=[31,20] --set compute.device=cpu --json";
    assert_same_stiffness(succeed("ranks 3 %s", refine), succeed("%s", refine), 0);
}

static void each_rank_is_reported(void)
{
    need_launcher();
    enter_new_folder();
    CU_ASSERT_EQUAL(json_array_size(member(succeed("ranks 2 starcell info --json"), "ranks")), 2);
    const struct outcome bench = succeed("ranks 2 starcell bench --set grid.nb_grid_pts=[9,8] --runs 0 --json");
    ASSERT_CLOSE(number(bench, "memory.0.voxels") + number(bench, "memory.1.voxels"), 72, 0);
    CU_ASSERT(number(bench, "gradient.transfers.message_bytes") > 0);
}

static void a_parallel_caller_keeps_its_mpi(void)
{
    need_launcher();
    enter_new_folder();
    succeed("TEST_FILTER=2d_in_single ranks 2 \"$builddir/tests/api/test_reference\" --own-mpi >&2");
}

/* Two ranks that run a line each. Debian 13's launcher crashes on its own form for this, with a colon. */
#define TWO_RANKS(first, second)                                                                                       \
    "ranks 2 sh -c 'test ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = 0 && exec " first "; exec " second "'"

static void a_failure_on_one_rank_ends_all(void)
{
    need_launcher();
    enter_with_baseline(12, 8, 0);
    write_pattern("last.npy", 12, 8, 0, NAN);
    assert_fails(2, "NaN at [11, 7]", "ranks 3 starcell run.json --set initial_density.source=last.npy");
    assert_fails(2, "rank 1",
                 TWO_RANKS("starcell run.json", "starcell run.json --set initial_density.source=last.npy"));
    assert_fails(2, "missing.json", TWO_RANKS("starcell run.json", "starcell optimize missing.json"));
    assert_fails(2, "void_ratio", TWO_RANKS("starcell run.json", "starcell run.json --set material.void_ratio=-1"));
    assert_fails(2, "settings differ",
                 TWO_RANKS("starcell run.json", "starcell run.json --set grid.nb_grid_pts=[8,8]"));
    assert_fails(2, "missing/g.npy", "ranks 2 starcell evaluate run.json --gradient missing/g.npy");
    assert_fails(1, "did not converge", "ranks 2 starcell evaluate run.json --set inner_solver.max_iterations=1");
}

static void a_signal_to_one_rank_stops_all(void)
{
    need_launcher();
    enter_with_baseline(96, 64, 0);
    write_text("run.sh", "echo $$ >$1; exec starcell run.json --json --set output.dump_every=1000000 "
                         "--set optimizer.max_iterations=20000 --set optimizer.gradient_tolerance=1e-30");
    const struct outcome run = succeed(TWO_RANKS(
        "sh run.sh first", "sh run.sh second") " & "
                                               "while kill -0 $! && ! test -e restart.json; do sleep 0.02; done; "
                                               "kill -USR1 $(cat second); wait $!");
    CU_ASSERT_STRING_EQUAL(word(run, "status"), "interrupted");
    assert_same_stiffness(succeed("starcell homogenize design.nc --set inner_solver.tolerance=1e-8 --json"), run, 1e-5);
}

int main(void)
{
    const struct test tests[] = {TEST(schedulers_give_the_same_bits),
                                 TEST(a_tiny_grid_gets_one_worker_unless_it_is_tiled),
                                 TEST(tiles_give_the_same_bits),
                                 TEST(thick_slabs_overlap_and_need_few_messages),
                                 TEST(ranks_give_the_same_bits),
                                 TEST(ranks_without_planes_idle),
                                 TEST(an_optimisation_on_three_ranks_matches_one),
                                 TEST(each_rank_is_reported),
                                 TEST(a_parallel_caller_keeps_its_mpi),
                                 TEST(a_failure_on_one_rank_ends_all),
                                 TEST(a_signal_to_one_rank_stops_all)};
    return RUN_TESTS("parallel", tests);
}
