#include "runtime/machine/sharing.h"

#include <string.h>

/* Where hwloc finds no cores, processors stand in for them. */
static hwloc_obj_t next_core(hwloc_topology_t topology, hwloc_const_bitmap_t set, hwloc_obj_t previous)
{
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    return hwloc_get_next_obj_covering_cpuset_by_depth(topology, set, depth, previous);
}

int count_cores(hwloc_topology_t topology, hwloc_const_bitmap_t set)
{
    int count = 0;
    for (hwloc_obj_t core = next_core(topology, set, NULL); core; core = next_core(topology, set, core))
        count++;
    return count;
}

/* The rank with the least choice goes first. */
static int next_unserved(int rank_count, const hwloc_bitmap_t *allowed, const hwloc_bitmap_t *shares)
{
    int next = -1;
    for (int r = 0; r < rank_count; r++)
        if (hwloc_bitmap_iszero(shares[r]) &&
            (next < 0 || hwloc_bitmap_weight(allowed[r]) < hwloc_bitmap_weight(allowed[next])))
            next = r;
    return next;
}

static void take_cores(hwloc_topology_t topology, hwloc_bitmap_t share, hwloc_const_bitmap_t from, int skip, int count)
{
    hwloc_obj_t core = next_core(topology, from, NULL);
    for (int i = 0; core && i < skip + count; i++, core = next_core(topology, from, core))
        if (i >= skip)
            hwloc_bitmap_or(share, share, core->cpuset);
    hwloc_bitmap_and(share, share, from);
}

void share_cores(hwloc_topology_t topology, int rank_count, const hwloc_bitmap_t *allowed, hwloc_bitmap_t *shares)
{
    hwloc_bitmap_t left = hwloc_bitmap_alloc();
    for (int r = 0; r < rank_count; r++)
        hwloc_bitmap_zero(shares[r]);
    for (int served = 0; served < rank_count; served++) {
        const int rank = next_unserved(rank_count, allowed, shares);
        int claimants = 0;
        hwloc_bitmap_copy(left, allowed[rank]);
        for (int r = 0; r < rank_count; r++)
            hwloc_bitmap_andnot(left, left, shares[r]);
        for (int r = 0; r < rank_count; r++)
            claimants += hwloc_bitmap_iszero(shares[r]) && hwloc_bitmap_intersects(allowed[r], left);
        const int cores = count_cores(topology, allowed[rank]);
        if (claimants > 0)
            take_cores(topology, shares[rank], left, 0, (count_cores(topology, left) + claimants - 1) / claimants);
        else if (cores > 0)
            take_cores(topology, shares[rank], allowed[rank], rank % cores, 1);
    }
    hwloc_bitmap_free(left);
}

bool shares_overlap(hwloc_topology_t topology, int rank_count, const hwloc_bitmap_t *shares)
{
    for (int r = 0; r < rank_count; r++)
        for (hwloc_obj_t core = next_core(topology, shares[r], NULL); core; core = next_core(topology, shares[r], core))
            for (int other = 0; other < r; other++)
                if (hwloc_bitmap_intersects(core->cpuset, shares[other]))
                    return true;
    return false;
}

static int closeness(hwloc_const_bitmap_t share, hwloc_const_bitmap_t near)
{
    int common = 0;
    for (int cpu = hwloc_bitmap_first(share); cpu >= 0; cpu = hwloc_bitmap_next(share, cpu))
        common += hwloc_bitmap_isset(near, (unsigned)cpu);
    return common;
}

int share_gpus(int self, const hwloc_bitmap_t *shares, int gpu_count, const hwloc_const_bitmap_t *near)
{
    int users[MAX_GPUS] = {0}, best = 0;
    for (int rank = 0; rank <= self; rank++) {
        best = 0;
        for (int g = 1; g < gpu_count; g++) {
            const bool closer = closeness(shares[rank], near[g]) > closeness(shares[rank], near[best]);
            if (users[g] < users[best] || (users[g] == users[best] && closer))
                best = g;
        }
        users[best]++;
    }
    return best;
}

struct memory_demand share_memory(int self, int rank_count, const struct memory_claim *claims, bool one_pool)
{
    struct memory_demand demand = {0};
    for (const struct memory_claim *claim = claims; claim < claims + rank_count; claim++) {
        const double both = claim->host_bytes + claim->device_bytes;
        demand.host_bytes += one_pool ? both : claim->host_bytes;
        if (strcmp(claim->bus_id, claims[self].bus_id) == 0) {
            demand.device_bytes += one_pool ? both : claim->device_bytes;
            demand.gpu_sharers++;
        }
    }
    return demand;
}
