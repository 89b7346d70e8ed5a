/* The cores and the GPU of this rank. */
#ifndef STARCELL_RUNTIME_MACHINE_PLACEMENT_H
#define STARCELL_RUNTIME_MACHINE_PLACEMENT_H

#include "runtime/context.h"
#include "runtime/machine/gpu.h"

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
int placement_choose(struct placement *placement, const struct context_request *request);

/* Of the running runtime. */
bool runtime_has_gpu(void);
bool runtime_any_worker(void);
const struct placement *runtime_placement(void);

#endif
