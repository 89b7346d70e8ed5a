/* The rules by which the ranks of one machine share its cores, GPUs and memory. */
#ifndef STARCELL_RUNTIME_MACHINE_SHARING_H
#define STARCELL_RUNTIME_MACHINE_SHARING_H

#include <hwloc.h>
#include <stdbool.h>

/* Sets shares[r] to whole cores out of allowed[r]. Shares overlap only where there are fewer cores than ranks. */
void share_cores(hwloc_topology_t topology, int rank_count, const hwloc_bitmap_t *allowed, hwloc_bitmap_t *shares);

/* Whether a core serves several ranks, if only through different hardware threads. */
bool shares_overlap(hwloc_topology_t topology, int rank_count, const hwloc_bitmap_t *shares);

/* The number of cores with a processor in `set`. */
int count_cores(hwloc_topology_t topology, hwloc_const_bitmap_t set);

enum { MAX_GPUS = 64 };

/* The GPU of rank `self`: the one closest to its cores among those that earlier ranks use least. near[g] holds the
 * processors next to GPU g. */
int share_gpus(int self, const hwloc_bitmap_t *shares, int gpu_count, const hwloc_const_bitmap_t *near);

/* What one rank needs, and of which GPU. */
struct memory_claim {
    double host_bytes, device_bytes;
    char bus_id[32];
};

/* What all ranks ask of the machine, and what those that share the GPU of rank `self` ask of that. */
struct memory_demand {
    double host_bytes, device_bytes;
    int gpu_sharers;
};
/* With `one_pool`, each GPU is an APU: its memory is a part of the machine's, and holds its ranks' host fields too. */
struct memory_demand share_memory(int self, int rank_count, const struct memory_claim *claims, bool one_pool);

#endif
