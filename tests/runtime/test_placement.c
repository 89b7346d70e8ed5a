/* The sharing of cores, GPUs and memory on made-up machines, and limits from made-up control groups. */
#include "runtime/machine/placement.h"
#include "runtime/machine/sharing.h"
#include "runtime/machine/system_limits.h"
#include "tests/harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_RANKS = 6 };

/* Two packages of four cores with two processors each: core c has processors 2c and 2c + 1. */
static void expect_shares(int ranks, const char *const allowed[], const char *const expected[], bool overlap)
{
    hwloc_topology_t topology;
    hwloc_bitmap_t sets[MOST_RANKS], shares[MOST_RANKS];
    REQUIRE(hwloc_topology_init(&topology) == 0);
    REQUIRE(hwloc_topology_set_synthetic(topology, "package:2 core:4 pu:2") == 0 && hwloc_topology_load(topology) == 0);
    for (int r = 0; r < ranks; r++) {
        sets[r] = hwloc_bitmap_alloc();
        shares[r] = hwloc_bitmap_alloc();
        hwloc_bitmap_list_sscanf(sets[r], allowed[r]);
    }
    share_cores(topology, ranks, sets, shares);
    CU_ASSERT_EQUAL(shares_overlap(topology, ranks, shares), overlap);
    for (int r = 0; r < ranks; r++) {
        char found[64];
        hwloc_bitmap_list_snprintf(found, sizeof found, shares[r]);
        CU_ASSERT_STRING_EQUAL(found, expected[r]);
        hwloc_bitmap_free(sets[r]);
        hwloc_bitmap_free(shares[r]);
    }
    hwloc_topology_destroy(topology);
}

#define SETS(...) ((const char *const[]){__VA_ARGS__})

static void unbound_ranks_divide_whole_cores(void)
{
    expect_shares(1, SETS("0-15"), SETS("0-15"), false);
    expect_shares(3, SETS("0-15", "0-15", "0-15"), SETS("0-5", "6-11", "12-15"), false);
}

static void bindings_are_honoured(void)
{
    expect_shares(4, SETS("0-7", "8-15", "0-7", "8-15"), SETS("0-3", "8-11", "4-7", "12-15"), false);
    expect_shares(2, SETS("0-15", "2-3"), SETS("0-1,4-15", "2-3"), false);
    expect_shares(2, SETS("1,5,6,9", "1,5,6,9"), SETS("1,5", "6,9"), false);
}

static void too_few_cores_are_shared_evenly(void)
{
    expect_shares(4, SETS("0-3", "0-3", "0-3", "0-3"), SETS("0-1", "2-3", "0-1", "2-3"), true);
    expect_shares(2, SETS("4", "5"), SETS("4", "5"), true);
}

static void each_rank_takes_the_closest_gpu(void)
{
    const char *const lists[] = {"8-11", "0-3", "4-7", "12-15", "0-7", "8-15"};
    hwloc_bitmap_t sets[MOST_RANKS];
    for (int i = 0; i < MOST_RANKS; i++) {
        sets[i] = hwloc_bitmap_alloc();
        hwloc_bitmap_list_sscanf(sets[i], lists[i]);
    }
    const hwloc_const_bitmap_t two[] = {sets[4], sets[5]}, four[] = {sets[4], sets[4], sets[5], sets[5]};
    for (int rank = 0; rank < 4; rank++) {
        CU_ASSERT_EQUAL(share_gpus(rank, sets, 2, two), ((int[]){1, 0, 0, 1})[rank]);
        CU_ASSERT_EQUAL(share_gpus(rank, sets, 4, four), ((int[]){2, 0, 1, 3})[rank]);
    }
    for (int i = 0; i < MOST_RANKS; i++)
        hwloc_bitmap_free(sets[i]);
}

