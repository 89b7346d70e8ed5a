/* The rules by which the ranks of one machine share its cores and GPUs. */
#ifndef STARCELL_RUNTIME_MACHINE_SHARING_H
#define STARCELL_RUNTIME_MACHINE_SHARING_H

#include <hwloc.h>

/* Sets shares[r] to whole cores out of allowed[r]. Shares overlap only where there are fewer cores than ranks. */
void share_cores(hwloc_topology_t topology, int rank_count, const hwloc_bitmap_t *allowed, hwloc_bitmap_t *shares);

/* The number of cores with a processor in `set`. */
int count_cores(hwloc_topology_t topology, hwloc_const_bitmap_t set);

enum { MAX_GPUS = 64 };

/* The GPU of rank `self`: the one closest to its cores among those that earlier ranks use least. near[g] holds the
 * processors next to GPU g. */
int share_gpus(int self, const hwloc_bitmap_t *shares, int gpu_count, const hwloc_const_bitmap_t *near);

#endif
