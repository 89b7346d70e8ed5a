/* The cores and the GPU of this rank. */
#ifndef STARCELL_RUNTIME_MACHINE_PLACEMENT_H
#define STARCELL_RUNTIME_MACHINE_PLACEMENT_H

#include "runtime/machine/describe.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/ranks.h"
#include "runtime/machine/request.h"

#include <sched.h>

struct placement {
    cpu_set_t processors;
    int core_count; /* that may be kept busy: fewer than `processors` covers under a CPU quota */
    int machine_packages, machine_numa_nodes, machine_cores;
    char processor[96], processor_list[128];
    int gpu_index; /* -1 without one */
    struct gpu_description gpu;
};

/* Fails if the request asks for a GPU that a rank lacks. Otherwise all ranks use a GPU, or none does. Collective. */
int placement_choose(struct placement *placement, struct ranks *ranks, const struct context_request *asked);

/* The CPU workers that a rank's part of the request's grid keeps busy, or that STARPU_NCPU asks for. */
int placement_cpu_workers(const struct placement *placement, int rank_count, const struct context_request *request);

/* The HIP workers that keep the GPU busy for the request's guests. */
int placement_streams(const struct placement *placement, const struct context_request *request);
/* The cores of its host, and its GPU if a lone run would take one. Fails if the request asks for another. */
int placement_of_guest(struct placement *placement, const struct placement *host,
                       const struct context_request *request);

/* While StarPU runs. */
struct rank_description placement_describe(const struct placement *placement, int cpu_workers);
/* Whether a GPU would finish the request sooner than so many cores. */
bool gpu_pays(const struct context_request *request, double cores);
/* Whether the request insists on a GPU, or leaves the choice and one pays against this process's cores. */
bool gpu_is_wanted(const struct context_request *request);

#endif