static void an_apu_holds_the_host_fields_of_its_ranks(void)
{
    const struct memory_claim claims[] = {{1, 10, "first"}, {2, 20, "second"}, {4, 40, "first"}};
    const struct memory_demand discrete = share_memory(2, 3, claims, false), apu = share_memory(2, 3, claims, true);
    ASSERT_NEAR(discrete.host_bytes, 7, 0);
    ASSERT_NEAR(discrete.device_bytes, 50, 0);
    ASSERT_NEAR(apu.host_bytes, 77, 0);
    ASSERT_NEAR(apu.device_bytes, 55, 0);
    CU_ASSERT_EQUAL(apu.gpu_sharers, 2);
    ASSERT_NEAR(share_memory(1, 3, claims, true).device_bytes, 22, 0);
}

static void lay_out(const char *name, const char *text)
{
    char path[1024];
    (void)snprintf(path, sizeof path, "%s", temp_path(name));
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    REQUIRE(file != NULL);
    CU_ASSERT(fputs(text, file) >= 0);
    CU_ASSERT(fclose(file) == 0);
}

static void the_tightest_ancestor_limits_a_group(void)
{
    lay_out("v2/proc/self/cgroup", "0::/job/step\n");
    lay_out("v2/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    lay_out("v2/sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    lay_out("v2/sys/fs/cgroup/job/step/memory.max", "max\n");
    CU_ASSERT(isinf(limit_on_cores(temp_path("v2"))));
    ASSERT_NEAR(limit_on_memory(temp_path("v2")), 8000 * 1024, 0);
    lay_out("v2/sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    lay_out("v2/sys/fs/cgroup/job/memory.max", "5000\n");
    lay_out("v2/sys/fs/cgroup/job/memory.current", "3000\n");
    lay_out("v2/sys/fs/cgroup/job/memory.stat", "anon 2300\nfile 700\n");
    ASSERT_NEAR(limit_on_cores(temp_path("v2")), 2.5, 0);
    ASSERT_NEAR(limit_on_memory(temp_path("v2")), 2700, 0);
    lay_out("v2/sys/fs/cgroup/job/memory.stat", "anon 2300\nfile 700\nshmem_thp 50\nshmem 600\n");
    ASSERT_NEAR(limit_on_memory(temp_path("v2")), 2100, 0);
}

static void groups_of_version_one_limit_too(void)
{
    lay_out("v1/proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job\n");
    lay_out("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    lay_out("v1/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
    lay_out("v1/sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
    lay_out("v1/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9000\n");
    lay_out("v1/sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
    ASSERT_NEAR(limit_on_cores(temp_path("v1")), 3, 0);
    ASSERT_NEAR(limit_on_memory(temp_path("v1")), 8000, 0);
    lay_out("v1/sys/fs/cgroup/memory/job/memory.stat", "cache 30\nshmem 20\ntotal_cache 900\ntotal_shmem 400\n");
    ASSERT_NEAR(limit_on_memory(temp_path("v1")), 8500, 0);
}

static void a_gpu_pays_on_large_grids_or_against_few_cores(void)
{
    const struct context_request command = {.voxels = 2000, .gpu_pays_from = 1000}, handle = {.voxels = 4};
    CU_ASSERT(gpu_pays(&command, 1) && gpu_pays(&command, 4));
    CU_ASSERT_FALSE(gpu_pays(&command, 16));
    CU_ASSERT(gpu_pays(&handle, 64));
}

int main(void)
{
    const struct test tests[] = {TEST(unbound_ranks_divide_whole_cores),
                                 TEST(bindings_are_honoured),
                                 TEST(a_gpu_pays_on_large_grids_or_against_few_cores),
                                 TEST(too_few_cores_are_shared_evenly),
                                 TEST(each_rank_takes_the_closest_gpu),
                                 TEST(an_apu_holds_the_host_fields_of_its_ranks),
                                 TEST(the_tightest_ancestor_limits_a_group),
                                 TEST(groups_of_version_one_limit_too)};
    return RUN_TESTS("placement", tests);
}
